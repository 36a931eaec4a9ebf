/** The field for a target, in the toolbar and the inspector. */

import { createNumberField } from "../ui/controls.js";
import { h } from "../ui/dom.js";

/**
 * @param {string} label The accessible name.
 * @param {(target: import("../core/numbers.js").Real) => void} onChange
 */
export function createTargetField(label, onChange) {
  const { element, set } = createNumberField({ label, onChange });
  return { element: h("label", { class: "row target", title: label }, h("var", null, "t"), element), set };
}

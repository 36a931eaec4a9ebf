/** One formula's text field, which marks an error in place, and its typeset preview or error message. */

import { MAX_DRAFT_LENGTH } from "../core/model-schema.js";
import { renderFormula } from "../solution/typeset.js";
import { h, setChildren } from "../ui/dom.js";

/** @typedef {{message: string, position?: {start: number, end: number}}} FormulaError Offsets count code points. */
/** @typedef {{mathml?: string, error?: FormulaError}} Preview */

let fieldCount = 0;

/**
 * `gesture` is constant until Enter or a loss of focus: pass it to `updateState` for a single undo step.
 * @param {{name: string, onInput: (text: string, gesture: object) => void}} options `name` is such as "k(x, y)".
 */
export function createFormulaField({ name, onInput }) {
  let gesture = {};
  const endGesture = () => {
    gesture = {};
  };
  const output = h("div", { class: "formula-preview", id: `formula-preview-${fieldCount++}`, role: "status" });
  // A text area cannot style part of its text. This copy behind it carries the mark, and sets the height.
  const backdrop = h("div", { "aria-hidden": true });
  const input = h("textarea", {
    rows: 1,
    maxlength: MAX_DRAFT_LENGTH,
    autocomplete: "off",
    autocorrect: "off",
    autocapitalize: "off",
    spellcheck: "false",
    enterkeyhint: "done",
    "aria-label": name,
    "aria-describedby": output.id,
    oninput: () => onInput(input.value, gesture),
    onblur: endGesture,
    onkeydown(/** @type {KeyboardEvent} */ event) {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      endGesture();
      // Closes the on-screen keyboard, which covers the board.
      if (matchMedia("(pointer: coarse)").matches) input.blur();
    },
  });
  let text = "";

  /** @param {FormulaError["position"]} position */
  function markRange(position) {
    const characters = [...text];
    const join = (/** @type {number} */ start, end = characters.length) => characters.slice(start, end).join("");
    if (!position) return setChildren(backdrop, text);
    const { start, end } = position;
    // An empty range is the end of the text, where something is missing.
    setChildren(backdrop, join(0, start), h("mark", null, join(start, end) || "\u00a0"), join(end));
  }

  return {
    input,
    element: h("div", { class: "formula-text" }, backdrop, input),
    output,
    /** Show `value`. The preview is out of date until `setPreview`. @param {string} value */
    set(value) {
      text = value;
      if (input.value !== value) input.value = value;
      markRange(undefined);
      output.ariaBusy = "true";
    },
    /** @param {Preview} preview */
    setPreview({ mathml, error }) {
      // A new row is empty, which is no mistake yet.
      const shownError = text.trim() ? error : undefined;
      markRange(shownError?.position);
      input.ariaInvalid = shownError ? "true" : null;
      output.ariaBusy = "false";
      output.classList.toggle("invalid", Boolean(shownError));
      setChildren(
        output,
        mathml
          ? renderFormula(mathml, { class: "typeset typeset-line" })
          : h("span", { class: "hint" }, error?.message),
      );
    },
  };
}

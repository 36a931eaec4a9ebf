/** All the features of the selected point, of which a slice's table has only two. */

import { changePoint } from "../board/edits.js";
import { createTranslator } from "../core/i18n.js";
import { getAxisNames } from "../core/state.js";
import { getSession, getState } from "../core/store.js";
import { createLabelledField, createNumberField } from "../ui/controls.js";
import { h, setText } from "../ui/dom.js";

const t = createTranslator("pointTable");

export function createFeatureEditor() {
  const fields = getAxisNames(getState()).map((name, feature) => {
    const field = createNumberField({
      label: t("selectedField", { column: name }),
      onChange(value) {
        const { selected } = getSession();
        if (selected !== null) changePoint(selected, { x: getState().points[selected].x.with(feature, value) });
      },
    });
    return { set: field.set, element: createLabelledField(name, field.element) };
  });
  const title = h("h2");
  const grid = h(
    "div",
    { class: "feature-fields" },
    fields.map(({ element }) => element),
  );
  const element = h("section", { id: "point-features" }, title, grid);

  function refresh() {
    const { selected } = getSession();
    element.hidden = selected === null;
    if (selected === null) return;
    setText(title, t("allFeatures", { number: selected + 1 }));
    for (const [feature, field] of fields.entries()) field.set(getState().points[selected].x[feature]);
  }

  return { element, refresh };
}

/** The dialog that chooses the board's axes: two features, or the first two principal components. */

import { createTranslator } from "../core/i18n.js";
import { getAxisNames } from "../core/state.js";
import { getState, watch } from "../core/store.js";
import { createButton, createDropdown, createLabelledField } from "../ui/controls.js";
import { showDialog } from "../ui/dialog.js";
import { getById, h } from "../ui/dom.js";
import { createIcon } from "../ui/icons.js";
import { showComponents, showFeatureOnAxis, showFeatures } from "./edits.js";
import { createScatterMatrix, drawThumbnail } from "./scatter-matrix.js";

const t = createTranslator("slice");

export function openAxisPicker() {
  const { axes, dimension } = getState();
  const close = () => /** @type {HTMLDialogElement} */ (getById("axis-picker")).close();
  const matrix = createScatterMatrix(Math.min(innerWidth, innerHeight) < 640 ? 4 : 5, (features) => {
    showFeatures(features);
    close();
  });
  const labels = [t("horizontal"), t("vertical")];
  const lists = labels.map((label, axis) =>
    createDropdown({
      label,
      options: getAxisNames(getState()).map((name, feature) => [String(feature), name]),
      onChange: (feature) => showFeatureOnAxis(axis, Number(feature)),
    }),
  );
  const thumbnail = h("canvas");
  drawThumbnail(thumbnail, { components: true });
  const componentsButton = createButton([thumbnail, t("components")], () => {
    showComponents();
    close();
  });

  showDialog({ id: "axis-picker", "aria-labelledby": "axis-picker-title" }, () => [
    h(
      "div",
      { class: "panel-head" },
      h("h2", { id: "axis-picker-title" }, t("pickerTitle")),
      createButton(createIcon("close"), close, { class: "button quiet icon", "aria-label": t("close") }),
    ),
    h(
      "div",
      { class: "axis-lists" },
      lists.map(({ element }, axis) => createLabelledField(labels[axis], element)),
    ),
    matrix.elements,
    Object.assign(componentsButton, { id: "show-components" }),
  ]);
  matrix.revealPair(getState().slice.features).focus();

  const stop = watch(
    ({ state }) => [state.slice, state.axes, state.dimension],
    ({ state }) => {
      // A link or a pasted table can replace the data while the dialog is open.
      if (state.axes !== axes || state.dimension !== dimension) return close();
      for (const [axis, list] of lists.entries()) list.set(String(state.slice.features[axis]));
      componentsButton.ariaPressed = String(state.slice.components);
      matrix.revealPair(state.slice.features);
    },
  );
  getById("axis-picker").addEventListener("close", stop);
}

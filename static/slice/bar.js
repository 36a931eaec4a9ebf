/** The bar under the board that says which slice it shows, and changes it. */

import { canMoveView, isEditable } from "../board/input-mode.js";
import { mountForm } from "../controls/form.js";
import { hasControl } from "../core/embedding.js";
import { isFittingSuspended } from "../core/fitting.js";
import { createTranslator } from "../core/i18n.js";
import { describeSlice, isSlice, showsComponents } from "../core/slice.js";
import { SLICE_ANCHORS } from "../core/state.js";
import { getState, updateState } from "../core/store.js";
import { buildAllFeaturesPatch, buildFeaturePatch, canRestoreFeatures } from "../core/table.js";
import { createButton, createSegmentedControl } from "../ui/controls.js";
import { combineCleanups, h, loadStyles, setText } from "../ui/dom.js";
import { createIcon } from "../ui/icons.js";
import { showErrorToast } from "../ui/toast.js";
import { openAxisPicker } from "./axis-picker.js";
import { chooseAnchor, followSelectedPoint } from "./edits.js";
import { createSliderSection } from "./sliders.js";

/** @import { Binder, ControlBuilder } from "../controls/form.js" */
/** @import { State } from "../core/state.js" */

const t = createTranslator("slice");

loadStyles(new URL("./slice.css", import.meta.url));

/** A participant's board has only the lines that the host traced. */
const canMoveSlice = () => canMoveView() && !isFittingSuspended();

const canChangeFeatures = () => canMoveSlice() && isEditable() && hasControl("tools");

/** @param {(state: State) => Partial<State>} buildPatch It throws if the rows that it makes complete pass a limit. */
function changeFeatures(buildPatch) {
  try {
    updateState(buildPatch(getState()));
  } catch (error) {
    showErrorToast(error);
  }
}

/** @type {(binder: Binder, state: State) => HTMLElement} */
function createAnchorChoice(binder, { slice: { components } }) {
  const anchors = SLICE_ANCHORS.filter((anchor) => !components || anchor !== "sliders");
  const choice = createSegmentedControl({
    label: t("otherFeatures"),
    options: anchors.map((anchor) => [anchor, t(components && anchor === "medians" ? "mean" : anchor)]),
    onChange: chooseAnchor,
  });
  binder.watchValue(({ state }) => anchors.find((anchor) => anchor === state.slice.anchor) ?? "medians", choice.set);
  return choice.element;
}

/** @param {Binder} binder */
function createDescription(binder) {
  const [summary, advice] = [h("b"), h("span")];
  binder.watchValue(
    ({ state }) => describeSlice(state),
    (text) => setText(summary, text),
  );
  binder.watchValue(
    ({ state: { slice } }) => slice.anchor === "point" && !slice.values.length,
    (needsPoint) => setText(advice, t(needsPoint ? "selectPoint" : "fullModel")),
  );
  return h("p", { class: "slice-description" }, summary, " ", advice);
}

/** @param {Binder} binder */
function buildSliceBar(binder) {
  const description = createDescription(binder);
  if (!canMoveSlice()) return description;
  const trainOnShown = () => changeFeatures((state) => buildFeaturePatch(state, state.slice.features));
  const trainButton = createButton(t("trainOnTwo"), trainOnShown, { id: "train-on-two" });
  binder.watchValue(
    (snapshot) => showsComponents(snapshot.state) || !canChangeFeatures(),
    (isHidden) => trainButton.toggleAttribute("hidden", isHidden),
  );
  return [
    description,
    h(
      "div",
      { class: "row" },
      createButton([createIcon("matrix"), t("axes")], openAxisPicker, { id: "choose-axes", "aria-haspopup": "dialog" }),
      binder.createSection(({ slice }) => [slice.components], createAnchorChoice),
      trainButton,
    ),
    createSliderSection(binder),
  ];
}

/** @type {ControlBuilder} */
function buildBar(binder, state) {
  if (isSlice(state)) return buildSliceBar(binder);
  if (!canChangeFeatures() || !canRestoreFeatures(state)) return null;
  const trainOnAll = () => changeFeatures(buildAllFeaturesPatch);
  return h(
    "div",
    { class: "row spread" },
    h("p", { class: "slice-description" }, t("subset", { count: state.dimension })),
    createButton(t("trainOnAll"), trainOnAll, { id: "train-on-all" }),
  );
}

/** @param {HTMLElement} element */
export const mount = (element) =>
  combineCleanups(
    mountForm(element, (state) => [isSlice(state), state.table, canMoveSlice(), canChangeFeatures()], buildBar),
    followSelectedPoint(),
  );

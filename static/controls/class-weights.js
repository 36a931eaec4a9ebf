/** The sliders of the class weights, which multiply the soft-margin SVM's C. */

import { getTrainedClasses, isHardMargin } from "../core/fit-request.js";
import { createTranslator } from "../core/i18n.js";
import { LIMITS } from "../core/manifest.js";
import { getState, setModel } from "../core/store.js";
import { createButton, createSlider, listLogStops } from "../ui/controls.js";
import { h } from "../ui/dom.js";

/** @import { Real } from "../core/numbers.js" */
/** @import { Model } from "../core/state.js" */
/** @import { Binder, ControlBuilder } from "./form.js" */

const t = createTranslator("classWeights");

/** @param {Model} model */
const usesWeights = (model) => model.learner === "svm" && !isHardMargin(model);

/** @type {(weights: Record<number, Real>, gesture?: object) => void} */
const setWeights = (weights, gesture) => setModel({ svm: { ...getState().model.svm, weights } }, { gesture });

/** Weight each class by n / (classes × its count), so that all classes have the same total cost. */
function balanceWeights() {
  const training = getState().points.filter(({ test }) => !test);
  const counts = getTrainedClasses(getState()).map(({ id }) => [
    id,
    training.filter((point) => point.class === id).length,
  ]);
  const weights = counts.map(([id, count]) => [id, Number((training.length / counts.length / count).toPrecision(3))]);
  setWeights(Object.fromEntries(weights));
}

/** @type {ControlBuilder} */
function buildSliders(binder, { classes, model }) {
  const sliders = classes.map(({ id, name }) => {
    const slider = createSlider({
      label: t("weight", { name }),
      stops: listLogStops(0.01, 100),
      min: LIMITS.minPositive,
      max: LIMITS.magnitude,
      onChange: (weight, gesture) => setWeights({ ...getState().model.svm.weights, [id]: weight }, gesture),
    });
    binder.watchValue(({ state }) => state.model.svm.weights?.[id] ?? 1, slider.set);
    return slider.element;
  });
  return h("fieldset", { class: "part class-weights", disabled: !usesWeights(model) }, sliders);
}

/** @param {Binder} binder */
export const createWeightSliders = (binder) =>
  binder.createSection(({ classes, model }) => [classes, usesWeights(model)], buildSliders);

/** @type {ControlBuilder} */
export function buildClassWeightControls(binder) {
  const useSoftMargin = () => setModel({ learner: "svm", svm: { ...getState().model.svm, hard: false } });
  return [
    h("p", { class: "hint" }, t("help")),
    createWeightSliders(binder),
    binder.createSection(
      ({ model }) => [usesWeights(model)],
      (_, { model }) =>
        usesWeights(model)
          ? h(
              "div",
              { class: "row" },
              createButton(t("balance"), balanceWeights),
              createButton(t("reset"), () => setWeights({})),
            )
          : createButton(t("useSoftMargin"), useSoftMargin),
    ),
  ];
}

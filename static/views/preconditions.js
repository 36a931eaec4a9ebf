/** Notices for a board that does not meet a panel's preconditions, and actions that meet them in one undo step. */

import { buildSamplePatch, preserveNames } from "../core/dataset.js";
import { applyModelSpec, getTrainedClasses } from "../core/fit-request.js";
import { createTranslator } from "../core/i18n.js";
import { postJson } from "../core/network.js";
import { getState, setDisplay, updateState } from "../core/store.js";
import { buildFeaturePatch } from "../core/table.js";
import { isClassification } from "../core/task.js";
import { createButton } from "../ui/controls.js";
import { h, loadStyles } from "../ui/dom.js";
import { showErrorToast } from "../ui/toast.js";

/** @import { State } from "../core/state.js" */
/** @typedef {Record<string, any>} Spec A model in the API's form. */
/** @typedef {[label: string, run: () => unknown]} Remedy */

loadStyles(new URL("./views.css", import.meta.url));

const t = createTranslator("preconditions");

export const LINEAR_FEATURES = { type: "polynomial", degree: 1 };

/**
 * @param {string} text
 * @param {Remedy[]} remedies
 */
export const createNotice = (text, ...remedies) =>
  h(
    "div",
    { class: "note warning unsuited" },
    h("p", null, text),
    remedies.map(([label, run]) => createButton(label, run)),
  );

/**
 * @param {Spec} spec
 * @param {object} [gesture]
 */
export const applyModel = (spec, gesture) =>
  updateState({ model: applyModelSpec(getState().model, spec) }, { gesture });

/**
 * Replace the points. Labels are "A", "B", …, and the rows from `firstTestRow` on are held out.
 * @param {{points: number[][], labels: string[]}} sample
 * @param {{spec?: Spec, firstTestRow?: number, patch?: Partial<State>}} [options]
 */
export function loadPoints({ points: rows, labels }, { spec, firstTestRow = rows.length, patch } = {}) {
  const data = buildSamplePatch({ points: rows, labels });
  const points = data.points.map((point, row) => ({ ...point, test: row >= firstTestRow }));
  const state = getState();
  const isResampled = patch?.generator?.shape === state.generator.shape && state.dimension === data.dimension;
  updateState({
    ...data,
    points,
    ...(isResampled && preserveNames(state, points)),
    ...(spec && { model: applyModelSpec(state.model, spec) }),
    ...patch,
  });
}

/**
 * Replace the points with a generated sample, plus `testCount` held-out points.
 * @param {State["generator"]} generator
 * @param {{testCount?: number, spec?: Spec, patch?: Partial<State>}} [options]
 */
export const loadGeneratedSample = (generator, { testCount = 0, spec, patch } = {}) =>
  postJson("api/generate", { ...generator, size: generator.size + testCount }).then(
    (sample) => loadPoints(sample, { spec, firstTestRow: generator.size, patch: { generator, ...patch } }),
    showErrorToast,
  );

/** The sample is small and noisy enough to overfit. @returns {Remedy} */
export const createExampleRemedy = () => [
  t("example"),
  () => loadGeneratedSample({ shape: "moons", size: 50, noise: 0.3, seed: 1 }, { testCount: 200 }),
];

/** Train on the two features that are chosen for the slice. @returns {Remedy} */
export const createPairRemedy = () => [
  t("trainOnPair"),
  () => updateState(buildFeaturePatch(getState(), getState().slice.features)),
];

/** @param {State} state */
export const checkTwoClasses = (state) =>
  getTrainedClasses(state).length < 2 ? createNotice(t("twoClasses"), createExampleRemedy()) : null;

/** Check that the board has the points that its task needs. @param {State} state */
export function checkTrainable(state) {
  if (isClassification(state)) return checkTwoClasses(state);
  return state.points.every(({ test }) => test) ? createNotice(t("noPoints")) : null;
}

/** @param {State} state */
export const checkSolutionVisible = (state) =>
  state.display.hidden ? createNotice(t("hidden"), [t("reveal"), () => setDisplay({ hidden: false })]) : null;

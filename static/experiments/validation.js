/** How a sweep measures its error: by cross-validation, or on the held-out points as a validation set. */

import {
  applyModelSpec,
  buildFitBody,
  buildModelSpec,
  buildProbeFields,
  getTrainedClasses,
  partitionIndices,
  pickProblemAndHidden,
} from "../core/fit-request.js";
import { createTranslator } from "../core/i18n.js";
import { getSelectionMethod, isValidationSet } from "../core/selection.js";
import { updateState, watch } from "../core/store.js";
import { createSegmentedControl } from "../ui/controls.js";
import { checkSolutionVisible, checkTwoClasses, createExampleRemedy, createNotice } from "../views/preconditions.js";

/** @import { State } from "../core/state.js" */
/** @typedef {{total: number, folds: number, tested: number}} StreamHeader */
/** @typedef {{status: string, error?: number, message?: string}} Measurement An error, or why there is none. */

const t = createTranslator("validation");

const MIN_RELIABLE_POINTS = 12;
const METHODS = /** @type {const} */ (["cross_validation", "held_out"]);

/**
 * Return the board's problem with `fields`. A test set is never sent, so it cannot affect the choice.
 * @param {State} state
 * @param {Record<string, unknown>} fields
 */
export const buildSweepBody = (state, fields) => ({
  ...buildFitBody(state),
  ...(isValidationSet(state) && buildProbeFields(state)),
  ...fields,
});

/**
 * Return the model that the board would have after loading `spec`, which keeps its class weights.
 * @type {(state: State, spec: Record<string, any>) => Record<string, any>}
 */
export const buildSearchedSpec = (state, spec) =>
  buildModelSpec({ ...state, model: applyModelSpec(state.model, spec) });

/**
 * For `watch`: the values whose change makes a different sweep.
 * @param {{state: State}} snapshot
 */
export const pickSweep = (snapshot) => [...pickProblemAndHidden(snapshot), isValidationSet(snapshot.state)];

/** Create the choice between the two methods, which is shown if there are held-out points. */
export function createMethodControl() {
  const control = createSegmentedControl({
    label: t("method"),
    options: METHODS.map((method) => [method, t(method)]),
    onChange: (selection) => updateState({ selection }, { undoable: false }),
  });
  const stop = watch(
    ({ state }) => [getSelectionMethod(state), state.points],
    ({ state }) => {
      control.set(getSelectionMethod(state));
      control.element.hidden = !partitionIndices(state).test.length;
    },
  );
  return { element: control.element, stop };
}

/**
 * Return a notice if no error can be measured, or null.
 * @param {State} state
 */
export function checkTestable(state) {
  const countClassPoints = (/** @type {number} */ id) =>
    state.points.filter((point) => point.class === id && !point.test).length;
  const needsFolds = !isValidationSet(state);
  const singletonClass = needsFolds && getTrainedClasses(state).find(({ id }) => countClassPoints(id) === 1);
  return (
    checkSolutionVisible(state) ??
    checkTwoClasses(state) ??
    (singletonClass ? createNotice(t("classTooSmall", { name: singletonClass.name }), createExampleRemedy()) : null)
  );
}

/** @param {State} state */
export function listSampleWarnings(state) {
  const count = partitionIndices(state).training.length;
  return count < MIN_RELIABLE_POINTS && !checkTestable(state)
    ? [createNotice(t("few", { count }), createExampleRemedy())]
    : [];
}

/**
 * A sweep with a timed-out step has no known optimum.
 * @param {(Measurement | undefined)[]} outcomes
 */
export const isIncomplete = (outcomes) => outcomes.some((outcome) => outcome?.status === "out_of_time");

/** @param {StreamHeader} heading */
export const describeMethod = ({ folds, tested }) => t(folds ? "crossValidated" : "heldOut", { folds, count: tested });

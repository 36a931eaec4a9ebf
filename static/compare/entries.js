/** The compared models: their names, and the undoable edits of `state.comparison`. */

import { describeScaling } from "../board/annotations.js";
import { buildModelSpec, usesKernel } from "../core/fit-request.js";
import { describeModel, formatFeatures } from "../core/formula.js";
import { KERNELS, listLearners, listTypes } from "../core/manifest.js";
import { MAX_COMPARED_MODELS } from "../core/state.js";
import { getState, updateState } from "../core/store.js";
import { hasDual, usesWindows } from "../core/task.js";

/** @import { State } from "../core/state.js" */
/** @typedef {State["comparison"][number]} Entry */

/**
 * Return the board's state with the model of `entry`, and without the board's pinned boundary.
 * @type {(state: State, entry: Entry) => State}
 */
export const applyEntry = (state, entry) => ({ ...state, ...entry, pinned: null });

/** @param {State} state From `applyEntry`. */
export function describeEntry(state) {
  const hasTerms = !usesKernel(state.model) && !usesWindows(state.model) && state.model.basis === "terms";
  return [describeModel(state), hasTerms && formatFeatures(state), describeScaling(state)].filter(Boolean).join(" · ");
}

/**
 * Whether `entry` gives the board's own fit. The settings of unused kernels and learners do not count.
 * @type {(state: State, entry: Entry) => boolean}
 */
export const isOnBoard = (state, entry) =>
  entry.scale === state.scale &&
  JSON.stringify(buildModelSpec(applyEntry(state, entry))) === JSON.stringify(buildModelSpec(state));

const getBoardEntry = () => ({ model: getState().model, scale: getState().scale });

export const addBoardModel = () => updateState({ comparison: [...getState().comparison, getBoardEntry()] });

/** Compare the board's model with each of `changes` applied. @param {Partial<State["model"]>[]} changes */
function compareVariants(changes) {
  const { model, scale } = getState();
  const comparison = changes.map((change) => ({ model: { ...model, ...change }, scale }));
  updateState({ comparison: comparison.slice(0, MAX_COMPARED_MODELS) });
}

/** Compare the kernels, for the board's learner if it takes one, and otherwise for the task's first that does. */
export function compareKernels() {
  const { model, task } = getState();
  const learner = hasDual(model) ? model.learner : listLearners(task).find(({ takesKernel }) => takesKernel)?.type;
  compareVariants(listTypes(KERNELS).map((kernel) => ({ learner, kernel })));
}

export const compareLearners = () =>
  compareVariants(listLearners(getState().task).map(({ type }) => ({ learner: type })));

/** @param {Entry} entry */
export const putOnBoard = ({ model, scale }) => updateState({ model, scale });

/** @param {Entry} entry */
export const replaceEntry = (entry) =>
  updateState({ comparison: getState().comparison.map((other) => (other === entry ? getBoardEntry() : other)) });

/** @param {Entry} entry */
export const removeEntry = (entry) =>
  updateState({ comparison: getState().comparison.filter((other) => other !== entry) });

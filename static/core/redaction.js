/** Removal of the state fields that could reveal the solution. */

import { computeStateView, getProjection } from "./slice.js";
import { createInitialState } from "./state.js";

/** @import { State, TaskBoard } from "./state.js" */

/** @param {State["model"]} model */
const removeWeights = (model) => ({ ...model, manual: createInitialState().model.manual });

/**
 * @template {TaskBoard} T
 * @param {T} board
 * @returns {T}
 */
function removeBoardAnswers(board) {
  const { model, otherDimension, slice } = board;
  return {
    ...board,
    pinned: null,
    // The point that a lecturer chose to slice through is likely to be a support vector or an error.
    slice: slice.anchor === "sliders" ? slice : { ...slice, anchor: "medians", values: [] },
    model: model.learner === "manual" ? model : removeWeights(model),
    comparison: board.comparison
      .filter((entry) => entry.model.learner !== "manual")
      .map((entry) => ({ ...entry, model: removeWeights(entry.model) })),
    otherDimension: otherDimension && { ...otherDimension, pinned: null, w: [] },
  };
}

/**
 * The state with its solution hidden, and without typed answers, pinned boundaries or unused hand-set weights.
 * @param {State} state
 * @returns {State}
 */
export function removeAnswers(state) {
  const { check, weights, practice: _hints, ...panels } = state.panels;
  const { revealed: _, ...weightsSettings } = weights ?? {};
  return {
    ...removeBoardAnswers(state),
    otherTasks: Object.fromEntries(
      Object.entries(state.otherTasks).map(([task, board]) => [task, removeBoardAnswers(board)]),
    ),
    display: { ...state.display, hidden: true },
    panels: {
      ...panels,
      ...(check?.kind && { check: { kind: check.kind } }),
      ...(weights && { weights: weightsSettings }),
    },
  };
}

/**
 * The state without the columns that its model does not use, which could hold answers or private text, and without
 * the boards of the other tasks.
 * @param {State} state
 * @returns {State}
 */
export const removeTable = (state) => ({
  ...state,
  points: state.points.map(({ cells: _, ...point }) => point),
  table: null,
  otherTasks: {},
});

/** The fraction of each axis that an exercise's view leaves free at both ends. */
const MIN_PADDING = 0.05;

/** @param {State} state */
const framesAllPoints = (state) =>
  state.points.map(getProjection(state).project).every((position) =>
    state.view.every(([low, high], axis) => {
      const fraction = ((position[axis] ?? 0) - low) / (high - low);
      return fraction >= MIN_PADDING && fraction <= 1 - MIN_PADDING;
    }),
  );

/**
 * Convert a lecturer's board to a locked exercise, with a view that shows all its points.
 * @param {State} state
 * @param {boolean} allowsReveal
 * @returns {State}
 */
export const convertToExercise = (state, allowsReveal) => ({
  ...removeTable(removeAnswers(state)),
  view: framesAllPoints(state) ? state.view : computeStateView(state),
  comparison: [],
  otherDimension: null,
  lesson: null,
  exercise: { kind: null, seed: null, index: null, allowsReveal, isPractice: false },
});

/**
 * Return the state that a link may contain. The check panel hides the solution when it opens.
 * @param {State} state
 */
export const redactForLink = (state) =>
  state.display.hidden || state.exercise || state.panel === "check" ? removeAnswers(state) : state;

/** The task: classification, regression or density. Each has its own board, and switching stores the one that is left. */

import { getLearner } from "./manifest.js";
import { createStartingBoard } from "./starting-boards.js";
import { TASK_FIELDS } from "./state.js";

/** @import { Task } from "./manifest.js" */
/** @import { Model, State, TaskBoard } from "./state.js" */

/** @param {Pick<State, "task">} state */
export const isClassification = ({ task }) => task === "classification";

/** @param {{task?: Task}} state */
export const isRegression = ({ task }) => task === "regression";

/** @param {Pick<State, "task">} state */
export const isDensity = ({ task }) => task === "density";

/** Whether a point's height on the board is its target. @param {{task?: Task, dimension: number}} state */
export const hasTargetAxis = (state) => isRegression(state) && state.dimension === 1;

/** Whether a point's colour is its target. @param {Pick<State, "task" | "dimension">} state */
export const hasTargetColours = (state) => isRegression(state) && state.dimension > 1;

/** Count the coordinates that a point has on the board. @param {Pick<State, "task" | "dimension">} state */
export const countPointAxes = (state) => (state.dimension === 1 && !isRegression(state) ? 1 : 2);

/** Whether the learner solves a dual problem, and so has α, ξ and support vectors. @param {Model} model */
export const hasDual = ({ learner }) => getLearner(learner).takesKernel;

/** Whether g is a sum of windows on the points, with neither a kernel nor features to choose. @param {Model} model */
export const usesWindows = (model) => !hasDual(model) && !getLearner(model.learner).takesFeatures;

/** Whether the model decides by the sign of g. Otherwise g itself is the answer. @param {Pick<State, "task" | "model">} state */
export const hasBoundary = (state) => isClassification(state) || (isDensity(state) && hasDual(state.model));

/** Whether the model has the margins g = ±1. @param {Pick<State, "task" | "model">} state */
export const hasMargins = (state) => isClassification(state) && hasDual(state.model);

/** @type {(source: TaskBoard) => TaskBoard} */
const pickBoard = (source) =>
  /** @type {TaskBoard} */ (Object.fromEntries(TASK_FIELDS.map((field) => [field, source[field]])));

/** A zoom is not an edit. @param {TaskBoard} board */
const serialiseEdits = (board) => JSON.stringify({ ...pickBoard(board), view: null });

/**
 * Build the patch that switches to `task`: it restores that task's board, or creates its starting one.
 * An unedited starting board is not stored, so that links stay short and density follows the classified points.
 * @param {State} state
 * @param {Task} task
 * @returns {Partial<State>}
 */
export function buildTaskPatch(state, task) {
  if (task === state.task) return {};
  const { [task]: stored, ...otherTasks } = state.otherTasks;
  const classified = isClassification(state) ? state : state.otherTasks.classification;
  const isEdited = serialiseEdits(state) !== serialiseEdits(createStartingBoard(state.task, classified));
  return {
    task,
    ...pickBoard(stored ?? createStartingBoard(task, classified)),
    otherTasks: isEdited ? { ...otherTasks, [state.task]: pickBoard(state) } : otherTasks,
  };
}

/** Build the patch that replaces the current task's board with its starting one. @param {State} state */
export const buildRestartPatch = ({ task, otherTasks }) =>
  pickBoard(createStartingBoard(task, otherTasks.classification));

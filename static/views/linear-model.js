/** The linear classifier g = wᵀx + w₀ on the board. As in the API, x is the scaled input. */

import { getManualWeights, getTrainedClasses, isLinearModel } from "../core/fit-request.js";
import { toNumber } from "../core/numbers.js";
import { getPosition } from "../core/state.js";
import { applyModel, LINEAR_FEATURES } from "./preconditions.js";

/** @import { Real } from "../core/numbers.js" */
/** @import { State } from "../core/state.js" */
/** @import { Snapshot } from "../core/store.js" */
/** @typedef {{w: number[], w0: number}} Weights */
/** @typedef {{centre: number[], factor: number[], shift: number}} Scaling */
/**
 * @typedef {object} WeightsResponse
 * @property {Scaling} scaling
 * @property {(Weights & {margin: number}) | null} optimum
 * @property {{window: number[][], separating: number[][], feasible: number[][]}} [regions]
 */

export const HARD_LINEAR_SVM = { type: "svm", C: null, kernel: { type: "linear" } };

/** @param {State} state */
export const isManualLinear = (state) => state.model.learner === "manual" && isLinearModel(state.model);

/**
 * Return the manual weights, or those of a linear model's fit unless it is hidden.
 * @param {Pick<Snapshot, "state" | "fit">} snapshot
 * @returns {Weights | null}
 */
export function getBoardWeights({ state, fit }) {
  if (isManualLinear(state)) return { w: getManualWeights(state).map(toNumber), w0: toNumber(state.model.manual.w0) };
  const isUsable = fit.result?.state.model === state.model && !fit.isStale && !state.display.hidden;
  const machine = isUsable && isLinearModel(state.model) ? fit.result?.response.machines[0] : undefined;
  return machine?.w?.length === state.dimension ? { w: machine.w, w0: machine.w0 } : null;
}

/** @type {(weights: {w: Real[], w0: Real}, gesture?: object) => void} */
export const setManualWeights = ({ w, w0 }, gesture) =>
  applyModel({ type: "manual", features: LINEAR_FEATURES, w, w0 }, gesture);

/** @type {(x: number[], scaling: Scaling) => number[]} */
export const applyScaling = (x, { centre, factor, shift }) =>
  x.map((value, axis) => (value - centre[axis]) * factor[axis] + shift);

/** @type {(weights: Weights, x: number[]) => number} */
export const evaluateG = ({ w, w0 }, x) => w.reduce((sum, weight, axis) => sum + weight * x[axis], w0);

/**
 * The training points with their scaled x and their y = ±1.
 * @param {State} state
 * @param {Scaling} scaling
 */
export function listExamples(state, scaling) {
  const [first] = getTrainedClasses(state);
  return state.points
    .filter(({ test }) => !test)
    .map((point) => ({ point, x: applyScaling(getPosition(point), scaling), y: point.class === first.id ? 1 : -1 }));
}

/**
 * Clip the line normal·p + offset = 0 to `box`. The result is empty if they do not intersect.
 * @param {number[]} normal
 * @param {number} offset
 * @param {number[][]} box
 */
export function clipLine(normal, offset, box) {
  const solved = Math.abs(normal[0] * (box[0][1] - box[0][0])) > Math.abs(normal[1] * (box[1][1] - box[1][0])) ? 0 : 1;
  const free = 1 - solved;
  if (!normal[solved]) return [];
  const limits = box[solved].map((end) => -(offset + normal[solved] * end) / normal[free]).sort((a, b) => a - b);
  const ends = normal[free] ? [Math.max(box[free][0], limits[0]), Math.min(box[free][1], limits[1])] : box[free];
  const solvedValues = ends.map((end) => -(offset + normal[free] * end) / normal[solved]);
  const centre = (solvedValues[0] + solvedValues[1]) / 2;
  if (ends[0] >= ends[1] || centre < box[solved][0] || centre > box[solved][1]) return [];
  return ends.map((end, index) => (solved ? [end, solvedValues[index]] : [solvedValues[index], end]));
}

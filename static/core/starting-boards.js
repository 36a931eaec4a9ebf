/** The board that each task opens with, and parameters that suit a set of points. */

import { LIMITS } from "./manifest.js";
import { clamp, toNumber } from "./numbers.js";
import { createInitialState, parseState, VERSION } from "./state.js";

/** @import { Task } from "./manifest.js" */
/** @import { Model, State, TaskBoard } from "./state.js" */

/** With fewer points than this, the classified ones show nothing of a density. */
const MIN_DENSITY_POINTS = 10;

/** A noisy sine at x = 0, 0.5, 1, …, with one outlier. */
const TARGETS = [0.1, 0.4, 0.9, 1, 0.8, 0.7, 0.1, -0.4, 0.4, -1, -0.9, -0.8, -0.2];

/** Two clusters and three stray points. */
const CLUSTERS = {
  x1: [
    -1.6, -1.4, -1.3, -1.1, -1, -1, -0.8, -0.7, -0.6, -0.4, -1.2, 0.7, 0.9, 1, 1.1, 1.2, 1.3, 1.5, 1.6, 1.9, -1.7, 0.3,
  ],
  x2: [
    -0.5, -0.1, -0.9, -0.4, 0.1, -0.7, -0.2, -1, -0.5, -0.2, -0.6, 0.6, 1, 0.3, 0.7, 1.2, 0.5, 0.9, 0.4, -1.2, 1.4,
    -1.5,
  ],
};

/** @param {number} value */
const roundParameter = (value) => clamp(Number(value.toPrecision(2)), LIMITS.minPositive, LIMITS.magnitude);

/** @param {number[]} values */
function computeVariance(values) {
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  return values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / values.length;
}

/**
 * Return the board's model with widths that suit the spread of its points, which are unscaled or standardised.
 * @param {Pick<TaskBoard, "points" | "dimension" | "scale" | "model">} board
 * @returns {Model}
 */
function adaptWidths({ points, dimension, scale, model }) {
  const variances = Array.from({ length: dimension }, (_, feature) =>
    scale === "none" ? computeVariance(points.map(({ x }) => toNumber(x[feature]))) : 1,
  );
  const total = variances.reduce((sum, variance) => sum + variance) || 1;
  // Scott's rule for the window's variance h², with λ = 1/2h².
  const windowVariance = (total / dimension) * points.length ** (-2 / (dimension + 4));
  return {
    ...model,
    kernels: { ...model.kernels, rbf: { lambda: roundParameter(1 / total) } },
    parzen: { lambda: roundParameter(0.5 / windowVariance) },
  };
}

const createRegressionBoard = () =>
  parseState({
    version: VERSION,
    task: "regression",
    dimension: 1,
    points: TARGETS.map((target, index) => ({ x: [index / 2], class: 0, target })),
    view: [
      [-0.75, 6.75],
      [-2, 2],
    ],
    model: { learner: "svr", kernel: "rbf", kernels: { rbf: { lambda: 0.5 } }, svr: { C: 1, epsilon: 0.2 } },
  });

/** @param {TaskBoard} [board] */
export const suitsDensity = (board) => (board?.points.length ?? 0) >= MIN_DENSITY_POINTS;

/** @param {TaskBoard} [classified] */
function createDensityBoard(classified) {
  const example = parseState({
    version: VERSION,
    task: "density",
    points: CLUSTERS.x1.map((x1, index) => ({ x: [x1, CLUSTERS.x2[index]], class: 0 })),
    view: [
      [-2.5, 2.5],
      [-2.25, 2.25],
    ],
    model: {
      learner: "one_class",
      kernel: "rbf",
      kernels: { rbf: { lambda: 0.5 } },
      one_class: { nu: 0.3 },
      parzen: { lambda: 2 },
    },
  });
  if (!classified || !suitsDensity(classified)) return example;
  const { dimension, classes, points, axes, table, slice, view, generator } = classified;
  const scale = classified.scale === "none" ? "none" : "standard";
  const board = { ...example, dimension, classes, points, axes, table, slice, view, generator, scale };
  return { ...board, model: adaptWidths(board) };
}

/**
 * Return the model for a table that was imported for regression or density. The starting model suits only its own
 * points, so it is adapted to these. An edited one is kept.
 * @param {State} state
 * @returns {Model}
 */
export function adaptStartingModel(state) {
  const { task, points, model, otherTasks } = state;
  const starting = createStartingBoard(task, otherTasks.classification).model;
  if (task === "classification" || JSON.stringify(model) !== JSON.stringify(starting)) return model;
  if (task === "density") return adaptWidths(state);
  const deviation = Math.sqrt(computeVariance(points.map(({ target }) => toNumber(target ?? 0)))) || 1;
  const svr = { C: roundParameter(deviation), epsilon: roundParameter(deviation / 10) };
  return Object.assign(adaptWidths(state), { svr });
}

/**
 * @param {Task} task
 * @param {TaskBoard} [classified] The board of classification, whose points a density starts with.
 * @returns {TaskBoard}
 */
export function createStartingBoard(task, classified) {
  if (task === "density") return createDensityBoard(classified);
  return task === "regression" ? createRegressionBoard() : createInitialState();
}

/** Turning rows, from a generator or a file, into parts of the state. */

import { LIMITS } from "./manifest.js";
import { buildSlicePatch, computeStateView } from "./slice.js";
import { createInitialState } from "./state.js";

/** @import { Real } from "./numbers.js" */
/** @import { Point, PointClass, State } from "./state.js" */

/**
 * Create a class with the lowest id and an ωn name that `classes` does not use.
 * @param {PointClass[]} classes
 * @returns {PointClass}
 */
export function createClass(classes) {
  let id = 0;
  while (classes.some((other) => other.id === id)) id += 1;
  let number = id + 1;
  while (classes.some((other) => other.name === `ω${number}`)) number += 1;
  return { id, name: `ω${number}` };
}

/**
 * Build the patch with the default slice of a new board, and a view that frames its points.
 * @param {Pick<State, "task" | "points" | "dimension">} board
 */
export function buildFramePatch(board) {
  const { slice } = buildSlicePatch(board.points, board.dimension);
  return { slice, view: computeStateView({ ...board, slice }) };
}

/**
 * Build the state patch that loads a data set, with a view that fits it.
 * @param {{points: Real[][], labels?: string[], classes?: string[], targets?: Real[]}} data `classes` has ω1 first.
 */
export function buildDatasetPatch({ points: rows, labels, classes: order = [], targets }) {
  const classes = order.map((name, id) => ({ id, name }));
  while (classes.length < 2) classes.push(createClass(classes));
  /** @type {Point[]} */
  const points = rows.map((x, row) => ({
    x,
    class: labels?.length ? order.indexOf(labels[row]) : 0,
    test: false,
    ...(targets && { target: targets[row] }),
  }));
  const dimension = rows[0]?.length ?? 2;
  /** @type {string[]} */
  const axes = Array(Math.max(2, dimension)).fill("");
  const frame = buildFramePatch({ task: targets ? "regression" : "classification", points, dimension });
  return { dimension, classes, points, axes, ...frame, ...buildClearPatch() };
}

/** @param {string} label "A", "B", …, as /api/generate labels its classes. */
export const getClassIndex = (label) => label.charCodeAt(0) - "A".charCodeAt(0);

/**
 * Build the patch for a response of /api/generate, whose classes become ω1, ω2, …
 * @param {{points: number[][], labels?: string[], targets?: number[]}} sample
 */
export function buildSamplePatch({ points, labels = [], targets }) {
  const indices = labels.map(getClassIndex);
  const classes = Array.from({ length: Math.max(0, ...indices) + 1 }, (_, id) => `ω${id + 1}`);
  return buildDatasetPatch({ points, labels: indices.map((index) => classes[index]), classes, targets });
}

/** Build the patch that resets the fields tied to the previous points. */
export const buildClearPatch = () => ({
  table: null,
  pinned: null,
  otherDimension: null,
  generator: createInitialState().generator,
});

/**
 * Return the user's class and axis names, for another sample of the same example. A deleted class is restored.
 * @param {State} state
 * @param {Point[]} points
 */
export function preserveNames({ classes: retained, axes }, points) {
  const classes = [...retained];
  while (points.some((point) => !classes.some(({ id }) => id === point.class))) classes.push(createClass(classes));
  return { classes, axes };
}

/** @param {number} seed */
export const getNextSeed = (seed) => (seed + 1) % LIMITS.seed;

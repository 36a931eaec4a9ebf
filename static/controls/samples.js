/** Putting example data on the board, and holding points out for testing. */

import { setPoints } from "../board/edits.js";
import { buildSamplePatch, getNextSeed, preserveNames } from "../core/dataset.js";
import { LIMITS } from "../core/manifest.js";
import { createRequestQueue } from "../core/network.js";
import { computeStateView, getProjection } from "../core/slice.js";
import { createInitialState, getPosition } from "../core/state.js";
import { getState, updateState } from "../core/store.js";
import { buildRowsPatch, buildTablePatch, listIndices } from "../core/table.js";
import { isClassification, isRegression } from "../core/task.js";
import { showErrorToast } from "../ui/toast.js";

/** @import { Point, State } from "../core/state.js" */
/** @typedef {{points: number[][], labels?: string[], targets?: number[]}} Sample */
/** @typedef {{body: State["generator"], task: State["task"], onSample: (sample: Sample) => void}} SampleRequest */

/** @typedef {Sample & {labels: string[], classes: string[], feature_names: string[], label_name: string}} Example */

/** @type {Record<string, Partial<State["slice"]>>} The slice that an example opens with, if not its components. */
const EXAMPLE_SLICES = { iris: { features: [2, 3] } };

const queue = createRequestQueue("api/generate", {
  // A sample that arrives after the task has been switched belongs to the other board.
  onResponse: (sample, /** @type {SampleRequest} */ { task, onSample }) => task === getState().task && onSample(sample),
  onError(error) {
    queue.close();
    showErrorToast(error);
  },
});

const exampleQueue = createRequestQueue("api/example", {
  onResponse: (example, /** @type {{body: {name: string}}} */ { body }) =>
    isClassification(getState()) && applyExample(body.name, example),
  onError(error) {
    exampleQueue.close();
    showErrorToast(error);
  },
});

/**
 * Put a real data set on the board, standardised, with LIBSVM's default model: a radial basis, λ = 1/d and C = 1.
 * @param {string} name
 * @param {Example} example
 */
function applyExample(name, { points, labels, classes, feature_names: names, label_name: labelName }) {
  const patch = buildTablePatch({
    task: "classification",
    columns: [...names.map((title) => ({ name: title, numeric: true })), { name: labelName, numeric: false, classes }],
    rows: points.map((x, row) => ({ cells: [...x, labels[row]], test: false })),
    features: listIndices(names.length),
    label: names.length,
    example: name,
  });
  const slice = { ...patch.slice, ...(EXAMPLE_SLICES[name] ?? { components: true }) };
  const { model } = getState();
  const kernels = { ...model.kernels, rbf: { lambda: Number((1 / names.length).toPrecision(2)) } };
  updateState({
    ...patch,
    slice,
    view: computeStateView({ ...patch, slice }),
    scale: "standard",
    model: { ...model, learner: "svm", kernel: "rbf", kernels, svm: { ...model.svm, C: 1, hard: false } },
  });
}

/** @param {string} name One of the manifest's EXAMPLES. */
export function loadExample(name) {
  queue.close();
  exampleQueue.enqueue({ body: { name } });
}

/**
 * Replace the points with a sample, with as many held-out points as before.
 * @param {State["generator"]} generator
 * @param {object} [gesture]
 */
export function loadSample(generator, gesture) {
  exampleQueue.close();
  const heldOut = generator.shape === "xor" ? 0 : getState().points.filter(({ test }) => test).length;
  queue.enqueue({
    body: { ...generator, size: Math.min(generator.size + heldOut, LIMITS.points) },
    task: getState().task,
    onSample(sample) {
      const state = getState();
      const patch = buildSamplePatch(sample);
      const rows = patch.points.map(getProjection({ ...state, ...patch }).project);
      const points = patch.points.map((point, row) => ({ ...point, test: heldOut > 0 && row >= generator.size }));
      const isResampled = generator.shape === state.generator.shape && state.dimension === patch.dimension;
      const containsSample = (/** @type {number[][]} */ view) =>
        rows.filter((row) => row.every((value, axis) => value > view[axis][0] && value < view[axis][1])).length >=
        0.97 * rows.length;
      const views = [
        ...(isResampled ? [state.view] : []),
        ...(patch.dimension === 2 ? [createInitialState().view] : []),
      ];
      const view = views.find(containsSample) ?? patch.view;
      const retained = isResampled && { ...preserveNames(state, points), pinned: state.pinned };
      updateState({ ...patch, points, view, generator, ...retained }, { gesture });
    },
  });
}

/** Replace the held-out points with a fresh sample of the current example, as large as the training set. */
export function drawTestPoints() {
  const { generator, split, points } = getState();
  const seed = getNextSeed(split.seed);
  const count = points.filter(({ test }) => !test).length;
  queue.enqueue({
    // Offset by half the seed range, so that it never equals the training sample's seed.
    body: {
      ...generator,
      size: Math.max(Math.min(count, LIMITS.points - count), 1),
      seed: (generator.seed + seed + 2 ** 31) % LIMITS.seed,
    },
    task: getState().task,
    onSample(sample) {
      const state = getState();
      if (state.generator.shape !== generator.shape) return;
      const { dimension, points: drawn } = buildSamplePatch(sample);
      const testPoints = (dimension === state.dimension ? drawn : convertPoints(drawn, state.dimension))
        .map((point) => ({ ...point, test: true }))
        .filter((point) => state.classes.some(({ id }) => id === point.class));
      updateState({ split: { ...split, seed } }, { undoable: false });
      setPoints([...state.points.filter(({ test }) => !test), ...testPoints]);
    },
  });
}

/**
 * Return a 32-bit hash of `seed` and `index`.
 * @type {(seed: number, index: number) => number}
 */
function hashIndex(seed, index) {
  let mixed = Math.imul(seed + 1, 0x9e3779b1) ^ index;
  for (let round = 0; round < 3; round++) mixed = Math.imul(mixed ^ (mixed >>> 15), 0x2c1b3c6d);
  return mixed >>> 0;
}

/**
 * Hold out the fraction `split.share` of every class, or of all points where they have none, leaving each at least one training point.
 * @param {State["split"]} split
 * @param {object} [gesture]
 */
export function splitPoints(split, gesture) {
  /** @type {Parameters<typeof buildRowsPatch>[1]} */
  function splitRows(rows) {
    const getStratum = (/** @type {{class?: number}} */ row) => (isClassification(getState()) ? row.class : 0);
    const classIds = new Set(rows.map(getStratum));
    const heldOut = new Set(
      [...classIds].flatMap((id) => {
        const members = rows.flatMap((row, index) => (getStratum(row) === id ? index : []));
        members.sort((a, b) => hashIndex(split.seed, a) - hashIndex(split.seed, b));
        return members.slice(0, Math.min(Math.round(split.share * members.length), members.length - 1));
      }),
    );
    return rows.map((row, index) => ({ ...row, test: heldOut.has(index) }));
  }
  updateState({ split, ...buildRowsPatch(getState(), splitRows) }, { gesture });
}

/**
 * The points in the other dimension. On a line each keeps its x₂, for when it is back in the plane.
 * @param {Point[]} points
 * @param {number} dimension
 * @returns {Point[]}
 */
function convertPoints(points, dimension) {
  /** @type {(point: Point) => Point} */
  const flatten = ({ x: [x1, x2], ...point }) => ({ x: [x1], ...point, ...(x2 !== 0 && { x2 }) });
  // Projected to 1-D, the initial XOR is two pairs of coincident points, so the course's 1-D example replaces it.
  const xor = createInitialState().points;
  const line = xor.map((point, index) => ({ ...flatten(point), x: [[-1, 0, 2, 5][index]] }));
  const [from, to] = dimension === 1 ? [xor, line] : [line, xor];
  if (JSON.stringify(points) === JSON.stringify(from)) return to;
  return points.map(dimension === 1 ? flatten : ({ x, x2 = 0, ...point }) => ({ x: [x[0], x2], ...point }));
}

/**
 * Switch between the plane and the line. Each keeps its own view, pinned boundary, monomials and hand-set weights.
 * @param {number} dimension
 */
export function setDimension(dimension) {
  const state = getState();
  const { bases, manual } = state.model;
  const points = convertPoints(state.points, dimension);
  const hasExtent = new Set(points.map((point) => getPosition(point)[0])).size > 1;
  const framing = computeStateView({ ...state, points, dimension });
  const xRange = hasExtent ? framing[0] : state.view[0];
  const half = dimension === 1 ? 4 : (xRange[1] - xRange[0]) / 2;
  const previous = { view: state.view, pinned: state.pinned, terms: bases.terms.terms, w: manual.w };
  const { view, pinned, terms, w } = state.otherDimension ?? {
    ...previous,
    view: [xRange, dimension === 1 && isRegression(state) ? framing[1] : [-half, half]],
    pinned: null,
  };
  const model = { ...state.model, bases: { ...bases, terms: { terms } }, manual: { ...manual, w } };
  updateState({ dimension, points, view, pinned, model, otherDimension: previous });
}

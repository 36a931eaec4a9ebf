/**
 * The board above two features: a plane through feature space, onto which the points are projected.
 * The projection (two features, or two components) positions the points. The anchor only translates the plane.
 */

import { createTranslator, formatPercent } from "./i18n.js";
import { toNumber } from "./numbers.js";
import { computeDotProduct, computePrincipalComponents } from "./principal-components.js";
import { createInitialState, getAxisNames, getPosition } from "./state.js";
import { hasTargetAxis } from "./task.js";

/** @import { Real } from "./numbers.js" */
/** @import { Point, State } from "./state.js" */
/** @typedef {Pick<State, "points" | "dimension" | "slice"> & {task?: State["task"]}} SlicedData */
/** @typedef {{key: string, project: (point: Point) => number[]}} Projection Equal keys mean equal positions. */

const t = createTranslator("slice");

const PADDING = 0.12;

/** @param {Pick<State, "dimension">} state */
export const isSlice = ({ dimension }) => dimension > 2;

/** @param {Pick<State, "dimension" | "slice">} state */
export const showsComponents = (state) => isSlice(state) && state.slice.components;

/**
 * Cache `compute` for each array of points, which is never mutated.
 * @template T
 * @param {(data: SlicedData) => T} compute
 * @returns {(data: SlicedData) => T}
 */
function cacheByPoints(compute) {
  // One entry, since the undo history retains many arrays.
  /** @type {{data: SlicedData, value: T} | undefined} */
  let cached;
  return (data) => {
    if (cached?.data.points !== data.points || cached.data.dimension !== data.dimension)
      cached = { data, value: compute(data) };
    return cached.value;
  };
}

/** @param {SlicedData} data */
function listTrainingColumns({ points, dimension }) {
  const training = points.filter(({ test }) => !test);
  const columns = Array.from({ length: dimension }, () => new Float64Array(training.length));
  training.forEach(({ x }, row) => {
    for (let feature = 0; feature < dimension; feature++) columns[feature][row] = toNumber(x[feature]);
  });
  return columns;
}

/** Each feature's minimum, median and maximum over the training points, or 0 without any. */
export const getFeatureSummaries = cacheByPoints((data) =>
  listTrainingColumns(data).map((column) => {
    const sorted = column.length ? column.sort() : [0];
    const middle = (sorted.length - 1) / 2;
    const median = Number(((sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2).toPrecision(15));
    return { minimum: sorted[0], median, maximum: sorted[sorted.length - 1] };
  }),
);

const getComponents = cacheByPoints((data) => {
  const components = computePrincipalComponents(listTrainingColumns(data));
  const { mean, projectors } = components;
  /** @param {Point} point */
  function project({ x }) {
    const centred = x.map((value, feature) => toNumber(value) - mean[feature]);
    return projectors.map((projector) => computeDotProduct(centred, projector));
  }
  return { ...components, key: String([mean, projectors]), project };
});

/** @type {Projection[]} By dimension. */
const IDENTITY_PROJECTIONS = ["", "line", "plane"].map((key) => ({ key, project: getPosition }));

/** @type {Projection} In regression with one input, a point's height is its target. */
const GRAPH_PROJECTION = { key: "graph", project: ({ x, target = 0 }) => [toNumber(x[0]), toNumber(target)] };

/**
 * @param {SlicedData} data
 * @returns {Projection}
 */
export function getProjection(data) {
  if (hasTargetAxis(data)) return GRAPH_PROJECTION;
  if (!isSlice(data)) return IDENTITY_PROJECTIONS[data.dimension];
  if (data.slice.components) return getComponents(data);
  const [first, second] = data.slice.features;
  return { key: `${first} ${second} ${data.dimension}`, project: ({ x }) => [toNumber(x[first]), toNumber(x[second])] };
}

/**
 * Return whether lines that were traced for `traced` are in the coordinates in which `data` is drawn.
 * @type {(traced: SlicedData, data: SlicedData) => boolean}
 */
export function hasSameProjection(traced, data) {
  if (traced.task !== data.task) return false;
  if (traced.dimension !== data.dimension || showsComponents(traced) !== showsComponents(data)) return false;
  // Components depend on the points. Comparing them would evict the cached ones.
  return showsComponents(data) ? traced.points === data.points : getProjection(traced).key === getProjection(data).key;
}

/** @type {(data: SlicedData, point: Point) => number[]} */
export const getBoardPosition = (data, point) => getProjection(data).project(point);

/**
 * Return the anchor in effect. Components have no sliders, and their "medians" is the mean.
 * @param {SlicedData} data
 */
export const getAnchor = ({ slice: { anchor, components, values } }) =>
  !values.length || (components && anchor === "sliders") ? "medians" : anchor;

/**
 * Return the coordinates through which a slice along two features passes.
 * @param {SlicedData} data
 * @returns {Real[]}
 */
export const getAnchorValues = (data) =>
  getAnchor(data) === "medians" ? getFeatureSummaries(data).map(({ median }) => median) : data.slice.values;

/**
 * Build the `slice` of the API, or undefined up to two features.
 * @param {SlicedData} data
 * @returns {{origin: number[], axes: number[][]} | undefined}
 */
export function buildSliceSpec(data) {
  if (!isSlice(data)) return undefined;
  const { features, components, values } = data.slice;
  if (!components) {
    const origin = getAnchorValues(data).map((value, feature) => (features.includes(feature) ? 0 : toNumber(value)));
    return { origin, axes: features.map((shown) => origin.map((_, feature) => Number(feature === shown))) };
  }
  const { mean, axes, project } = getComponents(data);
  if (getAnchor(data) === "medians") return { origin: mean, axes };
  const [u, v] = project({ x: values, class: 0, test: false });
  return { origin: values.map((value, index) => toNumber(value) - u * axes[0][index] - v * axes[1][index]), axes };
}

/**
 * Return all the coordinates of the board's `position`, which lies on the slice.
 * @param {SlicedData} data
 * @param {number[]} position
 */
export function liftPosition(data, position) {
  const spec = buildSliceSpec(data);
  if (!spec) return position;
  return spec.origin.map(
    (value, index) => value + position[0] * spec.axes[0][index] + position[1] * spec.axes[1][index],
  );
}

/**
 * Return the indices in `point.x` of the coordinates on the board's axes. Components have none.
 * @param {SlicedData} data
 */
export function listShownFeatures(data) {
  if (!isSlice(data)) return [0, 1].slice(0, data.dimension);
  return data.slice.components ? [] : data.slice.features;
}

/**
 * For `watch`: the values whose change moves the slice, other than the points.
 * @param {{state: State}} snapshot
 */
export const pickSlice = ({ state }) => [state.slice];

/**
 * Return the titles of the board's two axes.
 * @param {State} state
 */
export function getBoardAxisNames(state) {
  const names = getAxisNames(state);
  if (!isSlice(state)) return names;
  if (!state.slice.components) return state.slice.features.map((feature) => names[feature]);
  return getComponents(state).explained.map((fraction, index) =>
    t("component", { number: index + 1, share: formatPercent(fraction) }),
  );
}

/**
 * Return the sentence that says which slice the board shows, or "" up to two features.
 * @param {SlicedData} data
 */
export function describeSlice(data) {
  if (!isSlice(data)) return "";
  const { points, dimension, slice } = data;
  const anchor = getAnchor(data);
  const isAnchorPoint = (/** @type {Point} */ { x }) => x.every((value, feature) => value === slice.values[feature]);
  const number = anchor === "point" ? points.findIndex(isAnchorPoint) + 1 : 0;
  if (number) return t("throughPoint", { dimension, number });
  if (anchor !== "medians") return t("atValues", { dimension });
  return t(slice.components ? "throughMean" : "atMedians", { dimension });
}

/**
 * Return the padded bounding box of `rows`, which are positions on the board.
 * @param {number[][]} rows
 * @returns {number[][]}
 */
export function computeBoundingBox(rows) {
  const extents = [0, 1].map((axis) => {
    const values = rows.map((row) => row[axis] ?? 0);
    return values.length ? [Math.min(...values), Math.max(...values)] : [0, 1];
  });
  const maxExtent = Math.max(...extents.map(([low, high]) => high - low)) || 1;
  const paddingRatio = rows.length > 8 ? PADDING : rows[0]?.length === 1 ? 0.25 : 1;
  return extents.map(([low, high], axis) => {
    if (axis === 1 && rows[0]?.length === 1) return [-4, 4];
    const padding = Math.max((high - low || maxExtent) * paddingRatio, Math.abs(high) * 1e-9);
    return [low - padding, high + padding];
  });
}

/**
 * Return the view that frames all the points.
 * @param {SlicedData} data
 */
export const computeStateView = (data) => computeBoundingBox(data.points.map(getProjection(data).project));

/**
 * Build the patch with the default slice of new `points`, and a view that frames them.
 * @param {Point[]} points
 * @param {number} dimension
 */
export function buildSlicePatch(points, dimension) {
  const { slice } = createInitialState();
  return { slice, view: computeStateView({ points, dimension, slice }) };
}

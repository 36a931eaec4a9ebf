/** The edits that the board, the table and the keyboard share. */

import { createTranslator } from "../core/i18n.js";
import { LIMITS } from "../core/manifest.js";
import { clamp, toNumber } from "../core/numbers.js";
import { computeStateView, isSlice, liftPosition, listShownFeatures } from "../core/slice.js";
import { createInitialState } from "../core/state.js";
import { getSession, getSnapshot, getState, setSession, updateState } from "../core/store.js";
import { getTargetScale } from "../core/targets.js";
import { hasTargetAxis, isRegression } from "../core/task.js";
import { showToast } from "../ui/toast.js";
import { findDensityRange } from "./density-view.js";
import { zoomView } from "./frame.js";

/** @import { Point } from "../core/state.js" */

const t = createTranslator("edits");

/**
 * Set the points, unless there are more than LIMITS.points.
 * @param {Point[]} points
 * @param {unknown} [gesture]
 */
export function setPoints(points, gesture) {
  if (points.length > LIMITS.points) showToast(t("full", { limit: LIMITS.points }));
  else updateState({ points, ...(!points.length && { generator: createInitialState().generator }) }, { gesture });
}

/** @type {(point: Pick<Point, "x" | "class" | "target">, gesture?: unknown) => void} */
export const addPoint = ({ x, class: classId, target }, gesture) =>
  setPoints(
    [...getState().points, { x, class: classId, test: false, ...(target !== undefined && { target }) }],
    gesture,
  );

/** Return the target of a new point whose height is not its target: the chosen one, or the middle of the scale. */
export function getActiveTarget() {
  const { levels } = getTargetScale(getState());
  return getSession().activeTarget ?? levels[levels.length >> 1];
}

/**
 * Change the selected point's target, or else the one for new points, by `stepCount` steps of the colour scale.
 * @param {number} stepCount
 */
export function stepTarget(stepCount) {
  const [state, { selected }] = [getState(), getSession()];
  const previous = selected === null ? getActiveTarget() : (state.points[selected].target ?? 0);
  const sum = Number((toNumber(previous) + stepCount * getTargetScale(state).step).toPrecision(14));
  const target = clamp(sum, -LIMITS.magnitude, LIMITS.magnitude);
  if (selected === null) setSession({ activeTarget: target });
  else changePoint(selected, { target });
  return target;
}

/** On a line, only the x of `position` is probed. @param {number[]} position */
export const setProbe = (position) => setSession({ probe: position.slice(0, getState().dimension) });

/** @type {(index: number, patch: Partial<Point>, gesture?: unknown) => void} */
export function changePoint(index, patch, gesture) {
  const { points } = getState();
  if (points[index]) setPoints(points.with(index, { ...points[index], ...patch }), gesture);
}

/**
 * Add a point at the board's `position`. On a slice its other coordinates are the slice's, which a toast reports.
 * @type {(position: number[], classId: number, gesture?: unknown) => void}
 */
export function addPointAt(position, classId, gesture) {
  const state = getState();
  const coordinates = liftPosition(state, position).map((value) => clamp(value, -LIMITS.magnitude, LIMITS.magnitude));
  if (isSlice(state)) showToast(t("addedOnSlice"));
  const target = isRegression(state) ? (coordinates[state.dimension] ?? getActiveTarget()) : undefined;
  // The default follows the scale, which this point may change.
  if (target !== undefined && !hasTargetAxis(state)) setSession({ activeTarget: target });
  addPoint({ x: coordinates.slice(0, state.dimension), class: classId, target }, gesture);
}

/**
 * Move a point along the board's axes, except where `position` has null. Its other coordinates never change, so a
 * point cannot move along principal components.
 * @type {(index: number, position: (number | null)[], gesture?: unknown) => void}
 */
export function movePoint(index, position, gesture) {
  const features = listShownFeatures(getState());
  if (!features.length) return showToast(t("fixedOnComponents"));
  const previous = getState().points[index];
  const x = previous.x.map((value, feature) => position[features.indexOf(feature)] ?? value);
  const target = hasTargetAxis(getState()) ? position[1] : null;
  if (target !== null && target !== previous.target) changePoint(index, { x, target }, gesture);
  else if (String(x) !== String(previous.x)) changePoint(index, { x }, gesture);
}

/** @type {(index: number, gesture?: unknown) => void} */
export const removePoint = (index, gesture) => setPoints(getState().points.toSpliced(index, 1), gesture);

/** @param {number[][]} view */
export const setView = (view) => updateState({ view }, { undoable: false });

/** @param {number} factor */
export const zoomBy = (factor) => setView(zoomView(getState().view, factor));

export function fitView() {
  const state = getState();
  const [xRange, yRange] = state.points.length ? computeStateView(state) : createInitialState().view;
  setView([xRange, findDensityRange(getSnapshot()) ?? yRange]);
}

/** The targets of regression: their range, the round values that colour them, and a fit's error. */

import { roundStep, roundTo, toNumber } from "./numbers.js";

/** @import { Result, TracedFunction } from "./fit-response.js" */
/** @import { Point } from "./state.js" */

/** The targets' range has at most this many steps, and so up to two more round values. */
const MAX_STEP_COUNT = 7;

/** @type {WeakMap<Point[], {low: number, high: number, step: number, levels: number[]}>} */
const scaleCache = new WeakMap();

/**
 * Return the targets' range, and the round `levels` that are `step` apart and nearest to a value in it.
 * @param {{points: Point[]}} state
 */
export function getTargetScale({ points }) {
  let scale = scaleCache.get(points);
  if (!scale) {
    const targets = points.length ? points.map(({ target = 0 }) => toNumber(target)) : [0];
    const [low, high] = [Math.min(...targets), Math.max(...targets)];
    const step = roundStep((high - low || Math.abs(high) || 1) / MAX_STEP_COUNT);
    const length = Math.round(high / step) - Math.round(low / step) + 1;
    scale = { low, high, step, levels: Array.from({ length }, (_, index) => roundTo(low + index * step, step)) };
    scaleCache.set(points, scale);
  }
  return scale;
}

/** Return the size below which a value in the targets' units is rounding error. @param {{points: Point[]}} state */
export function getTargetTolerance(state) {
  const { low, high } = getTargetScale(state);
  return 1e-13 * Math.max(-low, high);
}

/**
 * Return the root mean square of t − g, or null if g is undefined at one of the points.
 * @param {Result} result
 * @param {TracedFunction} traced Its machine or its baseline.
 * @param {"training" | "test"} part
 */
export function computeRmse(result, traced, part) {
  const g = part === "test" ? traced.probe_g : traced.g;
  const residuals = result[part].map(
    (index, row) => toNumber(result.state.points[index].target ?? 0) - (g?.[row] ?? Number.NaN),
  );
  const rmse = Math.hypot(...residuals) / Math.sqrt(residuals.length);
  if (Number.isNaN(rmse)) return null;
  return rmse < getTargetTolerance(result.state) ? 0 : rmse;
}

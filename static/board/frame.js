/** The board's geometry: conversion between coordinates and pixels, the grid, zoom and pan. */

import { LIMITS } from "../core/manifest.js";
import { clamp, roundStep, roundTo } from "../core/numbers.js";

/** @import { State } from "../core/state.js" */

/** Axis spans with a larger ratio are not drawn at equal scale. */
const MAX_EQUAL_RATIO = 5;
const GRID_LINES = 10;

/** @param {number[]} range */
const getSpan = ([low, high]) => high - low;

/**
 * Lay out `view` in a box of pixels. At equal scale it is widened to fill the box.
 * @param {Pick<State, "view" | "dimension">} state
 * @param {{width: number, height: number}} box
 * @param {number} [magnification] Of text, lines and markers.
 */
export function computeFrame({ view, dimension }, { width, height }, magnification = 1) {
  const spans = view.map(getSpan);
  const isEqualScale = dimension === 2 && Math.max(...spans) <= MAX_EQUAL_RATIO * Math.min(...spans);
  const steps = spans.map((size) => roundStep((isEqualScale ? Math.max(...spans) : size) / GRID_LINES));
  const countTickDigits = (/** @type {number} */ axis) => {
    const largest = Math.max(...view[axis].map(Math.abs), steps[axis]);
    return clamp(Math.floor(Math.log10(largest)) + 1, 1, 9) + clamp(-Math.floor(Math.log10(steps[axis])), 1, 8);
  };
  const left = Math.round((38 + 7 * (Math.max(countTickDigits(1), 3) - 1)) * magnification);
  const margin = { l: left, r: 8, t: 8, b: Math.round(43 * magnification) };
  const sizes = [Math.max(width - margin.l - margin.r, 10), Math.max(height - margin.t - margin.b, 10)];
  const minimumUnits = spans.map((size, axis) => size / sizes[axis]);
  /** The length of a pixel along each axis. */
  const units = minimumUnits.map((unit) => (isEqualScale ? Math.max(...minimumUnits) : unit));
  const visible = view.map(([low, high], axis) => {
    const extra = (units[axis] * sizes[axis] - (high - low)) / 2;
    return [low - extra, high + extra];
  });
  return {
    width,
    height,
    margin,
    sizes,
    units,
    visible,
    steps,
    /** Every other gridline is numbered where the numbers would touch. */
    labelSteps: [steps[0] / units[0] < (8 + 7 * Math.max(countTickDigits(0), 4)) * magnification ? 2 : 1, 1],
    magnification,
    /** @param {number[]} position A 1-D point sits on the line g = 0. */
    toPixel: ([x, y = 0]) => [margin.l + (x - visible[0][0]) / units[0], margin.t + (visible[1][1] - y) / units[1]],
    /** @param {number[]} pixel */
    toData: ([x, y]) => [visible[0][0] + (x - margin.l) * units[0], visible[1][1] - (y - margin.t) * units[1]],
    /** @param {number[]} pixel */
    contains: ([x, y]) => x >= margin.l && x <= margin.l + sizes[0] && y >= margin.t && y <= margin.t + sizes[1],
  };
}

/** @typedef {ReturnType<typeof computeFrame>} Frame */

/**
 * Return the coordinates at `pixel`, clamped to the view and rounded to the pixel resolution.
 * @param {Frame} frame
 * @param {number[]} pixel
 * @param {number} dimension
 * @param {number} [snapRadiusPx] The distance within which the result snaps to a grid point.
 */
export function snapPixel(frame, pixel, dimension, snapRadiusPx = 0) {
  const { visible, units, steps } = frame;
  const clampToView = (/** @type {number} */ value, /** @type {number} */ axis) =>
    clamp(clamp(value, visible[axis][0], visible[axis][1]), -LIMITS.magnitude, LIMITS.magnitude);
  const unsnapped = frame.toData(pixel).slice(0, dimension).map(clampToView);
  const gridPoint = unsnapped.map((value, axis) => roundTo(value, steps[axis]));
  const distance = Math.hypot(...unsnapped.map((value, axis) => (value - gridPoint[axis]) / units[axis]));
  const isVisible = gridPoint.every((value, axis) => Math.abs(value - clampToView(value, axis)) < units[axis]);
  if (isVisible && distance <= snapRadiusPx) return gridPoint;
  return unsnapped.map((value, axis) => roundTo(value, 10 ** Math.floor(Math.log10(units[axis]))));
}

/**
 * Return `view` scaled by `factor` about `origin` and then shifted, or unchanged beyond the zoom limits.
 * @param {number[][]} view
 * @param {number} factor
 * @param {number[]} [origin] The centre by default.
 * @param {number[]} [shift]
 */
export function zoomView(view, factor, origin = view.map(([low, high]) => (low + high) / 2), shift = [0, 0]) {
  const next = view.map((range, axis) =>
    range.map((end) => origin[axis] + (end - origin[axis]) / factor + shift[axis]),
  );
  const isWithinLimits = next.every((range) => {
    const size = Math.max(...range.map(Math.abs));
    return size <= LIMITS.magnitude / 10 && getSpan(range) >= Math.max(size * 1e-10, LIMITS.minPositive);
  });
  return isWithinLimits ? next : view;
}

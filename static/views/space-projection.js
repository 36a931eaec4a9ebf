/** The camera of the 3-D scene. It is orthographic, so a plane seen edge on is a line. */

import { clamp } from "../core/numbers.js";
import { computeDot } from "./space-geometry.js";

/** @import { Angles } from "./orbit-controls.js" */

/** The length of an axis that shows nothing, where a side of the floor is 1. */
const EMPTY_AXIS_LENGTH = 0.3;
const HEIGHT_LIMITS = [0.6, 1.6];
/** The box's height is chosen to fill the canvas at this tilt, in radians. */
const REFERENCE_TILT = 0.14;

/**
 * Fit `box` into the width of `area` at any turn, and `hull` into its height.
 * @param {{box: number[][], hasAxis: boolean[], hull: number[][]}} picture
 * @param {Angles} angles
 * @param {{left: number, top: number, width: number, height: number}} area In pixels.
 */
export function createProjection({ box, hasAxis, hull }, { turn, tilt }, area) {
  const [azimuth, elevation] = [turn, tilt].map((degrees) => (degrees * Math.PI) / 180);
  const lengths = hasAxis.map((isUsed) => /** @type {number} */ (isUsed ? 1 : EMPTY_AXIS_LENGTH));
  const diagonal = Math.hypot(lengths[0], lengths[1]);
  if (hasAxis[2]) {
    const fillingHeight = diagonal * (area.height / area.width - Math.sin(REFERENCE_TILT));
    lengths[2] = clamp(fillingHeight / Math.cos(REFERENCE_TILT), HEIGHT_LIMITS[0], HEIGHT_LIMITS[1]);
  }
  const [sine, cosine] = [Math.sin(elevation), Math.cos(elevation)];
  const centre = box.map(([low, high]) => (low + high) / 2);
  const subtractCentre = (/** @type {number[]} */ [x, y, z]) => [x - centre[0], y - centre[1], z - centre[2]];
  const unitLengths = box.map(([low, high], axis) => lengths[axis] / (high - low));
  const forward = [Math.cos(azimuth), Math.sin(azimuth), 0];
  const [right, up, near] = [
    [-forward[1], forward[0], 0],
    [-forward[0] * sine, -forward[1] * sine, cosine],
    forward,
  ].map((direction) => direction.map((component, axis) => component * unitLengths[axis]));
  const heights = hull.map((position) => computeDot(subtractCentre(position), up));
  const [bottom, top] = [Math.min(...heights), Math.max(...heights)];
  const scale = Math.min(area.width / diagonal, area.height / (top - bottom));
  /** Pixels per unit along each axis. */
  const factors = unitLengths.map((length) => scale * length);
  return {
    scale,
    factors,
    /** The direction towards the viewer, in the data's coordinates. */
    eye: [forward[0] * cosine, forward[1] * cosine, sine].map((component, axis) => component / factors[axis]),
    /** @param {number[]} position */
    toPixel(position) {
      const offset = subtractCentre(position);
      return [
        area.left + area.width / 2 + scale * computeDot(offset, right),
        area.top + area.height / 2 - scale * (computeDot(offset, up) - (bottom + top) / 2),
      ];
    },
    /**
     * The horizontal distance towards the viewer, in pixels. Unlike the true one, it orders a surface's facets.
     * @param {number[]} position
     */
    getNearness: (position) => scale * computeDot(subtractCentre(position), near),
  };
}

/** @typedef {ReturnType<typeof createProjection>} Projection */

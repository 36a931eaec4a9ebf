/** The 3-D scene's axis titles and its initial camera angles. */

import { usesKernel } from "../core/fit-request.js";
import { formatMonomial, listFeatureNames, listInputNames } from "../core/formula.js";
import { formatNumber } from "../core/i18n.js";
import { clamp } from "../core/numbers.js";
import { getBoardAxisNames, isSlice } from "../core/slice.js";
import { computeEdgeOnAngles } from "./orbit-controls.js";
import { listUsedAxes } from "./space-figure.js";
import { computeDot, measureClearance } from "./space-geometry.js";
import { createProjection } from "./space-projection.js";

/** @import { State } from "../core/state.js" */
/** @import { Lift, SpaceResponse } from "./space-figure.js" */

export const DEFAULT_ANGLES = { turn: -65, tilt: 16 };
/** The flat board is seen from well above. */
export const FLAT_TILT = 35;
/** The candidates for the initial camera: turns from the plane's edge, and tilts. */
const TURN_OFFSETS = [3, 6, 9, 12, 15, 18, 21, 24].flatMap((offset) => [-offset, offset]);
const TILTS = [12, 15, 18];
/** A vertical plane is seen from above, where it divides the floor. */
const VERTICAL_PLANE_TILTS = [50];
const UNIT_AREA = { left: 0, top: 0, width: 1, height: 1 };
/** About a marker's radius, in UNIT_AREA. */
const MARKER_CLEARANCE = 0.02;
/** The cost of covering every point, against the root of the sine of the angle at which the plane is seen. */
const OVERLAP_PENALTY = 1.5;

/** The floor is drawn as a square, which skews the normal. @param {Lift} lift */
export const getSceneNormal = ({ normal, box }) => normal.map((weight, axis) => weight * (box[axis][1] - box[axis][0]));

/**
 * Return the camera angles that show the most of the plane while keeping the points of both sides clear of it.
 * @param {Lift} lift
 */
export function computeBestAngles(lift) {
  const { box, normal, planes, points } = lift;
  if (planes.boundary.length < 3) return DEFAULT_ANGLES;
  const edgeTurn = computeEdgeOnAngles(getSceneNormal(lift), DEFAULT_ANGLES).turn;
  const candidates = (normal[2] ? TILTS : VERTICAL_PLANE_TILTS).flatMap((tilt) =>
    TURN_OFFSETS.map((offset) => {
      const angles = { turn: edgeTurn + offset, tilt };
      const { toPixel, eye, factors } = createProjection(
        { box, hasAxis: listUsedAxes(lift), hull: planes.boundary },
        angles,
        UNIT_AREA,
      );
      const outline = planes.boundary.map(toPixel);
      const overlap = points.lifted.reduce(
        (sum, position) => sum + clamp(0.5 - measureClearance(toPixel(position), outline) / MARKER_CLEARANCE / 2, 0, 1),
        0,
      );
      const sine =
        Math.abs(computeDot(normal, eye)) / Math.hypot(...normal.map((weight, axis) => weight / factors[axis]));
      return { angles, score: Math.sqrt(sine) - (OVERLAP_PENALTY * overlap) / points.lifted.length + tilt / 200 };
    }),
  );
  return candidates.toSorted((a, b) => b.score - a.score)[0].angles;
}

/** A kernel's factors are square roots. @param {number} factor */
function formatRootCoefficient(factor) {
  const square = Number((factor ** 2).toPrecision(12));
  if (factor === 1) return "";
  return Number.isInteger(square) && !Number.isInteger(factor) ? `√${square} ` : `${formatNumber(factor)} `;
}

/**
 * An empty axis has no title, nor has one that is between an input and a feature.
 * @type {(response: SpaceResponse, state: State, amount: number) => string[]}
 */
export function listAxisTitles({ lift, features }, state, amount) {
  if (!lift) return [...getBoardAxisNames(state), "g"];
  const kernelFeatureNames = (features ?? []).map(
    ({ powers, factor }) => formatRootCoefficient(factor) + formatMonomial(powers),
  );
  const names = usesKernel(state.model) ? kernelFeatureNames : listFeatureNames(state);
  const inputs = listInputNames(state.dimension);
  const flatTitles = isSlice(state) ? getBoardAxisNames(state) : inputs;
  return lift.axes.map(({ input, feature }, axis) => {
    const title = feature !== null ? names[feature] : input !== null ? inputs[input] : "";
    if (amount === 1 || axis >= flatTitles.length || title === flatTitles[axis]) return title;
    return amount ? "" : flatTitles[axis];
  });
}

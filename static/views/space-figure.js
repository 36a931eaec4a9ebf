/** The shapes of the two 3-D pictures, in the data's coordinates. Independent of the camera and of pixels. */

import { clamp, roundStep, roundTo } from "../core/numbers.js";
import { getColour } from "../ui/theme.js";
import { clipShapes, clipToBox, subdivideSegment } from "./space-geometry.js";

/** @import { Plane, Shape } from "./space-geometry.js" */
/** @typedef {number[][]} Positions */
/** @typedef {{flat: Positions, lifted: Positions}} LiftPath */
/** @typedef {Record<string, Positions>} Planes */
/**
 * @typedef {object} Lift
 * @property {{input: number | null, feature: number | null}[]} axes
 * @property {number[][]} box
 * @property {number[][]} flat_box
 * @property {LiftPath} points
 * @property {LiftPath[]} sheet
 * @property {LiftPath[]} boundary
 * @property {number[]} normal
 * @property {number} offset
 * @property {Planes} planes
 */
/**
 * @typedef {object} Surface
 * @property {number[][]} box
 * @property {number[]} xs
 * @property {number[]} ys
 * @property {number[][]} g
 * @property {Positions} points
 * @property {Record<string, Positions[]>} cuts
 * @property {Planes} planes
 */
/**
 * @typedef {object} SpaceResponse
 * @property {string[]} kinds
 * @property {number} shown
 * @property {number[]} support
 * @property {Lift} [lift]
 * @property {Surface} [surface]
 * @property {{powers: number[], factor: number}[] | null} [features]
 */
/**
 * @typedef {object} PointStyles What determines each point's marker.
 * @property {number[]} ids Each point's class.
 * @property {number[]} support
 * @property {string[]} sides The colour tokens of g < 0 and g > 0.
 */
/**
 * @typedef {object} Picture
 * @property {number[][]} box
 * @property {boolean[]} hasAxis False for an axis that shows nothing.
 * @property {Positions} hull The positions that must stay in view.
 * @property {number} floorLevel
 * @property {(Plane & {shapes: Shape[]})[]} dividers The floor and g = 0, each with the shapes that lie in it.
 * @property {Shape[]} shapes All the others.
 * @property {Positions} points
 * @property {{normal: number[], corners: Positions, sides: string[]}} [separator] The plane whose sides are labelled.
 */

// More rings than this would hide the points.
const MAX_RINGS = 25;
/** With more points than this, drop lines are faint; with more than MAX_DROP_LINES, there are none. */
const MAX_BOLD_DROP_LINES = 30;
const MAX_DROP_LINES = 400;
// The planes fade in over the end of the lift, before which they would separate nothing.
const PLANE_FADE_START = 0.85;
const VERTICAL = [0, 0, 1];

/** @param {Lift} lift */
export const listUsedAxes = ({ axes }) => axes.map(({ input, feature }) => input !== null || feature !== null);

/** @param {number[]} range */
export function listTicks([low, high]) {
  const step = roundStep((high - low) / 5);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) =>
    roundTo((first + index) * step, step),
  );
}

/** @type {(positions: Positions, token: string, width: number, style?: Partial<Shape>) => Shape} */
const buildPath = (positions, token, width, style) => ({
  kind: "path",
  positions,
  colour: getColour(token),
  width,
  ...style,
});

/** @type {(positions: Positions, token: string, opacity: number) => Shape} */
const buildFace = (positions, token, opacity) => ({ kind: "face", positions, colour: getColour(token), opacity });

/** @type {(box: number[][], level: number) => Positions} */
const listCorners = ([xs, ys], level) => [0, 1, 1, 0].map((end, index) => [xs[end], ys[index >> 1], level]);

/**
 * The floor's corners, and the midpoints of the top's edges, which are never lower on screen than the vertical axis.
 * @type {(box: number[][], floorLevel: number) => Positions}
 */
function listFramePositions(box, floorLevel) {
  const top = listCorners(box, box[2][1]);
  const midpoints = top.map((corner, index) => corner.map((value, axis) => (value + top[(index + 1) % 4][axis]) / 2));
  return [...listCorners(box, floorLevel), ...midpoints];
}

const closePath = (/** @type {Positions} */ corners) => [...corners, corners[0]];

/** @type {(box: number[][], level: number, hasAxis: boolean[]) => Picture["dividers"][number]} */
function buildFloor(box, level, hasAxis) {
  const [xs, ys] = box;
  const corners = listCorners(box, level);
  const gridlines = [
    ...(hasAxis[0] ? listTicks(xs) : []).map((x) => ys.map((y) => [x, y, level])),
    ...(hasAxis[1] ? listTicks(ys) : []).map((y) => xs.map((x) => [x, y, level])),
  ];
  const shapes = [
    buildFace(corners, "sunken", 0.7),
    ...gridlines.map((line) => buildPath(line, "line-strong", 1, { opacity: 0.5 })),
    buildPath(closePath(corners), "line-strong", 1.5),
  ];
  return { normal: VERTICAL, offset: -level, shapes };
}

/** @type {(positions: Positions, pointStyles: PointStyles) => Shape[]} */
function buildMarkers(positions, { ids, support }) {
  const ringed = support.length > MAX_RINGS ? [] : support;
  return positions.map((position, row) => ({
    kind: "marker",
    positions: [position],
    sprites: [`training ${ids[row]}`, ...(ringed.includes(row) ? /** @type {const} */ (["free"]) : [])],
  }));
}

/**
 * Each point's line to the floor, and its shadow there.
 * @type {(positions: Positions, level: number, pointStyles: PointStyles) => {lines: Shape[], shadows: Shape[]}}
 */
function buildDropLines(positions, level, { ids }) {
  const isBold = positions.length <= MAX_BOLD_DROP_LINES;
  const style = isBold ? { width: 3 } : { width: 1, opacity: 0.3 };
  const lines = (positions.length > MAX_DROP_LINES ? [] : positions).flatMap(([x, y, z], row) =>
    z === level
      ? []
      : buildPath(
          [level, z].map((height) => [x, y, height]),
          `class-${ids[row]}`,
          0,
          style,
        ),
  );
  /** @type {Shape[]} */
  const shadows = lines.map(({ positions: [foot], colour }) => ({
    kind: "dot",
    positions: [foot],
    colour,
    width: isBold ? 11 : 3,
    opacity: isBold ? 0.7 : 0.4,
  }));
  return { lines, shadows };
}

/** @type {(corners: Positions, fillOpacity: number, opacity: number) => Shape[]} */
const buildPlane = (corners, fillOpacity, opacity) =>
  corners.length < 3
    ? []
    : [buildFace(corners, "accent", fillOpacity * opacity), buildPath(closePath(corners), "accent", 3.5, { opacity })];

/** @type {(planes: Planes, opacity: number) => Shape[]} */
const buildMarginOutlines = ({ boundary: _, ...margins }, opacity) =>
  Object.values(margins)
    .filter((corners) => corners.length >= 3)
    .map((corners) => buildPath(closePath(corners), "muted", 1.5, { opacity, dashes: [8, 6] }));

/**
 * @param {Lift} lift
 * @param {PointStyles} pointStyles
 * @param {{amount: number, withSheet: boolean}} options `amount` is from 0, the flat board, to 1, feature space.
 * @returns {Picture}
 */
export function buildLiftPicture(lift, pointStyles, { amount, withSheet }) {
  const interpolate = (/** @type {LiftPath} */ { flat, lifted }) =>
    flat.map((start, row) => start.map((value, axis) => (1 - amount) * value + amount * lifted[row][axis]));
  const { normal, offset, planes } = lift;
  const box = interpolate({ flat: lift.flat_box, lifted: lift.box });
  const hasAxis = listUsedAxes(lift);
  const floorLevel = clamp(0, box[2][0], box[2][1]);
  const points = interpolate(lift.points);
  const opacity = Math.max((amount - PLANE_FADE_START) / (1 - PLANE_FADE_START), 0);
  const floor = buildFloor(box, floorLevel, hasAxis);
  const { lines, shadows } = buildDropLines(points, floorLevel, pointStyles);
  // Where g does not depend on the height, each side of the plane is a part of the floor.
  const tints = (normal[2] || !normal.some(Boolean) ? [] : [-1, 1]).flatMap((sign, side) =>
    clipShapes([buildFace(floor.shapes[0].positions, pointStyles.sides[side], 0.16 * opacity)], lift, sign),
  );
  floor.shapes.push(...tints, ...shadows);
  const isCurve = lift.sheet.length === 1;
  const sheet = [
    ...lift.sheet.map((line) => buildPath(interpolate(line), "muted", isCurve ? 2.5 : 1, { opacity: 0.7 })),
    ...lift.boundary.map((line) =>
      buildPath(interpolate(line), "ink", isCurve ? 10 : 3.5, isCurve ? { kind: "dot" } : {}),
    ),
  ];
  const clampToBox = (/** @type {number[]} */ position) =>
    position.map((value, axis) => clamp(value, box[axis][0], box[axis][1]));
  const hasPlane = opacity > 0 && planes.boundary.length >= 3;
  return {
    box,
    hasAxis,
    floorLevel,
    hull: [...listFramePositions(box, floorLevel), ...points, ...planes.boundary.map(clampToBox)],
    points,
    dividers: hasPlane ? [floor, { normal, offset, shapes: buildPlane(planes.boundary, 0.55, opacity) }] : [floor],
    shapes: [
      ...(withSheet ? clipToBox(sheet, box) : []),
      ...buildMarginOutlines(planes, opacity),
      ...lines,
      ...buildMarkers(points, pointStyles),
    ],
    separator: hasPlane && amount === 1 ? { normal, corners: planes.boundary, sides: pointStyles.sides } : undefined,
  };
}

/** @param {string} token */
const getChannels = (token) => [1, 3, 5].map((start) => Number.parseInt(getColour(token).slice(start, start + 2), 16));

/**
 * Return the surface as facets, coloured by the sign and the size of g, and shaded by their slope.
 * @type {(surface: Surface, sides: string[], stride: number) => Shape[]}
 */
function buildFacets({ xs, ys, g, box }, sides, stride) {
  const [background, ...sideChannels] = ["board", ...sides].map(getChannels);
  const colourLimit = Math.min(Math.max(...box[2].map(Math.abs)), 3);
  const slopeScale = (xs.length - 1) / stride / (box[2][1] - box[2][0]);
  /** @type {Shape[]} */
  const facets = [];
  for (let j = 0; j + stride < ys.length; j += stride) {
    for (let i = 0; i + stride < xs.length; i += stride) {
      const positions = [0, 1, 1, 0].map((step, corner) => {
        const [column, row] = [i + step * stride, j + (corner >> 1) * stride];
        return [xs[column], ys[row], g[row][column]];
      });
      const [a, b, c, d] = positions.map(([, , height]) => height);
      // An overflow of g arrives as null.
      if (![a, b, c, d].every(Number.isFinite)) continue;
      const [slopeX, slopeY] = [b + c - a - d, c + d - a - b].map((rise) => (slopeScale * rise) / 2);
      const light = 0.88 + (0.12 * (1 + 0.7 * slopeX + 0.7 * slopeY)) / Math.hypot(1, slopeX, slopeY) / Math.SQRT2;
      const height = (a + b + c + d) / 4;
      const strength = 0.12 + 0.45 * Math.min(Math.abs(height) / colourLimit, 1);
      const channels = sideChannels[Number(height >= 0)].map((value, channel) =>
        Math.round(light * (strength * value + (1 - strength) * background[channel])),
      );
      facets.push({ kind: "facet", positions, colour: `rgb(${channels})` });
    }
  }
  return clipToBox(facets, box);
}

/**
 * @param {Surface} surface
 * @param {PointStyles} pointStyles
 * @param {number} stride Every stride-th sample of g is used.
 * @returns {Picture}
 */
export function buildSurfacePicture(surface, pointStyles, stride) {
  const { box, cuts, planes, points } = surface;
  const [hasAxis, floorLevel] = [[true, true, true], box[2][0]];
  // Each segment is sorted among the facets, which hide the far side of a cut.
  const segments = Object.entries(cuts).flatMap(([name, paths]) =>
    paths.flatMap((path) =>
      path
        .slice(1)
        .flatMap((end, index) => subdivideSegment(path[index], end, box))
        .map((segment) => buildPath(segment, "ink", name === "boundary" ? 3.5 : 1.25, { isOnSurface: true })),
    ),
  );
  return {
    box,
    hasAxis,
    floorLevel,
    hull: box[2].flatMap((level) => listCorners(box, level)),
    points,
    dividers: [
      buildFloor(box, floorLevel, hasAxis),
      { normal: VERTICAL, offset: 0, shapes: buildPlane(planes.boundary, 0.2, 1) },
    ],
    shapes: [...buildFacets(surface, pointStyles.sides, stride), ...segments, ...buildMarkers(points, pointStyles)],
  };
}

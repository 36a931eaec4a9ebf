/** The text of the 3-D scene: axes, the plane's sides and the points' coordinates. A label never overlaps another. */

import { formatNumber, formatPoint } from "../core/i18n.js";
import { FONT_FAMILY } from "../ui/plotly.js";
import { getColour } from "../ui/theme.js";
import { listTicks } from "./space-figure.js";
import { measureClearance } from "./space-geometry.js";

/** @import { Picture } from "./space-figure.js" */
/** @import { Projection } from "./space-projection.js" */
/**
 * @typedef {object} Label
 * @property {string} text
 * @property {number} size
 * @property {string} token
 * @property {boolean} [isBold]
 * @property {{pixel: number[], direction: number[]}[]} anchors In order of preference. The text extends from `pixel`
 *   in `direction`.
 */

const MAX_LABELLED_POINTS = 6;
/** The distances from the plane at which a side's label is tried, where a side of the floor is 1. */
const SIDE_DISTANCES = [0.28, 0.22, 0.36, 0.46];

/** @type {(pixel: number[], direction: number[], distance: number) => Label["anchors"][number]} */
const buildAnchor = (pixel, direction, distance) => ({
  pixel: pixel.map((value, axis) => value + distance * direction[axis]),
  direction,
});

/**
 * Return the ends of the edge along which each axis is labelled: the floor's two nearest, and the leftmost vertical.
 * @type {(picture: Picture, projection: Projection) => number[][][]}
 */
export function listAxisEdges({ box, floorLevel }, { getNearness, toPixel }) {
  const corners = box[0].flatMap((x) => box[1].map((y) => [x, y, floorLevel]));
  const [nearest] = corners.toSorted((a, b) => getNearness(b) - getNearness(a));
  const [leftmost] = corners.toSorted((a, b) => toPixel(a)[0] - toPixel(b)[0]);
  return [nearest, nearest, leftmost].map((corner, axis) => box[axis].map((end) => corner.with(axis, end)));
}

/** @type {(picture: Picture, titles: string[], projection: Projection, fontSize: number) => Label[][]} */
function listAxisLabels(picture, titles, projection, fontSize) {
  const { toPixel } = projection;
  const floorCentre = toPixel(picture.box.map(([low, high]) => (low + high) / 2).with(2, picture.floorLevel));
  const axes = listAxisEdges(picture, projection).flatMap((edge, axis) => {
    const [start, end] = edge.map(toPixel);
    const length = Math.hypot(end[0] - start[0], end[1] - start[1]);
    if (!titles[axis] || length < 2 * fontSize) return [];
    const middle = start.map((value, index) => (value + end[index]) / 2);
    const normal = [(start[1] - end[1]) / length, (end[0] - start[0]) / length];
    // The added pixel puts the labels below a floor that is seen edge on.
    const side = Math.sign(normal[0] * (middle[0] - floorCentre[0]) + normal[1] * (middle[1] + 1 - floorCentre[1]));
    const outward = axis === 2 ? [-1, 0] : normal.map((component) => side * component);
    const title = {
      text: titles[axis],
      size: 1.45 * fontSize,
      token: "ink",
      isBold: true,
      anchors: [axis === 2 ? buildAnchor(end, [0, -1], 4) : buildAnchor(middle, outward, 1.7 * fontSize)],
    };
    const ticks = listTicks(picture.box[axis]).map((tick) => ({
      text: formatNumber(tick),
      size: fontSize,
      token: "muted",
      anchors: [buildAnchor(toPixel(edge[0].with(axis, tick)), outward, 0.3 * fontSize)],
    }));
    return { title, ticks };
  });
  return [axes.map(({ title }) => title), axes.flatMap(({ ticks }) => ticks)];
}

/**
 * A side is labelled only where the plane is not in line with the label, since it would then be ambiguous.
 * @type {(picture: Picture, projection: Projection, fontSize: number) => Label[]}
 */
function listSideLabels({ separator }, { toPixel, factors, scale }, fontSize) {
  if (!separator) return [];
  const { normal, corners, sides } = separator;
  const centroid = normal.map((_, axis) => corners.reduce((sum, corner) => sum + corner[axis], 0) / corners.length);
  const pixelNormal = normal.map((weight, axis) => weight / factors[axis]);
  const step = pixelNormal.map((component, axis) => (scale * component) / Math.hypot(...pixelNormal) / factors[axis]);
  const origins = [centroid, ...corners.map((corner) => corner.map((value, axis) => (value + 2 * centroid[axis]) / 3))];
  const outline = corners.map(toPixel);
  /** @type {(distance: number) => number[][]} */
  const listPixels = (distance) =>
    origins.map((origin) => toPixel(origin.map((value, axis) => value + distance * step[axis])));
  return [-1, 1].map((sign, side) => ({
    text: sign > 0 ? "g > 0" : "g < 0",
    size: 1.6 * fontSize,
    token: sides[side],
    isBold: true,
    anchors: SIDE_DISTANCES.flatMap((distance) => listPixels(sign * distance))
      .filter((pixel) => measureClearance(pixel, outline) > 2 * fontSize)
      .map((pixel) => ({ pixel, direction: [0, 0] })),
  }));
}

/** @type {(picture: Picture, projection: Projection, fontSize: number, radius: number) => Label[]} */
function listPointLabels({ points, hasAxis, separator }, { toPixel }, fontSize, radius) {
  if (!separator || points.length > MAX_LABELLED_POINTS) return [];
  const outline = separator.corners.map(toPixel);
  const directions = [
    [0, -1],
    [0, 1],
    [1, 0],
    [-1, 0],
  ];
  const measureAnchor = (/** @type {Label["anchors"][number]} */ { pixel, direction }) =>
    Math.min(measureClearance(buildAnchor(pixel, direction, fontSize).pixel, outline), fontSize);
  return points.map((position) => ({
    text: formatPoint(position.filter((_, axis) => hasAxis[axis]).map((value) => Number(value.toPrecision(3)))),
    size: 1.1 * fontSize,
    token: "ink",
    anchors: directions
      .map((direction) => buildAnchor(toPixel(position), direction, radius + 2))
      .sort((a, b) => measureAnchor(b) - measureAnchor(a)),
  }));
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Picture} picture
 * @param {string[]} titles
 * @param {Projection} projection
 * @param {{width: number, height: number, fontSize: number, radius: number}} sizes `radius` is a marker's, with its ring.
 */
export function paintLabels(context, picture, titles, projection, { width, height, fontSize, radius }) {
  /** Rectangles as [centre x, centre y, half width, half height]. */
  const occupied = picture.points.map((position) => [...projection.toPixel(position), radius, radius]);
  const [axisTitles, ticks] = listAxisLabels(picture, titles, projection, fontSize);
  const labels = [
    ...axisTitles,
    ...listPointLabels(picture, projection, fontSize, radius),
    ...ticks,
    ...listSideLabels(picture, projection, fontSize),
  ];
  Object.assign(context, { textAlign: "center", textBaseline: "middle", globalAlpha: 1, lineWidth: fontSize / 4 });
  context.strokeStyle = getColour("board");
  context.setLineDash([]);
  for (const label of labels) {
    const { text, size, token, isBold, anchors } = label;
    context.font = `${isBold ? 600 : 400} ${size}px ${FONT_FAMILY}`;
    const halves = [context.measureText(text).width / 2 + 2, 0.55 * size];
    const rectangles = anchors.map(({ pixel, direction }) => {
      const centre = [width, height].map((limit, axis) =>
        Math.min(Math.max(pixel[axis] + direction[axis] * halves[axis], halves[axis]), limit - halves[axis]),
      );
      return [...centre, ...halves];
    });
    const isFree = (/** @type {number[]} */ [x, y]) =>
      occupied.every(
        (other) => Math.abs(x - other[0]) >= halves[0] + other[2] || Math.abs(y - other[1]) >= halves[1] + other[3],
      );
    // An axis title is drawn even over a point.
    const rectangle = axisTitles.includes(label) ? rectangles[0] : rectangles.find(isFree);
    if (!rectangle) continue;
    occupied.push(rectangle);
    context.fillStyle = getColour(token);
    context.strokeText(text, rectangle[0], rectangle[1]);
    context.fillText(text, rectangle[0], rectangle[1]);
  }
}

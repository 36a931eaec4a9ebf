/** Shapes in three dimensions, and their clipping by planes. */

/** @import { SpriteKey } from "../board/markers.js" */
/** @typedef {{normal: number[], offset: number}} Plane normal·position + offset = 0 */
/**
 * @typedef {object} Shape
 * @property {"path" | "face" | "facet" | "dot" | "marker"} kind A facet is an opaque cell of a surface.
 * @property {number[][]} positions
 * @property {string} [colour] A CSS colour.
 * @property {number} [width] Of a path or a dot, in pixels before magnification.
 * @property {number} [opacity]
 * @property {number[]} [dashes]
 * @property {boolean} [isOnSurface] A short path that is sorted among the facets.
 * @property {SpriteKey[]} [sprites] Of a marker.
 */

/** The longest segment that sorts correctly among the facets, as a fraction of the box. */
const MAX_SEGMENT_FRACTION = 0.03;

/** @type {(first: number[], second: number[]) => number} */
export const computeDot = (first, second) => first[0] * second[0] + first[1] * second[1] + first[2] * second[2];

/** @type {(start: number[], end: number[], fraction: number) => number[]} */
const interpolate = (start, end, fraction) => start.map((value, axis) => value + fraction * (end[axis] - value));

/**
 * Return the parts of `shapes` on the side of `plane` where its equation has this `sign`.
 * @param {Shape[]} shapes
 * @param {Plane} plane
 * @param {number} sign
 * @param {boolean} [includesPlane] Whether a position in the plane is kept.
 * @returns {Shape[]}
 */
export function clipShapes(shapes, { normal, offset }, sign, includesPlane = true) {
  const isInside = (/** @type {number} */ value) => value > 0 || (includesPlane && value === 0);
  return shapes.flatMap((shape) => {
    const { positions, kind } = shape;
    const values = positions.map((position) => sign * (computeDot(normal, position) + offset));
    if (values.every(isInside)) return shape;
    if (!values.some(isInside)) return [];
    const isClosed = kind !== "path";
    /** @type {number[][][]} */
    const parts = [[]];
    positions.forEach((position, index) => {
      if (isInside(values[index])) parts[parts.length - 1].push(position);
      const next = (index + 1) % positions.length;
      if ((!next && !isClosed) || isInside(values[index]) === isInside(values[next])) return;
      if (!isClosed && isInside(values[next])) parts.push([]);
      parts[parts.length - 1].push(
        interpolate(position, positions[next], values[index] / (values[index] - values[next])),
      );
    });
    return parts.filter(({ length }) => length > 1).map((part) => ({ ...shape, positions: part }));
  });
}

/** @type {(shapes: Shape[], box: number[][]) => Shape[]} */
export function clipToBox(shapes, box) {
  const isInBox = (/** @type {number[]} */ position) =>
    position.every((value, axis) => value >= box[axis][0] && value <= box[axis][1]);
  return shapes.flatMap((shape) => {
    if (shape.positions.every(isInBox)) return shape;
    return box.reduce(
      (parts, [low, high], axis) => {
        const normal = box.map((_, other) => Number(other === axis));
        return clipShapes(clipShapes(parts, { normal, offset: -low }, 1), { normal, offset: -high }, -1);
      },
      [shape],
    );
  });
}

/** @type {(start: number[], end: number[], box: number[][]) => number[][][]} */
export function subdivideSegment(start, end, box) {
  const length = Math.hypot(...box.map(([low, high], axis) => (end[axis] - start[axis]) / (high - low)));
  const count = Math.ceil(length / MAX_SEGMENT_FRACTION);
  return Array.from({ length: count }, (_, index) =>
    [index, index + 1].map((step) => interpolate(start, end, step / count)),
  );
}

/**
 * The distance of `pixel` outside a convex `polygon`, by the farthest of its edges' lines. It is negative inside.
 * @type {(pixel: number[], polygon: number[][]) => number}
 */
export function measureClearance([x, y], polygon) {
  const distances = polygon.flatMap(([startX, startY], index) => {
    const [endX, endY] = polygon[(index + 1) % polygon.length];
    const length = Math.hypot(endX - startX, endY - startY);
    return length ? ((endX - startX) * (y - startY) - (endY - startY) * (x - startX)) / length : [];
  });
  // One of the two belongs to the polygon's orientation, and is the smaller.
  return Math.min(Math.max(...distances), -Math.min(...distances));
}

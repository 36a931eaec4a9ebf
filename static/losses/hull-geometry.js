/** Convex hulls in the plane, and the points of two hulls that a hard margin's multipliers give. */

/**
 * Return the vertices of the convex hull, by the monotone chain. Collinear points give their two ends.
 * @param {number[][]} points
 */
export function computeConvexHull(points) {
  const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  /** @type {(a: number[], b: number[], c: number[]) => boolean} */
  const turnsLeft = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]);
  const chains = [sorted, sorted.toReversed()].map((ordered) => {
    /** @type {number[][]} */
    const chain = [];
    for (const point of ordered) {
      while (chain.length > 1 && !turnsLeft(chain[chain.length - 2], chain[chain.length - 1], point)) chain.pop();
      chain.push(point);
    }
    return chain.slice(0, -1);
  });
  return sorted.length > 1 ? chains.flat() : sorted;
}

/**
 * Return Σαx / Σα. With a linear hard margin's α for one class, it is that hull's closest point to the other hull.
 * It commutes with affine maps, so `positions` may be unscaled or projected.
 * @param {number[][]} positions
 * @param {number[]} alpha
 */
export function computeWeightedMean(positions, alpha) {
  const total = alpha.reduce((sum, value) => sum + value, 0);
  return [0, 1].map((axis) => positions.reduce((sum, position, row) => sum + (alpha[row] / total) * position[axis], 0));
}

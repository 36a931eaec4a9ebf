import assert from "node:assert/strict";
import { test } from "node:test";
import { computeConvexHull } from "../../static/losses/hull-geometry.js";

const formatVertices = (points) => computeConvexHull(points).join(" ");

test("a hull has the corners of a grid, counter-clockwise", () => {
  const grid = Array.from({ length: 40 }, (_, index) => [(7 * index) % 4, (3 * index) % 5]);
  assert.equal(formatVertices(grid), "0,0 3,0 3,4 0,4");
});

test("a degenerate hull is a segment or a point", () => {
  assert.equal(formatVertices([2, 0, 3, 1].map((x) => [x, 2 * x])), "0,0 3,6");
  assert.equal(formatVertices([[1, 2]]), "1,2");
});

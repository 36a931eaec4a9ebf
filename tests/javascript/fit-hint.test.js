import assert from "node:assert/strict";
import { test } from "node:test";
import { buildHint } from "../../static/core/fit-hint.js";

const points = Array.from({ length: 8 }, (_, index) => ({ x: [index], class: index % 2, test: index === 0 }));
const model = { learner: "svm", kernel: "rbf", basis: "polynomial" };
const machine = { norm: 1, support: [1, 2, 5], bounded: [2], alpha: [0, 1 / 3, 2, 0, 0, 0.5, 0] };
const buildChangedHint = (patch, fields = {}) =>
  buildHint(
    { state: { points, model }, response: { machines: [{ ...machine, ...fields }] } },
    { points, model, ...patch },
  )?.[0];

test("a hint follows its support vectors through edits of the points", () => {
  const unchanged = { bounded: [2], free: [1, 5], alpha: [0.33333, 0.5] };
  const added = { x: [9], class: 0, test: false };
  assert.deepEqual(buildChangedHint({}), unchanged);
  assert.deepEqual(buildChangedHint({ points: points.with(3, added) }), unchanged);
  assert.deepEqual(buildChangedHint({ points: [added, ...points] }), { ...unchanged, bounded: [3], free: [2, 6] });
  const shifted = { bounded: [1], free: [4], alpha: [0.5] };
  assert.deepEqual(buildChangedHint({ points: points.toSpliced(2, 1) }), shifted);
  assert.deepEqual(buildChangedHint({ points: points.with(2, { ...points[2], test: true }) }), shifted);
  const exchanged = [...points.toSpliced(1, 1), added];
  assert.deepEqual(buildChangedHint({ points: exchanged }), { ...unchanged, bounded: [1], free: [0, 4] });
});

test("a hint has the signs of a regression and the unit of a ν-SVM", () => {
  assert.deepEqual(buildChangedHint({}, { signs: [-1, 1, -1, 1, 1, -1, 1] }).negative, [2, 5]);
  assert.deepEqual(buildChangedHint({}, { C: 2 }).alpha, [0.16667, 0.25]);
});

test("other points, another kernel or an indefinite one give no hint", () => {
  assert.equal(buildChangedHint({ points: structuredClone(points) }), undefined);
  assert.equal(buildChangedHint({ model: { ...model, kernel: "linear" } }), undefined);
  assert.equal(buildChangedHint({}, { norm: null }), undefined);
});

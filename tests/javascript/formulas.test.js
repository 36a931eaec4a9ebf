import assert from "node:assert/strict";
import { test } from "node:test";
import { applyModelSpec, buildModelSpec, countFeatures } from "../../static/core/fit-request.js";
import { describeModel, listFeatureNames } from "../../static/core/formula.js";
import { StateError } from "../../static/core/schema.js";
import { parseState } from "../../static/core/state.js";

const parseModel = (model) => parseState({ version: 1, model });
const parseKernel = (formula) => parseModel({ kernel: "formula", kernels: { formula } });

test("a typed model passes from the API to the state and back", () => {
  const kernel = { type: "formula", formula: "exp(-σ*norm(x - y))", parameters: { sigma: "1/3" } };
  const features = { type: "formula", formulas: ["x1", "a*x2"], parameters: { a: 2 } };
  for (const spec of [
    { type: "svm", C: 2, kernel },
    { type: "svm", C: 2, features },
  ]) {
    const state = parseModel(applyModelSpec(parseModel({}).model, spec));
    assert.deepEqual(buildModelSpec(state), spec);
  }
});

test("a short feature is named by its text, and a sum is bracketed", () => {
  const formulas = ["sin(2*x1)", "x1 - 1", "x2^2 - 2*x1 - 1", ""];
  const state = parseModel({ basis: "formula", bases: { formula: { formulas } } });
  assert.equal(countFeatures(state), 4);
  assert.deepEqual(listFeatureNames(state), ["sin(2*x1)", "(x1 - 1)", "φ₃", "φ₄"]);
});

test("a summary truncates long text and keeps the letters' values", () => {
  const state = parseKernel({ formula: `a${" + x1*y1".repeat(50)}`, parameters: { a: 0.5 } });
  assert.match(describeModel(state), /^k\(x, y\) = a \+ x1.{94}…, a\s=\s0\.5, C\s=\s100$/);
});

test("a state with invalid letters is refused", () => {
  const tooMany = Object.fromEntries(Array.from({ length: 21 }, (_, index) => [`a${index}`, 1]));
  for (const parameters of [[], { a: "b" }, { a: null }, { "a.b": 1 }, { a_1: 1 }, { constructor: 1 }, tooMany])
    assert.throws(() => parseKernel({ parameters }), StateError);
});

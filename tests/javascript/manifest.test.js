import assert from "node:assert/strict";
import { test } from "node:test";
import { formatExpression } from "../../static/core/expression.js";
import { applyModelSpec, buildModelSpec, countFeatures } from "../../static/core/fit-request.js";
import { formatKernel } from "../../static/core/formula.js";
import { createTranslator } from "../../static/core/i18n.js";
import { parseState } from "../../static/core/state.js";

const parseModel = (model) => parseState({ version: 1, model });
const buildNode = (operator, ...operands) => ({ operator, operands });
const [DOT, DISTANCE, A] = [{ quantity: "dot" }, { quantity: "distance" }, { name: "a" }];

test("each kernel's formula has its default parameters", () => {
  const expected = { linear: "xᵀy", polynomial: "(xᵀy + 1)²", rbf: "exp(−‖x − y‖²)", tanh: "tanh(xᵀy − 2)" };
  for (const [kernel, text] of Object.entries(expected)) assert.equal(formatKernel(parseModel({ kernel }).model), text);
});

test("an expression has parentheses only where precedence requires them", () => {
  const sum = buildNode("add", DOT, A);
  const cases = [
    [buildNode("exp", buildNode("multiply", buildNode("negate", A), DISTANCE)), 2, "exp(−2 ‖x − y‖)"],
    [buildNode("multiply", buildNode("negate", A), DOT), -2, "−(−2 xᵀy)"],
    [buildNode("multiply", A, sum), "1/3", "(1/3) (xᵀy + 1/3)"],
    [buildNode("multiply", A, buildNode("multiply", A, DOT)), 2, "2·2 xᵀy"],
    [buildNode("multiply", sum, DISTANCE), -1, "(xᵀy − 1)·‖x − y‖"],
    [buildNode("subtract", DISTANCE, sum), 1, "‖x − y‖ − (xᵀy + 1)"],
    [buildNode("add", DISTANCE, buildNode("negate", DOT)), 1, "‖x − y‖ + (−xᵀy)"],
    [buildNode("power", DOT, A), 3, "(xᵀy)³"],
    [buildNode("power", DISTANCE, A), 0.5, "‖x − y‖^(0.5)"],
    [buildNode("power", { quantity: "squared_distance" }, A), -1, "(‖x − y‖²)⁻¹"],
  ];
  for (const [node, a, text] of cases) assert.equal(formatExpression(node, { a }).replaceAll("\u2009", " "), text);
});

test("the feature count comes from the size expression", () => {
  assert.equal(countFeatures(parseModel({ basis: "gaussian" })), 9);
  assert.equal(countFeatures(parseModel({ basis: "spline" })), 25);
});

test("the model's keys are in the order of version 1 files", () => {
  const expected = ["learner", "kernel", "kernels", "basis", "bases", "svm", "logistic", "least_squares", "manual"];
  const version1Keys = Object.keys(parseModel({}).model).filter((key) => expected.includes(key));
  assert.deepEqual(version1Keys, expected);
});

test("an unknown component type throws", () => {
  const state = parseModel({});
  for (const patch of [{ learner: "other" }, { kernel: "other" }, { kernel: "features", basis: "other" }]) {
    assert.throws(() => buildModelSpec({ ...state, model: { ...state.model, ...patch } }), /unknown \w+ type "other"/);
  }
  assert.throws(() => formatKernel({ ...state.model, kernel: "other" }), /unknown kernel type/);
  assert.throws(() => applyModelSpec(state.model, { type: "svm", kernel: { type: "other" } }), /unknown kernel type/);
});

test("a plural category that the catalogue lacks falls back to the _other form", (context) => {
  const t = createTranslator("import");
  context.mock.property(document.documentElement, "lang", "es");
  assert.equal(t("accept", { count: 1 }), "Importar 1 punto");
  // The category of one million is "many" in Spanish.
  assert.match(t("accept", { count: 1e6 }), / puntos$/);
});

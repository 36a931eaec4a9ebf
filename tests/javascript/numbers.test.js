import assert from "node:assert/strict";
import { test } from "node:test";
import { formatKernel } from "../../static/core/formula.js";
import { toNumber } from "../../static/core/numbers.js";
import { parseState } from "../../static/core/state.js";

test("brackets and sums are evaluated, and ambiguous text is not", () => {
  const expected = { "(3/8)": 3 / 8, "(2√2)/3": (2 * Math.SQRT2) / 3, "2 + 2/3": 2 + 2 / 3, "-(1-3)": 2 };
  for (const [text, value] of Object.entries(expected)) assert.equal(toNumber(text), value, text);
  for (const text of ["(1", "2 2/3", "1/2√2", "1+"]) assert.equal(toNumber(text), Number.NaN, text);
});

test("a typed sum keeps its brackets in the kernel's formula", () => {
  const kernels = { tanh: { lambda: "1+1", theta: "3-1" } };
  const { model } = parseState({ version: 1, model: { kernel: "tanh", kernels } });
  assert.equal(formatKernel(model), "tanh((1+1)\u2009xᵀy − (3−1))");
});

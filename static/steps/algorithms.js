/** What the panel says and charts for each algorithm. */

import { applyNotation, createTranslator, formatNumber, formatSubscript } from "../core/i18n.js";
import { isRegression } from "../core/task.js";
import { h } from "../ui/dom.js";
import { createDataTable } from "../ui/table.js";
import { computeAlpha } from "./run.js";

/** @import { Child } from "../ui/dom.js" */
/** @import { Series } from "./charts.js" */
/** @import { Run } from "./run.js" */
/**
 * @typedef {object} Algorithm
 * @property {(run: Run, index: number) => Child} describeStep
 * @property {(run: Run) => string} describeOutcome
 * @property {(run: Run, row: number) => string} formatMarker The text beside a changed point on the board.
 * @property {(run: Run) => string} getBarsCaption
 * @property {(run: Run) => Series[]} listSeries
 * @property {(run: Run) => number[]} getAxisRange
 */

const t = createTranslator("steps");

/** @type {(run: Run, row: number) => string} */
function formatAlphaName({ training, state }, row) {
  const name = `α${formatSubscript(training[row] + 1)}`;
  return isRegression(state) ? `${name} − ${name}*` : name;
}

/** @type {Record<string, () => string>} The equality that each learner's pair of multipliers keeps. */
const EQUALITIES = {
  svm: () => "Σαy = 0",
  nu_svm: () => t("perClass", { equality: "Σα = νn/2" }),
  one_class: () => "Σα = νn",
  svr: () => "Σ(α − α*) = 0",
};

/** @type {Algorithm} */
const SMO = {
  describeStep(run, index) {
    const { points, alpha } = run.steps[index];
    if (!index) return h("p", null, t(points.length ? "smoFeasibleStart" : "smoStart"));
    const before = computeAlpha(run, index - 1);
    const changes = points.map((row, position) => {
      const values = [before[row], alpha[position]];
      // Late steps are small, and need more digits to show a change.
      const digits = [4, 6, 8].find((count) => values[0].toPrecision(count) !== values[1].toPrecision(count));
      const text = values.map((value) => formatNumber(value, digits)).join(" → ");
      return h("b", null, `${formatAlphaName(run, row)}: ${text}`);
    });
    return [
      h("p", null, t("smoStep", { equality: EQUALITIES[run.state.model.learner]() })),
      h("p", { class: "row changes" }, changes),
    ];
  },
  describeOutcome({ outcome, steps, optimum, tolerance }) {
    const { violation, primal } = steps[steps.length - 1];
    const values = { count: steps.length - 1, violation: formatNumber(violation, 2), tolerance };
    const key = /** @type {const} */ ({ converged: "smoConverged", step_limit: "smoLimit", rounding: "smoRounding" });
    const isPrimalInfinite = primal === null || steps[0].primal === null;
    return `${t(key[outcome], values)} ${optimum === null ? t("indefinite") : isPrimalInfinite ? t("hardMargin") : ""}`;
  },
  formatMarker: formatAlphaName,
  getBarsCaption: ({ state }) =>
    isRegression(state)
      ? t("signedBars")
      : `${t("smoBars")} ${state.model.learner === "nu_svm" ? t("nuScale") : ""}`.trim(),
  listSeries({ steps, optimum }) {
    const dual = { name: "dual", label: t("dual"), values: steps.map((step) => step.dual) };
    if (optimum === null) return [dual];
    return [
      dual,
      { name: "optimum", label: t("optimum"), values: steps.map(() => optimum) },
      { name: "primal", label: t("primal"), values: steps.map((step) => step.primal) },
    ];
  },
  // The primal starts orders of magnitude above the optimum, and enters the chart from the top.
  getAxisRange({ steps, optimum }) {
    const start = steps[0].dual;
    const span = optimum === null ? steps[steps.length - 1].dual - start : 2 * (optimum - start);
    return [start, start + (span > 1e-9 * Math.abs(start) ? span : Math.abs(start) || 1)];
  },
};

/**
 * The update as a sum in columns: the weights before it, y·(φ(x), 1), and the weights after it.
 * @param {Run} run
 * @param {number} index
 */
function createUpdateTable({ steps, weight_count: weightCount }, index) {
  const { weights, update } = steps[index];
  const listedCount = weights.length - 1;
  const names = Array.from({ length: listedCount }, (_, position) => `w${formatSubscript(position + 1)}`);
  /** @type {(cells: string[]) => string[]} */
  const insertEllipsis = (cells) => (listedCount < weightCount ? cells.toSpliced(-1, 0, "…") : cells);
  /** @type {(label: string, values?: number[]) => HTMLElement} */
  function createRow(label, values) {
    const cells = insertEllipsis(weights.map((_, position) => formatNumber(values?.[position], 3)));
    return h("tr", null, h("th", { scope: "row" }, label), ...cells.map((cell) => h("td", null, cell)));
  }
  const rows = [createRow(t("before"), steps[index - 1]?.weights), createRow("+ y·φ(x)", update)];
  const headings = ["", ...insertEllipsis([...names, applyNotation("w₀")])];
  const table = createDataTable(headings, [...rows, createRow(t("after"), weights)]);
  return h("div", { class: "scroll update", tabindex: 0, role: "group", "aria-label": t("update") }, table);
}

/** @type {Algorithm} */
const PERCEPTRON = {
  describeStep(run, index) {
    const { points, yg } = run.steps[index];
    const text = index ? t("mistake", { number: run.training[points[0]] + 1, yg }) : t("perceptronStart");
    return [h("p", null, text), createUpdateTable(run, index)];
  },
  describeOutcome({ outcome, steps }) {
    const counts = steps.map((step) => step.error_count);
    const values = { count: steps.length - 1, best: counts.indexOf(Math.min(...counts)) };
    return t(outcome === "converged" ? "perceptronConverged" : "perceptronLimit", values);
  },
  formatMarker: ({ training }, row) => t("point", { number: training[row] + 1 }),
  getBarsCaption: () => t("perceptronBars"),
  listSeries: ({ steps }) => [{ name: "errors", label: t("errors"), values: steps.map((step) => step.error_count) }],
  getAxisRange: ({ training }) => [0, training.length],
};

export const ALGORITHMS = { smo: SMO, perceptron: PERCEPTRON };

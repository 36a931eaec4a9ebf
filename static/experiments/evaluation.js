/** The board's model on the held-out points: confusion counts, precision and recall, and ROC curves. */

import { getShownResult, listMisclassified } from "../core/fit-response.js";
import { createTranslator, formatNumber, formatPercent } from "../core/i18n.js";
import { computeConfusionMatrix } from "../core/point-values.js";
import { getHeldOutRole } from "../core/selection.js";
import { watchThrottled } from "../core/store.js";
import { renderConfusionMatrix } from "../ui/confusion-matrix.js";
import { combineCleanups, h, loadStyles, setChildren } from "../ui/dom.js";
import { createDataTable } from "../ui/table.js";
import { createClassIcon, getClassStyle, getColour } from "../ui/theme.js";
import { checkSolutionVisible, checkTwoClasses, createNotice } from "../views/preconditions.js";
import { buildCurve, createStaticChart } from "./curves.js";
import { computePrecisionAndRecall, computeRocCurve } from "./metrics.js";

/** @import { Result } from "../core/fit-response.js" */
/** @import { Snapshot } from "../core/store.js" */
/** @typedef {ReturnType<typeof evaluateClasses>[number]} ClassMetrics */

loadStyles(new URL("./experiments.css", import.meta.url));

const t = createTranslator("evaluation");

const DASHES = ["solid", "dash", "dot", "dashdot", "longdash"];

/**
 * Return the score of class `name` at each point of `part`: its machine's g, or −g for the second of two classes.
 * A class with no training points has none.
 * @param {Result} result
 * @param {string} name
 * @param {"training" | "test"} part
 */
function getScores({ response: { machines, classes }, test }, name, part) {
  const index = classes.indexOf(name);
  if (index < 0) return undefined;
  const machine = machines[index] ?? machines[0];
  // The probe tool's point follows the held-out ones.
  const g = part === "test" ? machine.probe_g?.slice(0, test.length) : machine.g;
  // A point where g is undefined has no rank.
  if (!g?.every((value) => value !== null)) return undefined;
  return machine.positive === name ? g : g.map((value) => -value);
}

/**
 * @param {Result} result
 * @param {"training" | "test"} part
 */
function evaluateClasses(result, part) {
  const { classes, points } = result.state;
  const shares = computePrecisionAndRecall(computeConfusionMatrix(result, null, part));
  return classes.map(({ id, name }, index) => {
    const scores = getScores(result, name, part);
    const isPositive = result[part].map((pointIndex) => points[pointIndex].class === id);
    return { id, name, ...shares[index], curve: scores ? computeRocCurve(scores, isPositive) : null };
  });
}

/** @param {ClassMetrics} metrics */
function renderRow({ id, name, precision, recall, curve }) {
  /** @type {(value: number | null | undefined, format: (value: number) => string) => HTMLElement} */
  const renderCell = (value, format) =>
    value == null ? h("td", { class: "muted" }, t("undefined")) : h("td", null, format(value));
  return h(
    "tr",
    null,
    h("th", { scope: "row" }, createClassIcon(id), " ", name),
    renderCell(precision, formatPercent),
    renderCell(recall, formatPercent),
    renderCell(curve?.area, formatNumber),
  );
}

/** @type {(plot: ReturnType<typeof createStaticChart>, metrics: ClassMetrics[]) => void} */
function drawCurves(plot, metrics) {
  const traces = metrics.flatMap(({ id, curve }, index) => {
    if (!curve) return [];
    const { falsePositiveRates: x, truePositiveRates: y } = curve;
    const trace = buildCurve("", x, y, `class-${id}`, DASHES[index % DASHES.length]);
    // The class's marker at the curve's best corner identifies it without colour.
    const gains = y.map((rate, vertex) => rate - x[vertex]);
    const corner = gains.indexOf(Math.max(...gains));
    const { colour, symbol } = getClassStyle(id);
    const marker = { size: 11, color: colour, symbol };
    return [
      { ...trace, mode: "lines" },
      { ...trace, x: [x[corner]], y: [y[corner]], mode: "markers", marker },
    ];
  });
  const axis = { range: [-0.03, 1.03], dtick: 0.25, zeroline: false };
  const chance = { color: getColour("muted"), width: 1, dash: "dot" };
  plot.draw(traces, {
    showlegend: false,
    xaxis: { ...axis, title: { text: t("falsePositives") } },
    yaxis: { ...axis, title: { text: t("truePositives") } },
    shapes: [{ type: "line", x0: 0, y0: 0, x1: 1, y1: 1, line: chance, layer: "below" }],
  });
}

/** @param {HTMLElement} element */
export function mount(element) {
  const [noticeHost, summary, confusion] = [h("div", { role: "status" }), h("div", { class: "stack" }), h("div")];
  const plot = createStaticChart(t("chart"));
  const chart = h("section", null, h("h3", null, t("roc")), plot.element);
  const about = h("p", { class: "hint" }, t("about"));
  const results = h("div", { class: "stack derived" }, summary, chart, confusion, about);
  setChildren(element, noticeHost);
  /** @param {Snapshot} snapshot */
  const pickInputs = ({ state, session, fit }) => [
    fit.result,
    state.display.hidden,
    getHeldOutRole(state),
    session.theme,
    session.projector,
  ];

  return combineCleanups(
    watchThrottled(pickInputs, ({ state, fit }) => {
      const result = getShownResult({ state, fit });
      const message = fit.result?.response.message;
      const notice = checkSolutionVisible(state) ?? checkTwoClasses(state) ?? (message ? createNotice(message) : null);
      if (notice?.textContent !== noticeHost.textContent) setChildren(noticeHost, notice);
      noticeHost.hidden = !notice;
      // Removed rather than hidden, so that the document keeps nothing of a hidden solution.
      if (!result) return results.remove();
      if (!results.isConnected) element.append(results);
      const part = result.test.length ? "test" : "training";
      const role = part === "test" ? getHeldOutRole(state) : part;
      const [errorCount, total] = [listMisclassified(result, null, part).length, result[part].length];
      const metrics = evaluateClasses(result, part);
      setChildren(
        summary,
        h(
          "div",
          { class: role === "test" ? "note good" : "note warning" },
          h("h3", null, t(role, { error: formatPercent(errorCount / total), part: errorCount, total })),
          h("p", null, t(`${role}Note`)),
        ),
        createDataTable([t("class"), t("precision"), t("recall"), t("auc")], metrics.map(renderRow), {
          class: "table class-metrics",
        }),
      );
      setChildren(confusion, renderConfusionMatrix(result, null, role));
      chart.hidden = !metrics.some(({ curve }) => curve);
      drawCurves(plot, metrics);
    }),
    plot.destroy,
  );
}

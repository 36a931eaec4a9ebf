/** The charts of a run: every α as a bar, and values against the step. */

import { createTranslator, formatNumber } from "../core/i18n.js";
import { isClassification, isRegression } from "../core/task.js";
import { createSvg } from "../ui/dom.js";
import { formatPath } from "../views/svg-chart.js";
import { computeAlpha, listChangedRows } from "./run.js";

/** @import { Plot } from "../views/svg-chart.js" */
/** @import { Run } from "./run.js" */
/** @typedef {{name: string, label: string, values: (number | null)[]}} Series `name` is its CSS class. */

const t = createTranslator("steps");

const BAR_WIDTH = 0.7;
const MAX_AXIS_RATIO = 4;
const MIN_BAR_PX = 1.5;

/**
 * The bars of step `index`. Those that it changed are highlighted, with an outline of their previous height.
 * @param {Run} run
 * @param {number} index
 * @param {number | null} selected An index into the state's points.
 * @returns {Plot}
 */
export function buildAlphaPlot(run, index, selected) {
  const { steps, training, state } = run;
  const [before, after] = [computeAlpha(run, Math.max(index - 1, 0)), computeAlpha(run, index)];
  const findMaxAlpha = (/** @type {number} */ count) =>
    Math.max(0, ...steps.slice(0, count).flatMap(({ alpha }) => alpha.map(Math.abs)));
  // The axis has the whole run's range, unless that would flatten the bars so far.
  const max = Math.min(findMaxAlpha(steps.length), MAX_AXIS_RATIO * findMaxAlpha(Math.max(index + 1, 2))) || 1;
  const min = isRegression(state) ? -max : 0;
  return {
    ranges: [
      [0.4, state.points.length + 0.6],
      [min, max],
    ],
    isInteger: [true, run.algorithm === "perceptron"],
    xTitle: "i",
    drawMarks(toPixel) {
      const spacing = toPixel([1, 0])[0] - toPixel([0, 0])[0];
      /** @type {(row: number, height: number, width?: number, base?: number) => string} */
      function formatBar(row, height, width = Math.max(BAR_WIDTH * spacing, MIN_BAR_PX), base = 0) {
        const [[x, top], [, bottom]] = [height, base].map((value) => toPixel([training[row] + 1, value]));
        return `M${x - width / 2} ${bottom}V${top}h${width}V${bottom}Z`;
      }
      const changed = listChangedRows(run, index);
      const selectedRow = training.indexOf(selected ?? -1);
      const columnWidth = Math.max(0.94 * spacing, 4 * MIN_BAR_PX);
      return [
        changed.map((row) => createSvg("path", { class: "changed", d: formatBar(row, max, columnWidth, min) })),
        state.classes.map(({ id }) => {
          const bars = after.map((value, row) =>
            value && state.points[training[row]].class === id ? formatBar(row, value) : "",
          );
          return createSvg("path", {
            class: "bars",
            style: `fill: var(--${isClassification(state) ? `class-${id}` : "accent"})`,
            d: bars.join(""),
          });
        }),
        changed.map((row) => createSvg("path", { class: "previous", d: formatBar(row, before[row]) })),
        selectedRow >= 0 && createSvg("path", { class: "cursor", d: formatBar(selectedRow, max, columnWidth, min) }),
      ];
    },
  };
}

/**
 * Each series against the step, faded after step `index`. A null value is not drawn.
 * @param {Series[]} series
 * @param {number} index
 * @param {number[]} range Of the vertical axis.
 * @param {boolean} isInteger Whether the values are counts.
 * @returns {Plot}
 */
export const buildProgressPlot = (series, index, range, isInteger) => ({
  ranges: [[0, Math.max(series[0].values.length - 1, 1)], range],
  isInteger: [true, isInteger],
  xTitle: t("step"),
  formatX: formatNumber,
  drawMarks: (toPixel) => [
    createSvg("path", { class: "cursor", d: formatPath(range.map((y) => toPixel([index, y]))) }),
    series.map(({ name, values }) => {
      /** @type {(start: number, end?: number) => string} */
      const formatPart = (start, end) =>
        formatPath(values.slice(start, end).flatMap((y, offset) => (y === null ? [] : [toPixel([start + offset, y])])));
      const [cx, cy] = toPixel([index, values[index] ?? Number.POSITIVE_INFINITY]);
      return [
        createSvg("path", { class: `curve ${name} future`, d: formatPart(index) }),
        createSvg("path", { class: `curve ${name}`, d: formatPart(0, index + 1) }),
        name !== "optimum" && createSvg("circle", { class: name, cx, cy, r: 4.5 }),
      ];
    }),
  ],
});

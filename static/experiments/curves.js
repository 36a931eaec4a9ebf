/** The pieces of the experiments' line charts, and the table that holds the same numbers. */

import { h, setChildren } from "../ui/dom.js";
import { createChart } from "../ui/plotly.js";
import { createDataRow, createDataTable } from "../ui/table.js";
import { getColour } from "../ui/theme.js";

/** @import { Json } from "../ui/plotly.js" */

/**
 * Create a non-interactive chart, so that touching it still scrolls the page.
 * @param {string} label
 * @param {string} [size] A further CSS class.
 */
export function createStaticChart(label, size = "") {
  const element = h("div", { class: `chart ${size}`, role: "img", "aria-label": label });
  const chart = createChart(element, { staticPlot: true });
  return {
    element,
    destroy: chart.destroy,
    /** @type {(data: Json[], layout: Json) => Promise<void>} */
    draw(data, layout) {
      // The text follows the page's, which grows with the window in projector mode.
      const size = Math.round(0.92 * Number.parseFloat(getComputedStyle(document.body).fontSize));
      // The standoff keeps the first label clear of the vertical axis's lowest.
      return chart.draw(data, { ...layout, font: { size }, xaxis: { ticklabelstandoff: 6, ...layout.xaxis } });
    },
  };
}

/**
 * A missing value leaves a gap.
 * @param {string} name
 * @param {number[]} x
 * @param {(number | undefined)[]} y
 * @param {string} token
 * @param {string} [dash]
 */
export const buildCurve = (name, x, y, token, dash = "solid") => ({
  name,
  x,
  y: y.map((value) => value ?? null),
  mode: "lines+markers",
  line: { color: getColour(token), width: 2.5, dash },
  marker: { size: 6 },
  cliponaxis: false,
});

/**
 * A dotted line across the whole chart.
 * @param {"x" | "y"} axis
 * @param {number} position
 */
export function buildReferenceLine(axis, position) {
  const other = axis === "x" ? "y" : "x";
  const span = { [`${other}ref`]: "paper", [`${other}0`]: 0, [`${other}1`]: 1 };
  return {
    type: "line",
    [`${axis}0`]: position,
    [`${axis}1`]: position,
    ...span,
    line: { color: getColour("ink"), width: 1.5, dash: "dot" },
  };
}

/** @param {string} summary */
export function createCollapsedTable(summary) {
  const table = h("div");
  return {
    element: h("details", null, h("summary", null, summary), table),
    /** @type {(headings: string[], rows: string[][]) => void} */
    set: (headings, rows) => setChildren(table, createDataTable(headings, rows.map(createDataRow))),
  };
}

/** The preview's scatter plot of the first two features. */

import { createTranslator, formatNumber } from "../core/i18n.js";
import { computeBoundingBox } from "../core/slice.js";
import { createSvg, h } from "../ui/dom.js";

const t = createTranslator("importPreview");

const [WIDTH, HEIGHT] = [320, 150];

/**
 * With one feature, each class has a row of its own.
 * @param {number[][]} rows
 * @param {number[]} classIds
 * @param {string[]} names The features' names.
 */
export function renderScatterPlot(rows, classIds, names) {
  const positions = rows.map(([x, y], row) => [x, y ?? -classIds[row]]);
  const [[left, right], [bottom, top]] = computeBoundingBox(positions);
  const paths = [...new Set(classIds)].map((id) => {
    const members = positions.filter((_, row) => classIds[row] === id);
    const dots = members.map(([x, y]) => {
      const pixel = [(WIDTH * (x - left)) / (right - left), (HEIGHT * (top - y)) / (top - bottom)];
      return `M${pixel.map((value) => value.toFixed(1))}h0`;
    });
    const path = createSvg("path", { d: dots.join(""), "stroke-width": rows.length > 500 ? 2.5 : 5 });
    path.style.stroke = `var(--class-${id})`;
    return path;
  });
  const [across, up] = names.slice(0, 2).map((name, axis) => {
    const values = rows.map((row) => row[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)].map((value) => formatNumber(value));
    return t("range", { name, low, high });
  });
  return h(
    "figure",
    { class: "preview-plot" },
    up && h("p", { class: "hint" }, "↑ ", up),
    createSvg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": t("plot") }, paths),
    h("p", { class: "hint" }, across, " →"),
  );
}

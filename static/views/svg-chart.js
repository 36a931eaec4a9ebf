/** A small SVG chart for values that change at every frame, which Plotly cannot keep up with. */

import { formatNumber } from "../core/i18n.js";
import { roundStep } from "../core/numbers.js";
import { createSvg, h, loadStyles, setChildren } from "../ui/dom.js";

/** @import { Attributes, Child } from "../ui/dom.js" */
/** @typedef {(position: number[]) => number[]} ToPixel */
/**
 * @typedef {object} Plot
 * @property {number[][]} ranges [min, max] per axis.
 * @property {boolean[]} [isInteger] Per axis, whether its ticks are whole numbers.
 * @property {(x: number) => string} [formatX] An empty label omits its tick.
 * @property {string} xTitle
 * @property {(toPixel: ToPixel) => Child} drawMarks
 */

loadStyles(new URL("./svg-chart.css", import.meta.url));

/** Marks may extend this far beyond the axes' ranges. */
const OVERFLOW_PX = 7;

/**
 * List at most about `count` round values in `range`.
 * @param {number[]} range
 * @param {number} count
 * @param {boolean} [isInteger]
 */
function listTicks([low, high], count, isInteger) {
  const step = Math.max(roundStep((high - low) / Math.max(count, 2)), isInteger ? 1 : 0);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, index) => (first + index) * step);
}

/** Return the `d` attribute of a polyline. @param {number[][]} pixels */
export const formatPath = (pixels) =>
  pixels.map(([x, y], index) => `${index ? "L" : "M"}${x.toFixed(1)} ${y.toFixed(1)}`).join("");

/**
 * Create a chart whose size CSS decides. It is drawn in pixels, so that its text keeps the page's size.
 * @param {Attributes} attributes
 * @param {(x: number) => void} onClick Receives the value on the horizontal axis.
 */
export function createSvgChart(attributes, onClick) {
  const svg = createSvg("svg", { "aria-hidden": true });
  const element = h("div", { role: "img", ...attributes }, svg);
  element.classList.add("svg-chart");
  /** @type {Plot | undefined} */
  let plot;
  let box = { width: 0, height: 0, em: 0 };

  function render() {
    const { width, height, em } = box;
    if (!plot || !width) return;
    const { ranges, isInteger = [], formatX = formatNumber } = plot;
    const [[x0, x1], [y0, y1]] = ranges;
    const [top, bottom, right] = [0.7 * em, height - 1.6 * em, width - OVERFLOW_PX];
    const yTicks = listTicks(ranges[1], (bottom - top) / (1.6 * em), isInteger[1]);
    const left = OVERFLOW_PX + 0.62 * em * Math.max(3, ...yTicks.map((tick) => formatNumber(tick).length));
    /** @type {ToPixel} */
    const toPixel = ([x, y]) => [
      left + ((x - x0) / (x1 - x0)) * (right - left),
      // A value far out of range would overflow the renderer's coordinates.
      Math.max(bottom - ((y - y0) / (y1 - y0)) * (bottom - top), -1e5),
    ];
    const labelWidth = 0.62 * em * Math.max(formatX(Math.floor(x1)).length, formatX(Math.ceil(x0)).length);
    const titleStart = width - 0.62 * em * (plot.xTitle.length + 1);
    const xLabels = listTicks(ranges[0], (right - left) / (labelWidth + 1.6 * em), isInteger[0]).map((tick) => {
      const [x] = toPixel([tick, y0]);
      return x + labelWidth / 2 < titleStart && createSvg("text", { x, y: height - 0.6 * em }, formatX(tick));
    });
    const yLabels = yTicks.map((tick) => {
      const [, y] = toPixel([x0, tick]);
      return [
        createSvg("path", { class: "grid", d: `M${left} ${y}H${right}` }),
        createSvg("text", { class: "end", x: left - OVERFLOW_PX, y }, formatNumber(tick)),
      ];
    });
    const title = createSvg("text", { class: "end title", x: width, y: height - 0.6 * em }, plot.xTitle);
    setChildren(svg, yLabels, xLabels, title, plot.drawMarks(toPixel));
    element.onclick = ({ clientX }) =>
      onClick(x0 + ((clientX - element.getBoundingClientRect().left - left) / (right - left)) * (x1 - x0));
  }

  const observer = new ResizeObserver(([{ contentRect }]) => {
    const em = Number.parseFloat(getComputedStyle(element).fontSize);
    box = { width: contentRect.width, height: contentRect.height, em };
    render();
  });
  observer.observe(element);
  return {
    element,
    /** @param {Plot} next */
    draw(next) {
      plot = next;
      render();
    },
    destroy: () => observer.disconnect(),
  };
}

/**
 * A sample of a curve for a legend.
 * @param {string} className The curve's own.
 */
export const createCurveSample = (className) =>
  createSvg(
    "svg",
    { class: "curve-sample", viewBox: "0 0 24 8", "aria-hidden": true },
    createSvg("path", { class: `curve ${className}`, d: "M0 4H24" }),
  );

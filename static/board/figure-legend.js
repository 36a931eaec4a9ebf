/** The legend of an exported figure. Plotly cuts one that is too wide, and scrolls one that is too tall. */

import { h } from "../ui/dom.js";
import { escapePlotlyText, FONT_FAMILY } from "../ui/plotly.js";

/** @import { Json } from "../ui/plotly.js" */

/** The width that Plotly gives to an entry's symbol, with the gaps on both sides of the legend. */
const SYMBOL_WIDTH = 72;
// Plotly's own measures of an entry's height.
const [LINE_HEIGHT, MIN_ENTRY_HEIGHT, ENTRY_GAP] = [1.3, 16, 3];
const MIN_FONT_SIZE = 6;

/**
 * Break text into lines no wider than `width`: at a space, or else anywhere.
 * @param {string} text
 * @param {number} width
 * @param {(text: string) => number} measure
 */
function wrapText(text, width, measure) {
  const lines = [""];
  for (const character of text) {
    const line = `${lines.pop()}${character}`;
    const breakIndex = line.lastIndexOf(" ") + 1 || line.length - character.length;
    lines.push(...(measure(line) > width && breakIndex ? [line.slice(0, breakIndex), line.slice(breakIndex)] : [line]));
  }
  return lines.filter(Boolean);
}

/**
 * Wrap `text` to `width` pixels at `fontSize`, and escape each line for Plotly.
 * @param {string} text
 * @param {number} width
 * @param {number} fontSize
 */
export function wrapPlotlyText(text, width, fontSize) {
  const context = /** @type {CanvasRenderingContext2D} */ (h("canvas").getContext("2d"));
  context.font = `${fontSize}px ${FONT_FAMILY}`;
  return wrapText(text, width, (line) => context.measureText(line).width).map(escapePlotlyText);
}

/**
 * The largest legend that fits a box, and each trace's name, wrapped and escaped.
 * @param {Json[]} traces
 * @param {string} title
 * @param {{width: number, height: number}} box
 * @param {number} maxFontSize
 */
export function layOutLegend(traces, title, box, maxFontSize) {
  const context = /** @type {CanvasRenderingContext2D} */ (h("canvas").getContext("2d"));
  const wrap = (/** @type {string} */ text) =>
    wrapText(text, box.width - SYMBOL_WIDTH, (line) => context.measureText(line).width);
  const entries = [title, ...traces.filter(({ showlegend }) => showlegend !== false).map(({ name }) => name)];
  let size = maxFontSize + 1;
  let height;
  do {
    size -= 1;
    context.font = `${size}px ${FONT_FAMILY}`;
    const heights = entries.map((text) => Math.max(wrap(text).length * size * LINE_HEIGHT, MIN_ENTRY_HEIGHT));
    height = heights.reduce((total, entryHeight) => total + entryHeight + ENTRY_GAP, 0);
  } while (height > box.height && size > MIN_FONT_SIZE);
  const format = (/** @type {string} */ text) => wrap(text).map(escapePlotlyText).join("<br>");
  const font = { size };
  return {
    names: traces.map(({ name }) => format(name)),
    legend: {
      orientation: "v",
      x: 1.02,
      y: 1,
      yanchor: "top",
      maxheight: 1,
      font,
      title: { text: format(title), font },
    },
  };
}

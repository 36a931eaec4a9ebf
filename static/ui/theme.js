/** Colours for drawings, read from the style sheet's tokens, and each class's colour and shape. */

import { getSession } from "../core/store.js";
import { createSvg, h } from "./dom.js";

/** @typedef {"light" | "dark"} Theme */

/** @type {Map<string, string>} */
const colourCache = new Map();

/**
 * A token of tokens.css, such as "ink" or "class-0", as #rrggbb.
 * @param {string} token
 * @param {Theme} [theme]
 */
export function getColour(token, theme = getSession().theme) {
  const key = `${theme} ${token}`;
  if (!colourCache.has(key)) {
    const sample = document.body.appendChild(h("i", { "data-theme": theme }));
    colourCache.set(key, getComputedStyle(sample).getPropertyValue(`--${token}`).trim());
    sample.remove();
  }
  return colourCache.get(key) || token;
}

/**
 * @param {string} hex
 * @param {number} opacity
 */
export function applyOpacity(hex, opacity) {
  const channels = [1, 3, 5].map((start) => Number.parseInt(hex.slice(start, start + 2), 16));
  return `rgba(${channels},${opacity})`;
}

/** By class id: Plotly's name for the shape, and its outline at a radius of about 10. */
const SHAPES = [
  ["circle", "M-9 0a9 9 0 1 0 18 0a9 9 0 1 0-18 0Z"],
  ["x", "M0-4.4 5.8-10.2 10.2-5.8 4.4 0 10.2 5.8 5.8 10.2 0 4.4-5.8 10.2-10.2 5.8-4.4 0-10.2-5.8-5.8-10.2Z"],
  ["triangle-up", "M0-11.5 11 7.5H-11Z"],
  ["square", "M-8-8H8V8H-8Z"],
  ["diamond", "M0-11 11 0 0 11-11 0Z"],
  ["cross", "M-3.5-11h7v7.5H11v7H3.5V11h-7V3.5H-11v-7h7.5Z"],
  ["triangle-down", "M0 11.5 11-7.5H-11Z"],
  ["star", "M0-12 3.4-4.6 11.4-3.7 5.4 1.8 7 9.7 0 5.7-7 9.7-5.4 1.8-11.4-3.7-3.4-4.6Z"],
  ["pentagon", "M0-10.5 10-3.2 6.2 8.5H-6.2L-10-3.2Z"],
  ["hourglass", "M-9-9H9L2 0 9 9H-9L-2 0Z"],
];

/**
 * @param {number} id
 * @param {Theme} [theme]
 */
export const getClassStyle = (id, theme) => ({
  colour: getColour(`class-${id}`, theme),
  symbol: SHAPES[id][0],
  path: SHAPES[id][1],
});

/**
 * A class's marker, to set beside text.
 * @param {number} id
 * @param {boolean} [hollow] As held-out points are drawn.
 */
export const createClassIcon = (id, hollow = false) =>
  createSvg(
    "svg",
    {
      class: hollow ? "marker hollow" : "marker",
      viewBox: "-13 -13 26 26",
      style: `color: var(--class-${id})`,
      "aria-hidden": true,
    },
    createSvg("path", { d: SHAPES[id][1] }),
  );

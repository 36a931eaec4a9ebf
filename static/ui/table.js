/** A table with a row of headings. */

import { h } from "./dom.js";

/** @import { Attributes, Child } from "./dom.js" */

/** @param {Child[]} cells */
export const createDataRow = (cells) =>
  h(
    "tr",
    null,
    cells.map((cell) => h("td", null, cell)),
  );

/**
 * @param {string[]} headings
 * @param {HTMLElement[]} rows
 * @param {Attributes} [attributes]
 */
export function createDataTable(headings, rows, attributes = {}) {
  const head = headings.map((text) => (text ? h("th", { scope: "col" }, text) : h("td")));
  return h("table", { class: "table", ...attributes }, h("thead", null, h("tr", null, head)), h("tbody", null, rows));
}

/** Shows the prose, formulas and tables that the server writes. Only its MathML is parsed; all else stays text. */

import { createTranslator } from "../core/i18n.js";
import { h, loadStyles } from "../ui/dom.js";

loadStyles(new URL("./typeset.css", import.meta.url));

const t = createTranslator("typeset");

/** @typedef {{text?: string, mathml?: string, point?: number | null}} Run */
/** @typedef {{kind: "prose", runs: Run[], tone: string, point: number | null}} Prose */
/** @typedef {{kind: "formula", runs: Run[]}} Formula */
/** @typedef {{kind: "table", head: Run[], rows: Run[][], points: (number | null)[], columns: (number | null)[]}} Table */
/** @typedef {{kind: "routes", sides: {title: string, blocks: Block[]}[]}} Routes */
/** @typedef {Prose | Formula | Table | Routes} Block */

/** @type {Record<string, string>} */
const TONES = { hint: "hint", note: "note", warning: "note warning" };
const OPENING = /[(¿«“]+$/;
const CLOSING = /^[.,:;?!)»”]+/;

/**
 * @param {string} mathml From the server, which lets no user's text into it.
 * @param {import("../ui/dom.js").Attributes} [attributes]
 */
export function renderFormula(mathml, attributes) {
  const element = h("span", { class: "typeset", ...attributes });
  element.innerHTML = mathml;
  return element;
}

/**
 * Render `list`. Punctuation next to a formula moves into its element, so that no line break separates them.
 * @param {Run[]} list
 */
export function renderRuns(list) {
  return list.map(({ text = "", mathml, point }, index) => {
    const [before, after] = [list[index - 1], list[index + 1]];
    if (!mathml) return text.replace(before?.mathml ? CLOSING : "", "").replace(after?.mathml ? OPENING : "", "");
    const element = renderFormula(mathml, { "data-point": point });
    element.prepend(before?.text?.match(OPENING)?.[0] ?? "");
    element.append(after?.text?.match(CLOSING)?.[0] ?? "");
    return element;
  });
}

/** @param {Table} table */
function renderTable({ head, rows, points, columns }) {
  /** @type {(tag: "th" | "td", run: Run, column: number, scope?: string) => HTMLElement} */
  const renderCell = (tag, run, column, scope) =>
    h(
      tag,
      { scope, class: run.text && "words", "data-point": scope && columns[column], "data-column": columns[column] },
      renderRuns([run]),
    );
  const body = rows.map(([name, ...cells], row) => {
    const content = renderRuns([name]);
    const number = /** @type {HTMLElement} */ (content[0]).textContent ?? "";
    const rowHeader =
      points[row] === null ? content : h("button", { type: "button", "aria-label": t("point", { number }) }, content);
    return h(
      "tr",
      { "data-point": points[row] },
      h("th", { scope: "row" }, rowHeader),
      cells.map((run, column) => renderCell("td", run, column + 1)),
    );
  });
  const top = h(
    "tr",
    null,
    head.map((run, column) => renderCell("th", run, column, "col")),
  );
  return h(
    "div",
    { class: "scroll" },
    h("table", { class: "typeset-table" }, h("thead", null, top), h("tbody", null, body)),
  );
}

/**
 * Elements carry `data-point` (and a matrix's cells `data-column`): the row of the request that they belong to.
 * @param {Block} content
 * @returns {HTMLElement}
 */
export function renderBlock(content) {
  if (content.kind === "table") return renderTable(content);
  if (content.kind === "prose") {
    return h("p", { class: TONES[content.tone], "data-point": content.point }, renderRuns(content.runs));
  }
  if (content.kind === "formula") {
    const [{ mathml, point }, ...others] = content.runs;
    const blockPoint = others.length ? null : point;
    return h(
      "div",
      { class: "typeset-line", "data-point": blockPoint },
      renderRuns(others.length ? content.runs : [{ mathml }]),
    );
  }
  const sides = content.sides.map(({ title, blocks }) => h("div", null, h("h4", null, title), blocks.map(renderBlock)));
  return h("div", { class: "routes" }, sides);
}

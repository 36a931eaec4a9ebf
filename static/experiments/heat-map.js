/** The errors of a search as a grid of buttons. It is one stop for Tab, and the arrow keys move within it. */

import { ARROWS } from "../board/keyboard.js";
import { createTranslator, formatNumber } from "../core/i18n.js";
import { h, setChildren, setText } from "../ui/dom.js";
import { findPowerOfTwo, formatCellName, formatPower, formatRowValue, getSymbol } from "./search-grid.js";

/** @import { CellIndex, Grid } from "./search-grid.js" */
/** @import { Measurement } from "./validation.js" */

const t = createTranslator("validation");

// A longer sweep over C alone wraps into two rows, to fit a phone.
const MAX_COLUMNS = 11;

/**
 * A fine grid shows only every other heading, since those with √2 would not fit.
 * @type {(scope: string, value: number, text: string) => HTMLElement}
 */
const createHeader = (scope, value, text) =>
  h("th", { scope }, findPowerOfTwo(value)?.hasRoot ? h("span", { class: "visually-hidden" }, text) : text);

/** @param {(cellIndex: CellIndex) => void} onChoose */
export function createHeatMap(onChoose) {
  const element = h("table", { class: "heat-map" });
  /** @type {HTMLButtonElement[][]} */
  let buttons = [];
  let gridKey = "";

  /** @param {HTMLButtonElement} target */
  function makeTabStop(target) {
    for (const item of buttons.flat()) item.tabIndex = item === target ? 0 : -1;
  }

  /** @param {Grid} grid */
  function buildGrid({ C, values, parameter }) {
    const createCell = (/** @type {CellIndex} */ cellIndex) =>
      h("button", { type: "button", onclick: () => onChoose(cellIndex) });
    buttons = Array.from({ length: values.length || 1 }, (_, row) => C.map((_, column) => createCell({ row, column })));
    const createHeaders = (/** @type {number[]} */ subset) =>
      subset.map((value) => createHeader("col", value, formatPower(value)));
    const columnCount = C.length > MAX_COLUMNS ? Math.ceil(C.length / 2) : C.length;
    const wrapCells = (/** @type {HTMLElement[]} */ subset) => subset.map((item) => h("td", null, item));
    const rows = parameter
      ? [
          [h("th", { scope: "col" }, `${getSymbol(parameter)} \\ C`), createHeaders(C)],
          ...values
            .map((value, row) => [
              createHeader("row", value, formatRowValue(parameter, value)),
              wrapCells(buttons[row]),
            ])
            .reverse(),
        ]
      : (columnCount < C.length ? [0, columnCount] : [0]).flatMap((start) => [
          createHeaders(C.slice(start, start + columnCount)),
          wrapCells(buttons[0].slice(start, start + columnCount)),
        ]);
    setChildren(
      element,
      h(
        "tbody",
        null,
        rows.map((row) => h("tr", null, row)),
      ),
    );
    makeTabStop(buttons[0][0]);
  }

  element.onkeydown = (event) => {
    const direction = ARROWS[event.key];
    const from = /** @type {HTMLButtonElement} */ (event.target);
    const row = buttons.findIndex((subset) => subset.includes(from));
    if (!direction || row < 0) return;
    event.preventDefault();
    const next = buttons[row + direction[1]]?.[buttons[row].indexOf(from) + direction[0]];
    if (next) makeTabStop(next);
    next?.focus();
  };

  return {
    element,
    /**
     * @param {Grid} grid
     * @param {Measurement[][]} rows Those that have arrived.
     * @param {{best?: CellIndex, loaded?: CellIndex}} marks
     */
    draw(grid, rows, { best, loaded }) {
      if (gridKey !== JSON.stringify(grid)) buildGrid(grid);
      gridKey = JSON.stringify(grid);
      const errors = rows.flat().flatMap(({ error }) => error ?? []);
      const [minimum, maximum] = [Math.min(...errors), Math.max(...errors)];
      for (const [row, subset] of buttons.entries()) {
        for (const [column, item] of subset.entries()) {
          const cell = rows[row]?.[column];
          const error = cell?.error;
          const isAt = (/** @type {CellIndex | undefined} */ cellIndex) =>
            cellIndex?.row === row && cellIndex.column === column;
          const percent = error === undefined ? "" : formatNumber(Math.round(1000 * error) / 10);
          setText(item, percent || (cell ? "×" : ""));
          item.className = error === undefined ? (cell ? "failed" : "") : isAt(best) ? "measured best" : "measured";
          // The root spreads out the colours near the best, where the choice is made.
          const heat = 2 * Math.sqrt(((error ?? minimum) - minimum) / (maximum - minimum) || 0) - 1;
          item.style.cssText = `--shade:var(${heat < 0 ? "--cold" : "--hot"});--strength:${100 * Math.abs(heat)}%`;
          item.ariaLabel = `${formatCellName(grid.C[column], grid.parameter, grid.values[row])}: ${percent ? `${percent} %` : cell ? t("failed") : "–"}`;
          item.ariaPressed = String(isAt(loaded));
        }
      }
    },
  };
}

/** The export panel: an image, an interactive figure, a table or a script. */

import { buildBoardFigure } from "../board/figure.js";
import { buildFitBody, buildProbeFields } from "../core/fit-request.js";
import { describeModel } from "../core/formula.js";
import { createTranslator } from "../core/i18n.js";
import { toNumber } from "../core/numbers.js";
import { buildSliceSpec, getBoardAxisNames } from "../core/slice.js";
import { getFit, getState, subscribe, watch } from "../core/store.js";
import { expandTable, getClassName, isCoordinate, listUnusedColumns } from "../core/table.js";
import { isRegression } from "../core/task.js";
import { createDropdown, createLabelledField } from "../ui/controls.js";
import { h, loadStyles, setChildren } from "../ui/dom.js";
import { escapePlotlyText } from "../ui/plotly.js";
import {
  createActionButton,
  createBackgroundControl,
  createFigureButtons,
  downloadExport,
  SLIDE,
  TOP_MARGIN,
} from "./downloads.js";

/** @import { Cell } from "../core/table-schema.js" */
/** @import { Json } from "../ui/plotly.js" */
/** @import { Theme } from "../ui/theme.js" */

loadStyles(new URL("./transfer.css", import.meta.url));

const t = createTranslator("export");

const BOTTOM_MARGIN = 10;
const TABLE_HINTS = /** @type {const} */ ({
  classification: "holds",
  regression: "holdsRegression",
  density: "holdsDensity",
});

/** A spreadsheet follows the computer's region: Mexico writes 1.5, and Spain 1,5. */
let decimal = (1.5).toLocaleString().includes(",") ? "comma" : "point";

/**
 * Wait for the pending fit, then build the figure.
 * @param {Theme} theme
 */
async function buildExportFigure(theme) {
  await new Promise((resolve) => {
    const check = () => getFit().status !== "pending" && resolve(stop());
    const stop = subscribe(check);
    check();
  });
  if (getFit().status === "offline") throw new Error(t("stale"));
  const { data, layout } = buildBoardFigure({
    ...SLIDE,
    height: SLIDE.height - TOP_MARGIN - BOTTOM_MARGIN,
    theme,
    magnification: 1.45,
  });
  const margin = { ...layout.margin, t: layout.margin.t + TOP_MARGIN, b: layout.margin.b + BOTTOM_MARGIN };
  layout.yaxis.title.standoff = 12;
  const text = getState().display.hidden ? "" : escapePlotlyText(describeModel(getState()));
  const title = { text, font: { size: 24 }, xref: "paper", x: 0.5, y: 1, yanchor: "top", pad: { t: 24 } };
  return { data, layout: /** @type {Json} */ ({ ...layout, ...SLIDE, margin, title }) };
}

function buildProblemBody() {
  const state = getState();
  return { ...buildFitBody(state), ...buildProbeFields(state), notation: state.notation, axes: state.axes };
}

function buildScriptBody() {
  const slice = buildSliceSpec(getState());
  return {
    ...buildProblemBody(),
    ...(slice && { slice, slice_axes: getBoardAxisNames(getState()), view: getState().view }),
  };
}

/** Build the CSV's `table`: the unused columns and the omitted rows. */
function buildUnusedData() {
  const state = getState();
  if (!state.table) return undefined;
  const { rows, ...table } = expandTable({ ...state, table: { ...state.table, omitted: [] } });
  const { columns, features, label } = table;
  const unused = listUnusedColumns(table);
  /** A coordinate that the user typed, such as "1/3", is exported as its value. @type {(cell: Cell, column: number) => Cell} */
  const toValue = (cell, column) => (columns[column].numeric && isCoordinate(cell) ? toNumber(cell) : cell);
  /** @param {Cell[]} cells */
  function getLabel(cells) {
    if (label === null) return null;
    return isRegression(state) ? toValue(cells[label], label) : getClassName(cells[label]) || null;
  }
  return {
    label_name: label === null ? "" : columns[label].name,
    columns: unused.map((column) => columns[column].name),
    rows: rows
      .toSorted((a, b) => Number(a.test) - Number(b.test))
      .map(({ cells }) => unused.map((column) => toValue(cells[column], column))),
    omitted: expandTable({ ...state, points: [] }).rows.map(({ cells, test }) => ({
      values: [...features, ...unused].map((column) => toValue(cells[column], column)),
      label: getLabel(cells),
      test,
    })),
  };
}

/** @type {(title: string, hint: string, ...controls: HTMLElement[]) => HTMLElement} */
const createSection = (title, hint, ...controls) =>
  h(
    "section",
    { class: "stack export" },
    h("h3", null, title),
    h("p", { class: "hint" }, hint),
    h("div", { class: "row" }, controls),
  );

/** @param {HTMLElement} element */
export function mount(element) {
  const decimalSelect = createDropdown({
    label: t("spreadsheet"),
    options: [
      ["point", t("point")],
      ["comma", t("comma")],
    ],
    value: decimal,
    onChange: (selected) => {
      decimal = selected;
    },
  });
  const script = createActionButton(t("script"), () => downloadExport("python", buildScriptBody(), "py"));
  const hiddenNote = h("p", { class: "note" }, t("hidden"));
  setChildren(
    element,
    hiddenNote,
    createSection(
      t("figure"),
      t("shows"),
      ...createFigureButtons(buildExportFigure, () => describeModel(getState())),
      createBackgroundControl(),
    ),
    createSection(
      t("table"),
      t(TABLE_HINTS[getState().task]),
      createActionButton("CSV", () =>
        downloadExport("csv", {
          ...buildProblemBody(),
          table: buildUnusedData(),
          decimal,
          hidden: getState().display.hidden,
        }),
      ),
      createLabelledField(t("spreadsheet"), decimalSelect.element),
    ),
    createSection(t("code"), t("repeats"), script),
  );
  return watch(
    ({ state }) => [state.display.hidden],
    ({ state: { display } }) => {
      script.disabled = display.hidden;
      hiddenNote.hidden = !display.hidden;
    },
  );
}

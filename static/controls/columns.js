/** The controls for the columns of the board's table, and an example's credit. */

import { createTranslator, findMessage } from "../core/i18n.js";
import { getState, updateState } from "../core/store.js";
import { buildSelectionPatch, getColumnTitle, getTable, TableError } from "../core/table.js";
import { renderColumnPicker, renderKeepingFocus } from "../ui/column-picker.js";
import { h, setChildren } from "../ui/dom.js";
import { showErrorToast } from "../ui/toast.js";

/** @import { State } from "../core/state.js" */
/** @import { ColumnSelection } from "../core/table.js" */
/** @import { ControlBuilder } from "./form.js" */

const t = createTranslator("columns");

/** Kept when the controls are rebuilt. */
let isExpanded = false;

/**
 * Apply `selection`, or say why the board cannot take it. Returns whether it was applied.
 * @param {ColumnSelection} selection
 */
function selectColumns(selection) {
  try {
    updateState(buildSelectionPatch(getState(), selection));
    return true;
  } catch (error) {
    if (!(error instanceof TableError)) throw error;
    showErrorToast(error);
    return false;
  }
}

/** @param {State} state */
export const hasColumns = ({ table, dimension }) => table !== null || dimension > 2;

/** @type {ControlBuilder} */
export function buildColumnControls(binder, state) {
  if (!hasColumns(state)) return null;
  const [badge, body] = [h("span", { class: "badge" }), h("div", { class: "part" })];
  const fold = h(
    "details",
    { class: "fold", id: "columns", open: isExpanded },
    h("summary", null, t("title"), badge),
    body,
  );
  fold.ontoggle = () => {
    isExpanded = fold.open;
  };
  const credit = h("p", { class: "hint", id: "credit" });
  const omittedNote = h("p", { class: "hint" });

  function render() {
    const [table, { task }] = [getTable(getState()), getState()];
    const options = table.columns.map((column, index) => ({
      ...column,
      title: getColumnTitle(column, index),
      canBeLabel: Boolean(column.classes?.length),
    }));
    const selected = { features: table.features, label: task === "density" ? null : table.label };
    const picker = renderColumnPicker(options, selected, task, (selection) => selectColumns(selection) || render());
    renderKeepingFocus(body, () => setChildren(body, picker));
    badge.textContent = String(table.features.length);
    credit.textContent = findMessage(`credits.${table.example}`) ?? "";
    credit.hidden = !credit.textContent;
    omittedNote.textContent = t("omitted", { count: table.omitted.length });
    omittedNote.hidden = !table.omitted.length;
  }

  binder.watchValue(({ state: { table, axes } }) => table ?? axes, render);
  return [credit, fold, omittedNote];
}

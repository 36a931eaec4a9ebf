/** The choice of a table's feature columns and label column, in the import preview and on the board. */

import { createTranslator } from "../core/i18n.js";
import { LIMITS } from "../core/manifest.js";
import { createButton, createDropdown, createLabelledField } from "./controls.js";
import { h, loadStyles } from "./dom.js";

/** @import { Task } from "../core/manifest.js" */
/** @import { ColumnSelection } from "../core/table.js" */
/** @typedef {{title: string, numeric: boolean, identifier?: boolean, canBeLabel: boolean}} ColumnOption */

const t = createTranslator("columns");

/**
 * Render the choice of the column that `task` predicts: the classes or the targets. A density has none.
 * @param {ColumnOption[]} columns
 * @param {number | null} label
 * @param {Task} task
 * @param {(label: number) => void} onChange
 */
export function renderLabelSelect(columns, label, task, onChange) {
  if (task === "density") return null;
  const caption = t(task === "regression" ? "target" : "label");
  /** @type {[string, string][]} */
  const options = columns.flatMap(({ title, numeric, canBeLabel }, index) =>
    (task === "regression" ? numeric : canBeLabel) || index === label
      ? [/** @type {[string, string]} */ ([String(index), title])]
      : [],
  );
  const { element } = createDropdown({
    label: caption,
    options: label === null ? [["null", t("pick")], ...options] : options,
    value: String(label),
    onChange: (index) => onChange(Number(index)),
  });
  element.dataset.focus = "label";
  return createLabelledField(caption, element);
}

/**
 * @param {ColumnOption[]} columns
 * @param {ColumnSelection} selection
 * @param {Task} task
 * @param {(selection: ColumnSelection) => void} onChange
 */
export function renderColumnPicker(columns, { features, label }, task, onChange) {
  loadStyles(new URL("./column-picker.css", import.meta.url));
  const numeric = columns.flatMap((column, index) => (column.numeric && index !== label ? index : []));
  const suggested = numeric.filter((index) => !columns[index].identifier || features.includes(index));
  const setFeatures = (/** @type {number[]} */ next) => onChange({ features: next, label });

  /** A feature that becomes the label leaves the features. The last one swaps with the label. @param {number} next */
  function setLabel(next) {
    const others = features.filter((index) => index !== next);
    onChange({ features: others.length || !features.length || label === null ? others : [label], label: next });
  }

  /** @param {number} index */
  function renderCheckbox(index) {
    const checked = features.includes(index);
    const input = h("input", {
      type: "checkbox",
      checked,
      disabled: features.length === (checked ? 1 : LIMITS.dimension),
      "data-focus": `column-${index}`,
      onchange: () =>
        setFeatures(checked ? features.filter((other) => other !== index) : [...features, index].sort((a, b) => a - b)),
    });
    return h("label", { class: "check" }, input, h("span", null, columns[index].title));
  }

  /** @type {(key: "all" | "first" | "firstTwo" | "swap", next: number[]) => HTMLElement} */
  const renderShortcut = (key, next) =>
    createButton(t(key, { limit: LIMITS.dimension }), () => String(next) !== String(features) && setFeatures(next), {
      "data-focus": key,
    });

  return h(
    "div",
    { class: "column-picker stack" },
    h(
      "fieldset",
      null,
      h("legend", null, t("features", { used: features.length, total: numeric.length })),
      h("div", { class: "column-list" }, numeric.map(renderCheckbox)),
    ),
    numeric.length > 1 &&
      h(
        "div",
        { class: "row" },
        suggested.length > 2 && [
          renderShortcut(suggested.length > LIMITS.dimension ? "first" : "all", suggested.slice(0, LIMITS.dimension)),
          renderShortcut("firstTwo", suggested.slice(0, 2)),
        ],
        features.length === 2 && renderShortcut("swap", features.toReversed()),
      ),
    renderLabelSelect(columns, label, task, setLabel),
  );
}

/**
 * Run `render`, which replaces the content of `element`, and restore the focus and the scroll position of its picker.
 * @param {HTMLElement} element
 * @param {() => void} render
 * @param {string} [focusKey] The `data-focus` of a control to focus instead.
 */
export function renderKeepingFocus(element, render, focusKey) {
  const active = document.activeElement;
  const key = focusKey ?? (element.contains(active) && active?.getAttribute("data-focus"));
  const top = element.querySelector(".column-list")?.scrollTop;
  render();
  element.querySelector(".column-list")?.scrollTo({ top });
  /** @type {HTMLElement | null} */ (element.querySelector(`[data-focus="${key}"]`))?.focus({ preventScroll: true });
}

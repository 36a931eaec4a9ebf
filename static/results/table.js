/** The editable point table, which is also the board's equivalent for keyboards and screen readers. */

import { addPoint, changePoint, removePoint } from "../board/edits.js";
import { createPointIcon, createPointStyler } from "../board/point-style.js";
import { getShownMachine, getShownResult } from "../core/fit-response.js";
import { createTranslator, formatNumber, formatReal } from "../core/i18n.js";
import { clamp, parseReal } from "../core/numbers.js";
import { createValueLookup } from "../core/point-values.js";
import { isValidationSet } from "../core/selection.js";
import { isSlice, listShownFeatures } from "../core/slice.js";
import { getAxisNames, getTargetName } from "../core/state.js";
import { getFit, getSession, getSnapshot, getState, selectPoint } from "../core/store.js";
import { hasDual, isClassification, isRegression } from "../core/task.js";
import { createButton, createDropdown, createLabelledField, createNumberField } from "../ui/controls.js";
import { h, setChildren, setText } from "../ui/dom.js";
import { createIcon } from "../ui/icons.js";

/** @import { Real } from "../core/numbers.js" */
/** @import { Values } from "../core/point-values.js" */
/** @import { Point } from "../core/state.js" */

const t = createTranslator("pointTable");

const PAGE_SIZE = 10;
const COLUMNS = /** @type {const} */ ({ y: "y", g: "g", alpha: "α", slack: "ξ" });

/** @typedef {keyof typeof COLUMNS} Column */

/**
 * Very small and very large numbers get fewer digits, and may break before their power of ten.
 * @param {number | null | undefined} value
 */
function formatCell(value) {
  if (value === null) return t("undefined");
  const size = Math.abs(value ?? 1);
  return formatNumber(value, size < 0.01 || size >= 1e6 ? 3 : 4).replace("×", "\u200b×");
}

/** A long name wraps, in smaller type and a wider column. @param {string} name */
const isLongName = (name) => name.length > 3;

/**
 * @typedef {object} InputColumn
 * @property {string} name
 * @property {(point: Point) => Real} read
 * @property {(point: Point, value: Real) => Partial<Point>} buildPatch
 */

/**
 * List the columns that can be edited: the features that are on the board's axes, and the target.
 * @returns {InputColumn[]}
 */
function listInputColumns() {
  const state = getState();
  const names = getAxisNames(state);
  /** @type {InputColumn[]} */
  const columns = listShownFeatures(state).map((feature) => ({
    name: names[feature],
    read: ({ x }) => x[feature],
    buildPatch: ({ x }, value) => ({ x: x.with(feature, value) }),
  }));
  if (isRegression(state))
    columns.push({
      name: getTargetName(state),
      read: ({ target = 0 }) => target,
      buildPatch: (_, target) => ({ target }),
    });
  return columns;
}

/** @type {(label: string, onChange: (id: number) => void) => ReturnType<typeof createDropdown>} */
const createClassSelect = (label, onChange) =>
  createDropdown({
    label,
    options: getState().classes.map(({ id, name }) => [String(id), name]),
    onChange: (id) => onChange(Number(id)),
  });

/**
 * @param {number} index
 * @param {Column[]} columns
 */
function createPointRow(index, columns) {
  const number = index + 1;
  const classSelect = createClassSelect(t("field", { column: t("class"), number }), (id) =>
    changePoint(index, { class: id }),
  );
  const fields = listInputColumns().map(({ name, read, buildPatch }) => ({
    read,
    ...createNumberField({
      label: t("field", { column: name, number }),
      onChange: (value) => changePoint(index, buildPatch(getState().points[index], value)),
    }),
  }));
  const marker = h("span");
  const cells = columns.map((column) => h("td", { class: "derived", "data-column": column }));
  const selectButton = createButton(String(number), () => selectPoint(getSession().selected === index ? null : index), {
    class: "index",
    "aria-label": t("select", { number }),
  });
  const element = h(
    "tr",
    null,
    h("th", { scope: "row" }, selectButton),
    h("td", null, h("div", { class: "class-cell" }, marker, isClassification(getState()) && classSelect.element)),
    fields.map((field) => h("td", null, field.element)),
    cells,
    h(
      "td",
      null,
      createButton(createIcon("close"), () => removePoint(index), {
        class: "index",
        "aria-label": t("remove", { number }),
      }),
    ),
  );
  /** @type {Point | undefined} */
  let shown;
  let shownToken = "";

  /** @type {(point: Point, values: Values) => void} */
  function render(point, values) {
    const style = createPointStyler(getState())(point);
    if (point !== shown || style.token !== shownToken) {
      setChildren(marker, createPointIcon(style, point.test));
      classSelect.set(String(point.class));
      classSelect.element.title = classSelect.element.selectedOptions[0]?.text ?? "";
      for (const field of fields) field.set(field.read(point));
      [shown, shownToken] = [point, style.token];
    }
    const selected = getSession().selected === index;
    element.classList.toggle("selected", selected);
    if (selectButton.ariaPressed !== String(selected)) selectButton.ariaPressed = String(selected);
    columns.forEach((column, columnIndex) => {
      const value = values[column];
      const text = column === "y" && value === 1 ? "+1" : formatCell(value);
      setText(
        cells[columnIndex],
        point.test && column === "alpha" ? t(isValidationSet(getState()) ? "validation" : "test") : text,
      );
    });
  }
  return { element, render };
}

/** Kept when the table is rebuilt. */
let showsNewPointForm = false;

/** @param {Event} event */
function recordToggle({ target }) {
  showsNewPointForm = /** @type {HTMLDetailsElement} */ (target).open;
}

function createNewPointForm() {
  const classSelect = createClassSelect(t("fresh", { column: t("class") }), () => undefined);
  const state = getState();
  const { dimension } = state;
  const hasManyFields = isSlice(state);
  const names = [...getAxisNames(state).slice(0, dimension), ...(isRegression(state) ? [getTargetName(state)] : [])];
  const inputs = names.map((column) => {
    const { element } = createNumberField({ label: t("fresh", { column }), onChange: () => undefined });
    return Object.assign(element, { placeholder: hasManyFields ? "" : column, required: true });
  });
  /** @param {SubmitEvent} event */
  function submit(event) {
    event.preventDefault();
    const values = inputs.map((input) => parseReal(input.value));
    if (!values.every((value) => value !== null)) return;
    addPoint({ x: values.slice(0, dimension), class: Number(classSelect.element.value), target: values[dimension] });
    for (const input of inputs) input.value = "";
    inputs[0].focus();
  }
  return h(
    "form",
    { id: "new-point", class: hasManyFields && "feature-fields", onsubmit: submit },
    isClassification(state) && classSelect.element,
    hasManyFields ? inputs.map((input, feature) => createLabelledField(names[feature], input)) : inputs,
    h("button", { class: "button" }, t("add")),
  );
}

/** A table for the present classes, axes and learner; `refresh` brings its rows up to date. */
export function createPointTable() {
  const hasClasses = isClassification(getState());
  const isShown = { y: hasClasses, g: true, alpha: hasDual(getState().model), slack: hasDual(getState().model) };
  const columns = /** @type {Column[]} */ (Object.keys(COLUMNS)).filter((column) => isShown[column]);
  const inputColumns = listInputColumns();
  const minLength = inputColumns.some(({ name }) => isLongName(name)) ? 7 : 4;
  const body = h("tbody");
  const range = h("span");
  const ownMachineHint = h("p", { class: "hint" }, t("own"));
  /** @type {ReturnType<typeof createPointRow>[]} */
  let rows = [];
  let [first, total] = [0, getState().points.length];
  /** @type {number | null} */
  let lastSelected = null;

  const pageButtons = /** @type {const} */ (["previous", "next"]).map((name, forward) =>
    createButton(createIcon(name), () => refresh(first + (forward ? PAGE_SIZE : -PAGE_SIZE)), {
      class: "button quiet icon",
      "aria-label": t(name),
    }),
  );
  const pager = h("div", { class: "pager" }, range, pageButtons);
  /** @type {(text: string, kind: string) => HTMLElement} */
  const createHeader = (text, kind) => h("th", { scope: "col", class: kind, title: text }, text);
  const createHiddenHeader = (/** @type {string} */ text) =>
    h("th", { scope: "col", class: "narrow" }, h("span", { class: "visually-hidden" }, text));
  const head = h(
    "tr",
    null,
    createHeader("#", "narrow"),
    hasClasses ? createHeader(t("class"), "class") : createHiddenHeader(t("marker")),
    inputColumns.map(({ name }) => createHeader(name, isLongName(name) ? "named coordinate" : "math coordinate")),
    columns.map((column) => createHeader(COLUMNS[column], column === "y" ? "math narrow sign" : "math value")),
    createHiddenHeader(t("actions")),
  );
  const element = h(
    "section",
    null,
    h("div", { class: "section-head" }, h("h2", { id: "points-title" }, t("title")), pager),
    h(
      "div",
      { class: "tray" },
      h("div", null, h("table", { id: "points", "aria-labelledby": "points-title" }, h("thead", null, head), body)),
      h(
        "details",
        { class: "disclosure", id: "type-point", open: showsNewPointForm, ontoggle: recordToggle },
        h("summary", null, t("typePoint")),
        createNewPointForm(),
      ),
    ),
    ownMachineHint,
  );

  /** @param {number} [targetIndex] The index of a point whose page is shown. */
  function refresh(targetIndex = first) {
    const [state, { selected }] = [getState(), getSession()];
    const { points } = state;
    const visibleIndex =
      (selected !== lastSelected ? selected : null) ?? (points.length === total + 1 ? total : targetIndex);
    const start = Math.floor(clamp(visibleIndex, 0, Math.max(points.length - 1, 0)) / PAGE_SIZE) * PAGE_SIZE;
    const count = Math.min(PAGE_SIZE, points.length - start);
    for (const row of rows.splice(start === first ? count : 0)) row.element.remove();
    [first, total, lastSelected] = [start, points.length, selected];
    while (rows.length < count) {
      const row = createPointRow(first + rows.length, columns);
      rows = [...rows, row];
      body.append(row.element);
    }
    const getValues = createValueLookup(getSnapshot());
    for (const [offset, row] of rows.entries()) row.render(points[first + offset], getValues(first + offset));
    pager.hidden = total <= PAGE_SIZE;
    pageButtons[0].disabled = first === 0;
    pageButtons[1].disabled = first + count >= total;
    setText(range, t("range", { first: first + 1, last: first + count, total }));
    const response = getShownResult({ state, fit: getFit() })?.response;
    ownMachineHint.hidden = !response || getShownMachine(response, state) !== null;
    const lengths = points
      .slice(first, first + count)
      .flatMap((point) => inputColumns.map(({ read }) => formatReal(read(point)).length));
    element.style.setProperty("--coordinate-length", String(Math.max(minLength, ...lengths)));
  }

  return { element, refresh };
}

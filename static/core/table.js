/**
 * The board's whole table. The state keeps its features in `point.x`, its label in `point.class` or `point.target`,
 * and the rest in `point.cells` and `table.omitted`. Columns are changed by expanding those to whole rows and dividing
 * them again.
 */

import { buildClearPatch, buildFramePatch, createClass } from "./dataset.js";
import { createTranslator, formatSubscript } from "./i18n.js";
import { LIMITS } from "./manifest.js";
import { toNumber } from "./numbers.js";
import { computeStateView } from "./slice.js";
import { getAxisNames } from "./state.js";
import { isClassification, isDensity, isRegression } from "./task.js";

/** @import { Real } from "./numbers.js" */
/** @import { Point, PointClass, State } from "./state.js" */
/** @import { Cell, Column, Table } from "./table-schema.js" */
/** @typedef {{cells: Cell[], test: boolean, class?: number, x2?: Real}} Row `cells` has every column. */
/** @typedef {Omit<Table, "omitted"> & Pick<State, "task"> & {rows: Row[]}} WholeTable */
/** @typedef {Pick<Table, "features" | "label">} ColumnSelection */

const t = createTranslator("columns");

/** A selection of columns, or a test set, that the board cannot take. Its message is translated for the user. */
export class TableError extends Error {}

/** @param {number} length */
export const listIndices = (length) => Array.from({ length }, (_, index) => index);

/** @type {(column: {name: string}, index: number) => string} */
export const getColumnTitle = ({ name }, index) => name || t("column", { number: index + 1 });

/**
 * @param {Cell} cell
 * @returns {cell is Real}
 */
export const isCoordinate = (cell) => cell !== null && Math.abs(toNumber(cell)) <= LIMITS.magnitude;

/** Return the class that `cell` names, or "" if it cannot name one. @param {Cell} cell */
export function getClassName(cell) {
  const name = String(cell ?? "");
  return name.trim() && [...name].length <= LIMITS.labelLength ? name : "";
}

/** @param {Pick<Table, "columns" | "features" | "label">} table */
export const listUnusedColumns = ({ columns, features, label }) =>
  listIndices(columns.length).filter((index) => index !== label && !features.includes(index));

/**
 * Name the columns x₁, x₂, … if the file only numbers them, so that they keep their names in any selection.
 * Two columns without a header already have those names on the board.
 * @param {Column[]} columns
 * @param {number | null} label
 */
export function nameColumns(columns, label) {
  const names = columns.filter((_, index) => index !== label).map(({ name }) => name);
  const first = names[0] === "0" ? 0 : 1;
  const isNumbered = names.every((name, rank) => name === String(first + rank));
  if (!isNumbered && (names.length <= 2 || names.some(Boolean))) return columns;
  return columns.map((column, index) =>
    index === label
      ? column
      : { ...column, name: `x${formatSubscript(first + index - Number(index > (label ?? index)))}` },
  );
}

/**
 * Return the board's table. A board without one has a column for each coordinate, and one for any class or target.
 * @param {State} state
 * @returns {Table}
 */
export function getTable(state) {
  const { table, dimension } = state;
  if (table) return table;
  const names = (dimension > 2 ? getAxisNames(state) : state.axes).slice(0, dimension);
  const columns = names.map((name) => ({ name, numeric: true }));
  const fields = { features: listIndices(dimension), omitted: [], example: null };
  if (isDensity(state)) return { columns, label: null, ...fields };
  return { columns: [...columns, { name: "", numeric: isRegression(state) }], label: dimension, ...fields };
}

/**
 * Return the board's points and omitted rows as whole rows, in the table's order.
 * For a density, the classes that its points came with are a column like any other.
 * @param {State} state
 * @returns {WholeTable}
 */
export function expandTable(state) {
  const { omitted, ...table } = getTable(state);
  const { columns, features, label } = table;
  const unused = listUnusedColumns(table);
  const isNumeric = label !== null && columns[label].numeric;
  /** @type {Map<number | undefined, Cell>} */
  const classCells = new Map(
    state.classes.map(({ id, name }) => [id, isNumeric && String(+name) === name ? +name : name]),
  );
  /** @type {Row[]} */
  const rows = state.points.map(({ x, cells: unusedCells, target, ...point }) => {
    /** @type {Cell[]} */
    const cells = Array(columns.length).fill(null);
    for (const [index, column] of features.entries()) cells[column] = x[index];
    for (const [index, column] of unused.entries()) cells[column] = unusedCells?.[index] ?? null;
    if (label !== null) cells[label] = (isRegression(state) ? target : classCells.get(point.class)) ?? null;
    return { ...point, cells };
  });
  for (const { index, ...row } of omitted) {
    const cells = columns.map((_, column) => row.cells[column] ?? null);
    const classCell = classCells.get(row.class);
    const hasClass = classCell !== undefined && label !== null && !isRegression(state);
    rows.splice(index, 0, hasClass ? { ...row, cells: cells.with(label, classCell) } : { cells, test: row.test });
  }
  return { ...table, label: isDensity(state) ? null : label, task: state.task, rows };
}

/** @type {(row: Row, table: ColumnSelection) => Cell} */
const getLabelCell = ({ cells }, { label }) => (label === null ? null : cells[label]);

/** @type {(row: Row, table: WholeTable) => boolean} */
function isComplete(row, table) {
  const cell = getLabelCell(row, table);
  const hasLabel = isDensity(table) || (isRegression(table) ? isCoordinate(cell) : Boolean(getClassName(cell)));
  return hasLabel && table.features.every((column) => isCoordinate(row.cells[column]));
}

/**
 * Return `classes`, and a new one for each other label of the complete `rows`.
 * @param {Row[]} rows
 * @param {WholeTable} table
 * @param {PointClass[]} classes
 */
function extendClasses(rows, table, classes) {
  const unassigned = isClassification(table) ? rows.filter((row) => row.class === undefined) : [];
  const present = new Set(unassigned.map((row) => getClassName(getLabelCell(row, table))));
  const order = table.columns[table.label ?? -1]?.classes ?? [];
  const ordered = new Set([...order.filter((name) => present.has(name)), ...present]);
  const added = [...ordered].filter((name) => !classes.some((item) => item.name === name));
  const count = classes.length + added.length;
  if (count > LIMITS.classes) throw new TableError(t("tooManyClasses", { total: count, limit: LIMITS.classes }));
  const extended = [...classes];
  for (const name of added) extended.push({ ...createClass(extended), name });
  while (extended.length < 2) extended.push(createClass(extended));
  return extended;
}

/**
 * Divide a whole table into the fields of a state. A row that lacks a feature or its label is omitted.
 * @param {WholeTable} whole
 * @param {PointClass[]} knownClasses
 * @returns {Pick<State, "dimension" | "classes" | "points" | "axes"> & {table: Table}}
 * @throws {TableError}
 */
export function divideTable(whole, knownClasses) {
  const { rows, columns, features, label, example, previousFeatures } = whole;
  const complete = new Set(rows.filter((row) => isComplete(row, whole)));
  if (complete.size > LIMITS.points)
    throw new TableError(t("tooManyPoints", { total: complete.size, limit: LIMITS.points }));
  if (rows.length && !complete.size) throw new TableError(t("noCompleteRows"));
  const classes = extendClasses([...complete], whole, knownClasses);
  const unused = listUnusedColumns(whole);
  /** @type {Point[]} */
  const points = [];
  /** @type {Table["omitted"]} */
  const omitted = [];
  rows.forEach((row, index) => {
    const { cells, test, x2 } = row;
    const labelCell = getLabelCell(row, whole);
    const isMatch = (/** @type {PointClass} */ { name }) =>
      !isClassification(whole) || name === getClassName(labelCell);
    const id = row.class ?? classes.find(isMatch)?.id;
    if (id === undefined || !complete.has(row)) {
      omitted.push({ index, cells, ...(id !== undefined && { class: id }), test });
      return;
    }
    const x = /** @type {Real[]} */ (features.map((column) => cells[column]));
    const rest = unused.length > 0 && { cells: unused.map((column) => cells[column]) };
    const target = isRegression(whole) && { target: /** @type {Real} */ (labelCell) };
    points.push({ x, class: id, test, ...target, ...(x2 !== undefined && { x2 }), ...rest });
  });
  const axes = [...features.map((column) => columns[column].name), ""].slice(0, Math.max(2, features.length));
  const table = { columns, features, label, omitted, example, ...(previousFeatures && { previousFeatures }) };
  return { dimension: features.length, classes, points, axes, table };
}

/**
 * Build the patch that puts `whole` on the board, with a view that frames it.
 * @param {WholeTable} whole
 * @param {PointClass[]} [classes]
 * @throws {TableError}
 */
export function buildTablePatch(whole, classes = []) {
  const fields = divideTable(whole, classes);
  return { ...buildClearPatch(), ...fields, ...buildFramePatch({ ...fields, task: whole.task }) };
}

/**
 * Build the patch that trains on other columns. It keeps edits, the test split and, if possible, the slice's axes.
 * @param {State} state
 * @param {ColumnSelection & Pick<Table, "previousFeatures">} selection
 * @returns {Partial<State>}
 * @throws {TableError}
 */
export function buildSelectionPatch(state, { features, label, previousFeatures }) {
  const before = expandTable(state);
  const whole = { ...before, features, label: isDensity(state) ? null : label, previousFeatures };
  const keepsClasses = !isClassification(state) || label === before.label;
  if (!keepsClasses && before.label !== null) {
    const classes = state.classes.map(({ name }) => name);
    whole.columns = before.columns.with(before.label, { ...before.columns[before.label], classes });
    whole.rows = before.rows.map(({ class: _, ...row }) => row);
  }
  const patch = buildTablePatch(whole, keepsClasses ? state.classes : []);
  if (patch.dimension <= 2) return patch;
  const shown = (state.dimension > 2 ? state.slice.features : [0, 1]).map((k) => features.indexOf(before.features[k]));
  const components = state.dimension > 2 && state.slice.components;
  const slice = { ...patch.slice, components, ...(!shown.includes(-1) && { features: shown }) };
  return { ...patch, slice, view: computeStateView({ ...state, ...patch, slice }) };
}

/**
 * Build the patch that trains on some of the current features. `buildAllFeaturesPatch` restores the others.
 * @param {State} state
 * @param {number[]} featureIndices Into `point.x`.
 */
export function buildFeaturePatch(state, featureIndices) {
  const { features, label, previousFeatures = features } = getTable(state);
  return buildSelectionPatch(state, { features: featureIndices.map((k) => features[k]), label, previousFeatures });
}

/** @param {State} state */
export const canRestoreFeatures = ({ table }) => Boolean(table?.previousFeatures);

/** Build the patch that restores the features from before `buildFeaturePatch`. @param {State} state */
export function buildAllFeaturesPatch(state) {
  const { features, label, previousFeatures = features } = getTable(state);
  return buildSelectionPatch(state, { features: previousFeatures, label });
}

/**
 * Build the patch that applies `transform` to the points, and to the omitted rows, which may become points again.
 * @param {State} state
 * @param {<Item extends {test: boolean, class?: number}>(rows: Item[]) => Item[]} transform
 * @returns {Pick<State, "points"> & Partial<State>}
 */
export const buildRowsPatch = ({ points, table }, transform) => ({
  points: transform(points),
  ...(table?.omitted.length && { table: { ...table, omitted: transform(table.omitted) } }),
});

/** @type {<Item extends {test: boolean}>(rows: Item[]) => Item[]} */
export const mergeTestRows = (rows) => rows.map((row) => ({ ...row, test: false }));

/** @type {<Item extends {test: boolean}>(rows: Item[]) => Item[]} */
export const removeTestRows = (rows) => rows.filter(({ test }) => !test);

/** A second file as the test set: matching its columns to the board's, and its labels to the classes. */

import { createTranslator } from "./i18n.js";
import { toNumber } from "./numbers.js";
import {
  divideTable,
  expandTable,
  getClassName,
  getColumnTitle,
  getTable,
  listIndices,
  nameColumns,
  TableError,
} from "./table.js";
import { isClassification } from "./task.js";

/** @import { State } from "./state.js" */
/** @import { WholeTable } from "./table.js" */
/** @import { Cell, Column, Table } from "./table-schema.js" */
/**
 * @typedef {object} FileTable The `table` of /api/import.
 * @property {Column[]} columns
 * @property {Cell[][]} rows
 * @property {number[]} lines
 * @property {number[]} features
 * @property {number | null} label
 * @property {number[]} test
 * @property {boolean} sparse
 */
/** @typedef {{sources: Map<number, number>, isByName: boolean}} ColumnMatch The file's column for each of the board's. */

const t = createTranslator("testImport");

/** Sepal.Length, sepal_length and "Sepal length" are one name, and so are x₁ and X1. @param {string} name */
const normaliseName = (name) =>
  name
    .normalize("NFKC")
    .toLowerCase()
    .replaceAll(/[\s._]/g, "");

/**
 * Return the index in `names` of `name`, preferring an exact match, or -1.
 * @param {string[]} names
 * @param {string} name
 */
export function findName(names, name) {
  if (!name) return -1;
  return names.includes(name) ? names.indexOf(name) : names.map(normaliseName).indexOf(normaliseName(name));
}

/** @param {Pick<Table, "columns" | "label">} table */
const listDataColumns = ({ columns, label }) => listIndices(columns.length).filter((index) => index !== label);

/**
 * Match columns by name if any feature's name is in `file`, and otherwise by position.
 * @param {WholeTable} table
 * @param {FileTable} file
 * @returns {ColumnMatch}
 * @throws {TableError}
 */
function matchColumns(table, file) {
  const { columns, features } = table;
  const [targets, available] = [listDataColumns(table), listDataColumns(file)];
  const names = nameColumns(file.columns, file.label).map(({ name }, index) =>
    index !== file.label && file.columns[index].name ? name : "",
  );
  /** @type {Map<number, number>} */
  const sources = new Map();
  for (const target of targets) {
    const source = findName(names, columns[target].name);
    if (source < 0) continue;
    sources.set(target, source);
    names[source] = "";
  }
  if (features.some((feature) => sources.has(feature))) {
    const missing = features.filter((feature) => !sources.has(feature));
    const titles = missing.slice(0, 5).map((index) => getColumnTitle(columns[index], index));
    if (missing.length > titles.length) titles.push("…");
    if (missing.length && !file.sparse) throw new TableError(t("missingColumns", { names: titles.join(", ") }));
    return { sources, isByName: true };
  }
  // The file has all the table's columns, or only the features. A sparse one may lack the last of them.
  const positions = file.sparse || available.length === targets.length ? targets : features;
  if (file.sparse ? available.length > positions.length : available.length !== positions.length) {
    const counts = { actual: available.length, expected: features.length };
    throw new TableError(t(isClassification(table) ? "columnCount" : "featureCount", counts));
  }
  return { sources: new Map(available.map((source, index) => [positions[index], source])), isByName: false };
}

/**
 * Return the id of the class that the file's label `name` stands for, or undefined.
 * @param {State} state
 * @param {string} name
 */
export function matchClass({ classes }, name) {
  const isEquivalent = (/** @type {{name: string}} */ other) =>
    other.name.toLowerCase() === name.toLowerCase() || toNumber(other.name) === toNumber(name);
  return (classes.find((other) => other.name === name) ?? classes.find(isEquivalent))?.id;
}

/**
 * Return the id of the class that was imported as `name` and has been renamed since, or undefined.
 * It is only a suggestion, since a new class may have taken the id of a deleted one.
 * @param {State} state
 * @param {string} name
 */
export function findRenamedClass(state, name) {
  const { columns, label } = getTable(state);
  const original = columns[label ?? -1]?.classes ?? [];
  return state.classes.find((item) => original[item.id] === name && !original.includes(item.name))?.id;
}

/**
 * Return the class that each row of `file` names. Only classification has any.
 * @type {(state: State, file: FileTable) => string[]}
 */
export const listClassLabels = (state, { rows, label }) =>
  isClassification(state) && label !== null ? rows.map((cells) => getClassName(cells[label])) : [];

/**
 * Build the patch that adds the rows of `file` to the board as test points. Its other columns join the table.
 * @param {State} state
 * @param {FileTable} file
 * @param {(name: string) => number | undefined} getClassId Undefined makes a label a new class.
 * @throws {TableError}
 */
export function buildTestSetPatch(state, file, getClassId) {
  const whole = expandTable(state);
  const { sources, isByName } = matchColumns(whole, file);
  for (const feature of whole.features) {
    const source = sources.get(feature);
    if (source !== undefined && !file.columns[source].numeric)
      throw new TableError(t("textColumn", { name: getColumnTitle(file.columns[source], source) }));
  }
  const matched = new Set(sources.values());
  const added = listDataColumns(file).filter((index) => !matched.has(index));
  const fileColumns = nameColumns(file.columns, file.label);
  const addedColumns = added.map((index) => fileColumns[index]);
  if (whole.label !== null && file.label !== null) sources.set(whole.label, file.label);
  const order = [...whole.columns.map((_, index) => sources.get(index)), ...added];
  const absentCell = file.sparse ? 0 : null;
  const labels = listClassLabels(state, file);
  const classIds = new Map([...new Set(labels)].map((name) => [name, name ? getClassId(name) : undefined]));
  const testRows = file.rows.map((cells, row) => ({
    cells: order.map((source) => (source === undefined ? absentCell : cells[source])),
    class: classIds.get(labels[row]),
    test: true,
  }));
  const padding = added.map(() => absentCell);
  const rows = [...whole.rows.map((row) => ({ ...row, cells: [...row.cells, ...padding] })), ...testRows];
  const { classes, points, table } = divideTable(
    { ...whole, columns: [...whole.columns, ...addedColumns], rows },
    state.classes,
  );
  const needsTable = state.table || added.length > 0 || table.omitted.length > 0;
  const omittedCount = table.omitted.filter(({ index }) => index >= whole.rows.length).length;
  return {
    patch: { classes, points, table: needsTable ? table : null },
    pointCount: testRows.length - omittedCount,
    omittedCount,
    isByName,
    addedNames: added.map((index) => getColumnTitle(fileColumns[index], index)),
  };
}

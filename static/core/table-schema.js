/** The readers of `state.table` and `point.cells`, which hold the part of a table that the model does not use. */

import { LIMITS } from "./manifest.js";
import * as schema from "./schema.js";

const MAX_COLUMNS = 2000;
const MAX_OMITTED_ROWS = 4 * LIMITS.points;

/** @typedef {number | string | null} Cell Null is a missing value. */

/** @type {schema.Reader<Cell>} */
const readCell = schema.createReader((value) => value === null || typeof value === "string" || Number.isFinite(value));
const readRow = schema.createArrayReader(readCell, 0, MAX_COLUMNS);
const readColumnIndex = schema.createIntegerReader(0, MAX_COLUMNS - 1);
const readFeatures = schema.createArrayReader(readColumnIndex, 1, LIMITS.dimension);

/** A point's cells in the columns that are neither features nor the label, in the table's order. */
export const readCells = schema.makeOptional(readRow);

const readColumn = schema.createObjectReader({
  name: schema.createStringReader(LIMITS.labelLength, ""),
  numeric: schema.createBooleanReader(true),
  // A row's number or name, which is a feature only on request.
  identifier: schema.makeOptional(schema.createBooleanReader(false)),
  // The order of the classes, for when this column becomes the label.
  classes: schema.makeOptional(
    schema.createArrayReader(schema.createStringReader(LIMITS.labelLength), 0, LIMITS.classes),
  ),
});

// A row that lacks a feature or the label. `class` overrides the label's cell, so that it follows a renamed class.
const readOmittedRow = schema.createObjectReader({
  index: schema.createIntegerReader(0, LIMITS.points + MAX_OMITTED_ROWS),
  cells: readRow,
  class: schema.makeOptional(schema.createIntegerReader(0, LIMITS.classes - 1)),
  test: schema.createBooleanReader(false),
});

const readTableFields = schema.createObjectReader({
  columns: schema.createArrayReader(readColumn, 1, MAX_COLUMNS),
  features: readFeatures,
  label: schema.makeNullable(readColumnIndex),
  omitted: schema.createArrayReader(readOmittedRow, 0, MAX_OMITTED_ROWS, []),
  // The example that the rows come from, for its credit.
  example: schema.makeNullable(schema.createStringReader(40)),
  // The features from before the model was restricted to those on the board's axes.
  previousFeatures: schema.makeOptional(readFeatures),
});

/** @typedef {{name: string, numeric: boolean, identifier?: boolean, classes?: string[]}} Column */
/**
 * @typedef {object} Table
 * @property {Column[]} columns
 * @property {number[]} features The column of each coordinate of a point.
 * @property {number | null} label The column of classes or, in regression, of targets. A density may have none.
 * @property {{index: number, cells: Cell[], class?: number, test: boolean}[]} omitted
 * @property {string | null} example
 * @property {number[]} [previousFeatures]
 */

/** @type {schema.Reader<Table | null>} */
export const readTable = schema.makeNullable(readTableFields);

/**
 * Throw a StateError unless `table` names `dimension` features and any label, all distinct columns.
 * @param {{table: Table | null, dimension: number}} state
 */
export function checkTable({ table, dimension }) {
  if (!table) return;
  const { columns, features, label, previousFeatures = features } = table;
  const isValid = (/** @type {number[]} */ indices) =>
    new Set([...indices, label ?? -1].filter((index) => index < columns.length)).size === indices.length + 1;
  if (features.length !== dimension || !isValid(features) || !isValid(previousFeatures)) schema.throwInvalid("table");
}

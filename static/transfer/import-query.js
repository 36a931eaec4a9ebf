/** From the import panel's choices, and the board, to the query of /api/import. */

import { getSession, getState } from "../core/store.js";
import { getTable } from "../core/table.js";
import { findName } from "../core/table-matching.js";
import { getChosenLabel } from "./preview.js";

/** @import { FileMetadata, Options } from "./preview.js" */

export const isTestSet = () => getSession().importsTestSet;

/** A test set serves the board's task, which is also a new board's default. @param {Options} options */
export const getTask = ({ task }) => (!isTestSet() && task) || getState().task;

/** @param {Options} options */
export function buildQuery(options) {
  const { features, label, ...others } = options;
  const task = getTask(options);
  const fields = { ...others, task, [task === "regression" ? "target" : "label"]: label, table: "true" };
  const query = new URLSearchParams(Object.entries(fields).filter(([, value]) => value));
  if (isTestSet()) return query;
  // Column names match in any case, and the keyword only in lower case.
  const names = String(features) === "all" ? ["ALL"] : features;
  for (const name of names ?? ["all"]) query.append("features", name);
  return query;
}

/**
 * Return the column of a test set that has the name of the board's label, unless it is already chosen.
 * @param {FileMetadata} metadata
 */
export function findBoardLabel({ columns = [], chosen }) {
  const { columns: boardColumns, label } = getTable(getState());
  if (label === null || getState().task === "density") return undefined;
  const name = columns[findName(columns, boardColumns[label].name)];
  return name === getChosenLabel(chosen) ? undefined : name;
}

/**
 * Return `options` for another task, whose columns are chosen again.
 * @type {(options: Options, task: Options["task"]) => Options}
 */
export const replaceTask = (options, task) => ({ ...options, task, features: undefined, label: undefined });

/** The `hint` of /api/fit: the support vectors of an earlier fit, at their indices among the current points. */

import { hasDual } from "./task.js";

/** @import { FitResponse, Machine } from "./fit-response.js" */
/** @import { Point, State } from "./state.js" */

const ALPHA_DIGITS = 5;

/** @param {State} state */
const listTrainingPoints = ({ points }) => points.filter(({ test }) => !test);

/**
 * Return the index in `current` of each of `previous`, or -1; or null if most of the points have been replaced.
 * @type {(previous: Point[], current: Point[]) => number[] | null}
 */
function matchRows(previous, current) {
  /** @type {Map<Point, number> | undefined} */
  let currentRows;
  let changedCount = 0;
  const hasSameLength = previous.length === current.length;
  const rows = previous.map((point, row) => {
    if (current[row] === point) return row;
    // A point that is moved or edited is a new object at the same index. This case needs no map.
    const isEdited = hasSameLength && [row - 1, row + 1].every((other) => current[other] === previous[other]);
    if (!isEdited) currentRows ??= new Map(current.map((item, index) => [item, index]));
    const match = currentRows?.get(point);
    if (match === undefined) changedCount++;
    return match ?? (hasSameLength ? row : -1);
  });
  return 2 * changedCount > previous.length ? null : rows;
}

/** @type {(machine: Machine, rows: number[]) => Record<string, number[]>} */
function buildMachineHint({ support = [], bounded = [], alpha = [], signs, C }, rows) {
  const [boundedRows, kept] = [new Set(bounded), support.filter((row) => rows[row] >= 0)];
  const free = kept.filter((row) => !boundedRows.has(row));
  const convertRows = (/** @type {number[]} */ indices) => indices.map((row) => rows[row]);
  return {
    bounded: convertRows(kept.filter((row) => boundedRows.has(row))),
    free: convertRows(free),
    alpha: free.map((row) => Number((alpha[row] / (C ?? 1)).toPrecision(ALPHA_DIGITS))),
    ...(signs && { negative: convertRows(kept.filter((row) => signs[row] < 0)) }),
  };
}

/**
 * Return the hint for `state` from a successful fit, or undefined if that fit says nothing about it.
 * @param {{state: State, response: FitResponse}} previous
 * @param {State} state
 */
export function buildHint({ state: fitted, response: { machines } }, state) {
  const keys = /** @type {const} */ (["learner", "kernel", "basis"]);
  if (!hasDual(state.model) || keys.some((key) => fitted.model[key] !== state.model[key])) return undefined;
  // An indefinite kernel has no ‖w‖, and the server would ignore its hint.
  if (machines.some(({ norm }) => norm === null)) return undefined;
  const rows = matchRows(listTrainingPoints(fitted), listTrainingPoints(state));
  return rows ? machines.map((machine) => buildMachineHint(machine, rows)) : undefined;
}

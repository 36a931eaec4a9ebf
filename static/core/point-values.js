/** The values of a fit, by point index. */

import { getClassNames, getShownMachine, getShownResult, listMisclassified } from "./fit-response.js";
import { isTestErrorWithheld } from "./selection.js";
import { getTargetTolerance } from "./targets.js";
import { isClassification, isRegression, usesWindows } from "./task.js";

/** @import { Machine, Result } from "./fit-response.js" */
/** @import { Snapshot } from "./store.js" */
/** @typedef {{y?: number, g?: number | null, alpha?: number, slack?: number}} Values */

/**
 * Each point's row among the training points, or among the test points.
 * @param {Result} result
 */
function mapPointsToRows({ training, test }) {
  const rows = new Int32Array(training.length + test.length);
  for (const part of [training, test]) {
    for (let row = 0; row < part.length; row++) rows[part[row]] = row;
  }
  return rows;
}

/**
 * Return the size below which a value of g is rounding error.
 * @type {(result: Result, machine: Machine) => number}
 */
function getRoundingTolerance({ state }, machine) {
  if (state.model.learner === "manual") return 1e-15 * (machine.norm ?? 0);
  // A sum of windows may be tiny everywhere. Any other trained g is on the scale of the targets, or of ±1.
  if (usesWindows(state.model)) return 0;
  return isRegression(state) ? getTargetTolerance(state) : 1e-13;
}

/**
 * Create a function from a point's index to its y, g, α and ξ. With several machines and none selected, they are those
 * of the machine for the point's own class.
 * @param {Snapshot} snapshot
 * @returns {(index: number) => Values}
 */
export function createValueLookup({ state, session, fit }) {
  const names = getClassNames(state);
  const result = getShownResult({ state, fit });
  if (!result || result.state.points.length !== state.points.length) {
    const getSign = (/** @type {number} */ index) => (state.points[index].class === state.classes[0].id ? 1 : -1);
    return (index) => (isClassification(state) && state.classes.length === 2 ? { y: getSign(index) } : {});
  }
  const shown = getShownMachine(result.response, state);
  const rows = mapPointsToRows(result);
  const isWithheld = isTestErrorWithheld({ state, session });
  return (index) => {
    const name = names[state.points[index].class];
    const machine = shown ?? result.response.machines.find(({ positive }) => positive === name);
    if (!machine) return {};
    const row = rows[index];
    const isHeldOut = result.state.points[index].test;
    const g = (isHeldOut ? (isWithheld ? undefined : machine.probe_g) : machine.g)?.[row];
    return {
      y: isClassification(state) ? (name === machine.positive ? 1 : -1) : undefined,
      g: g != null && Math.abs(g) < getRoundingTolerance(result, machine) ? 0 : g,
      alpha: isHeldOut ? undefined : machine.alpha?.[row],
      slack: isHeldOut ? undefined : machine.slack?.[row],
    };
  };
}

/**
 * Count the points of each true class (row) by predicted class (column). For one machine of several, the two classes
 * are its own and the rest, as in `listMisclassified`. If g is undefined at any point, a last column counts those.
 * @param {Result} result
 * @param {Machine | null} machine
 * @param {"training" | "test"} part
 */
export function computeConfusionMatrix(result, machine, part) {
  const { classes, points } = result.state;
  const predicted = (part === "test" ? result.response.probe_predicted : result.response.predicted) ?? [];
  const misclassified = new Set(machine && listMisclassified(result, machine, part));
  const columns = machine ? [true, false] : classes.map(({ name }) => name);
  const hasUndefined = !machine && result[part].some((_, row) => predicted[row] === null);
  const counts = columns.map(() => Array(columns.length + Number(hasUndefined)).fill(0));
  result[part].forEach((index, row) => {
    const trueIndex = classes.findIndex(({ id }) => id === points[index].class);
    const side = Number(classes[trueIndex].name !== machine?.positive);
    if (machine) counts[side][side ^ Number(misclassified.has(index))] += 1;
    else counts[trueIndex][[...columns, null].indexOf(predicted[row])] += 1;
  });
  return counts;
}

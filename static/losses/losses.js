/** The losses as functions of y·g or of a regression's residual, and their values at the training points. */

import { listWeightedClasses } from "../core/fit-request.js";
import { getClassNames, listMisclassified } from "../core/fit-response.js";
import { formatNumber } from "../core/i18n.js";
import { toNumber } from "../core/numbers.js";
import { isRegression } from "../core/task.js";

/** @import { Machine, Result } from "../core/fit-response.js" */
/** @import { State } from "../core/state.js" */
/** @typedef {"hinge" | "logistic" | "squared" | "zeroOne" | "insensitive"} LossName */
/** @typedef {{name: LossName, learners: string[], formula: string, evaluate: (argument: number) => number}} Loss */
/**
 * @typedef {object} LossFamily Losses of one argument. Each is minimised by its `learners`.
 * @property {string} axis The argument's name.
 * @property {Loss[]} losses The last is emphasised for any other learner.
 * @property {number[]} kinks The arguments at which a loss is not smooth.
 * @property {number[][] | null} minRanges What the axes always include, or null if the argument has no natural scale.
 */
/**
 * @typedef {object} LossPoint
 * @property {number} index Into the state's points.
 * @property {number} classId
 * @property {number} argument
 * @property {number} weight Its class's.
 * @property {Record<string, number>} losses
 */

/** @type {LossFamily} */
export const MARGIN_LOSSES = {
  axis: "y·g",
  losses: [
    { name: "hinge", learners: ["svm", "nu_svm"], formula: "max(0, 1 − y·g)", evaluate: (yg) => Math.max(0, 1 - yg) },
    {
      name: "logistic",
      learners: ["logistic"],
      formula: "ln(1 + exp(−y·g))",
      evaluate: (yg) => Math.max(0, -yg) + Math.log1p(Math.exp(-Math.abs(yg))),
    },
    { name: "squared", learners: ["least_squares"], formula: "(1 − y·g)²", evaluate: (yg) => (1 - yg) ** 2 },
    // The perceptron keeps its weights with the fewest errors.
    { name: "zeroOne", learners: ["perceptron"], formula: "[y·g < 0]", evaluate: (yg) => Number(yg < 0) },
  ],
  kinks: [-Number.EPSILON, 0, 1],
  minRanges: [
    [-2, 3],
    [0, 4],
  ],
};

/** A y·g this close to 1 differs from it by rounding error. */
const ROUNDING_TOLERANCE = 1e-12;

/** @type {(state: State) => LossFamily} */
export function getLossFamily(state) {
  if (!isRegression(state)) return MARGIN_LOSSES;
  const epsilon = toNumber(state.model.svr.epsilon);
  const formula = `max(0, |t − g| − ${formatNumber(epsilon)})`;
  return {
    axis: "t − g",
    losses: [
      { name: "insensitive", learners: ["svr"], formula, evaluate: (r) => Math.max(0, Math.abs(r) - epsilon) },
      { name: "squared", learners: ["least_squares"], formula: "(t − g)²", evaluate: (r) => r * r },
    ],
    kinks: [-epsilon, epsilon],
    minRanges: null,
  };
}

/**
 * Return a function that gives a training row's argument, and the losses that the fit itself reports for it.
 * @type {(result: Result, machine: Machine) => (row: number) => [number, Record<string, number>]}
 */
function createRowReader(result, machine) {
  const getPoint = (/** @type {number} */ row) => result.state.points[result.training[row]];
  // A slack is exactly 0 on the tube's edge, where |t − g| − ε is rounding error.
  if (isRegression(result.state))
    return (row) => [
      toNumber(getPoint(row).target ?? 0) - machine.g[row],
      { ...(machine.slack && { insensitive: machine.slack[row] }) },
    ];
  const names = getClassNames(result.state);
  const [misclassified, onMargin] = [listMisclassified(result, machine, "training"), machine.on_margin].map(
    (indices) => new Set(indices),
  );
  return (row) => {
    const value = (names[getPoint(row).class] === machine.positive ? 1 : -1) * machine.g[row];
    const yg = onMargin.has(row) || Math.abs(value - 1) < ROUNDING_TOLERANCE ? 1 : value;
    // At g = 0 the classifier's tie rule decides, as it does for the training error.
    return [yg, { zeroOne: Number(misclassified.has(result.training[row])) }];
  };
}

/**
 * List the training points of `machine` in ascending order of their argument.
 * @param {Result} result
 * @param {Machine} machine
 * @returns {LossPoint[]}
 */
export function listLossPoints(result, machine) {
  const [{ losses }, readRow] = [getLossFamily(result.state), createRowReader(result, machine)];
  const weights = new Map(listWeightedClasses(result.state).map(({ id, weight }) => [id, toNumber(weight)]));
  const points = result.training.map((index, row) => {
    const [classId, [argument, reported]] = [result.state.points[index].class, readRow(row)];
    const values = Object.fromEntries(losses.map(({ name, evaluate }) => [name, evaluate(argument)]));
    return { index, classId, argument, weight: weights.get(classId) ?? 1, losses: { ...values, ...reported } };
  });
  return points.sort((a, b) => a.argument - b.argument);
}

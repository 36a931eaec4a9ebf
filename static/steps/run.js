/** A learner's run, as /api/steps returns it. */

/** @import { State } from "../core/state.js" */
/**
 * @typedef {object} Step
 * @property {number[]} points The rows whose α this step changes.
 * @property {number[]} alpha Their new values, which in a regression are α − α*.
 * @property {number} dual
 * @property {number | null} primal
 * @property {number} violation
 * @property {number[]} weights
 * @property {number[]} update
 * @property {number} yg
 * @property {number} error_count
 */
/**
 * @typedef {object} RunResponse Each algorithm has only its own fields.
 * @property {"smo" | "perceptron"} algorithm
 * @property {"converged" | "step_limit" | "rounding"} outcome
 * @property {Step[]} steps
 * @property {number | null} optimum
 * @property {number} tolerance
 * @property {number} weight_count
 */
/** @typedef {RunResponse & {state: State, training: number[]}} Run `training` maps each row to `state.points`. */

/**
 * List the rows that step `index` changes. Those of step 0 only have an initial α.
 * @type {(run: Run, index: number) => number[]}
 */
export const listChangedRows = ({ steps }, index) => (index ? steps[index].points : []);

/**
 * Return every row's α after step `index`.
 * @param {Pick<Run, "steps" | "training">} run
 * @param {number} index
 * @returns {number[]}
 */
export function computeAlpha({ steps, training }, index) {
  const values = training.map(() => 0);
  for (const { points, alpha } of steps.slice(0, index + 1)) {
    for (const [position, row] of points.entries()) values[row] = alpha[position];
  }
  return values;
}

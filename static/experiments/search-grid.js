/** The grid of a search: which parameter of a kernel it varies, and the model and the name of each cell. */

import { applyNotation, formatNumber, formatSuperscript } from "../core/i18n.js";
import { getKernel } from "../core/manifest.js";
import { toNumber } from "../core/numbers.js";

/** @import { Parameter } from "../core/manifest.js" */
/** @import { Model } from "../core/state.js" */
/** @typedef {{row: number, column: number}} CellIndex */
/** @typedef {{C: number[], values: number[], parameter?: Parameter}} Grid `values` has the parameter of each row. */

/**
 * Return the parameter that a search varies beside C: the first positive one, if the kernel has any.
 * @param {string} kernel
 */
export const findSearchedParameter = (kernel) => getKernel(kernel).parameters.find(({ minimum }) => minimum > 0);

/** @type {(first: number, second: number) => boolean} */
const isClose = (first, second) => Math.abs(first - second) <= 1e-12 * Math.abs(first);

/**
 * Write `value` as 2^exponent, times √2 if `hasRoot`. Returns null if it is no power of √2.
 * @param {number} value
 */
export function findPowerOfTwo(value) {
  const stepCount = Math.round(2 * Math.log2(value));
  if (!isClose(value, 2 ** (stepCount / 2))) return null;
  return { exponent: Math.floor(stepCount / 2), hasRoot: stepCount % 2 !== 0 };
}

/** @param {number} value */
export function formatPower(value) {
  const power = findPowerOfTwo(value);
  return power ? `2${formatSuperscript(power.exponent)}${power.hasRoot ? "√2" : ""}` : formatNumber(value);
}

/** A value as the state keeps it: 2^-15 reads better in a field than its decimal. @param {number} value */
export function toStoredReal(value) {
  const power = findPowerOfTwo(value);
  if (power?.hasRoot) return `2^${power.exponent}*√2`;
  return power && value < 0.1 ? `2^${power.exponent}` : value;
}

/** @param {Parameter} parameter */
export const getSymbol = (parameter) => applyNotation(parameter.symbol || parameter.name);

/** @type {(parameter: Parameter, value: number) => string} */
export const formatRowValue = (parameter, value) => (parameter.isInteger ? String(value) : formatPower(value));

/** @type {(C: number, parameter: Parameter | undefined, value: number) => string} */
export const formatCellName = (C, parameter, value) =>
  `C = ${formatPower(C)}${parameter ? `, ${getSymbol(parameter)} = ${formatRowValue(parameter, value)}` : ""}`;

/**
 * Return the API model of a cell. The kernel's other parameters are left out.
 * @type {(kernel: string, C: number, value: number) => {type: string, C: number | string, kernel: object}}
 */
export function buildCellSpec(kernel, C, value) {
  const parameter = findSearchedParameter(kernel);
  const varied = parameter && { [parameter.name]: parameter.isInteger ? value : toStoredReal(value) };
  return { type: "svm", C: toStoredReal(C), kernel: { type: kernel, ...varied } };
}

/**
 * Return the cell of `model`, with -1 for a value that is not on the grid, or undefined for another kind of model.
 * @type {(kernel: string, grid: Grid, model: Model) => CellIndex | undefined}
 */
export function findModelCell(kernel, { C, values, parameter }, model) {
  if (model.learner !== "svm" || model.svm.hard || model.kernel !== kernel) return undefined;
  return {
    column: C.findIndex((value) => isClose(value, toNumber(model.svm.C))),
    row: parameter ? values.findIndex((value) => isClose(value, toNumber(model.kernels[kernel][parameter.name]))) : 0,
  };
}

/** Plain-text formulas: the kernel with its current parameters, monomials, and a one-line model summary. */

import { getBasisName, getKernelName, getLearnerName, getNullLabel, getParameterLabel } from "./display-names.js";
import { formatBriefReal, formatCoefficient, formatExpression } from "./expression.js";
import {
  countFeatures,
  getActiveTerms,
  getArgument,
  getLearnerSettings,
  listWeightedClasses,
  usesKernel,
} from "./fit-request.js";
import { applyNotation, formatPoint, formatSubscript, formatSuperscript } from "./i18n.js";
import { getKernel, getLearner, LIMITS } from "./manifest.js";
import { listMonomials } from "./monomials.js";
import { usesWindows } from "./task.js";

/** @import { Real } from "./numbers.js" */
/** @import { Model, State } from "./state.js" */

const MAX_COORDINATES = 4;
/** The most characters of typed text in a feature's name, and in a model's summary. */
const MAX_TYPED_LENGTH = { name: 12, summary: 100 };

/**
 * A point for a table's row: the first coordinates only, if it has many.
 * @param {Real[]} position
 */
export const formatBriefPoint = (position) =>
  position.length <= MAX_COORDINATES
    ? formatPoint(position)
    : formatPoint(position.slice(0, MAX_COORDINATES - 1)).replace(/\)$/, "\u00a0…)");

/** x in one dimension, and otherwise x₁, x₂, … @param {number} dimension */
export const listInputNames = (dimension) =>
  Array.from({ length: dimension }, (_, axis) => (dimension > 1 ? `x${formatSubscript(axis + 1)}` : "x"));

/**
 * Return the user's `text`, truncated to `maxLength` characters, followed by the value of each free letter.
 * @type {(text: string, values: Record<string, Real>, maxLength: number) => string}
 */
function formatTyped(text, values, maxLength) {
  const characters = [...text.trim()];
  const shown = characters.length > maxLength ? `${characters.slice(0, maxLength).join("")}…` : text.trim();
  const equations = Object.entries(values).map(([letter, value]) => `${letter}\u00a0=\u00a0${formatBriefReal(value)}`);
  return [shown, ...equations].join(", ");
}

/**
 * @param {Model} model
 * @param {number} [maxLength] Of a typed formula.
 */
export function formatKernel({ kernel, kernels }, maxLength = Number.POSITIVE_INFINITY) {
  const [{ expression }, settings] = [getKernel(kernel), kernels[kernel] ?? {}];
  return expression
    ? formatExpression(expression, settings)
    : formatTyped(settings.formula, settings.parameters, maxLength);
}

/** @param {Model} model */
const formatTypedFeatures = ({ bases: { formula } }, maxLength = Number.POSITIVE_INFINITY) =>
  formatTyped(`φ(x) = (${formula.formulas.join(", ")})`, formula.parameters, maxLength);

/**
 * Name a typed feature by its text if that is short. A sum is bracketed, since a weight may multiply it.
 * @param {string} [text]
 */
function formatTypedName(text = "") {
  const name = text.trim();
  if (name.length > MAX_TYPED_LENGTH.name) return "";
  return /[-+−–—]/.test(name) ? `(${name})` : name;
}

/**
 * Such as x₁²x₂; plain x in one dimension.
 * @param {number[]} powers
 */
export const formatMonomial = (powers) =>
  powers
    .map((power, axis) =>
      power ? `x${powers.length > 1 ? formatSubscript(axis + 1) : ""}${power > 1 ? formatSuperscript(power) : ""}` : "",
    )
    .join("") || "1";

/**
 * A name for each feature, in order. A long φ is truncated to `maxCount`.
 * @param {State} state
 */
export function listFeatureNames(state, maxCount = LIMITS.weights) {
  const { basis, bases } = state.model;
  if (basis === "polynomial")
    return listMonomials(bases.polynomial.degree, state.dimension, maxCount).map(formatMonomial);
  if (basis === "terms")
    return getActiveTerms(state).map(({ powers, factor }) => formatCoefficient(factor) + formatMonomial(powers));
  const texts = basis === "formula" ? bases.formula.formulas : [];
  return Array.from(
    { length: Math.min(countFeatures(state), maxCount) },
    (_, index) => formatTypedName(texts[index]) || `φ${formatSubscript(index + 1)}`,
  );
}

/** @param {State} state */
export function formatFeatures(state) {
  if (state.model.basis === "formula") return formatTypedFeatures(state.model);
  const names = listFeatureNames(state);
  const last = names.length === countFeatures(state) ? names.slice(-1) : [];
  const listed = names.length > 6 ? [...names.slice(0, 4), "…", ...last] : names;
  return `φ(x) = (${listed.join(", ")})`;
}

/** Name the kernel or φ of `model`. A typed one is named by its text. @param {Model} model */
function describeMapping(model) {
  const { kernel, basis, bases } = model;
  if (usesKernel(model)) {
    const prefix = kernel === "formula" ? "k(x, y) =" : getKernelName(kernel);
    return `${prefix} ${formatKernel(model, MAX_TYPED_LENGTH.summary)}`;
  }
  if (basis === "formula") return formatTypedFeatures(model, MAX_TYPED_LENGTH.summary);
  return basis === "polynomial" ? `${getParameterLabel("degree")} ${bases.polynomial.degree}` : getBasisName(basis);
}

/** @param {State} state */
export function describeModel({ model, classes }) {
  const { learner } = model;
  const settings = getLearnerSettings(model);
  const parameters = getLearner(learner).parameters.flatMap((parameter) => {
    const value = getArgument(parameter, settings);
    if (value !== null)
      return `${applyNotation(parameter.symbol) || parameter.name}\u00a0=\u00a0${formatBriefReal(value)}`;
    // A checked switch is named, and an unchecked one is omitted.
    return parameter.switch?.nullWhen ? getNullLabel(parameter) : [];
  });
  return [
    ...(learner === "svm" ? [] : [getLearnerName(learner)]),
    ...(usesWindows(model) ? [] : [describeMapping(model)]),
    ...parameters,
    ...listWeightedClasses({ model, classes }).map(
      ({ name, weight }) => `${name}\u00a0×\u00a0${formatBriefReal(weight)}`,
    ),
  ].join(", ");
}

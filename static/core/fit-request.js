/** From the state to the body of /api/fit, and from a model in the API's form back to the state. */

import { evaluateExpression } from "./expression.js";
import { getClassNames } from "./fit-response.js";
import { getFeatures, getKernel, getLearner, LIMITS } from "./manifest.js";
import { countMonomials } from "./monomials.js";
import { hasDual, isClassification, isRegression, usesWindows } from "./task.js";

/** @import { Component, Parameter } from "./manifest.js" */
/** @import { Real } from "./numbers.js" */
/** @import { Model, Settings, State, Term } from "./state.js" */

/**
 * The chosen monomials that exist in this dimension; a line has no x₂.
 * @param {State} state
 * @returns {Term[]}
 */
export function getActiveTerms({ model, dimension }) {
  const resize = (/** @type {number[]} */ powers) => Array.from({ length: dimension }, (_, axis) => powers[axis] ?? 0);
  const terms = model.bases.terms.terms
    .filter(({ powers }) => !powers.slice(dimension).some(Boolean))
    .map(({ powers, factor }) => ({ powers: resize(powers), factor }));
  return terms.length ? terms : [{ powers: resize([1]), factor: 1 }];
}

/** Count the features of φ, which may be far too many to list. @param {State} state */
export function countFeatures(state) {
  const { basis, bases } = state.model;
  const { size } = getFeatures(basis);
  if (size) return evaluateExpression(size, bases[basis], state.dimension);
  if (basis === "polynomial") return countMonomials(bases.polynomial.degree, state.dimension);
  if (basis === "terms") return getActiveTerms(state).length;
  if (basis === "formula") return bases.formula.formulas.length;
  throw new RangeError(`features type "${basis}" has no size expression`);
}

/**
 * Return the manual weights, truncated or zero-padded to one per feature, up to LIMITS.weights.
 * @param {State} state
 */
export const getManualWeights = (state) =>
  Array.from(
    { length: Math.min(countFeatures(state), LIMITS.weights) },
    (_, index) => state.model.manual.w[index] ?? 0,
  );

/** @param {Model} model */
export const usesKernel = (model) => getLearner(model.learner).takesKernel && model.kernel !== "features";

/** @param {Model} model */
export const isLinearModel = (model) =>
  usesKernel(model)
    ? model.kernel === "linear"
    : !usesWindows(model) && model.basis === "polynomial" && model.bases.polynomial.degree === 1;

/** @param {Model} model */
export const isHardMargin = ({ learner, svm }) => learner === "svm" && svm.hard;

/**
 * Return the classes whose weight is in effect and is not 1, each with its weight.
 * @param {Pick<State, "model" | "classes">} state
 */
export const listWeightedClasses = ({ model: { learner, svm }, classes }) =>
  classes
    .map((item) => ({ ...item, weight: svm.weights?.[item.id] ?? 1 }))
    .filter(({ weight }) => learner === "svm" && !svm.hard && weight !== 1);

/**
 * Return the current learner's parameter values and switches.
 * @param {Model} model
 * @returns {Settings}
 */
export const getLearnerSettings = (model) => Reflect.get(model, model.learner) ?? {};

/**
 * Return the value of `parameter` in the API, which is null while its switch says so.
 * @param {Parameter} parameter
 * @param {Settings} settings
 * @returns {Real | null}
 */
export const getArgument = (parameter, settings) =>
  parameter.switch && settings[parameter.switch.name] === parameter.switch.nullWhen ? null : settings[parameter.name];

/** @type {(component: Component, settings: Settings) => Settings} */
const buildArguments = ({ parameters }, settings) =>
  // The settings of a component without hyperparameters, such as a typed formula, are the API's own fields.
  parameters.length
    ? Object.fromEntries(parameters.map((parameter) => [parameter.name, getArgument(parameter, settings)]))
    : { ...settings };

/**
 * Copy the arguments in `spec` into `settings`. A null argument sets its switch and leaves the stored value.
 * @param {Component} component
 * @param {Settings} settings
 * @param {Record<string, any>} spec
 */
function assignArguments({ parameters }, settings, spec) {
  for (const { name, switch: toggle } of parameters) {
    if (!(name in spec)) continue;
    if (toggle) settings[toggle.name] = (spec[name] === null) === toggle.nullWhen;
    if (!toggle || spec[name] !== null) settings[name] = spec[name];
  }
}

/**
 * The `features` of the API.
 * @param {State} state
 */
export function buildFeaturesSpec(state) {
  const { basis, bases } = state.model;
  return {
    type: basis,
    ...(basis === "terms" ? { terms: getActiveTerms(state) } : buildArguments(getFeatures(basis), bases[basis])),
  };
}

/**
 * The `model` of the API.
 * @param {State} state
 * @returns {Record<string, any>}
 */
export function buildModelSpec(state) {
  const { model } = state;
  const { learner: type, kernel } = model;
  const learner = getLearner(type);
  const parameters =
    type === "manual"
      ? { w: getManualWeights(state), w0: model.manual.w0 }
      : buildArguments(learner, getLearnerSettings(model));
  const weights = listWeightedClasses(state).map(({ name, weight }) => [name, weight]);
  if (weights.length) Object.assign(parameters, { class_weights: Object.fromEntries(weights) });
  if (usesWindows(model)) return { type, ...parameters };
  if (!learner.takesKernel) return { type, features: buildFeaturesSpec(state), ...parameters };
  if (kernel === "features") return { type, ...parameters, features: buildFeaturesSpec(state) };
  return { type, ...parameters, kernel: { type: kernel, ...buildArguments(getKernel(kernel), model.kernels[kernel]) } };
}

/**
 * Return a copy of `model` with the API model `spec` applied. Parameters that `spec` omits are kept.
 * @param {Model} model
 * @param {Record<string, any>} spec
 * @returns {Model}
 */
export function applyModelSpec(model, spec) {
  const learner = getLearner(spec.type);
  const next = { ...structuredClone(model), learner: spec.type };
  assignArguments(learner, getLearnerSettings(next), spec);
  if (spec.kernel) {
    next.kernel = spec.kernel.type;
    assignArguments(getKernel(next.kernel), next.kernels[next.kernel], spec.kernel);
    const { formula, parameters } = spec.kernel;
    if (formula) next.kernels.formula = { formula, parameters: parameters ?? {} };
  }
  if (spec.features) {
    next.basis = spec.features.type;
    assignArguments(getFeatures(next.basis), next.bases[next.basis], spec.features);
    const { terms, formulas, parameters } = spec.features;
    if (formulas) next.bases.formula = { formulas, parameters: parameters ?? {} };
    if (terms) next.bases.terms.terms = terms.map((/** @type {object} */ term) => ({ factor: 1, ...term }));
    if (learner.takesKernel) next.kernel = "features";
  }
  if (spec.type === "manual") next.manual = { w: spec.w, w0: spec.w0 };
  return next;
}

/**
 * The indices in `state.points` of the training points and of the held-out ones.
 * @param {State} state
 */
export function partitionIndices({ points }) {
  /** @type {{training: number[], test: number[]}} */
  const rows = { training: [], test: [] };
  for (const [index, { test }] of points.entries()) rows[test ? "test" : "training"].push(index);
  return rows;
}

/**
 * The classes that have training points, in order. Only classification has any.
 * @param {State} state
 */
export const getTrainedClasses = ({ task, classes, points }) =>
  classes.filter(({ id }) => isClassification({ task }) && points.some((point) => point.class === id && !point.test));

/**
 * Return the coordinates of the training or the held-out points, with their labels or targets. A density has neither.
 * @param {State} state
 * @param {boolean} isHeldOut
 * @returns {{points: Real[][], labels?: string[], targets?: Real[]}}
 */
function buildSample(state, isHeldOut) {
  const names = getClassNames(state);
  const points = state.points.filter(({ test }) => test === isHeldOut);
  return {
    points: points.map(({ x }) => x),
    ...(isClassification(state) && { labels: points.map((point) => names[point.class]) }),
    ...(isRegression(state) && { targets: points.map(({ target = 0 }) => target) }),
  };
}

/** @param {State} state */
export const getTestSet = (state) => ({ labels: [], ...buildSample(state, true) });

/**
 * Return the held-out points as probes, with their true labels or targets.
 * @param {State} state
 */
export function buildProbeFields(state) {
  const { points, labels, targets } = getTestSet(state);
  return { probe: points, probe_labels: labels, ...(targets && { probe_targets: targets }) };
}

/**
 * Build the request body of /api/fit and /api/explain, from the training points only.
 * @param {State} state
 */
export const buildFitBody = (state) => ({
  ...buildSample(state, false),
  ...(isClassification(state) && { classes: state.classes.map(({ name }) => name) }),
  model: buildModelSpec(state),
  scale: state.scale,
});

/** Whether least squares is drawn beside the model. @param {State} state */
export const showsBaseline = (state) => isRegression(state) && hasDual(state.model) && state.display.baseline;

/**
 * For `watch`: the values whose change makes a different problem.
 * @param {{state: State}} snapshot
 */
export const pickProblem = ({ state }) => [
  state.task,
  state.points,
  state.classes,
  state.dimension,
  state.model,
  state.scale,
  showsBaseline(state),
];

/**
 * For `watch`: `pickProblem`, and whether the solution is hidden.
 * @param {{state: State}} snapshot
 */
export const pickProblemAndHidden = (snapshot) => [...pickProblem(snapshot), snapshot.state.display.hidden];

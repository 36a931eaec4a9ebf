/** The reader of `state.model`, which derives from the manifest. As in state.js, a default must never change. */

import { FEATURES, getLearner, KERNELS, LEARNERS, LIMITS, listTypes } from "./manifest.js";
import * as schema from "./schema.js";

/** @import { Component, Parameter } from "./manifest.js" */
/** @import { Real } from "./numbers.js" */
/** @typedef {ReturnType<typeof readTerm>} Term */

/** "features" selects explicit features in place of a kernel. */
export const KERNEL_CHOICES = [...listTypes(KERNELS), "features"];
/** Saved files list these learners' settings first, in this order. */
const VERSION_1_LEARNERS = ["svm", "logistic", "least_squares"];

/** @param {number} [fallback] */
export const createSignedReader = (fallback) => schema.createRealReader(-LIMITS.magnitude, LIMITS.magnitude, fallback);

export const readTerm = schema.createObjectReader({
  powers: schema.createArrayReader(schema.createIntegerReader(0, LIMITS.degree), 1, LIMITS.dimension),
  factor: createSignedReader(1),
});

export const readWeights = schema.createArrayReader(createSignedReader(), 0, LIMITS.weights, []);

/**
 * @param {Parameter} parameter
 * @returns {schema.Reader<Real | null>}
 */
function createParameterReader({ isInteger, isNullable, minimum, maximum, initial, switch: toggle }) {
  const createReader = isInteger ? schema.createIntegerReader : schema.createRealReader;
  /** @type {schema.Reader<Real>} */
  const read = createReader(minimum, maximum, initial ?? undefined);
  // A parameter with a switch keeps its value while the switch makes it null.
  if (!isNullable || toggle) return read;
  return (value = initial, path = "") => (value === null ? null : read(value, path));
}

const readClassWeight = schema.makeOptional(schema.createRealReader(LIMITS.minPositive, LIMITS.magnitude));
// By class id. A class that is left out has the weight 1.
const readClassWeights = schema.createObjectReader(
  Object.fromEntries(Array.from({ length: LIMITS.classes }, (_, id) => [id, readClassWeight])),
);

/** @param {Component} component */
function createSettingsReader({ type, parameters }) {
  /** @type {Record<string, schema.Reader<unknown>>} */
  const fields = {};
  for (const parameter of parameters) {
    fields[parameter.name] = createParameterReader(parameter);
    if (parameter.switch) fields[parameter.switch.name] = schema.createBooleanReader(parameter.switch.initial);
  }
  if (type === "svm") fields.weights = schema.makeOptional(readClassWeights);
  return schema.createObjectReader(fields);
}

/** The state keeps text that is too long for a formula, so that a paste gets an error and is not cut to fit. */
export const MAX_DRAFT_LENGTH = 4 * LIMITS.formulaLength;
/** A free letter by its name or by its symbol: sigma1 or σ₁. */
const LETTER = /^(?:[A-Za-z]{1,7}\d*|[A-Za-zα-ω][₀-₉]*)$/;

/**
 * Read the value of each free letter. The default has none: a link omits default entries, and this reader adds none.
 * @type {schema.Reader<Record<string, Real>>}
 */
function readLetterValues(value = {}, path = "") {
  if (!schema.isObject(value)) return schema.throwInvalid(path);
  const letters = Object.keys(value);
  if (letters.length > LIMITS.formulaParameters || !letters.every((letter) => LETTER.test(letter)))
    schema.throwInvalid(path);
  const read = createSignedReader();
  return Object.fromEntries(letters.map((letter) => [letter, read(value[letter], `${path}.${letter}`)]));
}

// The default formulas are valid in every dimension.
const TYPED_KERNEL_READERS = {
  formula: schema.createObjectReader({
    formula: schema.createStringReader(MAX_DRAFT_LENGTH, "exp(-norm(x - y))"),
    parameters: readLetterValues,
  }),
};

const LISTED_FEATURES_READERS = {
  terms: schema.createObjectReader({
    terms: schema.createArrayReader(readTerm, 1, LIMITS.terms, [
      { powers: [1, 0] },
      { powers: [0, 1] },
      { powers: [1, 1] },
    ]),
  }),
  formula: schema.createObjectReader({
    formulas: schema.createArrayReader(schema.createStringReader(MAX_DRAFT_LENGTH), 1, LIMITS.formulas, [
      "x1",
      "sin(2*sum(x))",
    ]),
    parameters: readLetterValues,
  }),
};

/**
 * Create a reader for the settings of each component that has any, by type.
 * @param {Component[]} components
 * @param {Record<string, schema.Reader<Settings>>} [readers] For the types whose settings are not hyperparameters.
 * @returns {Record<string, schema.Reader<Settings>>}
 */
const createSettingsReaders = (components, readers = {}) =>
  Object.fromEntries(
    components.flatMap((component) => {
      if (component.type in readers) return [[component.type, readers[component.type]]];
      return component.parameters.length ? [[component.type, createSettingsReader(component)]] : [];
    }),
  );

/** @typedef {Record<string, any>} Settings A component's parameter values and switches, by name. */

/**
 * @typedef {object} Model Every learner with parameters also has its Settings here, under its type.
 * @property {string} learner
 * @property {string} kernel
 * @property {Record<string, Settings>} kernels
 * @property {string} basis
 * @property {Record<string, Settings> & {polynomial: {degree: number}, terms: {terms: Term[]}}} bases
 * @property {{C: Real, hard: boolean, weights?: Record<number, Real>}} svm
 * @property {{C: Real, epsilon: Real}} svr
 * @property {{nu: Real}} one_class
 * @property {{lambda: Real}} parzen
 * @property {{w: Real[], w0: Real}} manual
 */

export const readModel = /** @type {schema.Reader<Model>} */ (
  schema.createObjectReader({
    learner: schema.createEnumReader(listTypes(LEARNERS), "svm"),
    kernel: schema.createEnumReader(KERNEL_CHOICES, "polynomial"),
    kernels: schema.createObjectReader(createSettingsReaders(KERNELS, TYPED_KERNEL_READERS)),
    basis: schema.createEnumReader(listTypes(FEATURES), "polynomial"),
    bases: schema.createObjectReader(createSettingsReaders(FEATURES, LISTED_FEATURES_READERS)),
    ...createSettingsReaders([...new Set([...VERSION_1_LEARNERS.map(getLearner), ...LEARNERS])]),
    manual: schema.createObjectReader({ w: readWeights, w0: createSignedReader(0) }),
  })
);

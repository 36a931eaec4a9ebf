/** The server's description of its limits, components and catalogues. A classic script sets it before main.js runs. */

/**
 * @typedef {"dot" | "distance" | "squared_distance" | "dimension"} Quantity
 * @typedef {"add" | "subtract" | "multiply" | "negate" | "power" | "exp" | "tanh"} Operator
 * @typedef {{operator: Operator, operands: Expression[]}} Operation
 * @typedef {{value: number} | {name: string} | {quantity: Quantity} | Operation} Expression `name` is a parameter's.
 */

/**
 * @typedef {object} Parameter
 * @property {string} name In the API and in the state.
 * @property {string} label A key under page.parameters.
 * @property {string} symbol Empty if it has none.
 * @property {boolean} isAdvanced
 * @property {boolean} isInteger
 * @property {boolean} isNullable
 * @property {number} minimum
 * @property {number} maximum
 * @property {{minimum: number, maximum: number, step: number | null}} slider A null step means a logarithmic scale.
 * @property {number | null} initial The state's default.
 * @property {{name: string, nullWhen: boolean, initial: boolean} | null} switch A checkbox that makes the value null.
 */

/** @typedef {"classification" | "regression" | "density"} Task */
/** @typedef {{type: string, title: string, parameters: Parameter[]}} Component */

/**
 * @typedef {object} Limits
 * @property {number} points
 * @property {number} classes
 * @property {number} dimension
 * @property {number} degree
 * @property {number} terms
 * @property {number} weights
 * @property {number} formulas
 * @property {number} formulaLength
 * @property {number} formulaParameters
 * @property {number} labelLength
 * @property {number} numberLength
 * @property {number} magnitude
 * @property {number} minPositive
 * @property {number} seed
 * @property {number} noise
 * @property {number} bodyBytes
 * @property {number} qrBytes
 */

/**
 * @typedef {object} Manifest
 * @property {Limits} limits
 * @property {string[]} scales
 * @property {string[]} shapes The names of the generated data sets with classes.
 * @property {Record<Task, string[]>} taskShapes Those of each task.
 * @property {string[]} examples The names of the real data sets.
 * @property {(Component & {expression: Expression | null})[]} kernels `expression` is null for a typed one.
 * @property {(Component & {size: Expression | null})[]} features `size` is null for a list of monomials or formulas.
 * @property {(Component & {takesKernel: boolean, takesFeatures: boolean, hasPrior: boolean, tasks: Task[]})[]} learners
 * @property {{names: ("course" | "standard")[], substitutions: Record<string, string>, marginFactor: number}} notation
 * @property {{kinds: string[]} & Record<string, any>} exercises
 * @property {{enabled: boolean, codeAlphabet: string} & Record<"codeLength" | "nameLength" | "defaultQuota" | "maxQuota" | "questionPoints" | "bodyBytes", number>} rooms
 * @property {string} defaultLanguage
 * @property {Record<string, Record<string, string>>} catalogues Message templates by language and dotted key.
 */

/** @type {Manifest} */
const manifest = Reflect.get(globalThis, "marginlabManifest");

export const {
  limits: LIMITS,
  notation: NOTATION,
  scales: SCALES,
  shapes: SHAPES,
  taskShapes: TASK_SHAPES,
  examples: EXAMPLES,
  kernels: KERNELS,
  features: FEATURES,
  learners: LEARNERS,
  exercises: EXERCISES,
  rooms: ROOMS,
  defaultLanguage: DEFAULT_LANGUAGE,
  catalogues: CATALOGUES,
} = manifest;

/** @type {Task[]} */
export const TASKS = ["classification", "regression", "density"];

/** @param {Task} task */
export const listLearners = (task) => LEARNERS.filter(({ tasks }) => tasks.includes(task));

/** @param {Component[]} components */
export const listTypes = (components) => components.map(({ type }) => type);

/**
 * @template {Component} T
 * @param {T[]} components
 * @param {string} kind For the error message.
 * @param {string} type
 */
function getComponent(components, kind, type) {
  const component = components.find((candidate) => candidate.type === type);
  if (!component) throw new RangeError(`unknown ${kind} type "${type}": expected ${listTypes(components).join(", ")}`);
  return component;
}

/** @param {string} type */
export const getKernel = (type) => getComponent(KERNELS, "kernel", type);

/** @param {string} type */
export const getFeatures = (type) => getComponent(FEATURES, "features", type);

/** @param {string} type */
export const getLearner = (type) => getComponent(LEARNERS, "learner", type);

/**
 * The one serialisable state: it is the link, the saved file, an undo step and a lesson.
 * Whatever a saved state leaves out takes the default below, so a default must never change.
 */

import { createTranslator, formatSubscript } from "./i18n.js";
import { getLearner, LIMITS, NOTATION, SCALES, TASK_SHAPES, TASKS } from "./manifest.js";
import { createSignedReader, readModel, readTerm, readWeights } from "./model-schema.js";
import { getDegree } from "./monomials.js";
import { toNumber } from "./numbers.js";
import * as schema from "./schema.js";
import { checkTable, readCells, readTable } from "./table-schema.js";

/** @import { Task } from "./manifest.js" */
/** @import { Real } from "./numbers.js" */

const t = createTranslator("state");

export const VERSION = 1;
export const MAX_COMPARED_MODELS = 4;

const readClassId = schema.createIntegerReader(0, LIMITS.classes - 1);
const readPair = schema.createArrayReader(schema.createNumberReader(-1e15, 1e15), 2, 2);

/**
 * @typedef {object} Point
 * @property {Real[]} x
 * @property {number} class
 * @property {boolean} test
 * @property {Real} [target] Every point has one in regression.
 * @property {Real} [x2] On a 1-D board, the second coordinate that the point had in the plane.
 * @property {import("./table-schema.js").Cell[]} [cells] Its values in the columns of `state.table` that are not used.
 */

/** @type {schema.Reader<Point>} */
const readPoint = schema.createObjectReader({
  x: schema.createArrayReader(createSignedReader(), 1, LIMITS.dimension),
  class: readClassId,
  test: schema.createBooleanReader(false),
  target: schema.makeOptional(createSignedReader()),
  x2: schema.makeOptional(createSignedReader()),
  cells: readCells,
});
const readPoints = schema.createArrayReader(readPoint, 0, LIMITS.points, []);

// The id determines the colour and shape, so they persist when another class is deleted. The first is ω1.
const readClasses = schema.createArrayReader(
  schema.createObjectReader({ id: readClassId, name: schema.createStringReader(LIMITS.labelLength) }),
  2,
  LIMITS.classes,
  [
    { id: 0, name: "ω1" },
    { id: 1, name: "ω2" },
  ],
);

/** Where a slice passes: through the features' medians, or through `values`, set by sliders or copied from a point. */
export const SLICE_ANCHORS = /** @type {const} */ (["medians", "sliders", "point"]);

// Above two features the board shows the plane along two `features`, or along the first two principal components.
const readSlice = schema.createObjectReader({
  features: schema.createArrayReader(schema.createIntegerReader(0, LIMITS.dimension - 1), 2, 2, [0, 1]),
  components: schema.createBooleanReader(false),
  anchor: schema.createEnumReader(SLICE_ANCHORS, "medians"),
  values: schema.createArrayReader(createSignedReader(), 0, LIMITS.dimension, []),
});

// In 1-D the second range is that of g, and of the targets. On a slice the ranges are along its two axes.
const readView = schema.createArrayReader(readPair, 2, 2, [
  [-1, 2],
  [-1, 2],
]);

/** The fields of a state that decide its boundary. */
export const BOARD_FIELDS = /** @type {const} */ (["points", "classes", "model", "scale"]);

const readBoard = schema.createObjectReader({
  points: readPoints,
  classes: readClasses,
  model: readModel,
  scale: schema.createEnumReader(SCALES, "none"),
  machine: schema.makeNullable(readClassId),
});

/** @typedef {ReturnType<typeof readBoard>} Board */
/** @typedef {{label: string, lines: number[][][], board?: Board}} Pinned Fixed `lines`, or the `board` that gave them. */

/** @type {schema.Reader<Pinned | null>} */
const readPinned = schema.makeNullable(
  schema.createObjectReader({
    label: schema.createStringReader(300),
    lines: schema.createArrayReader(schema.createArrayReader(readPair, 0, 1e5), 0, 1e5, []),
    board: schema.makeOptional(readBoard),
  }),
);

/** @type {schema.Reader<Record<string, any>>} */
const readPanelSettings = schema.createReader(schema.isObject, {});

// The server generates an exercise from `kind`, `seed` and `index`. A lecturer's own board has none of them,
// and a room withholds `seed` and `index`.
const readExercise = schema.createObjectReader({
  kind: schema.makeNullable(schema.createStringReader(40)),
  seed: schema.makeNullable(schema.createIntegerReader(0, Number.MAX_SAFE_INTEGER)),
  index: schema.makeNullable(schema.createIntegerReader(0, Number.MAX_SAFE_INTEGER)),
  allowsReveal: schema.createBooleanReader(false),
  isPractice: schema.createBooleanReader(false),
});

const TASK_READERS = {
  dimension: schema.createIntegerReader(1, LIMITS.dimension, 2),
  classes: readClasses,
  points: readPoints,
  axes: schema.createArrayReader(schema.createStringReader(LIMITS.labelLength), 2, LIMITS.dimension, ["", ""]),
  table: readTable,
  slice: readSlice,
  view: readView,
  model: readModel,
  scale: schema.createEnumReader(SCALES, "none"),
  pinned: readPinned,
  // The fields that switching the dimension restores.
  otherDimension: schema.makeNullable(
    schema.createObjectReader({
      view: readView,
      pinned: readPinned,
      terms: schema.createArrayReader(readTerm, 1, LIMITS.terms),
      w: readWeights,
    }),
  ),
  // The models that the compare panel fits to the board's points.
  comparison: schema.createArrayReader(
    schema.createObjectReader({ model: readModel, scale: schema.createEnumReader(SCALES, "none") }),
    0,
    MAX_COMPARED_MODELS,
    [],
  ),
  generator: schema.createObjectReader({
    shape: schema.createEnumReader(Object.values(TASK_SHAPES).flat(), "xor"),
    size: schema.createIntegerReader(1, LIMITS.points, 100),
    noise: schema.createNumberReader(0, LIMITS.noise, 0.1),
    seed: schema.createIntegerReader(0, LIMITS.seed, 1),
  }),
};
const readTaskBoard = schema.createObjectReader(TASK_READERS);
const readOtherTask = schema.makeOptional(readTaskBoard);

/** @typedef {ReturnType<typeof readTaskBoard>} TaskBoard The fields of which each task has its own. */
export const TASK_FIELDS = /** @type {(keyof TaskBoard)[]} */ (Object.keys(TASK_READERS));

const readState = schema.createObjectReader({
  version: schema.createIntegerReader(VERSION, VERSION),
  task: schema.createEnumReader(TASKS, "classification"),
  ...TASK_READERS,
  // The boards that switching the task restores.
  otherTasks: /** @type {schema.Reader<Partial<Record<Task, TaskBoard>>>} */ (
    schema.createObjectReader(Object.fromEntries(TASKS.map((task) => [task, readOtherTask])))
  ),
  display: schema.createObjectReader({
    regions: schema.createBooleanReader(true),
    margins: schema.createBooleanReader(true),
    support: schema.createBooleanReader(true),
    slacks: schema.createBooleanReader(false),
    // Regression shows its slacks by default, and least squares beside the SVR.
    tubeSlacks: schema.createBooleanReader(true),
    baseline: schema.createBooleanReader(true),
    alpha: schema.createBooleanReader(false),
    snap: schema.createBooleanReader(true),
    hidden: schema.createBooleanReader(false),
    machine: schema.makeNullable(readClassId),
  }),
  notation: schema.createEnumReader(NOTATION.names, "course"),
  split: schema.createObjectReader({
    share: schema.createNumberReader(0, 1, 0.3),
    seed: schema.createIntegerReader(0, LIMITS.seed, 1),
  }),
  // How the experiments choose a model.
  selection: schema.makeNullable(
    schema.createEnumReader(/** @type {const} */ (["cross_validation", "held_out"]), "cross_validation"),
  ),
  panel: schema.makeNullable(schema.createStringReader(40)),
  panels: readPanelSettings,
  lesson: schema.makeNullable(schema.createStringReader(200)),
  exercise: schema.makeNullable(readExercise),
});

/** @typedef {ReturnType<typeof readState>} State */
/** @typedef {import("./model-schema.js").Model} Model */
/** @typedef {import("./model-schema.js").Settings} Settings */
/** @typedef {import("./model-schema.js").Term} Term */
/** @typedef {ReturnType<typeof readExercise>} Exercise */
/** @typedef {State["classes"][number]} PointClass */

/**
 * Validate an untrusted state and complete it with the defaults.
 * @param {unknown} json
 * @returns {State}
 * @throws {schema.StateError}
 */
export function parseState(json) {
  if (schema.isObject(json) && Number(json.version) > VERSION) throw new schema.StateError(t("newer"));
  const state = readState(completePinnedBoard(json), "");
  checkTaskBoard(state, state.task, "");
  for (const task of TASKS) {
    const board = state.otherTasks[task];
    if (board) checkTaskBoard(board, task, `otherTasks.${task}.`);
  }
  return state;
}

/**
 * @param {TaskBoard} board
 * @param {Task} task
 * @param {string} prefix Of the field names in an error.
 */
function checkTaskBoard(board, task, prefix) {
  const { dimension, pinned, otherDimension: other } = board;
  checkBoard(board, task, dimension, prefix);
  checkTable(board);
  if (pinned?.board) checkBoard(pinned.board, task, dimension, `${prefix}pinned.board.`);
  if (other?.pinned?.board)
    checkBoard(other.pinned.board, task, 3 - dimension, `${prefix}otherDimension.pinned.board.`);
  if (dimension > 2 && !isValidSlice(board)) schema.throwInvalid(`${prefix}slice`);
  if (board.view.some(isEmptyRange)) schema.throwInvalid(`${prefix}view`);
  if (other?.view.some(isEmptyRange) || other?.terms.some(exceedsDegree))
    schema.throwInvalid(`${prefix}otherDimension`);
  if (board.comparison.some(({ model }) => model.bases.terms.terms.some(exceedsDegree)))
    schema.throwInvalid(`${prefix}comparison`);
}

const isEmptyRange = (/** @type {number[]} */ [low, high]) => low >= high;
const exceedsDegree = (/** @type {Term} */ { powers }) => getDegree(powers) > LIMITS.degree;
const isValidSlice = (/** @type {TaskBoard} */ { slice: { features, values }, dimension }) =>
  features[0] !== features[1] && Math.max(...features) < dimension && [0, dimension].includes(values.length);

/**
 * A pinned board takes the fields that it leaves out from the state around it.
 * @param {any} json
 */
function completePinnedBoard(json) {
  if (!schema.isObject(json?.pinned?.board)) return json;
  const inherited = Object.fromEntries(BOARD_FIELDS.map((field) => [field, json[field]]));
  return { ...json, pinned: { ...json.pinned, board: { ...inherited, ...json.pinned.board } } };
}

/**
 * @param {Omit<Board, "machine">} board
 * @param {Task} task
 * @param {number} dimension
 * @param {string} prefix Of the field names in an error.
 */
function checkBoard({ classes, points, model }, task, dimension, prefix) {
  const ids = new Set(classes.map(({ id }) => id));
  const names = new Set(classes.map(({ name }) => name).filter((name) => name.trim()));
  if (Math.min(ids.size, names.size) < classes.length) schema.throwInvalid(`${prefix}classes`);
  points.forEach((point, index) => {
    const lacksTarget = task === "regression" && point.target === undefined;
    if (point.x.length !== dimension || !ids.has(point.class) || lacksTarget)
      schema.throwInvalid(`${prefix}points[${index}]`);
  });
  if (!getLearner(model.learner).tasks.includes(task)) schema.throwInvalid(`${prefix}model.learner`);
  if (model.bases.terms.terms.some(exceedsDegree)) schema.throwInvalid(`${prefix}model.bases.terms`);
}

/** Create the XOR example that the page opens with. */
export const createInitialState = () =>
  parseState({
    version: VERSION,
    points: [
      { x: [0, 1], class: 0 },
      { x: [1, 0], class: 0 },
      { x: [0, 0], class: 1 },
      { x: [1, 1], class: 1 },
    ],
  });

/**
 * A point's coordinates as plain numbers.
 * @param {Point} point
 */
export const getPosition = (point) => point.x.map(toNumber);

/** @param {Partial<Pick<State, "table">>} state */
export const getTargetName = ({ table }) => table?.columns[table.label ?? -1]?.name || "t";

/**
 * The features' names to show: the user's own, or x₁, x₂, … (x and g(x) in 1-D, or x and the target).
 * @param {Pick<State, "axes" | "dimension"> & Partial<Pick<State, "task" | "table">>} state
 */
export const getAxisNames = ({ axes, dimension, task, table }) =>
  dimension === 1
    ? [axes[0] || "x", task === "regression" ? getTargetName({ table }) : "g(x)"]
    : Array.from({ length: dimension }, (_, feature) => axes[feature] || `x${formatSubscript(feature + 1)}`);

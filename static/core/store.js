/** The store: the state with its undo history, the unsaved session, and the latest fit. */

import { constrainExercise, omitLockedFields } from "./exercise-lock.js";
import { setNotation } from "./i18n.js";
import { renameDefaultClasses } from "./notation.js";
import { buildPanelPatch } from "./selection.js";
import { hasSameProjection, isSlice } from "./slice.js";
import { createInitialState } from "./state.js";

/** @import { Fit } from "./fit-response.js" */
/** @import { Overlay } from "./overlay-types.js" */
/** @import { State } from "./state.js" */
/**
 * @typedef {object} Session
 * @property {number | null} selected An index into `state.points`.
 * @property {"select" | "add" | "spray" | "erase" | "probe"} tool Only a slice has "select", which never edits.
 * @property {number} activeClassId The id of the class that new points get.
 * @property {import("./numbers.js").Real | null} activeTarget The target that new points get, where it is not their height.
 * @property {number[] | null} probe Where g is being read.
 * @property {number[][] | null} visible The view, widened to the board's shape.
 * @property {Record<string, Overlay>} overlays
 * @property {{pinned: State["pinned"], paths: number[][][], state: State} | null} pinnedLines The latest tracing of a
 *   pinned board, on the slice of `state`.
 * @property {State["model"] | null} chosenModel The best model of the open search, once it is on the board.
 * @property {boolean} importsTestSet Whether an imported file is added as the test set, instead of replacing the board.
 * @property {boolean} projector
 * @property {string} language
 * @property {"light" | "dark"} theme
 */
/** @typedef {{state: State, session: Session, fit: Fit}} Snapshot */
/** @typedef {{undoable?: boolean, gesture?: unknown}} UpdateOptions */

const HISTORY_LENGTH = 200;
const THROTTLE_MS = 200;
/** @type {Fit} */
const NO_FIT = { status: "pending", message: "", result: null };

/** @type {Snapshot} */
let current = {
  state: createInitialState(),
  session: {
    selected: null,
    tool: "add",
    activeClassId: 0,
    activeTarget: null,
    probe: null,
    visible: null,
    overlays: {},
    pinnedLines: null,
    chosenModel: null,
    importsTestSet: false,
    projector: false,
    language: document.documentElement.lang,
    theme: "light",
  },
  fit: NO_FIT,
};

// A step holds only the fields that it changed, so undoing an edit leaves a later zoom alone.
/** @type {Partial<State>[]} */
const undoStack = [];
/** @type {Partial<State>[]} */
const redoStack = [];
/** @type {unknown} */
let lastGesture;
/** @type {Set<() => void>} */
const listeners = new Set();

export const getState = () => current.state;
export const getSnapshot = () => current;
export const getSession = () => current.session;
export const getFit = () => current.fit;
export const canUndo = () => !current.state.exercise && undoStack.length > 0;
export const canRedo = () => !current.state.exercise && redoStack.length > 0;

/** @param {() => void} listener */
function callListener(listener) {
  try {
    listener();
  } catch (error) {
    // An exception in one listener must not stop the others.
    reportError(error);
  }
}

/** @param {Partial<Snapshot>} patch */
function publish(patch) {
  current = { ...current, ...patch };
  // The fit of another task has nothing to say about this board, even while the next one is pending.
  if (current.fit.result && current.fit.result.state.task !== current.state.task) current.fit = NO_FIT;
  for (const listener of listeners) callListener(listener);
}

/**
 * Call `listener` after every change. Returns the function that unsubscribes it.
 * @param {() => void} listener
 */
export function subscribe(listener) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/**
 * Run `effect` now, and again whenever one of the picked values is no longer the same object.
 * @param {(snapshot: Snapshot) => unknown[]} pick
 * @param {(snapshot: Snapshot) => unknown} effect
 */
export function watch(pick, effect) {
  /** @type {unknown[] | undefined} */
  let previous;
  const runIfChanged = () => {
    const picked = pick(current);
    if (picked.every((value, index) => previous && Object.is(value, previous[index]))) return;
    previous = picked;
    effect(current);
  };
  const unsubscribe = subscribe(runIfChanged);
  runIfChanged();
  return unsubscribe;
}

/** @type {Set<() => void>} */
const throttledEffects = new Set();
let throttleTimer = 0;

function flushThrottled() {
  throttleTimer = 0;
  for (const run of [...throttledEffects]) if (throttledEffects.delete(run)) callListener(run);
}

/**
 * `watch` for text. During a drag all such effects run together every THROTTLE_MS, so that few frames need a layout.
 * @param {(snapshot: Snapshot) => unknown[]} pick
 * @param {(snapshot: Snapshot) => unknown} effect
 */
export function watchThrottled(pick, effect) {
  const run = () => effect(current);
  // An edit and its fit are two changes, which run at once; a third within THROTTLE_MS indicates a drag.
  let [earlier, latest] = [-THROTTLE_MS, -THROTTLE_MS];
  const unsubscribe = watch(pick, () => {
    const shouldThrottle = performance.now() - earlier < THROTTLE_MS;
    [earlier, latest] = [latest, performance.now()];
    if (!shouldThrottle) return run();
    throttledEffects.add(run);
    if (!throttleTimer) throttleTimer = setTimeout(flushThrottled, THROTTLE_MS);
  });
  return () => {
    unsubscribe();
    throttledEffects.delete(run);
  };
}

/**
 * @param {Partial<State>} patch
 * @returns {Partial<State>}
 */
export const pickCurrentValues = (patch) =>
  Object.fromEntries(Object.entries(current.state).filter(([field]) => field in patch));

/** @param {Partial<State>} patch */
function applyPatch(patch) {
  const state = constrainExercise({ ...current.state, ...patch });
  const session = { ...current.session };
  if (state.points.length !== current.state.points.length) session.selected = null;
  if (state.task !== current.state.task) Object.assign(session, { selected: null, activeTarget: null });
  if (session.probe && !hasSameProjection(current.state, state)) session.probe = null;
  // A data set of many features opens with the tool that cannot change it.
  if (isSlice(state) && (state.dimension !== current.state.dimension || state.axes !== current.state.axes))
    session.tool = "select";
  if (!isSlice(state) && session.tool === "select") session.tool = "add";
  if (!state.classes.some(({ id }) => id === session.activeClassId)) session.activeClassId = state.classes[0].id;
  setNotation(state.notation);
  publish({ state, session });
}

/**
 * Build the patch that drops the weights of deleted classes, which a new class would otherwise inherit with the id.
 * @param {State} state
 */
function buildWeightsPatch({ model, classes }) {
  const entries = Object.entries(model.svm.weights ?? {});
  const retained = entries.filter(([id]) => classes.some((item) => item.id === Number(id)));
  if (retained.length === entries.length) return {};
  return { model: { ...model, svm: { ...model.svm, weights: Object.fromEntries(retained) } } };
}

/**
 * Replace top-level fields of the state. Nothing in a state is ever mutated.
 * Consecutive updates with the same `gesture` (any value) make one undo step.
 * An open exercise ignores changes to its locked fields, and records no undo steps.
 * @param {Partial<State>} changes
 * @param {UpdateOptions} [options]
 */
export function updateState(changes, { undoable = true, gesture } = {}) {
  const patch = omitLockedFields(changes, current.state);
  if (current.state.exercise && !Object.keys(patch).length) return;
  if (patch.classes || patch.notation) {
    const { classes, notation } = { ...current.state, ...patch };
    // A whole state brings its own notation, in which its classes are already named.
    patch.classes = renameDefaultClasses(classes, notation, patch.version ? notation : current.state.notation);
  }
  if (patch.classes) Object.assign(patch, buildWeightsPatch({ ...current.state, ...patch }));
  if (undoable && !current.state.exercise) {
    const continued = gesture !== undefined && gesture === lastGesture;
    undoStack.push({ ...pickCurrentValues(patch), ...(continued ? undoStack.pop() : {}) });
    if (undoStack.length > HISTORY_LENGTH) undoStack.shift();
    redoStack.length = 0;
    lastGesture = gesture;
  }
  applyPatch(patch);
}

/**
 * Replace the whole state, as one undo step.
 * @param {State} state
 */
export function replaceState(state) {
  setSession({ selected: null, probe: null });
  updateState(state);
}

/**
 * @param {Partial<State>[]} from
 * @param {Partial<State>[]} [to]
 */
function applyHistoryStep(from, to) {
  const step = current.state.exercise ? undefined : from.pop();
  if (!step) return;
  to?.push(pickCurrentValues(step));
  lastGesture = undefined;
  applyPatch(step);
}

export const undo = () => applyHistoryStep(undoStack, redoStack);
export const redo = () => applyHistoryStep(redoStack, undoStack);

/**
 * Undo the changes made so far by `gesture`, without a redo step.
 * @param {unknown} gesture
 */
export function cancelGesture(gesture) {
  if (gesture === lastGesture) applyHistoryStep(undoStack);
}

/** @param {Partial<Session>} patch */
export const setSession = (patch) => publish({ session: { ...current.session, ...patch } });

/** @param {Fit} fit */
export const setFit = (fit) => publish({ fit });

/** @param {number | null} index */
export const selectPoint = (index) => setSession({ selected: index });

/** @param {Partial<State["display"]>} patch */
export const setDisplay = (patch) =>
  updateState({ display: { ...current.state.display, ...patch } }, { undoable: false });

/**
 * @param {Partial<State["model"]>} patch
 * @param {UpdateOptions} [options]
 */
export const setModel = (patch, options) => updateState({ model: { ...current.state.model, ...patch } }, options);

/** @param {string | null} panel */
export const openPanel = (panel) => updateState(buildPanelPatch(current.state, panel), { undoable: false });

/**
 * A panel's saved settings. They may come from a link, so one of the wrong type takes its default.
 * @template {Record<string, unknown>} Settings
 * @param {string} panel
 * @param {Settings} defaults
 * @returns {Settings}
 */
export function getPanelSettings(panel, defaults) {
  const saved = current.state.panels[panel] ?? {};
  const getTypeTag = (/** @type {unknown} */ value) => Object.prototype.toString.call(value);
  const entries = Object.entries(defaults).map(([name, fallback]) => {
    const hasExpectedType = fallback === null || getTypeTag(saved[name]) === getTypeTag(fallback);
    return [name, hasExpectedType ? (saved[name] ?? fallback) : fallback];
  });
  return Object.fromEntries(entries);
}

/**
 * @param {string} panel
 * @param {Record<string, unknown>} patch
 */
export function setPanelSettings(panel, patch) {
  const { panels } = current.state;
  updateState({ panels: { ...panels, [panel]: { ...panels[panel], ...patch } } }, { undoable: false });
}

/** How the experiments choose a model, and so whether the held-out points are a test set or a validation set. */

/** @import { State } from "./state.js" */
/** @typedef {"cross_validation" | "held_out"} SelectionMethod */

/** The panels that choose a model from a sweep. */
const SELECTION_PANELS = ["degrees", "prior", "search"];

/**
 * Return the method that is set, whether or not there are held-out points.
 * A state with a selection panel open and no `selection` was saved when such panels chose on the held-out points.
 * @param {State} state
 * @returns {SelectionMethod}
 */
export function getSelectionMethod({ selection, panel, panels }) {
  if (selection) return selection;
  const isCrossValidated = panel === "search" && panels.search?.method === "cross_validation";
  return SELECTION_PANELS.includes(panel ?? "") && !isCrossValidated ? "held_out" : "cross_validation";
}

/**
 * Whether models are chosen on the held-out points, whose error is then no test of the chosen one.
 * @param {State} state
 */
export const isValidationSet = (state) =>
  getSelectionMethod(state) === "held_out" && state.points.some(({ test }) => test);

/**
 * Return the patch that opens `panel` and keeps the method, which would otherwise depend on the open panel.
 * @param {State} state
 * @param {string | null} panel
 * @returns {Partial<State>}
 */
export function buildPanelPatch(state, panel) {
  const isInvolved = [panel, state.panel].some((name) => SELECTION_PANELS.includes(name ?? ""));
  return isInvolved ? { panel, selection: getSelectionMethod(state) } : { panel };
}

/**
 * Return the name of the held-out points, for choosing a message.
 * @param {State} state
 */
export const getHeldOutRole = (state) => (isValidationSet(state) ? "validation" : "test");

/**
 * Whether the test error must not be shown: during a search, showing it for every cell would make it a criterion.
 * @param {{state: State, session: {chosenModel: State["model"] | null}}} snapshot
 */
export const isTestErrorWithheld = ({ state, session }) =>
  state.panel === "search" && !isValidationSet(state) && session.chosenModel !== state.model;

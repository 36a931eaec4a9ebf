/** The constraints on the state while `state.exercise` is set. The store applies them to every update. */

import { isSlice } from "./slice.js";

/** @import { State } from "./state.js" */

/** The panel with the question and the answer form. */
export const EXERCISE_PANEL = "practice";

const WRITABLE_FIELDS = ["panel", "panels", "notation"];
/** No one view shows all of a problem with many features. */
const SLICE_FIELDS = ["slice", "view"];

/**
 * Return `patch` without the fields that the open exercise locks. A patch with `exercise` replaces or closes it.
 * @param {Partial<State>} patch
 * @param {State} state
 * @returns {Partial<State>}
 */
export function omitLockedFields(patch, state) {
  const { exercise, display } = state;
  if (!exercise || "exercise" in patch) return { ...patch };
  const fields = [...WRITABLE_FIELDS, ...(isSlice(state) ? SLICE_FIELDS : [])];
  const writable = Object.fromEntries(Object.entries(patch).filter(([field]) => fields.includes(field)));
  if (!exercise.allowsReveal || !patch.display) return writable;
  return { ...writable, display: { ...display, hidden: patch.display.hidden } };
}

/**
 * Return `state` with its exercise's answer form open, and its solution hidden unless `allowsReveal`.
 * @param {State} state
 * @returns {State}
 */
export function constrainExercise(state) {
  const { exercise, display, panel } = state;
  if (!exercise) return state;
  return {
    ...state,
    display: exercise.allowsReveal || display.hidden ? display : { ...display, hidden: true },
    panel: panel === "room" ? panel : EXERCISE_PANEL,
    lesson: null,
  };
}

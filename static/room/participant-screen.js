/** What a participant's activities share: their interface, and drawing the room's board without fitting it. */

import { partitionIndices } from "../core/fit-request.js";
import { parseState } from "../core/state.js";
import { selectPoint, setFit, updateState } from "../core/store.js";

/** @import { Point, State } from "../core/state.js" */
/** @import { Write } from "./outbox.js" */
/** @import { RoomSnapshot } from "./snapshot.js" */
/**
 * @typedef {object} ActivityContext
 * @property {(path: string, body?: Record<string, unknown>) => void} send Without `body`, a DELETE.
 * @property {() => Write[]} listPending
 * @property {() => void} render Calls `update` again.
 */
/**
 * @typedef {object} ActivityView
 * @property {(snapshot: RoomSnapshot) => string} update Returns the instruction.
 * @property {HTMLElement} [element] Shown under the board.
 * @property {HTMLElement} [action] Shown beside the instruction.
 * @property {() => void} [stop]
 */
/** @typedef {(context: ActivityContext) => ActivityView} StartActivity */

/** Choose between the board alone and the page's own layout. @param {"board" | "explore" | "exercise"} layout */
export function setLayout(layout) {
  document.documentElement.dataset.room = layout;
}

/** Create a function that loads a snapshot's board and fit, and does nothing while they are unchanged. */
export function createBoardLoader() {
  let loadedKey = "";
  /** @type {(snapshot: RoomSnapshot, extraPoints?: Point[]) => void} `extraPoints` are not yet in the fit. */
  return ({ state: saved, fit: response, revealed }, extraPoints = []) => {
    const key = JSON.stringify([saved, response, revealed, extraPoints]);
    if (key === loadedKey) return;
    loadedKey = key;
    const parsed = parseState(saved);
    /** @type {State} */
    const state = { ...parsed, lesson: null, panel: null, panels: {}, exercise: null };
    if (revealed && response) state.display = { ...state.display, hidden: false };
    selectPoint(null);
    setFit({ status: "current", message: "", result: null });
    // Lines on principal components are drawn only for the very array of points that they were traced for.
    const points = extraPoints.length ? [...state.points, ...extraPoints] : state.points;
    updateState({ ...state, points }, { undoable: false });
    const result = response && { response, state, probe: null, ...partitionIndices(state) };
    setFit({ status: "current", message: "", result });
  };
}

/** The user's board, saved whenever a lesson or an exercise replaces it: by a click, a link, a file or Back. */

import { parseState } from "../core/state.js";
import { readStorage, writeStorage } from "../core/storage.js";
import { getState, watch } from "../core/store.js";

/** @import { State } from "../core/state.js" */

/** @type {State | null} */
let userBoard = null;

/**
 * Save it for this tab only, so that the next user of a shared computer does not get it.
 * @param {State} state
 */
function saveUserBoard(state) {
  userBoard = { ...state, lesson: null };
  writeStorage("sessionStorage", "own", userBoard);
}

/** @param {State} state */
const replacesUserBoard = ({ lesson, exercise }) => Boolean(lesson || exercise);

/** Call before `startUrlSync`. */
export function trackUserBoard() {
  const placeholder = getState();
  let previous = placeholder;
  watch(
    ({ state }) => [state],
    ({ state }) => {
      if (replacesUserBoard(state) && !replacesUserBoard(previous) && previous !== placeholder) saveUserBoard(previous);
      previous = state;
    },
  );
}

/** Return and clear the board saved before the lessons, or null if there is none. */
export function takeUserBoard() {
  const stored = userBoard ?? readStorage("sessionStorage", "own");
  userBoard = null;
  writeStorage("sessionStorage", "own", null);
  try {
    return stored && parseState(stored);
  } catch {
    return null;
  }
}

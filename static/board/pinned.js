/** The pinned boundary. The state holds the board that gave it, and its lines are traced again for each view. */

import { createFitQueue } from "../core/fit-queue.js";
import { getShownResult } from "../core/fit-response.js";
import { describeModel } from "../core/formula.js";
import { isSlice, pickSlice } from "../core/slice.js";
import { getFit, getSession, getState, setSession, updateState, watch } from "../core/store.js";
import { getPinnablePaths } from "./scene.js";

/** @import { FitRequest } from "../core/fit-queue.js" */

export function getCurrentBoundary() {
  const state = getState();
  const result = getShownResult({ state, fit: getFit() });
  return result ? getPinnablePaths(result.response, { ...state, model: result.state.model }) : [];
}

export function togglePin() {
  const [{ result }, { display, pinned: previous }] = [getFit(), getState()];
  if (previous || !result) return updateState({ pinned: null });
  const { points, classes, model, scale } = result.state;
  const label = describeModel(result.state).slice(0, 300);
  const pinned = { label, lines: [], board: { points, classes, model, scale, machine: display.machine } };
  setSession({ pinnedLines: { pinned, paths: getCurrentBoundary(), state: result.state } });
  updateState({ pinned });
}

export function startPinnedTracing() {
  const queue = createFitQueue({
    isBoundaryOnly: true,
    onResponse(response, /** @type {FitRequest} */ { state, slicedState = state }) {
      const paths = getPinnablePaths(response, state);
      setSession({ pinnedLines: { pinned: state.pinned, paths, state: slicedState } });
    },
    // The board's own fit reports an outage, and the lines of the previous view stay.
    onError: () => undefined,
  });
  watch(
    // A slice's medians and components depend on the current points.
    ({ state, session }) => [state.pinned, session.visible, ...pickSlice({ state }), isSlice(state) && state.points],
    ({ state: current }) => {
      const [board, view] = [current.pinned?.board, getSession().visible];
      if (!board || !view) return queue.close();
      const { machine, ...fields } = board;
      const state = { ...current, ...fields, display: { ...current.display, machine } };
      queue.enqueue({ state, view, slicedState: current });
    },
  );
}

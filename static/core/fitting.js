/** Requests a fit whenever the problem or its view changes, and stores the response. */

import { createFitQueue } from "./fit-queue.js";
import { partitionIndices, pickProblem } from "./fit-request.js";
import { LIMITS } from "./manifest.js";
import { pickSlice } from "./slice.js";
import { getFit, getSession, getState, setFit, watch } from "./store.js";

/** @import { FitRequest } from "./fit-queue.js" */
/** @import { Result } from "./fit-response.js" */

/** A pending fit is marked as stale after this delay, so that a drag does not flicker. */
const STALE_DELAY_MS = 250;

let isSuspended = false;
/** @type {((visible: number[][]) => number[][]) | null} */
let widenView = null;
let requestFit = () => {};

export const isFittingSuspended = () => isSuspended;

/**
 * Stop or resume requesting fits. While they are suspended, the caller supplies them with `setFit`.
 * @param {boolean} value
 */
export function setFittingSuspended(value) {
  if (isSuspended === value) return;
  isSuspended = value;
  requestFit();
}

/**
 * Trace every fit in `widen(visible)`, so that other screens can draw it, or only in the visible range with null.
 * @param {typeof widenView} widen
 */
export function setFitCoverage(widen) {
  widenView = widen;
  requestFit();
}

function markStaleFits() {
  let timer = 0;
  watch(
    ({ fit }) => [fit.status, fit.result],
    ({ fit }) => {
      clearTimeout(timer);
      if (fit.status === "pending") timer = setTimeout(() => setFit({ ...getFit(), isStale: true }), STALE_DELAY_MS);
    },
  );
  watch(
    ({ fit }) => [fit.isStale],
    ({ fit }) => document.body.classList.toggle("late", fit.isStale === true),
  );
}

export function startFitting() {
  markStaleFits();
  const queue = createFitQueue({
    onResponse(response, /** @type {FitRequest & {fitted: Omit<Result, "response">}} */ { fitted }, isCurrent) {
      setFit({ status: isCurrent ? "current" : "pending", message: "", result: { response, ...fitted } });
    },
    onError({ transient, retryAfter, message }) {
      setFit({ status: transient ? "offline" : "failed", busy: retryAfter > 0, message, result: null });
    },
  });

  requestFit = () => {
    const [state, session] = [getState(), getSession()];
    if (isSuspended) return queue.close();
    if (!session.visible) return;
    const rows = partitionIndices(state);
    const probe = rows.test.length < LIMITS.points ? session.probe : null;
    const view = widenView?.(session.visible) ?? session.visible;
    const fit = getFit();
    if (fit.status === "current" || fit.status === "failed") setFit({ ...fit, status: "pending" });
    queue.enqueue({ state, view, probe, language: session.language, fitted: { state, probe, ...rows } });
  };

  watch(
    ({ state, session }) => [
      ...pickProblem({ state }),
      ...pickSlice({ state }),
      state.display.slacks,
      state.display.machine,
      session.visible,
      session.probe,
      session.language,
    ],
    requestFit,
  );
}

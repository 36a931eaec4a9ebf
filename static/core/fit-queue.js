/**
 * Requests the fit of a board. Each problem is trained from the multipliers of the one before, and a further view of it
 * is only traced.
 */

import { buildHint } from "./fit-hint.js";
import { buildFitBody, getTrainedClasses, pickProblem, showsBaseline } from "./fit-request.js";
import { createRequestQueue } from "./network.js";
import { buildSliceSpec, isSlice, liftPosition } from "./slice.js";

/** @import { FitResponse } from "./fit-response.js" */
/** @import { RequestError } from "./network.js" */
/** @import { State } from "./state.js" */

/**
 * @typedef {object} FitRequest
 * @property {State} state
 * @property {number[][]} view
 * @property {State} [slicedState] The state whose slice is traced, if it is not `state`.
 * @property {number[] | null} [probe] A position on the board, which becomes the last of the probes.
 * @property {string} [language] Of the response's messages.
 */

/** Problems that follow each other this closely are a drag, and a fit that takes longer is too slow to repeat. */
const DRAG_INTERVAL_MS = 250;
/** The fields that depend on the view, and that a trace omits where it has nothing to draw. */
const GEOMETRY_FIELDS = new Set(["regions", "borders", "lines", "region", "band", "slack_segments"]);

/** @param {FitRequest} request */
const listProbes = ({ state, probe }) => (probe ? [liftPosition(state, probe)] : []);

/**
 * Return the `shown` of the API: of three or more classes, the chosen machine, or else the borders.
 * @param {State} state
 */
function buildShownSpec(state) {
  const chosen =
    state.display.machine !== null && getTrainedClasses(state).find(({ id }) => id === state.display.machine);
  return chosen ? { machines: [chosen.name], borders: false } : { machines: [] };
}

/** @type {(first: FitRequest, second: FitRequest) => boolean} */
export function isSameProblem(first, second) {
  const values = pickProblem(first);
  return first.language === second.language && pickProblem(second).every((value, index) => value === values[index]);
}

/**
 * Return `response` with the geometry of `trace`, whose probes follow the first `heldOutCount` of its own.
 * @type {(response: FitResponse, trace: FitResponse, heldOutCount: number) => FitResponse}
 */
function mergeTrace(response, trace, heldOutCount) {
  /** @type {<T>(fitted?: T[], traced?: T[]) => T[]} */
  const joinProbes = (fitted = [], traced = []) => [...fitted.slice(0, heldOutCount), ...traced];
  /** @type {<T extends object>(fitted: T, traced: T) => T} */
  const replaceGeometry = (fitted, traced) => ({
    ...Object.fromEntries(Object.entries(fitted).filter(([name]) => !GEOMETRY_FIELDS.has(name))),
    ...traced,
  });
  /** @type {<T extends {probe_g?: (number | null)[]}>(fitted: T, traced: T) => T} */
  const mergeFunction = (fitted, traced) => ({
    ...replaceGeometry(fitted, traced),
    probe_g: joinProbes(fitted.probe_g, traced.probe_g),
  });
  return {
    ...replaceGeometry(response, trace),
    ...(response.baseline && trace.baseline && { baseline: mergeFunction(response.baseline, trace.baseline) }),
    probe_predicted: joinProbes(response.probe_predicted, trace.probe_predicted),
    machines: response.machines.map((machine, index) => mergeFunction(machine, trace.machines[index])),
  };
}

/**
 * Create a queue in which the newest request wins. The held-out points are the first probes of each response.
 * @template {FitRequest} Request
 * @param {object} handlers
 * @param {(response: FitResponse, request: Request, isCurrent: boolean) => void} handlers.onResponse
 * @param {(error: RequestError) => void} handlers.onError A `transient` one is being retried.
 * @param {boolean} [handlers.isBoundaryOnly] Omit the regions, the slacks and the held-out points.
 */
export function createFitQueue({ onResponse, onError, isBoundaryOnly = false }) {
  const fill = !isBoundaryOnly;
  /** @type {Request | null} */
  let latest = null;
  /** @type {{response: FitResponse, fitted: unknown, heldOutCount: number} | null} The answer to the latest problem. */
  let trained = null;
  /** @type {{state: State, response: FitResponse} | null} The last successful fit, of any problem. */
  let hintSource = null;
  let [lastProblemTime, lastFitMs] = [Number.NEGATIVE_INFINITY, 0];

  const fits = createRequestQueue("api/fit", {
    onResponse(
      { fitted, ...response },
      /** @type {{body: unknown, request: Request, time: number}} */ entry,
      isCurrent,
    ) {
      const { request, time } = entry;
      lastFitMs = performance.now() - time;
      if (response.status === "ok") hintSource = { state: request.state, response };
      if (isCurrent) trained = { response, fitted, heldOutCount: listHeldOut(request).length };
      const hasViewChanged = request !== latest;
      onResponse(response, request, isCurrent && !hasViewChanged);
      if (isCurrent && hasViewChanged) traceLatest();
    },
    onError(error) {
      if (!error.transient) latest = null;
      onError(error);
    },
  });
  const traces = createRequestQueue("api/trace", {
    onResponse(trace, /** @type {{body: unknown, request: Request}} */ { request }, isCurrent) {
      if (!trained) return;
      const failure = trace.status && trace.status !== "ok" && { status: trace.status, message: trace.message };
      const { response, heldOutCount } = trained;
      onResponse(failure ? { ...response, ...failure } : mergeTrace(response, trace, heldOutCount), request, isCurrent);
    },
    onError,
  });

  /** @param {Request} request */
  const listHeldOut = ({ state }) => (fill ? state.points.filter(({ test }) => test).map(({ x }) => x) : []);

  /** @param {Request} request */
  const buildViewFields = ({ state, view, slicedState = state }) => ({
    view: view.slice(0, state.dimension),
    slice: buildSliceSpec(slicedState),
    shown: buildShownSpec(state),
    fill,
    slacks: fill && state.display.slacks,
  });

  function traceLatest() {
    if (!trained || !latest) return;
    const [request, { response, fitted }] = [latest, trained];
    // Training may fail slowly, and would fail again on every other slice.
    if (response.status !== "ok" && isSlice(request.state)) return onResponse(response, request, true);
    if (!fitted) return requestFit(request, true);
    traces.enqueue({
      request,
      get body() {
        return { fitted, ...buildViewFields(request), probe: listProbes(request) };
      },
    });
  }

  /** @type {(request: Request, portable: boolean) => void} */
  function requestFit(request, portable) {
    const { state } = request;
    trained = null;
    traces.close();
    fits.enqueue({
      request,
      time: performance.now(),
      // Built only if it is sent: in a drag, most requests are superseded first.
      get body() {
        return {
          ...buildFitBody(state),
          ...buildViewFields(request),
          ...(fill && showsBaseline(state) && { baseline: true }),
          probe: [...listHeldOut(request), ...listProbes(request)],
          hint: hintSource ? buildHint(hintSource, state) : undefined,
          portable,
        };
      },
    });
  }

  return {
    /** @param {Request} request */
    enqueue(request) {
      const needsOnlyTrace = latest && isSameProblem(latest, request);
      latest = request;
      if (needsOnlyTrace) return traceLatest();
      const now = performance.now();
      // A drag's responses omit the model. The next view asks for it, in a fit whose hint is the optimum.
      const isDrag = Math.max(now - lastProblemTime, lastFitMs) < DRAG_INTERVAL_MS;
      lastProblemTime = now;
      requestFit(request, isSlice(request.state) || !isDrag);
    },
    /** Abort the active request and discard the pending one. */
    close() {
      [latest, trained] = [null, null];
      fits.close();
      traces.close();
    },
  };
}

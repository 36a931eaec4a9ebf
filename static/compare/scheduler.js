/**
 * Fits the compared models without starving the board. While the input changes, one request is active, at most one
 * starts per fit of the board, and slow models are mostly left for a pause.
 */

import { createFitQueue, isSameProblem } from "../core/fit-queue.js";
import { getFit, watch } from "../core/store.js";
import { createResult, NO_FIT } from "./results.js";

/** @import { Fit } from "../core/fit-response.js" */
/** @typedef {import("../core/fit-queue.js").FitRequest} Problem */
/**
 * @typedef {object} Job
 * @property {Problem | null} pending
 * @property {Problem | null} lastSent
 * @property {number | null} startTime Of the active request.
 * @property {number} lastStartTime
 * @property {boolean} isSlow Whether its latest request took longer than SLOW_FIT_MS.
 * @property {(problem: Problem) => void} send
 * @property {() => void} abort
 */

const SLOW_FIT_MS = 300;
/** A slow model is tried again this often during a drag: the server may only have been busy. */
const SLOW_RETRY_MS = 2000;
const IDLE_DELAY_MS = 200;
/** A pending fit is marked as stale this long after the latest input. */
const STALE_DELAY_MS = 250;
/** The same after its latest result while the input keeps changing. It spans a round of turns, or tiles would flicker. */
const MOVING_STALE_DELAY_MS = 800;
/** More than one, so that a slow model does not delay the others. */
const MAX_IDLE_REQUESTS = 2;

export function createFitScheduler() {
  /** @type {Set<Job>} */
  const jobs = new Set();
  let idleTimer = 0;
  let isIdle = true;
  let boardResultAtLastStart = getFit().result;

  function startJobs() {
    const now = performance.now();
    for (const job of jobs) {
      if (!job.pending || job.startTime === null || now - job.startTime < SLOW_FIT_MS) continue;
      // The active request's model also serves another view.
      if (job.lastSent && isSameProblem(job.lastSent, job.pending)) continue;
      job.isSlow = true;
      job.abort();
    }
    const { status, result } = getFit();
    if (status === "pending" && result === boardResultAtLastStart) return;
    const canRunSlow = isIdle && status !== "pending";
    const activeCount = [...jobs].filter(({ startTime }) => startTime !== null).length;
    const isDue = (/** @type {Job} */ job) => canRunSlow || !job.isSlow || now - job.lastStartTime > SLOW_RETRY_MS;
    const ready = [...jobs]
      .filter((job) => job.pending && job.startTime === null && isDue(job))
      .sort((a, b) => (canRunSlow && Number(a.isSlow) - Number(b.isSlow)) || a.lastStartTime - b.lastStartTime);
    for (const job of ready.slice(0, Math.max((canRunSlow ? MAX_IDLE_REQUESTS : 1) - activeCount, 0))) {
      const problem = job.pending;
      // A failed fit answers a new view at once, and so may have started this job already.
      if (!problem) continue;
      Object.assign(job, { pending: null, lastSent: problem, startTime: now, lastStartTime: now });
      boardResultAtLastStart = result;
      job.send(problem);
    }
  }

  function handleInput() {
    isIdle = false;
    clearTimeout(idleTimer);
    idleTimer = setTimeout(() => {
      isIdle = true;
      startJobs();
      // By then any request for an earlier input is slow enough to be aborted.
      idleTimer = setTimeout(startJobs, SLOW_FIT_MS);
    }, IDLE_DELAY_MS);
    startJobs();
  }

  /** @param {(fit: Fit) => void} onChange */
  function createFitter(onChange) {
    let fit = NO_FIT;
    let [staleTimer, inputTimer] = [0, 0];
    const markStale = () => fit.status === "pending" && setFit({ ...fit, isStale: true });

    /** @param {Fit} next */
    function setFit(next) {
      fit = next;
      clearTimeout(staleTimer);
      if (fit.status === "pending" && !fit.isStale) staleTimer = setTimeout(markStale, MOVING_STALE_DELAY_MS);
      onChange(fit);
    }

    /** @param {Pick<Fit, "status" | "message" | "result">} outcome */
    function finishRequest(outcome) {
      job.isSlow = performance.now() - job.lastStartTime > SLOW_FIT_MS;
      job.startTime = null;
      setFit(job.pending ? { ...outcome, status: "pending", isStale: job.isSlow } : outcome);
      startJobs();
    }

    const queue = createFitQueue({
      onResponse(response, { state }) {
        finishRequest({ status: "current", message: "", result: createResult(response, state) });
      },
      onError({ transient, message }) {
        // The queue retries a transient failure, so that request is still active.
        if (transient) setFit({ status: "offline", message, result: null });
        else finishRequest({ status: "failed", message, result: null });
      },
    });
    /** @type {Job} */
    const job = {
      pending: null,
      lastSent: null,
      startTime: null,
      lastStartTime: 0,
      isSlow: false,
      send: queue.enqueue,
      abort() {
        queue.close();
        job.startTime = null;
      },
    };

    return {
      /** @param {Problem} problem Replaces any that is pending. */
      request(problem) {
        jobs.add(job);
        job.pending = problem;
        if (fit.status === "current" || fit.status === "failed") setFit({ ...fit, status: "pending" });
        clearTimeout(inputTimer);
        inputTimer = setTimeout(markStale, STALE_DELAY_MS);
        handleInput();
      },
      /** Abort the request and discard the fit. */
      reset() {
        if (!jobs.delete(job)) return;
        job.abort();
        setFit(NO_FIT);
      },
    };
  }

  const stopWatching = watch(({ fit }) => [fit.status, fit.result], startJobs);
  return {
    createFitter,
    stop() {
      stopWatching();
      clearTimeout(idleTimer);
    },
  };
}

/** @typedef {ReturnType<typeof createFitScheduler>} FitScheduler */

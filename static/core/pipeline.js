/** Decides how many requests of one queue may be in flight: enough to hide the network's delay, and no more. */

/** Browsers open this many HTTP/1.1 connections to one host. A further request would wait, and become stale. */
export const MAX_CONNECTIONS = 6;
/** More than one response per frame cannot be drawn. */
const FRAME_MS = 16;
/** A wait in the server's queue counts this many times, so that clients slow down while that queue is still short. */
const QUEUE_WEIGHT = 4;
/** The weight of the newest sample in the moving average of the work time. */
const SMOOTHING = 0.5;
/** The queue time's estimate rises at once and falls at this rate, or a class would oscillate in unison. */
const RECOVERY_SMOOTHING = 0.1;
/** A delay over this multiple of the base, in RECENT_SAMPLE_COUNT consecutive responses, is congestion, not jitter. */
const CONGESTION_RATIO = 1.25;
const RECENT_SAMPLE_COUNT = 4;
const DEPTH_INCREMENT = 2;
/** After this long without a response the server's load is unknown, so the depth restarts at 1. */
const EXPIRY_MS = 1000;

/** @type {(header: string | null, metric: string) => number} NaN if the Server-Timing header lacks `metric`. */
const parseDuration = (header, metric) => Number(header?.match(new RegExp(`\\b${metric};dur=([\\d.]+)`))?.[1]);

export function createPipeline() {
  let depth = 1;
  let sendIntervalMs = 0;
  let lastResponseTime = Number.NEGATIVE_INFINITY;
  let baseDelayMs = Number.POSITIVE_INFINITY;
  /** @type {number | undefined} */
  let meanWorkMs;
  let peakQueueMs = 0;
  /** @type {number[]} */
  let recentDelays = [];

  return {
    /** Return the number of requests that may be in flight. */
    getDepth: () => (performance.now() - lastResponseTime > EXPIRY_MS ? 1 : depth),
    /** Return the least time between two requests that overlap. */
    getSendIntervalMs: () => sendIntervalMs,
    reset() {
      depth = 1;
    },
    /**
     * @param {number} elapsedMs From the request to its response.
     * @param {string | null} serverTiming The response's Server-Timing header. Without it the depth is 1.
     * @param {boolean} wasSentAlone No earlier request of the queue was in flight, so none delayed this one.
     */
    recordResponse(elapsedMs, serverTiming, wasSentAlone) {
      const [queueMs, workMs] = ["queue", "work"].map((metric) => parseDuration(serverTiming, metric));
      if (Number.isNaN(queueMs + workMs)) return this.reset();
      const delayMs = Math.max(elapsedMs - queueMs - workMs, 0);
      recentDelays = [...recentDelays, delayMs].slice(-RECENT_SAMPLE_COUNT);
      const standingDelayMs = Math.min(...recentDelays);
      baseDelayMs = wasSentAlone ? standingDelayMs : Math.min(baseDelayMs, delayMs);
      meanWorkMs = SMOOTHING * workMs + (1 - SMOOTHING) * (meanWorkMs ?? workMs);
      peakQueueMs = queueMs + (1 - RECOVERY_SMOOTHING) * Math.max(peakQueueMs - queueMs, 0);

      const congestionMs = standingDelayMs - CONGESTION_RATIO * baseDelayMs;
      const bottleneckMs = Math.max(meanWorkMs + QUEUE_WEIGHT * peakQueueMs, congestionMs);
      const targetDepth = 1 + Math.round(baseDelayMs / Math.max(bottleneckMs, FRAME_MS));
      depth = Math.min(targetDepth, this.getDepth() + DEPTH_INCREMENT, MAX_CONNECTIONS);
      sendIntervalMs = Math.max(bottleneckMs, (baseDelayMs + workMs) / depth);
      lastResponseTime = performance.now();
    },
  };
}

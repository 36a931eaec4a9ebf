/** The HTTP client. Paths are relative, so any URL prefix works. */

import { createTranslator, getLanguage } from "./i18n.js";
import { createPipeline, MAX_CONNECTIONS } from "./pipeline.js";

const t = createTranslator("network");

const RETRY_DELAYS_MS = [150, 400, 800];
const RECONNECT_MS = 1000;
const MAX_RETRY_AFTER_MS = 10_000;
/** Transient failures are retried for this long before they are reported. A busy server is expected to recover. */
const SILENT_RETRY_MS = { busy: 15_000, unreachable: 3000 };
// Longer than any fit may take, so only a dead connection times out.
const REQUEST_TIMEOUT_MS = 20_000;
/** The routes that draw the board. The panels' routes leave the spare connections to them. */
const PIPELINED_PATHS = ["api/fit", "api/trace"];

/** A failed request. Its message is translated for the user. */
export class RequestError extends Error {
  /**
   * @param {number} status 0 if there was no response.
   * @param {any} [body] The server's JSON.
   * @param {number} [retryAfter] The seconds that a busy server asks for.
   */
  constructor(status, body, retryAfter = 0) {
    const transient = [0, 502, 503, 504].includes(status);
    super(body?.message ?? (transient ? t("offline") : t("failed", { status })));
    this.status = status;
    this.body = body;
    this.transient = transient;
    this.retryAfter = retryAfter;
  }
}

/**
 * @typedef {object} Options
 * @property {AbortSignal} [signal]
 * @property {string} [method]
 * @property {string} [token] Sent as a bearer token.
 * @property {boolean} [isPipelined] The transport must not wait for earlier responses before it sends the request.
 */
/** @typedef {(path: string, init: RequestInit & Pick<Options, "isPipelined">) => Promise<Response>} Transport */

/** @type {Transport} */
let transport = (path, init) => fetch(path, init);
/** The page's requests that await a response, including long polls. */
let activeFetchCount = 0;

/**
 * Send every request through `replacement` instead of `fetch`, for a page that has no server.
 * @param {Transport} replacement
 */
export function setTransport(replacement) {
  transport = replacement;
}

/** Create the retry policy for one run of transient failures: the delay after each, and when to report them. */
export function createBackoff() {
  const start = performance.now();
  let failureCount = 0;
  return {
    /** @param {RequestError} error */
    shouldReport: ({ retryAfter }) => performance.now() - start > SILENT_RETRY_MS[retryAfter ? "busy" : "unreachable"],
    /** @param {RequestError} error */
    wait({ retryAfter }) {
      const delayMs =
        Math.min(1000 * retryAfter, MAX_RETRY_AFTER_MS) || (RETRY_DELAYS_MS[failureCount++] ?? RECONNECT_MS);
      // Jitter, so that a classroom's clients do not all retry at once.
      return new Promise((resolve) => setTimeout(resolve, delayMs * (1 + Math.random() / 2)));
    },
  };
}

/**
 * Convert a rejection of `promise` to a RequestError with status 0, unless it is an abort.
 * @template T
 * @param {Promise<T>} promise
 */
export const wrapNetworkError = (promise) =>
  promise.catch((error) => {
    throw error.name === "AbortError" ? error : new RequestError(0);
  });

/**
 * @param {string} path
 * @param {unknown} body JSON, a Blob sent as it is, or undefined for a GET.
 * @param {Options} [options]
 */
export async function fetchOnce(path, body, { signal, method, token, isPipelined } = {}) {
  const isRawBody = body === undefined || body instanceof Blob;
  const responsePromise = transport(path, {
    method: method ?? (body === undefined ? "GET" : "POST"),
    headers: {
      "Accept-Language": getLanguage(),
      ...(!isRawBody && { "Content-Type": "application/json" }),
      ...(token && { Authorization: `Bearer ${token}` }),
    },
    body: isRawBody ? body : JSON.stringify(body),
    signal,
    isPipelined,
  });
  activeFetchCount++;
  const response = await wrapNetworkError(responsePromise).finally(() => activeFetchCount--);
  if (response.ok) return response;
  const retryAfter = Number(response.headers.get("Retry-After")) || 0;
  throw new RequestError(response.status, await response.json().catch(() => undefined), retryAfter);
}

/**
 * Send a request, and retry transient failures for up to SILENT_RETRY_MS.
 * @param {string} path
 * @param {unknown} body
 * @param {Options} [options]
 * @throws {RequestError}
 */
export async function sendWithRetry(path, body, options) {
  for (let backoff; ;) {
    try {
      return await fetchOnce(path, body, options);
    } catch (error) {
      if (!(error instanceof RequestError && error.transient)) throw error;
      backoff ??= createBackoff();
      if (backoff.shouldReport(error)) throw error;
      await backoff.wait(error);
    }
  }
}

/** @type {(path: string, body: unknown, options?: Options) => Promise<any>} */
export const postJson = async (path, body, options) =>
  wrapNetworkError((await sendWithRetry(path, body, options)).json());

/** @type {(path: string, options?: Options) => Promise<any>} */
export const getJson = (path, options) => postJson(path, undefined, options);

export const isServerUp = () =>
  fetchOnce("healthz", undefined).then(
    () => true,
    () => false,
  );

/**
 * Yield the objects of an NDJSON response as they arrive.
 * @param {string} path
 * @param {unknown} body
 * @param {Options} [options]
 * @returns {AsyncGenerator<any>}
 */
export async function* streamJsonLines(path, body, options) {
  const response = await sendWithRetry(path, body, options);
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  if (!reader) return;
  let partialLine = "";
  try {
    for (let done = false; !done;) {
      const chunk = await wrapNetworkError(reader.read());
      done = chunk.done;
      const lines = (partialLine + (chunk.value ?? "\n")).split("\n");
      partialLine = lines.pop() ?? "";
      for (const line of lines.filter(Boolean)) {
        options?.signal?.throwIfAborted();
        yield JSON.parse(line);
      }
    }
  } finally {
    reader.cancel().catch(() => undefined);
  }
}

/**
 * Create a queue for `path` with at most one pending request, which a newer one replaces. A response is never delivered
 * after that of a newer request. Transient failures are retried until there is a response.
 * @template {{body: unknown}} QueuedRequest
 * @param {string} path One of PIPELINED_PATHS may have several active requests, and any other has one.
 * @param {object} handlers
 * @param {(responseBody: any, request: QueuedRequest, isCurrent: boolean) => void} handlers.onResponse
 *   `isCurrent` is false if a newer request has been enqueued.
 * @param {(error: RequestError) => void} handlers.onError A `transient` one is being retried.
 * @param {number} [handlers.abortTimeoutMs] Superseded requests are aborted this long after the last `enqueue`.
 */
export function createRequestQueue(path, { onResponse, onError, abortTimeoutMs = 400 }) {
  /** @typedef {{request: QueuedRequest, index: number}} Entry */
  const pipeline = createPipeline();
  /** @type {Map<Entry, AbortController>} */
  const active = new Map();
  /** @type {Entry | null} */
  let pending = null;
  let [latestIndex, deliveredIndex] = [0, 0];
  let [abortTimer, sendTimer, lastSendTime] = [0, 0, 0];
  /** @type {ReturnType<typeof createBackoff> | null} */
  let backoff = null;
  let isBackingOff = false;

  function sendNext() {
    clearTimeout(sendTimer);
    if (!pending || isBackingOff) return;
    if (active.size) {
      if (!PIPELINED_PATHS.includes(path) || active.size >= pipeline.getDepth()) return;
      if (activeFetchCount >= MAX_CONNECTIONS) return;
      const remainingMs = lastSendTime + pipeline.getSendIntervalMs() - performance.now();
      if (remainingMs >= 1) {
        sendTimer = setTimeout(sendNext, remainingMs);
        return;
      }
    }
    const entry = pending;
    pending = null;
    send(entry);
  }

  /** @param {Entry} entry */
  async function send(entry) {
    const [controller, startTime, isPipelined] = [new AbortController(), performance.now(), active.size > 0];
    active.set(entry, controller);
    lastSendTime = startTime;
    const timeoutTimer = setTimeout(() => controller.abort(new RequestError(0)), REQUEST_TIMEOUT_MS);
    let responseBody;
    let failure;
    try {
      const response = await fetchOnce(path, entry.request.body, { signal: controller.signal, isPipelined });
      responseBody = await wrapNetworkError(response.json());
      pipeline.recordResponse(performance.now() - startTime, response.headers.get("Server-Timing"), !isPipelined);
    } catch (error) {
      failure = error;
      pipeline.reset();
    }
    clearTimeout(timeoutTimer);
    // An aborted entry has been removed already.
    if (!active.delete(entry) || entry.index < deliveredIndex) return sendNext();
    if (failure instanceof RequestError && failure.transient) return scheduleRetry(entry, failure);
    const isCurrent = entry.index === latestIndex;
    if (isCurrent || !failure) deliveredIndex = entry.index;
    backoff = null;
    // The server computes the next request while this response is rendered.
    sendNext();
    if (responseBody) onResponse(responseBody, entry.request, isCurrent);
    else if (isCurrent && failure instanceof RequestError) onError(failure);
  }

  /** @type {(entry: Entry, error: RequestError) => void} */
  function scheduleRetry(entry, error) {
    if (entry.index === latestIndex) pending = entry;
    // Requests that fail together share one delay.
    if (isBackingOff) return;
    isBackingOff = true;
    backoff ??= createBackoff();
    backoff.wait(error).then(() => {
      isBackingOff = false;
      sendNext();
    });
    if (backoff.shouldReport(error)) onError(error);
  }

  function abortSuperseded() {
    for (const [entry, controller] of active) {
      if (entry.index === latestIndex) continue;
      active.delete(entry);
      controller.abort();
    }
    sendNext();
  }

  return {
    /** @param {QueuedRequest} request */
    enqueue(request) {
      pending = { request, index: ++latestIndex };
      // Restarted by every request, so that a long drag still gets responses. An abort also closes a connection.
      clearTimeout(abortTimer);
      abortTimer = setTimeout(abortSuperseded, abortTimeoutMs);
      sendNext();
    },
    /** Abort the active requests and discard the pending one. */
    close() {
      [pending, backoff] = [null, null];
      latestIndex++;
      abortSuperseded();
    },
  };
}

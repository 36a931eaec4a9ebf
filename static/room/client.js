/** Requests to one room, and the long poll for its snapshots. */

import { createBackoff, fetchOnce, RequestError, wrapNetworkError } from "../core/network.js";

/** @import { RoomSnapshot } from "./snapshot.js" */
/** @typedef {{code: string, token?: string}} Credentials */

const WRITE_TIMEOUT_MS = 15_000;
/** The server answers a poll within 25 s, so only a dead connection times out. */
const POLL_TIMEOUT_MS = 35_000;

/**
 * @param {string} code
 * @param {string} [suffix]
 */
export const getRoomPath = (code, suffix = "") => `api/rooms/${encodeURIComponent(code)}${suffix}`;

/**
 * @param {unknown} error
 * @returns {error is RequestError}
 */
export const isRetryable = (error) =>
  error instanceof RequestError && (error.transient || error.status === 429 || error.status >= 500);

/** Return the `reason` of a 409 response. @param {unknown} error */
export const getConflictReason = (error) => (error instanceof RequestError ? error.body?.reason : undefined);

/**
 * Send one request, and return its JSON.
 * @param {Credentials} credentials
 * @param {string} method
 * @param {string} suffix Of the room's path.
 * @param {unknown} [body]
 * @param {{timeoutMs?: number, controller?: AbortController}} [options]
 * @returns {Promise<any>}
 * @throws {RequestError} With status 0 after `timeoutMs`.
 */
export async function sendRoomRequest({ code, token }, method, suffix, body, options = {}) {
  const { timeoutMs = WRITE_TIMEOUT_MS, controller = new AbortController() } = options;
  const timer = setTimeout(() => controller.abort(new RequestError(0)), timeoutMs);
  try {
    const response = await fetchOnce(getRoomPath(code, suffix), body, { method, token, signal: controller.signal });
    return await wrapNetworkError(response.json());
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Poll the room until the returned function is called, or the server refuses the token or the code.
 * @param {Credentials} credentials
 * @param {object} handlers
 * @param {(snapshot: RoomSnapshot) => void} handlers.onSnapshot
 * @param {(isOffline: boolean) => void} handlers.onConnectionChange
 * @param {(error: RequestError) => void} handlers.onClose
 */
export function pollRoom(credentials, { onSnapshot, onConnectionChange, onClose }) {
  const lifetime = new AbortController();
  let controller = new AbortController();
  /** @type {ReturnType<typeof createBackoff> | null} */
  let backoff = null;
  let query = "";

  async function pollOnce() {
    controller = new AbortController();
    const previousQuery = query;
    // After a failure the next request returns at once, which shows that the connection is back.
    query = "";
    try {
      const options = { timeoutMs: previousQuery ? POLL_TIMEOUT_MS : WRITE_TIMEOUT_MS, controller };
      const snapshot = await sendRoomRequest(credentials, "GET", previousQuery, undefined, options);
      if (backoff) onConnectionChange(false);
      [query, backoff] = [`?after=${snapshot.version}`, null];
      if (!lifetime.signal.aborted) onSnapshot(snapshot);
    } catch (error) {
      if (isRetryable(error)) {
        backoff ??= createBackoff();
        if (!navigator.onLine || backoff.shouldReport(error)) onConnectionChange(true);
        await backoff.wait(error);
      } else if (error instanceof RequestError) {
        lifetime.abort();
        onClose(error);
      } else if (!controller.signal.aborted) reportError(error);
    }
  }

  // The connection of a phone that has slept or changed network may be dead without an error.
  const restartPoll = () => document.hidden || controller.abort();
  const { signal } = lifetime;
  document.addEventListener("visibilitychange", restartPoll, { signal });
  for (const type of ["online", "offline"]) addEventListener(type, restartPoll, { signal });
  (async () => {
    while (!signal.aborted) await pollOnce();
  })();

  return () => {
    lifetime.abort();
    controller.abort();
  };
}

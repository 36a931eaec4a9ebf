/** The page's requests as messages to the kernel. */

/** @import { Transport } from "../core/network.js" */
/** @import { SendRequest } from "./widget.js" */

/** After this long without a response, a request no longer delays the next. */
const LOST_REQUEST_MS = 15_000;

/**
 * Create a transport that sends one request at a time, apart from pipelined ones. The kernel cannot cancel a request,
 * so the others wait here, where those that are aborted cost nothing.
 * @param {SendRequest} sendRequest
 * @returns {Transport}
 */
export function createKernelTransport(sendRequest) {
  /** @type {Promise<unknown>} */
  let queueTail = Promise.resolve();
  return (path, { body, headers, signal, isPipelined }) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      signal?.addEventListener("abort", () => reject(signal.reason));
      const language = new Headers(headers).get("Accept-Language") ?? undefined;

      /** @param {(value?: unknown) => void} release */
      function send(release) {
        if (signal?.aborted) return release();
        const timer = setTimeout(release, LOST_REQUEST_MS);
        sendRequest(path, typeof body === "string" ? body : undefined, language)
          .then(({ content, ...init }) => resolve(new Response(content, init)))
          .catch(reject)
          .finally(() => {
            clearTimeout(timer);
            release();
          });
      }

      const completion = isPipelined ? new Promise(send) : queueTail.then(() => new Promise(send));
      queueTail = queueTail.then(() => completion);
    });
}

/** A participant's writes, stored until a snapshot includes them. Each is idempotent, so it is repeated freely. */

import { createBackoff } from "../core/network.js";
import { readStorage, writeStorage } from "../core/storage.js";
import { getConflictReason, isRetryable, sendRoomRequest } from "./client.js";

/** @import { Credentials } from "./client.js" */
/** @import { RequestError } from "../core/network.js" */
/** @import { RoomSnapshot } from "./snapshot.js" */
/**
 * @typedef {object} Write
 * @property {string} path In the room, such as "/submission". A later write replaces one with the same path.
 * @property {number} round
 * @property {Record<string, any>} [body] Absent for a DELETE.
 * @property {number} [version] The room's version after the write, once the server has accepted it.
 */

/**
 * @param {Credentials} credentials
 * @param {{onChange: () => void, onReject: (error: unknown) => void}} handlers
 */
export function createOutbox(credentials, { onChange, onReject }) {
  const stored = readStorage("localStorage", "outbox");
  /** @type {Write[]} */
  let writes = stored?.token === credentials.token ? stored.writes : [];
  let [snapshotVersion, isSending] = [0, false];

  /** @param {Write[]} next */
  function setWrites(next) {
    writes = next.filter(({ version = Number.POSITIVE_INFINITY }) => version > snapshotVersion);
    writeStorage("localStorage", "outbox", { token: credentials.token, writes });
  }

  const findUnsent = () => writes.find(({ version }) => version === undefined);

  async function flush() {
    if (isSending) return;
    isSending = true;
    let backoff = null;
    for (let write = findUnsent(); write; write = findUnsent()) {
      const { path, round, body } = write;
      try {
        const response = await sendRoomRequest(credentials, body ? "PUT" : "DELETE", path, body && { ...body, round });
        [write.version, backoff] = [response.version, null];
        setWrites(writes);
      } catch (error) {
        // A write made before a pause is delivered after it.
        if (isRetryable(error) || getConflictReason(error) === "paused") {
          backoff ??= createBackoff();
          await backoff.wait(/** @type {RequestError} */ (error));
          continue;
        }
        setWrites(writes.filter((other) => other !== write));
        onReject(error);
      }
      onChange();
    }
    isSending = false;
  }

  return {
    /** @param {Write} write */
    enqueue(write) {
      setWrites([...writes.filter(({ path }) => path !== write.path), write]);
      onChange();
      flush();
    },
    /** Discard the writes that `snapshot` includes, and send the others. @param {RoomSnapshot} snapshot */
    acknowledge({ version }) {
      snapshotVersion = version;
      setWrites(writes);
      flush();
    },
    /** List the writes of `round` that the latest snapshot does not include. @param {number} round */
    listPending: (round) => writes.filter((write) => write.round === round),
    clear: () => setWrites([]),
  };
}

/** Return a random id. `crypto.randomUUID` is missing on plain HTTP, which a classroom's network uses. */
export const createRandomId = () =>
  Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36).padStart(7, "0")).join("");

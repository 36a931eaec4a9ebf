/** The room that this tab hosts. It runs whatever panel is open. Its token is in browser storage, never in the state. */

import { setFitCoverage } from "../core/fitting.js";
import { createTranslator } from "../core/i18n.js";
import { postJson, RequestError, sendWithRetry } from "../core/network.js";
import { readStorage, writeStorage } from "../core/storage.js";
import { getState } from "../core/store.js";
import { downloadBlob } from "../transfer/files.js";
import { combineCleanups, loadStyles } from "../ui/dom.js";
import { showErrorToast, showToast } from "../ui/toast.js";
import { buildActivityRequest } from "./activity-request.js";
import { getConflictReason, getRoomPath, pollRoom } from "./client.js";
import { startRoundBoard } from "./host-board.js";
import { createIndicator } from "./indicator.js";
import { createRandomId } from "./outbox.js";
import { buildSharedState, widenForParticipants } from "./publisher.js";

/** @import { ActivityOptions } from "./activity-request.js" */
/** @import { Credentials } from "./client.js" */
/** @import { RoundBoard } from "./host-board.js" */
/** @import { Activity, RoomSnapshot } from "./snapshot.js" */
/**
 * @typedef {object} HostedRoom
 * @property {Credentials} credentials
 * @property {RoomSnapshot | null} snapshot
 * @property {RoundBoard | null} board
 * @property {boolean} isOffline
 * @property {boolean} loadsBoard Whether the next round's board replaces the one on the screen.
 * @property {() => void} stop
 */

loadStyles(new URL("./room.css", import.meta.url));

const t = createTranslator("roomHost");

/** @type {HostedRoom | null} */
let room = null;
/** @type {Set<() => void>} */
const listeners = new Set();

export const getHostedRoom = () => room;

function notifyListeners() {
  for (const listener of [...listeners]) listener();
}

/** @param {() => void} listener */
export function subscribeToRoom(listener) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** @returns {Credentials | null} The room that this browser last hosted and has not ended. */
export const getResumableRoom = () => readStorage("localStorage", "host");

/** @param {RoomSnapshot} snapshot */
function acceptSnapshot(snapshot) {
  if (!room || snapshot.version < (room.snapshot?.version ?? 0)) return;
  const isNewRound = snapshot.round !== room.snapshot?.round;
  room.snapshot = snapshot;
  if (isNewRound) {
    room.board?.stop();
    const actions = {
      credentials: room.credentials,
      reveal: () => updateRoom({ revealed: true }).catch(showErrorToast),
      remove: (/** @type {string} */ path) => removeFromRoom(path).catch(showErrorToast),
    };
    room.board = startRoundBoard(snapshot, actions, room.loadsBoard);
    room.loadsBoard = true;
  } else room.board?.update(snapshot);
  notifyListeners();
}

/** @param {{hasEnded: boolean}} options Otherwise another tab has taken the room. */
function stopHosting({ hasEnded }) {
  if (hasEnded && getResumableRoom()?.code === room?.credentials.code) writeStorage("localStorage", "host", null);
  writeStorage("sessionStorage", "host", null);
  room?.stop();
  room?.board?.stop();
  room = null;
  setFitCoverage(null);
  notifyListeners();
}

/**
 * @param {Credentials} credentials
 * @param {boolean} [loadsBoard]
 */
export function startHosting({ code, token }, loadsBoard = true) {
  if (room) return;
  const credentials = { code, token };
  writeStorage("sessionStorage", "host", credentials);
  // A new `tab` value raises a storage event in any other tab that hosts this room, so only one publishes.
  writeStorage("localStorage", "host", { ...credentials, tab: createRandomId() });
  const controller = new AbortController();
  /** @param {StorageEvent} event */
  const yieldToOtherTab = ({ key }) => {
    if (!key?.endsWith(".host") || getResumableRoom()?.code !== code) return;
    stopHosting({ hasEnded: false });
    showToast(t("movedToOtherTab"));
  };
  addEventListener("storage", yieldToOtherTab, { signal: controller.signal });
  const stopPolling = pollRoom(credentials, {
    onSnapshot: acceptSnapshot,
    onConnectionChange(isOffline) {
      if (room) room.isOffline = isOffline;
      notifyListeners();
    },
    onClose() {
      stopHosting({ hasEnded: true });
      showToast(t("ended"));
    },
  });
  const indicator = createIndicator(code);
  const unsubscribe = subscribeToRoom(() => indicator.update(room?.snapshot?.participant_count ?? 0, room?.isOffline));
  const stop = combineCleanups(() => controller.abort(), stopPolling, unsubscribe, indicator.remove);
  room = { credentials, snapshot: null, board: null, isOffline: false, loadsBoard, stop };
  setFitCoverage(widenForParticipants);
  notifyListeners();
}

/** Continue the room that this tab hosted before a reload. */
export function restoreHosting() {
  const credentials = readStorage("sessionStorage", "host");
  if (credentials) startHosting(credentials, false);
}

export async function openRoom() {
  startHosting(await postJson("api/rooms", { activity: "follow", state: buildSharedState(getState()) }));
}

/**
 * @param {string} method
 * @param {string} suffix Of the room's path.
 * @param {unknown} [body]
 */
function sendAsHost(method, suffix, body) {
  if (!room) throw new Error(t("ended"));
  const { code, token } = room.credentials;
  return sendWithRetry(getRoomPath(code, suffix), body, { method, token });
}

const refreshSnapshot = async () => acceptSnapshot(await (await sendAsHost("GET", "")).json());

/** @param {{paused?: boolean, revealed?: boolean, locked?: boolean}} changes */
export async function updateRoom(changes) {
  await sendAsHost("PATCH", "", { ...changes, round: room?.snapshot?.round });
  await refreshSnapshot();
}

/** @param {string} path Of a participant, a point or a submission. */
export const removeFromRoom = async (path) => sendAsHost("DELETE", path);

export const downloadResults = async () => downloadBlob(await (await sendAsHost("GET", "/results.csv")).blob(), "csv");

/** Stop a `points` round and put all its points on the board, since the server deletes them with the round. */
async function collectPoints() {
  if (room?.snapshot?.activity !== "points") return;
  await updateRoom({ paused: true });
  if (!room.board?.isShown()) room.board?.show();
}

/**
 * @param {Activity} activity
 * @param {ActivityOptions} options
 */
export async function startActivity(activity, options) {
  const wasCollecting = room?.snapshot?.activity === "points" && !room.snapshot.paused;
  await collectPoints();
  try {
    await sendAsHost("PUT", "/activity", { ...buildActivityRequest(activity, options), round: room?.snapshot?.round });
  } catch (error) {
    // A retry of a request that did succeed finds the next round.
    if (getConflictReason(error) !== "stale_round") {
      if (wasCollecting) await updateRoom({ paused: false });
      throw error;
    }
  }
  await refreshSnapshot();
}

export async function endRoom() {
  await collectPoints();
  try {
    await sendAsHost("DELETE", "");
  } catch (error) {
    if (!(error instanceof RequestError && error.status === 404)) throw error;
  }
  stopHosting({ hasEnded: true });
}

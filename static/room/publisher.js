/** Publishing the host's board with its one fit, which every participant draws. */

import { computeFrame } from "../board/frame.js";
import { extendViewToPoints } from "../board/shared-view.js";
import { getLessonBaseline } from "../core/link.js";
import { createBackoff } from "../core/network.js";
import { redactForLink, removeTable } from "../core/redaction.js";
import { hasSameProjection } from "../core/slice.js";
import { getFit, getSession, getState, watch } from "../core/store.js";
import { getProjectedLesson, subscribeToProjection } from "../lessons/projection.js";
import { combineCleanups } from "../ui/dom.js";
import { showErrorToast } from "../ui/toast.js";
import { getConflictReason, isRetryable, sendRoomRequest } from "./client.js";

/** @import { State } from "../core/state.js" */
/** @import { Credentials } from "./client.js" */

const PUBLISH_INTERVAL_MS = 200;
/** The tallest and the widest board that participant.css gives a participant. */
const PARTICIPANT_BOXES = [
  { width: 300, height: 400 },
  { width: 900, height: 600 },
];

/**
 * Widen `visible` to include what a participant's screen shows of the state's view.
 * @param {number[][]} visible
 */
export function widenForParticipants(visible, state = getState()) {
  const shared = { ...state, view: extendViewToPoints(state, visible) };
  const views = [visible, ...PARTICIPANT_BOXES.map((box) => computeFrame(shared, box).visible)];
  return visible.map((_, axis) => [
    Math.min(...views.map((view) => view[axis][0])),
    Math.max(...views.map((view) => view[axis][1])),
  ]);
}

/**
 * Return `state` without its panels and unused columns and, if its solution is hidden, without what could reveal that.
 * @param {State} state
 * @returns {State}
 */
export function buildSharedState(state) {
  const shared = {
    ...removeTable(redactForLink(state)),
    panel: null,
    panels: {},
    comparison: [],
    otherDimension: null,
    otherTasks: {},
  };
  // Fixed lines, since a pinned board would be fitted again by each participant.
  const traced = getSession().pinnedLines;
  const isTraced = traced?.pinned === shared.pinned && hasSameProjection(traced.state, state);
  const lines = isTraced ? traced.paths : (shared.pinned?.lines ?? []);
  return {
    ...shared,
    view: extendViewToPoints(state, getSession().visible),
    exercise: null,
    pinned: shared.pinned && { label: shared.pinned.label, lines },
  };
}

/** Return the board to publish with its fit, or null while the fit is that of another board. */
function getPublishableBoard() {
  const [state, { status, result }] = [getState(), getFit()];
  if (redactForLink(state).display.hidden || status === "failed") return { state, fit: null };
  if (result && status === "current") return { state, fit: result.response };
  // In a drag the fit is always one step behind, so the board of that step is published.
  if (result?.state.display !== state.display) return null;
  return { state: result.state, fit: result.response };
}

/**
 * Publish the board after each change, with one request in flight and at most one per PUBLISH_INTERVAL_MS.
 * @param {Credentials} credentials
 * @param {number} round
 * @param {(state: State) => Record<string, unknown> | null} getSettings For `panels.room`. Null skips this board.
 */
export function startPublishing(credentials, round, getSettings) {
  let [isActive, isDirty, isSending, publishedJson, hasReported] = [true, false, false, "", false];

  async function publish() {
    const board = getPublishableBoard();
    const settings = board && getSettings(board.state);
    if (!board || !settings) return;
    const projected = getProjectedLesson();
    const { panel, panels } = getLessonBaseline() ?? {};
    // The lesson's own panel, as its file gives it, opens for a student who explores.
    const lesson = projected?.id === board.state.lesson ? { ...projected, panel, panels } : null;
    const body = {
      round,
      fit: board.fit,
      state: { ...buildSharedState(board.state), panels: { room: { ...settings, lesson } } },
    };
    const json = JSON.stringify(body);
    if (json === publishedJson) return;
    publishedJson = "";
    await sendRoomRequest(credentials, "PUT", "/board", body);
    [publishedJson, hasReported] = [json, false];
    await new Promise((resolve) => setTimeout(resolve, PUBLISH_INTERVAL_MS));
  }

  async function schedule() {
    isDirty = true;
    if (isSending) return;
    isSending = true;
    // The store's other listeners run first, and mark the fit as pending.
    await Promise.resolve();
    for (let backoff = null; isDirty && isActive;) {
      isDirty = false;
      try {
        await publish();
        backoff = null;
      } catch (error) {
        if (isRetryable(error)) {
          isDirty = true;
          backoff ??= createBackoff();
          await backoff.wait(error);
        } else if (isActive && !hasReported && getConflictReason(error) !== "stale_round") {
          hasReported = true;
          showErrorToast(error);
        }
      }
    }
    isSending = false;
  }

  return combineCleanups(
    watch(({ state, session, fit }) => [state, fit, session.pinnedLines], schedule),
    subscribeToProjection(schedule),
    () => {
      isActive = false;
    },
  );
}

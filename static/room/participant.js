/** A participant's page: the board with one instruction. The address stays #room=<code>, and no board is stored. */

import { setTapHandler } from "../board/input-mode.js";
import { setOverlay } from "../board/overlays.js";
import { setFittingSuspended } from "../core/fitting.js";
import { createTranslator } from "../core/i18n.js";
import { ROOMS } from "../core/manifest.js";
import { RequestError } from "../core/network.js";
import { setSession, updateState, watch } from "../core/store.js";
import { createButton } from "../ui/controls.js";
import { getById, h, loadStyles, setChildren, setText, waitForStyles } from "../ui/dom.js";
import { showErrorToast, showToast } from "../ui/toast.js";
import { reloadUserPage } from "../ui/url-sync.js";
import { getConflictReason, pollRoom } from "./client.js";
import { clearMembership, createJoinForm, normaliseCode, readMembership } from "./join.js";
import { createOutbox } from "./outbox.js";
import { startFollowing, startPoints } from "./participant-board.js";
import { startMargin, startSolve, startSupport } from "./participant-questions.js";
import { formatCode, formatName } from "./snapshot.js";

/** @import { Credentials } from "./client.js" */
/** @import { ActivityView, StartActivity } from "./participant-screen.js" */
/** @import { Activity, RoomSnapshot } from "./snapshot.js" */

loadStyles(new URL("./room.css", import.meta.url));
loadStyles(new URL("./participant.css", import.meta.url));

const t = createTranslator("room");

/** @type {Record<Activity, StartActivity>} */
const ACTIVITY_STARTERS = {
  follow: startFollowing,
  points: startPoints,
  margin: startMargin,
  support: startSupport,
  solve: startSolve,
};

const root = document.documentElement;
const instruction = h("p", { id: "room-instruction", role: "status" });
const [actions, footer] = [h("div"), h("section", { id: "room-footer", class: "stack" })];
let stopGate = () => {};

/**
 * Show a screen in place of the board.
 * @param {() => import("../ui/dom.js").Child} render Called again when the language changes.
 */
function showGate(render) {
  stopGate();
  root.dataset.room = "gate";
  const leave = () => createButton(t("ownBoard"), reloadUserPage, { class: "button quiet" });
  stopGate = watch(
    ({ session }) => [session.language],
    () => setChildren(footer, h("h2", null, t("title")), render(), leave()),
  );
}

/** @param {Credentials} credentials */
function enterRoom(credentials) {
  history.replaceState(null, "", `#room=${credentials.code}`);
  showGate(() => h("p", { class: "hint", role: "status" }, t("connecting")));
  /** @type {RoomSnapshot | null} */
  let snapshot = null;
  /** @type {ActivityView | null} */
  let view = null;
  let [viewKey, isOffline] = ["", false];
  const [identity, delivery] = [h("bdi"), h("p", { id: "room-delivery", class: "hint" })];
  const outbox = createOutbox(credentials, { onChange: render, onReject: reportRejection });

  /** @param {unknown} error */
  function reportRejection(error) {
    if (["stale_round", "revealed"].includes(getConflictReason(error))) showToast(t("tooLate"));
    // The poll reports a removal and the room's end.
    else if (!(error instanceof RequestError && [401, 404].includes(error.status))) showErrorToast(error);
  }

  function stopView() {
    view?.stop?.();
    view = null;
    setOverlay("room", null);
    setTapHandler(() => {}, { locksView: true });
    setFittingSuspended(true);
  }

  /** @param {RoomSnapshot} current */
  function startView({ activity, round }) {
    stopGate();
    stopView();
    root.dataset.room = "board";
    root.dataset.activity = activity;
    view = ACTIVITY_STARTERS[activity]({
      render,
      send: (path, body) => outbox.enqueue({ path, body, round }),
      listPending: () => outbox.listPending(round),
    });
    const leave = createButton(t("leave"), reloadUserPage, { class: "button quiet" });
    setChildren(actions, view.action);
    setChildren(footer, view.element, delivery, h("div", { class: "row spread hint" }, identity, leave));
  }

  function render() {
    if (!snapshot) return;
    const key = `${snapshot.round} ${root.lang}`;
    if (key !== viewKey) {
      viewKey = key;
      startView(snapshot);
    }
    const text = view?.update(snapshot) ?? "";
    const isPaused = snapshot.paused && !snapshot.revealed;
    setText(instruction, isOffline ? t("offline") : isPaused ? t("paused") : text);
    instruction.parentElement?.classList.toggle("warning", isOffline || isPaused);
    setText(identity, `${formatName(snapshot.participant)} · ${formatCode(snapshot.code)}`);
    const isSending = outbox.listPending(snapshot.round).length > 0;
    const hasSent = snapshot.submission && !snapshot.revealed;
    setText(delivery, isSending ? t("sending") : hasSent ? t("sent") : "");
  }

  pollRoom(credentials, {
    onSnapshot(next) {
      snapshot = next;
      outbox.acknowledge(next);
      render();
    },
    onConnectionChange(value) {
      isOffline = value;
      render();
    },
    onClose({ status }) {
      snapshot = null;
      stopView();
      outbox.clear();
      clearMembership();
      showGate(() => h("p", { class: "note", role: "alert" }, t(status === 401 ? "removed" : "ended")));
    },
  });
  watch(({ session }) => [session.language, session.visible], render);
}

/**
 * @param {string} linkCode The value of #room=, which is empty if the code is to be typed.
 * @param {() => void} startPage
 */
export async function startParticipantPage(linkCode, startPage) {
  const code = normaliseCode(linkCode);
  root.dataset.room = "gate";
  addEventListener("hashchange", () => location.reload());
  await waitForStyles();
  setSession({ projector: false });
  setFittingSuspended(true);
  updateState({ points: [] }, { undoable: false });
  getById("workspace").before(h("section", { id: "room-bar" }, instruction, actions));
  getById("workspace").after(footer);
  startPage();
  const membership = readMembership(code);
  if (!ROOMS.enabled) showGate(() => h("p", { class: "note" }, t("disabled")));
  else if (membership) enterRoom(membership);
  else showGate(() => createJoinForm(code, enterRoom));
}

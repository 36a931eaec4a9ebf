/** The room panel: opening or joining a room, and the host's controls. */

import { createTranslator } from "../core/i18n.js";
import { watch } from "../core/store.js";
import { isLoopback, renderServingAdvice } from "../transfer/serving-advice.js";
import { createButton, createCheckbox } from "../ui/controls.js";
import { combineCleanups, h, setChildren, setText } from "../ui/dom.js";
import { showErrorToast } from "../ui/toast.js";
import { writeUrl } from "../ui/url-sync.js";
import { createActivityForm } from "./activity-form.js";
import { askConfirmation } from "./dialogs.js";
import * as host from "./host.js";
import { renderParticipants, renderResults } from "./host-results.js";
import { createInvitation } from "./invitation.js";
import { createJoinForm } from "./join.js";
import { formatCode, isQuestion } from "./snapshot.js";

/** @import { Child } from "../ui/dom.js" */
/** @import { RoomSnapshot } from "./snapshot.js" */

const t = createTranslator("roomHost");
const getActivityTitle = createTranslator("roomActivities");

/** @param {HTMLElement} element */
function mountLobby(element) {
  const resumable = host.getResumableRoom();
  const openButton = createButton(t("open"), open, { class: "button primary" });

  async function open() {
    openButton.disabled = true;
    await host.openRoom().catch(showErrorToast);
    openButton.disabled = false;
  }

  setChildren(
    element,
    h("h3", null, t("forLecturer")),
    h("p", null, t("intro")),
    h(
      "div",
      { class: "row" },
      openButton,
      resumable && createButton(t("resume", { code: formatCode(resumable.code) }), () => host.startHosting(resumable)),
    ),
    h("h3", null, t("forStudent")),
    createJoinForm("", async ({ code }) => {
      await writeUrl();
      location.assign(`#room=${code}`);
    }),
  );
  return combineCleanups();
}

/**
 * Create a function that renders into `element` only when its `inputs` have changed, which keeps the focus.
 * @param {HTMLElement} element
 */
function createRenderer(element) {
  let renderedKey = "";
  return (/** @type {unknown[]} */ inputs, /** @type {() => Child} */ render) => {
    const key = JSON.stringify(inputs);
    if (key !== renderedKey) setChildren(element, render());
    renderedKey = key;
  };
}

/**
 * @param {HTMLElement} element
 * @param {RoomSnapshot} initial
 */
function mountControls(element, initial) {
  let snapshot = initial;
  const sendUpdate = (/** @type {Parameters<typeof host.updateRoom>[0]} */ changes) =>
    host.updateRoom(changes).catch(showErrorToast).finally(render);
  const invitation = createInvitation(snapshot.code);
  const title = h("h3");
  const pause = createButton("", () => sendUpdate({ paused: !snapshot.paused }), { id: "pause-room" });
  const reveal = createButton(t("reveal"), () => sendUpdate({ revealed: true }), {
    class: "button primary",
    id: "reveal-room",
  });
  const save = createButton(t("saveCsv"), () => host.downloadResults().catch(showErrorToast));
  const offline = h("p", { class: "note error", role: "alert" }, t("offline"));
  const showBoard = createButton(t("showBoard"), () => host.getHostedRoom()?.board?.show());
  const [results, list] = [h("div", { class: "stack", id: "room-results" }), h("ul", { class: "room-participants" })];
  const [updateResults, updateList] = [results, list].map(createRenderer);
  const lock = createCheckbox({ label: t("lock"), onChange: (locked) => sendUpdate({ locked }) });
  const participants = h(
    "details",
    { class: "disclosure", id: "room-participants", ontoggle: render },
    h("summary", null, t("participantList")),
    lock.element,
    list,
  );
  const confirmEnd = () => askConfirmation(t("confirmEnd"), t("end"), () => host.endRoom().catch(showErrorToast));

  function render() {
    const room = host.getHostedRoom();
    if (!room?.snapshot) return;
    snapshot = room.snapshot;
    const { activity, paused, revealed, points, submissions, participant_count: count } = snapshot;
    invitation.update(count);
    invitation.element.classList.toggle("compact", activity !== "follow");
    setText(title, getActivityTitle(activity));
    setText(pause, t(paused ? "continue" : "pause"));
    pause.classList.toggle("primary", paused);
    pause.hidden = revealed || activity === "follow";
    reveal.hidden = revealed || !isQuestion(activity);
    save.hidden = activity !== "solve";
    offline.hidden = !room.isOffline;
    showBoard.hidden = room.board?.isShown() ?? true;
    lock.set(snapshot.locked);
    updateResults([activity, revealed, points.length, submissions.length, count, snapshot.results], () =>
      renderResults(snapshot),
    );
    if (!participants.open) return;
    updateList([snapshot.participants, points, submissions.map(({ participant }) => participant)], () =>
      renderParticipants(snapshot),
    );
  }

  setChildren(
    element,
    invitation.element,
    offline,
    createActivityForm(snapshot.activity),
    h("div", { class: "row room-round" }, title, pause, reveal),
    showBoard,
    results,
    participants,
    h("div", { class: "row spread" }, createButton(t("end"), confirmEnd, { id: "end-room" }), save),
    isLoopback() && renderServingAdvice(t("reopen")),
  );
  return combineCleanups(
    host.subscribeToRoom(render),
    watch(({ state }) => [state.lesson, state.exercise, state.points], render),
    invitation.close,
  );
}

/** @param {HTMLElement} element */
export function mount(element) {
  let [mountedView, unmount] = ["", combineCleanups()];

  function selectView() {
    const room = host.getHostedRoom();
    const view = room?.snapshot ? "controls" : room ? "connecting" : "lobby";
    if (view === mountedView) return;
    unmount();
    [mountedView, unmount] = [view, combineCleanups()];
    if (room?.snapshot) unmount = mountControls(element, room.snapshot);
    else if (room) setChildren(element, h("p", { class: "hint" }, t("connecting")));
    else unmount = mountLobby(element);
  }

  host.restoreHosting();
  selectView();
  return combineCleanups(host.subscribeToRoom(selectView), () => unmount());
}

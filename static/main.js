/** The entry point of the served page. */

import { readStorage } from "./core/storage.js";
import { startEmbed } from "./shell/embed.js";
import { startPage } from "./shell/page.js";
import { startPreferences } from "./shell/preferences.js";
import { showErrorToast } from "./ui/toast.js";
import { startUrlSync } from "./ui/url-sync.js";
import { trackUserBoard } from "./ui/user-board.js";

/** @type {import("./ui/url-sync.js").LinkHandlers} */
const LINK_HANDLERS = {
  lesson: async (parameters) => (await import("./lessons/navigation.js")).openLessonLink(parameters),
  exercise: async (parameters) => (await import("./exercises/link.js")).openExerciseLink(parameters),
};

/** @param {boolean} allowsRooms */
async function startUserPage(allowsRooms) {
  trackUserBoard();
  // A participant's page has no URL synchronisation, so it starts afresh and leaves the user's board stored.
  await startUrlSync({ ...LINK_HANDLERS, ...(allowsRooms && { room: async () => location.reload() }) });
  startPage();
  if (allowsRooms && readStorage("sessionStorage", "host"))
    import("./room/host.js").then((host) => host.restoreHosting()).catch(showErrorToast);
}

const embeddedControls = new URLSearchParams(location.search).get("embed");
const roomCode = new URLSearchParams(location.hash.slice(1)).get("room");
if (embeddedControls !== null) startEmbed(embeddedControls.split(","));
startPreferences();
if (roomCode === null || embeddedControls !== null) startUserPage(embeddedControls === null);
else import("./room/participant.js").then((room) => room.startParticipantPage(roomCode, startPage), showErrorToast);

/** The header's button for a hosted room: its code and participant count, and the way back to its panel. */

import { createTranslator } from "../core/i18n.js";
import { openPanel, watch } from "../core/store.js";
import { createButton } from "../ui/controls.js";
import { combineCleanups, getById, h, setText } from "../ui/dom.js";
import { formatCode } from "./snapshot.js";

const t = createTranslator("roomHost");

/** @param {string} code */
export function createIndicator(code) {
  const count = h("span");
  const button = createButton([h("b", null, formatCode(code)), count], () => openPanel("room"), {
    id: "room-indicator",
  });
  let status = { participantCount: 0, isOffline: false };

  function render() {
    const description = status.isOffline ? t("offline") : t("participants", { count: status.participantCount });
    setText(count, status.isOffline ? "!" : String(status.participantCount));
    button.classList.toggle("offline", status.isOffline);
    button.title = description;
    button.ariaLabel = t("indicator", { code: formatCode(code), description });
  }

  getById("preferences").before(button);
  return {
    update(/** @type {number} */ participantCount, isOffline = false) {
      status = { participantCount, isOffline };
      render();
    },
    remove: combineCleanups(
      watch(({ session }) => [session.language], render),
      () => button.remove(),
    ),
  };
}

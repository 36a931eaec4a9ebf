/** The hint on the opening board, which is shown until this browser's first edit. */

import { createTranslator } from "../core/i18n.js";
import { createInitialState } from "../core/state.js";
import { readStorage, writeStorage } from "../core/storage.js";
import { getState, subscribe } from "../core/store.js";
import { isEditable } from "./input-mode.js";

const t = createTranslator("notices");

let isFirstVisit = false;

/** Call once the state has loaded. A link or a lesson has its own purpose, and gets no hint. */
export function startFirstVisitHint() {
  const opening = getState();
  isFirstVisit =
    !readStorage("localStorage", "visited") && JSON.stringify(opening) === JSON.stringify(createInitialState());
  if (!isFirstVisit) return;
  const stop = subscribe(() => {
    const { points, model, lesson, panel, display } = getState();
    const isUnedited = points === opening.points && model === opening.model && display === opening.display;
    if (isUnedited && lesson === null && !panel) return;
    isFirstVisit = false;
    writeStorage("localStorage", "visited", true);
    stop();
  });
}

/** @returns {import("./notices.js").Notice | null} */
export const getFirstVisitHint = () =>
  isFirstVisit && isEditable()
    ? { text: t("firstVisit"), action: [t("startLessons"), () => location.assign("#lesson=1")] }
    : null;

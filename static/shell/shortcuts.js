/** Keys, drops and pastes that work anywhere on the page. */

import { isEditable } from "../board/input-mode.js";
import { isEmbedded } from "../core/embedding.js";
import { isFittingSuspended } from "../core/fitting.js";
import { getSession, redo, selectPoint, undo } from "../core/store.js";
import { isInField } from "../ui/dom.js";
import { showErrorToast } from "../ui/toast.js";
import { toggleProjector, toggleSolution } from "./preferences.js";

/** @param {Blob} blob */
const importBlob = (blob) =>
  import("../transfer/import.js").then((importer) => importer.importFile(blob)).catch(showErrorToast);

/** @param {KeyboardEvent} event */
function getKeyAction(event) {
  const key = event.key.toLowerCase();
  // A board whose fit comes from a live room is not the user's to change.
  if (isFittingSuspended()) return undefined;
  if (event.ctrlKey || event.metaKey) return { z: event.shiftKey ? redo : undo, y: redo }[key];
  if (isEmbedded()) return key === "escape" ? () => selectPoint(null) : undefined;
  const handleEscape =
    getSession().selected === null && getSession().projector ? toggleProjector : () => selectPoint(null);
  return { h: toggleSolution, p: toggleProjector, escape: handleEscape }[key];
}

export function startShortcuts() {
  addEventListener("keydown", (event) => {
    const isOnSlider = event.target instanceof HTMLInputElement && ["range", "radio"].includes(event.target.type);
    if (event.defaultPrevented || event.altKey || !event.key || (isInField(event) && !isOnSlider)) return;
    const runAction = getKeyAction(event);
    if (!runAction || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    runAction();
  });

  if (isEmbedded()) return;

  addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
  addEventListener("drop", (event) => {
    const file = event.dataTransfer?.files[0];
    if (!file || event.defaultPrevented) return;
    event.preventDefault();
    if (isEditable()) importBlob(file);
  });
  addEventListener("paste", (event) => {
    // A spreadsheet also puts an image of its cells on the clipboard, so text has priority.
    const text = event.clipboardData?.getData("text/plain") ?? "";
    const blob = text.trim() ? new Blob([text]) : event.clipboardData?.files[0];
    const hasMultipleCells = /[\t\n]/.test(text.trim()) && !(event.target instanceof HTMLTextAreaElement);
    if (!blob || !isEditable() || event.defaultPrevented || (isInField(event) && !hasMultipleCells)) return;
    event.preventDefault();
    importBlob(blob);
  });
}

import { h } from "./dom.js";

/** @import { Attributes, Child } from "./dom.js" */

/**
 * Show a dialog that is removed when it closes.
 * @param {Attributes} attributes
 * @param {(close: () => void) => Child} render
 */
export function showDialog(attributes, render) {
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { ...attributes, onclose: () => dialog.remove() },
    render(() => dialog.close()),
  );
  document.body.appendChild(dialog).showModal();
}

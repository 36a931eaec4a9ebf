/** The room panel's modal dialogs. */

import { createTranslator } from "../core/i18n.js";
import { createButton } from "../ui/controls.js";
import { showDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";

const t = createTranslator("roomHost");

/**
 * @param {string} question
 * @param {string} label Of the button that confirms.
 * @param {() => unknown} onConfirm
 */
export function askConfirmation(question, label, onConfirm) {
  showDialog({ class: "room-confirmation", "aria-label": label }, (close) => [
    h("p", null, question),
    h(
      "div",
      { class: "row" },
      createButton(t("cancel"), close),
      createButton(
        label,
        () => {
          close();
          onConfirm();
        },
        { class: "button primary" },
      ),
    ),
  ]);
}

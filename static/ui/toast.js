/** A temporary message at the bottom of the page. */

import { createTranslator } from "../core/i18n.js";
import { isServerUp, RequestError } from "../core/network.js";
import { getById, h, setChildren } from "./dom.js";

const t = createTranslator("toast");

const DURATION_MS = 6000;
const OUTAGE_POLL_MS = 2500;
let timer = 0;

/**
 * @param {string} message
 * @param {{error?: boolean, action?: {label: string, run: () => void}}} [options]
 *   An error stays until it is dismissed or replaced.
 */
export function showToast(message, { error = false, action } = {}) {
  const dismiss = () => setChildren(getById("toasts"));
  const runAction = () => {
    dismiss();
    action?.run();
  };
  setChildren(
    getById("toasts"),
    h(
      "div",
      { class: error ? "toast error" : "toast" },
      h("span", null, message),
      action && h("button", { type: "button", onclick: runAction }, action.label),
      h("button", { type: "button", "aria-label": t("dismiss"), onclick: dismiss }, "✕"),
    ),
  );
  clearTimeout(timer);
  if (!error) timer = setTimeout(dismiss, DURATION_MS);
}

/**
 * Show `error`. A transient RequestError is dismissed once the server responds again.
 * @param {unknown} error
 */
export function showErrorToast(error) {
  showToast(error instanceof Error ? error.message : String(error), { error: true });
  if (!(error instanceof RequestError && error.transient)) return;
  const element = getById("toasts").firstElementChild;
  const poll = setInterval(async () => {
    if (element?.isConnected && !(await isServerUp())) return;
    clearInterval(poll);
    element?.remove();
  }, OUTAGE_POLL_MS);
}

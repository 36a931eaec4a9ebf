/** The warning for links that open only on this computer. */

import { createTranslator } from "../core/i18n.js";
import { h } from "../ui/dom.js";

const t = createTranslator("share");

export const isLoopback = () => /^(.+\.)?localhost$|^127(\.\d+){3}$|^\[::1?\]$|^0\.0\.0\.0$/.test(location.hostname);

/** @param {string} lastStep What to do once the page is open at a network address. */
export function renderServingAdvice(lastStep) {
  const host = location.hostname;
  const needsRestart = !("listensPublicly" in document.documentElement.dataset);
  return h(
    "div",
    { class: "note warning stack" },
    h("p", null, t("loopback", { host })),
    needsRestart && [h("p", null, t("serve")), h("code", null, "--host 0.0.0.0")],
    h("p", null, lastStep),
  );
}

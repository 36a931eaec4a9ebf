/** The page as a compact board in another site's frame, with only the chosen controls. */

import { hasControl, setEmbeddedControls } from "../core/embedding.js";
import { createTranslator } from "../core/i18n.js";
import { buildLink } from "../core/link.js";
import { getState, watchThrottled } from "../core/store.js";
import { getById, h, setChildren } from "../ui/dom.js";

const t = createTranslator("embed");

/**
 * Call before the page starts.
 * @param {string[]} names Among EMBEDDABLE_CONTROLS.
 */
export function startEmbed(names) {
  setEmbeddedControls(names);
  document.documentElement.classList.add("embedded");
  for (const id of ["header", "results"]) getById(id).hidden = true;
  getById("toolbar").hidden = !hasControl("tools");
  getById("readout").hidden = !hasControl("readout");
  getById("controls").hidden = !(
    /** @type {const} */ (["learner", "kernel", "parameters", "examples"]).some(hasControl)
  );
}

/**
 * Mount the link to the same board on the whole page.
 * @param {HTMLElement} element
 */
export function mountPageLink(element) {
  const link = h("a", { target: "_blank", rel: "noopener", title: t("open"), "aria-label": t("open") }, "MarginLab ↗");
  setChildren(element, link);
  return watchThrottled(
    ({ state }) => [state],
    async ({ state }) => {
      const url = await buildLink(state);
      if (state === getState()) link.href = url ?? "./";
    },
  );
}

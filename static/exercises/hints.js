/** The hints of a generated exercise. Each is requested only when the student asks for it. */

import { createTranslator } from "../core/i18n.js";
import { postJson } from "../core/network.js";
import { getPanelSettings, getState, setPanelSettings } from "../core/store.js";
import { renderBlock } from "../solution/typeset.js";
import { createButton } from "../ui/controls.js";
import { h, setText } from "../ui/dom.js";
import { showErrorToast } from "../ui/toast.js";

/** @typedef {{title: string, blocks: import("../solution/typeset.js").Block[]}} Hint */

const t = createTranslator("exercise");

/** @type {(hint: Hint, number: number) => HTMLElement} */
const renderHint = ({ title, blocks }, number) =>
  h(
    "section",
    { class: "step", tabindex: -1 },
    h("h3", null, `${number}. ${title}`),
    h("div", { class: "step-body" }, blocks.map(renderBlock)),
  );

/**
 * @param {import("./link.js").ExerciseId} id
 * @param {AbortSignal} signal
 */
export function createHints({ kind, seed, index }, signal) {
  const list = h("div", { class: "steps typeset", id: "hints" });
  const button = createButton(t("firstHint"), showNextHint, { id: "next-hint" });
  let isLoading = false;

  /** Show the first `count` hints, and return whether that succeeded. @param {number} count */
  async function loadHints(count) {
    if (isLoading) return false;
    isLoading = true;
    try {
      const body = { kind, seed, index, count, notation: getState().notation };
      /** @type {{hints: Hint[], total: number}} */
      const { hints, total } = await postJson("api/exercises/hints", body, { signal });
      list.append(...hints.map((hint, row) => renderHint(hint, row + 1)).slice(list.childElementCount));
      setText(button, t("nextHint", { number: hints.length + 1, total }));
      button.hidden = hints.length >= total;
      return !signal.aborted;
    } catch (error) {
      if (!signal.aborted) showErrorToast(error);
      return false;
    } finally {
      isLoading = false;
    }
  }

  async function showNextHint() {
    if (!(await loadHints(list.childElementCount + 1))) return;
    setPanelSettings("practice", { hintCount: list.childElementCount });
    const hint = /** @type {HTMLElement} */ (list.lastElementChild);
    if (button.hidden) hint.focus({ preventScroll: true });
    element.scrollIntoView({ block: "end" });
    hint.scrollIntoView({ block: "nearest" });
  }

  const element = h("div", { class: "stack hints" }, list, button);
  list.ariaLive = "polite";
  const { hintCount } = getPanelSettings("practice", { hintCount: 0 });
  if (hintCount > 0) loadHints(hintCount);
  return element;
}

/** The open exercise: its question and answer form and, if it allows Reveal, its hints and worked solution. */

import { createTranslator } from "../core/i18n.js";
import { getPanelTitle } from "../core/panels.js";
import { getState, watch } from "../core/store.js";
import { mount as mountCheck } from "../solution/check.js";
import { mount as mountWorked } from "../solution/worked.js";
import { createButton } from "../ui/controls.js";
import { combineCleanups, h, loadStyles, setChildren } from "../ui/dom.js";
import { showErrorToast } from "../ui/toast.js";
import { createHints } from "./hints.js";
import { leaveExercise } from "./link.js";
import { createPracticeControls } from "./practice-controls.js";
import { renderQuestion } from "./question.js";

loadStyles(new URL("./exercises.css", import.meta.url));

const t = createTranslator("exercise");

/**
 * Mount the worked solution in `element` while the solution is revealed.
 * @param {HTMLElement} element
 */
function mountSolution(element) {
  let unmount = combineCleanups();
  const stop = watch(
    ({ state }) => [state.display.hidden],
    ({ state }) => {
      unmount();
      const body = h("div", { class: "stack" });
      setChildren(element, h("h2", null, getPanelTitle("worked")), body);
      element.hidden = state.display.hidden;
      unmount = element.hidden ? combineCleanups() : mountWorked(body);
    },
  );
  return combineCleanups(stop, () => unmount());
}

/**
 * Show the exercise that is open now. Mount it again when `state.exercise` changes.
 * @param {HTMLElement} element
 */
export function mountExercise(element) {
  const state = getState();
  if (!state.exercise) return combineCleanups();
  const { kind, seed, index, allowsReveal, isPractice } = state.exercise;
  const controller = new AbortController();
  const { signal } = controller;
  const [answer, solution] = [h("div", { class: "stack" }), h("div", { class: "stack", id: "exercise-solution" })];
  const leaveButton = createButton(t("leave"), () => leaveExercise().catch(showErrorToast));
  setChildren(
    element,
    renderQuestion(state, signal),
    answer,
    allowsReveal && kind !== null && seed !== null && index !== null && createHints({ kind, seed, index }, signal),
    isPractice && createPracticeControls(signal),
    h("div", { class: "row", id: "leave-exercise" }, leaveButton, h("span", { class: "hint" }, t("locked"))),
    solution,
  );
  return combineCleanups(() => controller.abort(), mountCheck(answer), mountSolution(solution));
}

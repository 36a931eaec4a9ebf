/** The practice panel: the open exercise, or else the choice of a kind to practise. */

import { createTranslator } from "../core/i18n.js";
import { getPanelTitle } from "../core/panels.js";
import { watch } from "../core/store.js";
import { combineCleanups, getById, h, setChildren, setText } from "../ui/dom.js";
import { mountExercise } from "./exercise-view.js";
import { getKindName } from "./kinds.js";
import { createPracticeControls } from "./practice-controls.js";

const t = createTranslator("exercise");

/** @param {import("../core/state.js").Exercise | null} exercise */
function formatTitle(exercise) {
  if (!exercise) return getPanelTitle("practice");
  const { kind, index } = exercise;
  if (kind === null) return t("title");
  return index === null
    ? `${t("title")} · ${getKindName(kind)}`
    : t("numberedTitle", { number: index + 1, kind: getKindName(kind) });
}

/** @param {HTMLElement} element */
function mountIntroduction(element) {
  const controller = new AbortController();
  setChildren(element, h("p", null, t("practiceIntro")), createPracticeControls(controller.signal));
  return () => controller.abort();
}

/** @param {HTMLElement} element */
export function mount(element) {
  let unmount = combineCleanups();
  const stop = watch(
    ({ state }) => [state.exercise],
    ({ state: { exercise } }) => {
      unmount();
      setText(getById("panel-title"), formatTitle(exercise));
      unmount = exercise ? mountExercise(element) : mountIntroduction(element);
    },
  );
  return combineCleanups(stop, () => unmount());
}

/** The controls that start the next practice exercise. */

import { createTranslator } from "../core/i18n.js";
import { EXERCISES } from "../core/manifest.js";
import { readStorage, writeStorage } from "../core/storage.js";
import { getState } from "../core/store.js";
import { createButton } from "../ui/controls.js";
import { getById, h } from "../ui/dom.js";
import { showErrorToast } from "../ui/toast.js";
import { writeUrl } from "../ui/url-sync.js";
import { createKindField, createRandomSeed, resolveKind } from "./kinds.js";
import { buildExerciseState, fetchExercise, pushState } from "./link.js";

const t = createTranslator("exercise");

/**
 * Exercises of one kind and seed differ from each other, so the seed changes only after its last index.
 * @param {string} kind
 */
function getNextId(kind) {
  const { kind: currentKind, seed = null, index = null } = getState().exercise ?? {};
  const continues = currentKind === kind && seed !== null && index !== null && index < EXERCISES.maxIndex;
  return continues ? { kind, seed, index: index + 1 } : { kind, seed: createRandomSeed(), index: 0 };
}

/** @param {AbortSignal} signal */
export function createPracticeControls(signal) {
  const { exercise } = getState();
  let kind = resolveKind(exercise?.kind ?? readStorage("sessionStorage", "practiceKind"));
  const button = createButton(t(exercise ? "next" : "start"), openNextExercise, {
    class: exercise ? "button" : "button primary",
    id: "next-exercise",
  });

  async function openNextExercise() {
    button.disabled = true;
    try {
      const generated = await fetchExercise(getNextId(kind), { signal });
      await writeUrl();
      if (signal.aborted) return;
      writeStorage("sessionStorage", "practiceKind", kind);
      await pushState(buildExerciseState(generated, { allowsReveal: true, isPractice: true }));
      getById("panel-title").focus({ preventScroll: true });
      getById("panel").scrollTo(0, 0);
      scrollTo(0, 0);
    } catch (error) {
      if (!signal.aborted) showErrorToast(error);
    }
    button.disabled = false;
  }

  const kindField = createKindField(kind, (value) => {
    kind = value;
  });
  return h("div", { class: "practice-controls" }, kindField, button);
}

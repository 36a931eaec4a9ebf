/** The open lesson: its text, its tasks, the answer that a step reveals, and the lecturer's notes. */

import { buildProbeFields, pickProblem } from "../core/fit-request.js";
import { createTranslator } from "../core/i18n.js";
import { createRequestQueue } from "../core/network.js";
import { getState, watch } from "../core/store.js";
import { buildMachineRequest } from "../solution/machine.js";
import { createButton } from "../ui/controls.js";
import { combineCleanups, getById, h, setChildren } from "../ui/dom.js";
import { fetchLesson, getLessonLink, getLessonPath, listWarnings, setSolutionHidden } from "./navigation.js";
import { setProjectedLesson } from "./projection.js";
import { createProse, isControl } from "./prose.js";

/** @import { Lesson, LessonContent } from "./navigation.js" */

const t = createTranslator("lessons");

/** The factors by which the type may shrink, so that a projected lesson needs no scrolling. */
const TEXT_SCALES = [1, 0.95, 0.9, 0.85, 0.8];

/** @type {Record<string, string>} For the file's `controls`. Any other name is that of a collapsible section. */
const CONTROL_SELECTORS = { slider: "#model input[type=range]:enabled", weights: "#normalise" };

/**
 * Scroll the column of controls, and never the page, to those that a lesson refers to.
 * @param {string} name
 */
function scrollToControls(name) {
  const column = getById("controls");
  const target = column.querySelector(CONTROL_SELECTORS[name] ?? `#fold-${name}`);
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement?.closest("details")) fold.open = true;
  column.scrollTop = 0;
  if (target) column.scrollTop = target.getBoundingClientRect().bottom - column.getBoundingClientRect().bottom + 8;
}

export function createArticle() {
  const host = getById("lesson");
  const [title, warningList] = [h("h2", { "aria-live": "polite" }), h("div")];
  const parts = {
    text: createProse(h("div", { class: "lesson-text" }), "p"),
    tasks: createProse(h("ul"), "li"),
    answer: createProse(h("div"), "p"),
    notes: createProse(h("div"), "p"),
  };
  const revealButton = createButton(t("showAnswer"), () => takeStep(1), { class: "button quiet", id: "show-answer" });
  const taskBox = h(
    "div",
    { class: "note" },
    h("div", { class: "row spread" }, h("h3", null, t("tasks")), revealButton),
    parts.tasks.element,
  );
  const answerBox = h(
    "div",
    { class: "note good", id: "answer", tabindex: -1 },
    h("h3", null, t("answer")),
    parts.answer.element,
  );
  const notesBox = h(
    "details",
    { class: "disclosure", id: "notes" },
    h("summary", null, t("notes")),
    parts.notes.element,
  );
  const content = h(
    "div",
    { class: "lesson-words typeset", hidden: true },
    parts.text.element,
    taskBox,
    answerBox,
    notesBox,
  );
  const element = h("article", null, title, warningList, content);

  /** @type {Lesson | undefined} */
  let lesson;
  /** @type {LessonContent | undefined} */
  let renderedTexts;
  let [isRevealed, wasHidden, hadControls] = [false, false, true];
  let stopLiveUpdates = combineCleanups();
  let latestShowId = 0;

  /** Shrink the type until the lesson fits its column and, failing that, let the answer replace the explanation. */
  function fitText() {
    const fits = (/** @type {number} */ scale) => {
      element.style.setProperty("--text-scale", String(scale));
      return host.scrollHeight <= host.clientHeight + 1;
    };
    parts.text.element.hidden = false;
    if (!document.documentElement.classList.contains("projector")) return void fits(1);
    if (TEXT_SCALES.some(fits) || answerBox.hidden) return;
    parts.text.element.hidden = true;
    TEXT_SCALES.some(fits);
  }

  function updateProjection() {
    if (!lesson || !renderedTexts) return;
    const { text, tasks, answer } = renderedTexts;
    setProjectedLesson({ id: lesson.id, title: lesson.title, text, tasks, answer: isRevealed ? answer : [] });
  }

  function renderStep() {
    updateProjection();
    answerBox.hidden = !isRevealed || !lesson?.answer.length;
    revealButton.hidden = isRevealed || !lesson?.answer.length;
    fitText();
  }

  /**
   * Go from the question to its answer and the solution, or back. Returns false if there is no such step.
   * @param {number} offset
   */
  function takeStep(offset) {
    const isHidden = getState().display.hidden;
    if (!lesson || lesson.id !== getState().lesson || element.hidden) return false;
    if (offset > 0 ? isRevealed || !(isHidden || lesson.answer.length) : !isRevealed) return false;
    const hadFocus = document.activeElement === revealButton;
    isRevealed = offset > 0;
    if (isRevealed) wasHidden = isHidden;
    if (wasHidden) setSolutionHidden(!isRevealed);
    renderStep();
    if (hadFocus) answerBox.focus({ preventScroll: true });
    if (!answerBox.hidden) answerBox.scrollIntoView({ block: "nearest" });
    return true;
  }

  /** @type {(shown: Lesson, texts: LessonContent) => void} */
  function render(shown, texts) {
    for (const [name, part] of Object.entries(parts)) part.render(texts[/** @type {keyof LessonContent} */ (name)]);
    renderedTexts = texts;
    if (lesson === shown) updateProjection();
    if (lesson === shown) return host.scrollHeight > host.clientHeight + 1 ? fitText() : undefined;
    [lesson, isRevealed, element.dataset.lesson] = [shown, false, shown.id];
    setChildren(title, h("a", { href: getLessonLink(shown.link), title: t("link") }, shown.title));
    content.hidden = notesBox.open = false;
    taskBox.hidden = !shown.tasks.length && !shown.answer.length;
    notesBox.hidden = !shown.notes.length;
    const hasOwnControls = [...shown.text, ...shown.tasks].some(({ runs }) => runs.some(isControl));
    getById("workspace").classList.toggle("needs-controls", !hasOwnControls);
    host.scrollTo(0, 0);
    // In one column the header makes way for the lesson's controls.
    scrollTo(0, getById("header").offsetHeight);
    renderStep();
    document.fonts.ready.then(fitText);
    scrollToControls(shown.controls);
  }

  /** @param {Lesson} shown */
  function startLiveUpdates(shown) {
    const queue = createRequestQueue(getLessonPath(shown.id), {
      onResponse: (texts) => render(shown, texts),
      onError: () => render(shown, shown),
    });
    return combineCleanups(
      queue.close,
      watch(
        (snapshot) => [...pickProblem(snapshot), snapshot.state.display.hidden, snapshot.state.display.machine],
        ({ state }) => {
          const hidden = state.display.hidden;
          queue.enqueue({ body: { ...buildMachineRequest(state).body, ...buildProbeFields(state), hidden } });
        },
      ),
    );
  }

  /** Show the lesson `id`, or only stop updating if there is none. @param {string | null} id */
  async function show(id) {
    const showId = ++latestShowId;
    stopLiveUpdates();
    if (!id) return getById("workspace").classList.add("needs-controls");
    try {
      const shown = { ...(await fetchLesson(id)) };
      const warnings = await listWarnings(shown);
      if (showId !== latestShowId) return;
      setChildren(
        warningList,
        warnings.map((warning) => h("p", { class: "note warning" }, warning)),
      );
      if (shown.live || getState().notation !== "course") stopLiveUpdates = startLiveUpdates(shown);
      else render(shown, shown);
    } catch (error) {
      delete element.dataset.lesson;
      [lesson, content.hidden] = [undefined, true];
      getById("workspace").classList.add("needs-controls");
      setChildren(title);
      setChildren(warningList, h("p", { class: "note error" }, /** @type {Error} */ (error).message));
    }
  }

  const resizeObserver = new ResizeObserver(() => {
    // The column of controls can be shown after the lesson has opened.
    const hasControls = getById("controls").clientHeight > 0;
    if (lesson && hasControls && !hadControls) scrollToControls(lesson.controls);
    hadControls = hasControls;
    requestAnimationFrame(fitText);
  });
  for (const id of ["controls", "lesson"]) resizeObserver.observe(getById(id));

  const close = combineCleanups(
    watch(
      ({ state }) => [state.lesson],
      ({ state }) => show(state.lesson),
    ),
    // Hiding the solution returns to the question, since the answer would give it away.
    watch(
      ({ state }) => [state.display.hidden],
      ({ state }) => {
        isRevealed &&= !state.display.hidden;
        renderStep();
      },
    ),
    ...Object.values(parts).map((part) => part.close),
    () => {
      latestShowId += 1;
      stopLiveUpdates();
      resizeObserver.disconnect();
    },
  );

  function resetStep() {
    isRevealed = false;
    renderStep();
  }

  return { element, takeStep, resetStep, close };
}

/** The lesson list, and the moves between lessons and their steps. */

import { registerAction } from "../core/actions.js";
import { createTranslator } from "../core/i18n.js";
import { getState, updateState, watch } from "../core/store.js";
import { createButton } from "../ui/controls.js";
import { combineCleanups, h, isInField, loadStyles, setChildren } from "../ui/dom.js";
import { createIcon } from "../ui/icons.js";
import { showErrorToast } from "../ui/toast.js";
import { createArticle } from "./article.js";
import { fetchLessonList, getLessonLink, leaveLessons, openLesson } from "./navigation.js";

/** @import { Entry } from "./navigation.js" */

loadStyles(new URL("./lessons.css", import.meta.url));

const t = createTranslator("lessons");

/** @type {Record<string, number>} A clicker sends one pair or the other. */
const KEY_OFFSETS = { PageDown: 1, PageUp: -1, ArrowRight: 1, ArrowLeft: -1 };

/** @type {(() => void) | undefined} Defined while the lessons are mounted. */
let toggleList;

export function showLessonList() {
  if (getState().lesson && toggleList) toggleList();
  else updateState({ lesson: getState().lesson ?? "" }, { undoable: false });
}

/** @param {HTMLElement} element */
export function mount(element) {
  /** @type {Entry[]} */
  let entries = [];
  /** The lesson being opened, so that two quick presses advance by two lessons, and a clicker passes a broken one. */
  let target = getState().lesson;
  let isListing = false;

  /** @type {(name: "previous" | "next" | "close", label: string, onclick: () => unknown) => HTMLButtonElement} */
  const createIconButton = (name, label, onclick) =>
    createButton(createIcon(name), onclick, { class: "button quiet icon", "aria-label": label, title: label });
  const resetLesson = () => goToLesson(getState().lesson ?? "");
  const previous = createIconButton("previous", t("previous"), () => moveByLessons(-1));
  const next = createIconButton("next", t("next"), () => moveByLessons(1));
  const positionButton = createButton("", () => toggleList?.(), { class: "button quiet" });
  const reset = createButton(t("reset"), resetLesson, { class: "button quiet" });
  const heading = h("h2", null, t("lessons"));
  const navigation = h("div", { class: "lesson-moves" }, previous, positionButton, next, reset);
  const list = h("ol");
  const contents = h("nav", { "aria-label": t("lessons") }, h("p", { class: "hint" }, t("kept")), list);
  const article = createArticle();
  element.className = "lessons";
  setChildren(
    element,
    h("div", { class: "lesson-bar" }, heading, navigation, createIconButton("close", t("leave"), leaveLessons)),
    contents,
    article.element,
  );

  /** @param {string} id */
  async function goToLesson(id) {
    target = id;
    try {
      await openLesson(id);
      isListing = false;
      article.resetStep();
    } catch (error) {
      showErrorToast(error);
    }
    updateNavigation();
  }

  /** @type {(from: string | null, offset: number) => Entry | undefined} */
  function findNeighbour(from, offset) {
    const usable = entries.filter((entry) => !entry.problem || entry.id === from);
    return usable[usable.findIndex(({ id }) => id === from) + offset];
  }

  /** @param {number} offset */
  function moveByLessons(offset) {
    const entry = findNeighbour(target, offset);
    if (entry) goToLesson(entry.id);
  }

  function updateNavigation() {
    const { lesson } = getState();
    const number = entries.findIndex(({ id }) => id === lesson) + 1;
    contents.hidden = Boolean(lesson) && !isListing;
    article.element.hidden = !contents.hidden;
    heading.hidden = Boolean(lesson);
    navigation.hidden = !lesson;
    positionButton.textContent = number ? t("place", { number, total: entries.length }) : t("lessons");
    positionButton.ariaLabel = t("all", { place: positionButton.textContent });
    positionButton.ariaExpanded = String(!contents.hidden);
    // A disabled button would drop the keyboard's focus.
    previous.ariaDisabled = String(!findNeighbour(lesson, -1));
    next.ariaDisabled = String(!findNeighbour(lesson, 1));
    for (const [index, item] of [...list.children].entries()) item.ariaCurrent = index + 1 === number ? "true" : null;
    if (contents.hidden && contents.contains(document.activeElement)) next.focus({ preventScroll: true });
  }

  /** @param {Entry} entry */
  function renderEntry({ id, title, problem }) {
    if (problem) return h("li", null, h("p", { class: "note error" }, problem));
    const onclick = (/** @type {MouseEvent} */ event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      goToLesson(id);
    };
    return h("li", null, h("a", { href: getLessonLink(id), onclick }, title));
  }

  /** @param {KeyboardEvent} event */
  function handleKey(event) {
    const offset = KEY_OFFSETS[event.key];
    const isModified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    const isArrow = event.key?.startsWith("Arrow");
    const isScrollable = event.target instanceof Element && event.target.matches(".scroll");
    if (!offset || isModified || event.defaultPrevented || (isArrow && (isInField(event) || isScrollable))) return;
    // In a live room, only the host moves through the lesson.
    if (document.querySelector("dialog[open], :root[data-room]")) return;
    event.preventDefault();
    if (target !== getState().lesson || !article.takeStep(offset)) moveByLessons(offset);
  }

  toggleList = () => {
    isListing = !isListing;
    updateNavigation();
  };
  fetchLessonList().then((found) => {
    entries = found;
    setChildren(list, entries.map(renderEntry));
    updateNavigation();
  }, showErrorToast);
  addEventListener("keydown", handleKey);

  return combineCleanups(
    article.close,
    registerAction("reset", resetLesson),
    watch(
      ({ state }) => [state.lesson],
      ({ state: { lesson } }) => {
        [target, isListing] = [lesson, false];
        updateNavigation();
      },
    ),
    () => {
      toggleList = undefined;
      removeEventListener("keydown", handleKey);
    },
  );
}

/** Opening, restoring and leaving lessons. */

import { createTranslator, getLanguage } from "../core/i18n.js";
import { applyLessonOptions, decodeState, findLessonFragment, setLessonBaseline } from "../core/link.js";
import { NOTATION } from "../core/manifest.js";
import { getJson } from "../core/network.js";
import { isPanel } from "../core/panels.js";
import { StateError } from "../core/schema.js";
import { computeStateView } from "../core/slice.js";
import { parseState } from "../core/state.js";
import { getState, setDisplay, updateState } from "../core/store.js";
import { navigateTo, writeUrl } from "../ui/url-sync.js";
import { takeUserBoard } from "../ui/user-board.js";
import { isControl } from "./prose.js";

/** @import { Paragraph } from "./prose.js" */
/** @typedef {{id: string, title: string, problem?: string}} Entry */
/** @typedef {Record<"text" | "tasks" | "answer" | "notes", Paragraph[]>} LessonContent */
/** @typedef {LessonContent & {id: string, link: string, title: string, live: boolean, controls: string, warnings: string[], state: string | Record<string, unknown>}} Lesson */

const t = createTranslator("lessonErrors");

/** @type {{language: string, lesson: Lesson} | undefined} */
let lastOpened;
let latestOpenId = 0;
/** Whether the user has hidden the solution, which then stays hidden from one lesson to the next. */
let keepsSolutionHidden = false;
/** @type {boolean | undefined} The `display.hidden` that a lesson last set. Any other value is the user's choice. */
let hiddenByLesson;

/** @param {string} id */
export const getLessonPath = (id) => `api/lessons/${encodeURIComponent(id)}`;
/** @param {string} id */
export const getLessonLink = (id) => `#${new URLSearchParams({ lesson: id })}`;

/** @returns {Promise<Entry[]>} */
export const fetchLessonList = async () => (await getJson("api/lessons")).lessons;

/**
 * The lesson that has just been opened is not fetched twice.
 * @param {string} id
 * @returns {Promise<Lesson>}
 */
export const fetchLesson = async (id) =>
  lastOpened?.lesson.id === id && lastOpened.language === getLanguage()
    ? lastOpened.lesson
    : getJson(getLessonPath(id));

/** @param {Lesson} lesson */
async function parseLessonState({ id, state: saved }) {
  try {
    const state = typeof saved === "string" ? await decodeState(saved) : parseState(saved);
    const hasView = typeof saved === "string" || "view" in saved;
    // The check would hide the solution as it opens, which would count as the reader's edit.
    const display = { ...state.display, hidden: state.display.hidden || state.panel === "check" };
    return { ...state, display, view: hasView ? state.view : computeStateView(state), lesson: id };
  } catch (error) {
    throw error instanceof StateError ? new StateError(t("broken", { id, cause: error.message })) : error;
  }
}

/**
 * List the non-fatal problems of the open lesson's file, and record its state as the baseline for short links.
 * @param {Lesson} lesson
 */
export async function listWarnings(lesson) {
  const { id, text, tasks, answer, notes } = lesson;
  const state = await parseLessonState(lesson);
  if (id === getState().lesson) setLessonBaseline(state, lesson.link);
  hiddenByLesson ??= state.display.hidden;
  const runs = [...text, ...tasks, ...answer, ...notes].flatMap((paragraph) => paragraph.runs);
  return [
    ...lesson.warnings,
    ...(state.panel === null || isPanel(state.panel) ? [] : [t("noPanel", { id, panel: state.panel })]),
    ...runs
      .filter((run) => run.control && !isControl(run))
      .map((run) => t("noControl", { id, control: run.text ?? "" })),
  ];
}

function recordUserChoice() {
  const { lesson, panel, display } = getState();
  // The check hides the solution by itself.
  if ((!lesson || display.hidden !== hiddenByLesson) && panel !== "check") keepsSolutionHidden = display.hidden;
}

/** Hide or reveal the solution for a step of this lesson only. @param {boolean} hidden */
export function setSolutionHidden(hidden) {
  recordUserChoice();
  hiddenByLesson = hidden;
  setDisplay({ hidden });
}

/**
 * Load the state of lesson `id`, as one undo step.
 * @param {string} id
 * @param {URLSearchParams} [link] The link that was followed. Otherwise a history entry is added, and the notation and
 *   a hidden solution carry over.
 */
export async function openLesson(id, link) {
  const openId = ++latestOpenId;
  /** @type {Lesson} */
  const lesson = await getJson(getLessonPath(id));
  const baseline = await parseLessonState(lesson);
  if (!link && openId === latestOpenId) await writeUrl();
  if (openId !== latestOpenId) return;
  if (link) keepsSolutionHidden = link.has("hidden");
  else recordUserChoice();
  const requested = link ? link.get("notation") : getState().notation === "course" ? null : getState().notation;
  const notation = NOTATION.names.find((name) => name === requested) ?? baseline.notation;
  const state = applyLessonOptions(baseline, notation, keepsSolutionHidden);
  hiddenByLesson = state.display.hidden;
  lastOpened = { language: getLanguage(), lesson };
  setLessonBaseline(baseline, lesson.link);
  navigateTo(state, { url: `#${findLessonFragment(state)}`, pushesHistory: !link });
}

/** Open a #lesson= link. Without an id it shows the list. @param {URLSearchParams} link */
export async function openLessonLink(link) {
  const id = link.get("lesson");
  if (id) await openLesson(id, link);
  else updateState({ lesson: getState().lesson ?? "" }, { undoable: false });
}

/** Close the lessons, and restore the user's board. */
export async function leaveLessons() {
  latestOpenId += 1;
  await writeUrl();
  const board = getState().lesson ? takeUserBoard() : null;
  if (board) navigateTo(board, { pushesHistory: true });
  else updateState({ lesson: null }, { undoable: false });
}

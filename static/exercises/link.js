/** Opening and leaving exercises, and their links: #exercise=<kind>.<seed>.<index>[&reveal=1][&notation=standard]. */

import { createTranslator } from "../core/i18n.js";
import { EXERCISES, LIMITS, NOTATION } from "../core/manifest.js";
import { postJson } from "../core/network.js";
import { renameDefaultClasses } from "../core/notation.js";
import { StateError } from "../core/schema.js";
import { createInitialState, parseState, VERSION } from "../core/state.js";
import { getState, replaceState } from "../core/store.js";
import { navigateTo, writeUrl } from "../ui/url-sync.js";
import { takeUserBoard } from "../ui/user-board.js";

/** @import { Exercise, State } from "../core/state.js" */
/** @typedef {{kind: string, seed: number, index: number}} ExerciseId */
/** @typedef {Pick<Exercise, "kind" | "seed" | "index"> & {state: Record<string, unknown>}} GeneratedExercise */

const t = createTranslator("exercise");

/** @param {ExerciseId} id */
const formatId = ({ kind, seed, index }) => `${kind}.${seed}.${index}`;

/**
 * @param {ExerciseId} id
 * @param {{allowsReveal: boolean, notation: string}} options
 */
export function buildExerciseFragment(id, { allowsReveal, notation }) {
  const options = { ...(allowsReveal && { reveal: "1" }), ...(notation !== "course" && { notation }) };
  return `#${new URLSearchParams({ exercise: formatId(id), ...options })}`;
}

/**
 * @param {ExerciseId} id
 * @param {import("../core/network.js").Options} [options]
 * @returns {Promise<GeneratedExercise>}
 */
export const fetchExercise = async ({ kind, seed, index }, options) =>
  (await postJson("api/exercises", { kind, seed, start: index, count: 1 }, options)).exercises[0];

/** @param {State} state */
const formatProblem = ({ points, model }) => JSON.stringify([points, model]);

/** @typedef {{allowsReveal?: boolean, isPractice?: boolean, notation?: State["notation"]}} ExerciseOptions */

/**
 * Build the state of a generated exercise. If it is already open, the typed answer is kept.
 * @param {GeneratedExercise} generated
 * @param {ExerciseOptions} options
 * @returns {State}
 */
export function buildExerciseState({ kind, seed, index, state: saved }, options) {
  const current = getState();
  const { allowsReveal, isPractice, notation = current.notation } = options;
  const board = parseState({ version: VERSION, ...saved, exercise: { kind, seed, index, allowsReveal, isPractice } });
  const isOpen = current.exercise && formatProblem(current) === formatProblem(board);
  return {
    ...board,
    notation,
    classes: renameDefaultClasses(board.classes, notation, board.notation),
    display: { ...board.display, hidden: true },
    panels: isOpen ? current.panels : board.panels,
  };
}

/**
 * Load a generated exercise with its answer form open, without touching the browser's history.
 * @param {GeneratedExercise} generated
 * @param {ExerciseOptions} [options]
 */
export const openExercise = (generated, options = {}) => replaceState(buildExerciseState(generated, options));

/** @param {URLSearchParams} link */
export async function openExerciseLink(link) {
  const [, kind, seed, index] = link.get("exercise")?.match(/^([a-z_]+)\.(\d+)\.(\d+)$/) ?? [];
  const id = { kind, seed: Number(seed), index: Number(index) };
  const isValid = EXERCISES.kinds.includes(kind) && id.seed <= LIMITS.seed && id.index <= EXERCISES.maxIndex;
  if (!isValid) throw new StateError(t("invalidLink"));
  const { hash } = location;
  const generated = await fetchExercise(id);
  // The user has followed another link during the request.
  if (location.hash !== hash) return;
  const notation = NOTATION.names.find((name) => name === link.get("notation")) ?? "course";
  const options = { allowsReveal: link.get("reveal") === "1", notation };
  navigateTo(buildExerciseState(generated, options), { url: buildExerciseFragment(id, options) });
}

/** Close the exercise, and restore the user's board. Back returns to the exercise and its typed answer. */
export async function leaveExercise() {
  await writeUrl();
  if (getState().exercise) await pushState(takeUserBoard() ?? createInitialState());
}

/**
 * Load `state` in a new history entry. Its URL is written at once, because Back needs the fragments to differ.
 * @param {State} state
 */
export function pushState(state) {
  navigateTo(state, { pushesHistory: true });
  return writeUrl();
}

/** The state as a URL fragment: "v1=", then its JSON, deflated (zlib) and in URL-safe base 64. */

import { createTranslator } from "./i18n.js";
import { LIMITS } from "./manifest.js";
import { renameDefaultClasses } from "./notation.js";
import { redactForLink } from "./redaction.js";
import { isObject, StateError } from "./schema.js";
import { BOARD_FIELDS, parseState, VERSION } from "./state.js";

/** @import { Board, Point, State } from "./state.js" */

const t = createTranslator("link");

/** Every current browser opens a URL of this length. */
export const MAX_FRAGMENT_LENGTH = 60_000;

/**
 * Return the fields of `value` that differ from `defaults`: a shorter link gives a less dense QR code.
 * @param {Record<string, unknown>} value
 * @param {Record<string, unknown>} defaults
 * @returns {Record<string, unknown>}
 */
const omitDefaults = (value, defaults) =>
  Object.fromEntries(
    Object.entries(value).flatMap(([name, field]) => {
      const defaultValue = defaults[name];
      if (JSON.stringify(field) === JSON.stringify(defaultValue)) return [];
      return [[name, isObject(field) && isObject(defaultValue) ? omitDefaults(field, defaultValue) : field]];
    }),
  );

/** @param {Point[]} points */
const compactPoints = (points) => points.map(({ test, ...point }) => (test ? { ...point, test } : point));

/**
 * A pinned board without the fields that it shares with the state.
 * @param {Board} board
 * @param {State} state
 * @param {State} defaults
 */
function compactBoard(board, state, defaults) {
  const model = omitDefaults(board.model, defaults.model);
  const compact = { ...board, points: compactPoints(board.points), model };
  const ownFields = BOARD_FIELDS.filter((field) => JSON.stringify(board[field]) !== JSON.stringify(state[field]));
  return { ...Object.fromEntries(ownFields.map((field) => [field, compact[field]])), machine: board.machine };
}

/**
 * Return the fragment, without its "#". It may be longer than MAX_FRAGMENT_LENGTH.
 * @param {State} state
 */
export async function encodeState(state) {
  const defaults = parseState({ version: VERSION });
  const pinned = state.pinned?.board
    ? { ...state.pinned, board: compactBoard(state.pinned.board, state, defaults) }
    : state.pinned;
  const changes = omitDefaults({ ...state, points: compactPoints(state.points), pinned }, defaults);
  const json = JSON.stringify({ version: VERSION, ...changes });
  const compressed = new Blob([json]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(compressed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `v${VERSION}=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/**
 * @param {string} fragment Without its "#".
 * @returns {Promise<State>}
 * @throws {StateError}
 */
export async function decodeState(fragment) {
  let json;
  try {
    const payload = decodeURIComponent(fragment).match(/^v\d+=([\w-]+)/)?.[1] ?? "";
    const binary = atob(payload.replaceAll("-", "+").replaceAll("_", "/"));
    const decompressed = new Blob([Uint8Array.from(binary, (character) => character.charCodeAt(0))])
      .stream()
      .pipeThrough(new DecompressionStream("deflate"))
      .pipeThrough(createSizeLimiter(LIMITS.bodyBytes));
    json = await new Response(decompressed).json();
  } catch {
    throw new StateError(t("damaged"));
  }
  return parseState(json);
}

/** @param {number} maxBytes */
function createSizeLimiter(maxBytes) {
  let byteCount = 0;
  return new TransformStream({
    transform(chunk, output) {
      byteCount += chunk.length;
      if (byteCount > maxBytes) output.error(new RangeError());
      else output.enqueue(chunk);
    },
  });
}

/**
 * The whole URL that opens a state, or null if the state is too large for one.
 * @param {State} state
 */
export async function buildLink(state) {
  const fragment = findLessonFragment(state) ?? (await encodeState(redactForLink(state)));
  return fragment.length > MAX_FRAGMENT_LENGTH ? null : new URL(`${location.pathname}#${fragment}`, location.href).href;
}

/** @type {{state: State, link: string} | undefined} */
let lessonBaseline;

/**
 * Record the open lesson as its file gives it.
 * @param {State} state
 * @param {string} link Its shortest id.
 */
export function setLessonBaseline(state, link) {
  lessonBaseline = { state, link };
}

export const getLessonBaseline = () => lessonBaseline?.state;

/**
 * Return a lesson's `baseline` with the options of its link.
 * @param {State} baseline
 * @param {State["notation"]} notation
 * @param {boolean} isHidden Hides the solution. False leaves it as the lesson has it.
 * @returns {State}
 */
export const applyLessonOptions = (baseline, notation, isHidden) => ({
  ...baseline,
  notation,
  classes: renameDefaultClasses(baseline.classes, notation, baseline.notation),
  display: { ...baseline.display, hidden: baseline.display.hidden || isHidden },
});

/**
 * Return the short fragment, such as "lesson=18", if `state` is the open lesson with nothing edited.
 * @param {State} state
 */
export function findLessonFragment(state) {
  if (!lessonBaseline || state.lesson !== lessonBaseline.state.lesson) return undefined;
  const { state: baseline, link } = lessonBaseline;
  const { notation, display } = state;
  const isHidden = display.hidden && !baseline.display.hidden;
  const expected = applyLessonOptions(baseline, notation, isHidden);
  if (JSON.stringify(state) !== JSON.stringify(expected)) return undefined;
  const options = { ...(isHidden && { hidden: "1" }), ...(notation !== baseline.notation && { notation }) };
  return String(new URLSearchParams({ lesson: link, ...options }));
}

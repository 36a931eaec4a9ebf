/** The inputs of an exercise set. They hold students' names, so they are kept in this tab's storage, not in the state. */

import { createTranslator } from "../core/i18n.js";
import { EXERCISES, LIMITS } from "../core/manifest.js";
import { readStorage, writeStorage } from "../core/storage.js";
import { createRandomSeed, resolveKind } from "./kinds.js";

const t = createTranslator("exerciseSet");

const STORAGE_KEY = "exerciseSet";
// The server treats the same characters as spaces, so both skip the same lines and give each name the same index.
const SEPARATORS = /[\s\p{Cc}\u200b\u202a-\u202e\u2066-\u2069\ufffe\uffff]+/gu;

/**
 * @typedef {object} SetInputs
 * @property {string} kind
 * @property {"count" | "names"} source
 * @property {string} count As typed.
 * @property {string} names As typed, one per line.
 * @property {string} seed As typed.
 * @property {boolean} allowsReveal
 */

/** @type {SetInputs | undefined} */
let inputs;

/** @returns {SetInputs} */
export function getInputs() {
  if (inputs) return inputs;
  const defaults = { source: "count", count: "30", names: "", seed: String(createRandomSeed()), allowsReveal: false };
  const stored = { ...defaults, ...readStorage("sessionStorage", STORAGE_KEY) };
  return saveInputs({ ...stored, kind: resolveKind(stored.kind) });
}

/** @param {SetInputs} next */
export function saveInputs(next) {
  inputs = next;
  writeStorage("sessionStorage", STORAGE_KEY, next);
  return next;
}

/**
 * One name per non-blank line. The cells of a row pasted from a spreadsheet are joined by a space.
 * @param {string} text
 */
const parseNames = (text) =>
  text
    .split(/[\r\n]+/)
    .map((line) => line.replace(SEPARATORS, " ").trim())
    .filter(Boolean);

/**
 * Return the whole number in `text` if it is from `min` to `max`, or else null.
 * @type {(text: string, min: number, max: number) => number | null}
 */
const parseInteger = (text, min, max) =>
  /^\s*\d+\s*$/.test(text) && Number(text) >= min && Number(text) <= max ? Number(text) : null;

/** @typedef {{kind: string, seed: number, count: number, names: string[] | null, allowsReveal: boolean}} ExerciseSet */

/**
 * Return the set that the inputs describe, or the message of their first error.
 * @param {SetInputs} typed
 * @returns {ExerciseSet | string}
 */
export function parseSet(typed) {
  const { maxCount, nameLength } = EXERCISES;
  const names = typed.source === "names" ? parseNames(typed.names) : null;
  if (names?.length === 0) return t("noNames");
  if (names && names.length > maxCount) return t("tooManyNames", { total: names.length, limit: maxCount });
  const longName = names?.find((name) => [...name].length > nameLength);
  if (longName) return t("longName", { start: [...longName].slice(0, 20).join(""), limit: nameLength });
  const count = names?.length ?? parseInteger(typed.count, 1, maxCount);
  if (count === null) return t("invalidCount", { limit: maxCount });
  const seed = parseInteger(typed.seed, 0, LIMITS.seed);
  if (seed === null) return t("invalidSeed", { limit: String(LIMITS.seed) });
  return { kind: typed.kind, seed, count, names, allowsReveal: typed.allowsReveal };
}

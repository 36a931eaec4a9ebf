/** The choice of an exercise's kind and seed. */

import { createTranslator, findMessage } from "../core/i18n.js";
import { EXERCISES } from "../core/manifest.js";
import { createDropdown, createLabelledField } from "../ui/controls.js";

const t = createTranslator("exercise");

/** A seed is copied by hand, so a random one has six digits. */
const MIN_RANDOM_SEED = 100_000;

export const createRandomSeed = () => MIN_RANDOM_SEED + Math.floor(Math.random() * 9 * MIN_RANDOM_SEED);

/** @param {string} kind */
export const getKindName = (kind) => findMessage(`exerciseKinds.${kind}`) ?? kind;

/** Return `kind` if the server has it, or else the first kind. @param {unknown} kind */
export const resolveKind = (kind) => EXERCISES.kinds.find((name) => name === kind) ?? EXERCISES.kinds[0];

/**
 * @param {string} value
 * @param {(kind: string) => void} onChange
 */
export function createKindField(value, onChange) {
  /** @type {[string, string][]} */
  const options = EXERCISES.kinds.map((kind) => [kind, getKindName(kind)]);
  return createLabelledField(t("kind"), createDropdown({ label: t("kind"), options, value, onChange }).element);
}

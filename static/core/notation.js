/** The names of the default classes, which follow the notation. */

/** @import { PointClass, State } from "./state.js" */

const SIGN_NAMES = ["+1", "−1"];

/** @param {PointClass[]} classes */
const hasSignNames = (classes) => SIGN_NAMES.every((name, index) => classes[index].name === name);

/**
 * Return `classes`, renamed if they still have default names. ±1 names exactly two classes; more are ω1, ω2, …
 * @param {PointClass[]} classes
 * @param {State["notation"]} notation
 * @param {State["notation"]} previousNotation
 */
export function renameDefaultClasses(classes, notation, previousNotation) {
  const usesSigns = notation === "standard" && classes.length === 2;
  if (usesSigns && classes.every(({ name }) => /^ω\d+$/.test(name) || SIGN_NAMES.includes(name))) {
    return hasSignNames(classes) ? classes : classes.map(({ id }, index) => ({ id, name: SIGN_NAMES[index] }));
  }
  if (usesSigns || previousNotation !== "standard" || !hasSignNames(classes)) return classes;
  const renamed = classes.map(({ id, name }, index) => ({ id, name: index < 2 ? `ω${id + 1}` : name }));
  return new Set(renamed.map(({ name }) => name)).size === classes.length ? renamed : classes;
}

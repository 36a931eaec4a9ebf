/** Actions that an open panel offers, so that a button elsewhere, such as in a lesson, can run them. */

/** @type {Map<string, () => unknown>} */
const actions = new Map();
/** @type {string | undefined} An action that was requested before its panel had loaded. */
let pendingName;

/**
 * Offer `run` until the returned function is called.
 * @param {string} name
 * @param {() => unknown} run
 */
export function registerAction(name, run) {
  actions.set(name, run);
  if (pendingName === name) queueMicrotask(() => runAction(name));
  return () => void actions.delete(name);
}

/** @param {string} name */
export const hasAction = (name) => actions.has(name);

/** Run the action now, or as soon as it is registered. @param {string} name */
export function runAction(name) {
  pendingName = actions.has(name) ? undefined : name;
  actions.get(name)?.();
}

/** Browser storage, which may be full or disabled. Reads then return null, and writes false. */

/** @typedef {"localStorage" | "sessionStorage"} Area */

let isEnabled = true;

/** Stop using the storage, for a page that shares its origin with another application. */
export function disableStorage() {
  isEnabled = false;
}

/**
 * @param {Area} area
 * @param {string} key
 * @returns {any} null if there is nothing.
 */
export function readStorage(area, key) {
  if (!isEnabled) return null;
  try {
    return JSON.parse(window[area].getItem(`marginlab.${key}`) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {Area} area
 * @param {string} key
 * @param {unknown} value
 * @returns {boolean} Whether it was stored.
 */
export function writeStorage(area, key, value) {
  if (!isEnabled) return false;
  try {
    window[area].setItem(`marginlab.${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** Synchronises the URL and the state, so that a reload or a second tab loses nothing. */

import { createTranslator } from "../core/i18n.js";
import { decodeState, encodeState, findLessonFragment, MAX_FRAGMENT_LENGTH } from "../core/link.js";
import { redactForLink } from "../core/redaction.js";
import { StateError } from "../core/schema.js";
import { createInitialState, parseState } from "../core/state.js";
import { readStorage, writeStorage } from "../core/storage.js";
import { getState, openPanel, replaceState, updateState, watch } from "../core/store.js";
import { showErrorToast, showToast } from "./toast.js";

/** @import { State } from "../core/state.js" */

/** @typedef {Record<string, (parameters: URLSearchParams) => Promise<unknown>>} LinkHandlers By fragment parameter. */

const t = createTranslator("urlSync");

// Safari rejects more than about three URL changes per second.
const DEBOUNCE_MS = 350;
const MAX_STORED_STATES = 6;
const createKey = () => Math.random().toString(36).slice(2, 10);

const isFramed = window.parent !== window;
/** Reloading the parent page resets a frame to this fragment, so its state is stored under it. */
const frameHash = history.state?.frameHash ?? location.hash;
const frameIndex = Array.from({ length: parent.length }, (_, index) => parent[index]).indexOf(window);
const sessionKey = isFramed ? `left ${frameIndex} ${document.referrer} ${frameHash}` : "left";

/** The state that the current URL encodes. */
let urlState = getState();
/** The storage key of this history entry's state, if that is too large for the URL. */
let entryKey = createKey();
let timer = 0;
let hasWarned = false;

/** @returns {[string, string][]} The fragments too long for a URL, by history entry, newest first. */
const readLargeStates = () => readStorage("localStorage", "large") ?? [];

/**
 * Store a fragment that is too long for the URL, evicting older ones if necessary. Returns whether it was stored.
 * @param {string} fragment
 */
function storeLargeState(fragment) {
  const states = [[entryKey, fragment], ...readLargeStates().filter(([key]) => key !== entryKey)];
  for (let count = Math.min(states.length, MAX_STORED_STATES); count > 0; count--) {
    if (writeStorage("localStorage", "large", states.slice(0, count))) return true;
  }
  return false;
}

/** Store this tab's state, which may be newer than its URL. Returns whether it was stored. */
function storeSessionState() {
  const isUntouchedLesson = getState() === urlState && location.hash.startsWith("#lesson=");
  const stored = { hash: location.hash, state: getState(), isUntouchedLesson, time: Date.now() };
  return writeStorage("sessionStorage", sessionKey, stored);
}

/**
 * Build the `history.state` of an entry.
 * @param {State} [state] The whole state, where the URL has only part of it.
 */
const buildHistoryState = (state) => ({ state, ...(isFramed && { frameHash }) });

export async function writeUrl() {
  const state = getState();
  const [previousHash, shared] = [location.hash, redactForLink(state)];
  const lessonFragment = findLessonFragment(state);
  const fragment = lessonFragment ?? (await encodeState(shared));
  if (state !== getState() || previousHash !== location.hash) return;
  const isLarge = fragment.length > MAX_FRAGMENT_LENGTH;
  const wholeState = isLarge || (shared !== state && !lessonFragment) ? state : undefined;
  const url = `#${isLarge ? `local=${entryKey}` : fragment}`;
  try {
    history.replaceState(buildHistoryState(wholeState), "", url);
  } catch {
    // Firefox limits an entry's state to 16 MiB. The storage may still hold it, compressed.
    history.replaceState(buildHistoryState(), "", url);
  }
  urlState = state;
  const isStored = (!isLarge || storeLargeState(fragment)) && (!isFramed || storeSessionState());
  if (!isStored && !hasWarned) {
    showToast(t("unstored"), { error: true, action: { label: t("save"), run: () => openPanel("share") } });
  }
  hasWarned = !isStored;
}

/**
 * Load `state`, as one undo step. With `pushesHistory`, await `writeUrl` first, so that Back has the previous state.
 * @param {State} state
 * @param {{url?: string, pushesHistory?: boolean}} options `url` represents the state until that changes.
 */
export function navigateTo(state, { url, pushesHistory }) {
  history[pushesHistory ? "pushState" : "replaceState"](buildHistoryState(), "", url);
  entryKey = createKey();
  replaceState(state);
  if (!url) return;
  urlState = getState();
  clearTimeout(timer);
}

/** From a page without URL synchronisation, load the user's page with the state that this tab last had. */
export function reloadUserPage() {
  history.replaceState(buildHistoryState(readStorage("sessionStorage", sessionKey)?.state), "", location.pathname);
  location.reload();
}

/** @param {string} fragment */
async function readUrlState(fragment) {
  if (history.state?.state) return parseState(history.state.state);
  // A URL that ends in "#" is a truncated link.
  if (!location.href.includes("#")) return createInitialState();
  if (!fragment.startsWith("local=")) return decodeState(fragment);
  const found = readLargeStates().find(([key]) => fragment === `local=${key}`);
  if (!found) throw new StateError(t("notInBrowser"));
  return decodeState(found[1]);
}

/**
 * @param {(state: State) => void} load
 * @param {LinkHandlers} linkHandlers
 */
async function openUrl(load, linkHandlers) {
  clearTimeout(timer);
  entryKey = createKey();
  const fragment = location.hash.slice(1);
  const parameters = new URLSearchParams(fragment);
  const handlerName = Object.keys(linkHandlers).find((name) => parameters.has(name));
  try {
    if (handlerName) {
      await linkHandlers[handlerName](parameters);
    } else {
      load(await readUrlState(fragment));
      urlState = getState();
      clearTimeout(timer);
    }
  } catch (error) {
    showErrorToast(error);
    await writeUrl();
  }
}

/**
 * Open the state that the URL names, then keep the two synchronised.
 * @param {LinkHandlers} linkHandlers For the fragments that name something other than a state, such as #lesson=.
 */
export async function startUrlSync(linkHandlers) {
  const load = (/** @type {State} */ state) => updateState(state, { undoable: false });
  // This tab's last state: it may be newer than the URL, and it must survive a damaged link.
  const previous = readStorage("sessionStorage", sessionKey);
  if (previous) {
    try {
      load(parseState(previous.state));
    } catch (error) {
      showErrorToast(error);
    }
  }
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const isSameUrl = isFramed
    ? previous && [frameHash, previous.hash].includes(location.hash)
    : previous?.hash === location.hash && navigation?.type !== "navigate";
  // During a slow reload the old page keeps running, and its state may become newer than the requested URL.
  const isReturning = isSameUrl || (navigation?.type === "reload" && previous?.time >= performance.timeOrigin);
  // An untouched lesson is read from its file again, which the lecturer may have edited.
  if (isReturning && previous.isUntouchedLesson) history.replaceState(buildHistoryState(), "", previous.hash);
  if (!isReturning || previous.isUntouchedLesson) await openUrl(load, linkHandlers);

  watch(
    ({ state }) => [state],
    ({ state }) => {
      clearTimeout(timer);
      if (state !== urlState) timer = setTimeout(writeUrl, DEBOUNCE_MS);
    },
  );
  addEventListener("hashchange", () => openUrl(replaceState, linkHandlers));
  addEventListener("pagehide", storeSessionState);
}

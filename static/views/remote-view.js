/** The part of a panel that renders a route's response for the board, and fades while it is stale. */

import { createRequestQueue } from "../core/network.js";
import { h, setChildren } from "../ui/dom.js";
import { createNotice } from "./preconditions.js";

/** @import { State } from "../core/state.js" */
/** @import { Child } from "../ui/dom.js" */

// In a drag each response lags by a frame or two, which must not cause a flicker.
const STALE_DELAY_MS = 250;

/**
 * `content` is visible only while there is a response. `render` may return a notice to show instead.
 * @param {string} path
 * @param {Child[]} content
 * @param {(response: any, state: State) => HTMLElement | undefined} render Receives the request's state.
 * @param {() => void} [onClear] Called when a notice replaces the response.
 */
export function createRemoteView(path, content, render, onClear) {
  const noticeHost = h("div", { role: "status", hidden: true });
  const results = h("div", { class: "stack", hidden: true }, content);
  const element = h("div", { class: "stack" }, noticeHost, results);
  /** @type {number | undefined} */
  let timer;

  /** @param {boolean} isPending */
  function setPending(isPending) {
    clearTimeout(timer);
    element.classList.remove("stale");
    element.ariaBusy = String(isPending);
    if (isPending) timer = setTimeout(() => element.classList.add("stale"), STALE_DELAY_MS);
  }

  /** @param {HTMLElement | undefined} notice */
  function setNotice(notice) {
    // An unchanged notice keeps its buttons, and so the focus.
    if (notice?.textContent !== noticeHost.textContent) setChildren(noticeHost, notice);
    noticeHost.hidden = !notice;
    results.hidden = !!notice;
    if (notice) onClear?.();
  }

  const queue = createRequestQueue(path, {
    onResponse(response, /** @type {{body: unknown, state: State}} */ { state }, isCurrent) {
      setPending(!isCurrent);
      // Charts measure themselves as they draw.
      results.hidden = false;
      setNotice(response.message ? createNotice(response.message) : render(response, state));
    },
    onError({ message }) {
      setPending(false);
      setNotice(createNotice(message));
    },
  });

  function close() {
    queue.close();
    setPending(false);
  }

  return {
    element,
    close,
    /** @type {(body: unknown, state: State) => void} */
    enqueue(body, state) {
      if (element.ariaBusy !== "true") setPending(true);
      queue.enqueue({ body, state });
    },
    /** Cancel the requests and show `notice` instead. @param {HTMLElement} notice */
    showNotice(notice) {
      close();
      setNotice(notice);
    },
  };
}

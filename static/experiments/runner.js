/** Runs a streamed experiment, with progress, cancellation and marking of stale results. */

import { createTranslator } from "../core/i18n.js";
import { streamJsonLines } from "../core/network.js";
import { createButton } from "../ui/controls.js";
import { h, loadStyles, setChildren, setText } from "../ui/dom.js";

/** @import { Child } from "../ui/dom.js" */

loadStyles(new URL("./experiments.css", import.meta.url));

const t = createTranslator("runner");

const DEBOUNCE_MS = 400;
// With more points, an edit does not restart the experiment automatically.
const MAX_AUTO_RUN_POINTS = 500;

/**
 * @param {string} path
 * @param {Child[]} content The elements that `render` fills.
 * @param {(heading: any, lines: any[]) => void} render Receives the first line and all later ones, once per frame.
 */
export function createExperimentRunner(path, content, render) {
  /** @type {{points?: unknown[]} | undefined} */
  let body;
  let requestKey = "";
  /** @type {any[]} */
  let lines = [];
  /** @type {AbortController | undefined} */
  let activeController;
  let [timer, frame] = [0, 0];
  let isStale = true;

  const noticeHost = h("div", { role: "status", hidden: true });
  const results = h("div", { class: "stack", hidden: true }, content);
  const progress = h("progress", { "aria-label": t("progress") });
  const status = h("span", { role: "status" });
  const action = createButton("", () => (activeController ? stop() : run()));
  const bar = h("div", { class: "runner" }, status, progress, action);
  const element = h("div", { class: "stack" }, noticeHost, results, bar);

  /** @type {(phase: "running" | "finished" | "stale" | "stopped" | "refused", message?: string) => void} */
  function setPhase(phase, message = "") {
    if (phase !== "running") {
      activeController?.abort();
      activeController = undefined;
    }
    clearTimeout(timer);
    element.dataset.phase = phase;
    setText(status, message);
    setText(action, t(phase === "running" ? "stop" : "run"));
    progress.hidden = phase !== "running";
    bar.hidden = phase === "refused" || phase === "finished";
    noticeHost.hidden = phase !== "refused";
  }

  /** @param {boolean} stale */
  function setStale(stale) {
    isStale = stale;
    results.classList.toggle("stale", stale);
    results.inert = stale;
  }

  function redraw() {
    cancelAnimationFrame(frame);
    frame = 0;
    if (lines.length) render(lines[0], lines.slice(1));
  }

  const stop = () => setPhase("stopped", t("stopped"));

  async function run() {
    activeController = new AbortController();
    const { signal } = activeController;
    setPhase("running", t("running"));
    progress.removeAttribute("value");
    /** @type {any[]} */
    const received = [];
    try {
      for await (const line of streamJsonLines(path, body, { signal })) {
        received.push(line);
        lines = received;
        results.hidden = false;
        setStale(false);
        progress.value = (line.done ?? 0) / (received[0].total || 1);
        frame ||= requestAnimationFrame(redraw);
      }
      if (!signal.aborted) redraw();
      // Rendering can start the next run.
      if (signal.aborted) return;
      if (received.at(-1)?.finished) setPhase("finished");
      else setPhase("stopped", t("cut"));
    } catch (error) {
      if (!signal.aborted) setPhase("stopped", /** @type {Error} */ (error).message);
    }
  }

  return {
    element,
    redraw,
    /** Whether the lines that `render` receives belong to an earlier request. */
    isStale: () => isStale,
    /**
     * Run the experiment for the body `next`, unless it equals the current one.
     * @param {Record<string, any>} next
     * @param {boolean} [runsAtOnce] Because the user asked for it, rather than edited the board.
     */
    request(next, runsAtOnce = false) {
      const [text, isFirst] = [JSON.stringify(next), !requestKey];
      if (text === requestKey) return;
      [body, requestKey] = [next, text];
      setStale(true);
      setPhase("stale", t("stale"));
      if (isFirst || runsAtOnce) run();
      else if ((body.points?.length ?? 0) <= MAX_AUTO_RUN_POINTS) timer = setTimeout(run, DEBOUNCE_MS);
    },
    /** Cancel the experiment and show `notice` instead. @param {HTMLElement} notice */
    showNotice(notice) {
      [requestKey, lines, isStale] = ["", [], true];
      setPhase("refused");
      if (notice.textContent !== noticeHost.textContent) setChildren(noticeHost, notice);
      results.hidden = true;
    },
    close() {
      lines = [];
      setPhase("stopped");
    },
  };
}

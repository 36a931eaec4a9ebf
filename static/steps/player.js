/** The controls that play, pause, step and scrub. */

import { createTranslator, formatNumber } from "../core/i18n.js";
import { clamp } from "../core/numbers.js";
import { createButton } from "../ui/controls.js";
import { h, setChildren, setText } from "../ui/dom.js";
import { createIcon } from "../ui/icons.js";

const t = createTranslator("steps");

/** Playback accelerates, since the early steps are the large ones. @param {number} index */
const getDelayMs = (index) => Math.max(30, 6000 / (index + 7));

/** @param {(index: number) => void} onSeek */
export function createPlayer(onSeek) {
  let [current, last, timer] = [0, 0, 0];
  const playButton = createButton(null, togglePlayback, { class: "button primary icon" });
  const range = h("input", { type: "range", "aria-label": t("step"), oninput: () => seek(range.valueAsNumber) });
  const counter = h("span", { class: "step-counter" });
  /** @type {Record<string, () => void>} */
  const keyActions = {
    Home: () => seek(0),
    ArrowLeft: () => seek(current - 1),
    ArrowRight: () => seek(current + 1),
    End: () => seek(last),
  };
  /** @type {(name: "first" | "previous" | "next" | "last", key: string) => HTMLElement} */
  const createSeekButton = (name, key) =>
    createButton(createIcon(name), keyActions[key], { class: "button icon", "aria-label": t(name), title: t(name) });

  /** @param {boolean} isPlaying */
  function setPlaying(isPlaying) {
    clearTimeout(timer);
    timer = isPlaying ? setTimeout(advance, getDelayMs(current)) : 0;
    const name = isPlaying ? "pause" : "play";
    // Replacing the icon between a press and its release would cancel the click.
    if (playButton.title === t(name)) return;
    playButton.title = playButton.ariaLabel = t(name);
    setChildren(playButton, createIcon(name));
  }

  function advance() {
    onSeek(Math.min(current + 1, last));
    setPlaying(current < last);
  }

  function togglePlayback() {
    if (timer) return setPlaying(false);
    onSeek(current < last ? current + 1 : 0);
    setPlaying(current < last);
  }

  /** @param {number} index */
  function seek(index) {
    setPlaying(false);
    onSeek(clamp(index, 0, last));
  }

  /** @param {KeyboardEvent} event */
  function handleKey(event) {
    const action = event.key === " " && event.target === range ? togglePlayback : keyActions[event.key];
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  }

  setPlaying(false);
  return {
    element: h(
      "div",
      { class: "player", role: "group", "aria-label": t("player"), onkeydown: handleKey },
      createSeekButton("first", "Home"),
      createSeekButton("previous", "ArrowLeft"),
      playButton,
      createSeekButton("next", "ArrowRight"),
      createSeekButton("last", "End"),
      counter,
      range,
    ),
    seek,
    isPlaying: () => timer !== 0,
    pause: () => setPlaying(false),
    /** @type {(index: number, lastIndex: number) => void} */
    set(index, lastIndex) {
      [current, last] = [index, lastIndex];
      range.max = String(last);
      range.valueAsNumber = current;
      range.ariaValueText = t("counter", { index: formatNumber(current), last });
      setText(counter, range.ariaValueText);
    },
  };
}

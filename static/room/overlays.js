/** The board's overlays for a question: the participants' lines, and the taps on each point. */

import { createTranslator } from "../core/i18n.js";
import { getPosition } from "../core/state.js";
import { getSession, getState } from "../core/store.js";
import { clipLine } from "../views/linear-model.js";

/** @import { Overlay } from "../core/overlay-types.js" */
/** @import { Weights } from "../views/linear-model.js" */
/** @import { Results, RoomSnapshot } from "./snapshot.js" */

const t = createTranslator("room");

/** Return the visible part of each line w·x + w0 = 0. @param {Weights[]} lines */
export const clipLines = (lines) =>
  lines.map(({ w, w0 }) => clipLine(w, w0, getSession().visible ?? getState().view)).filter((path) => path.length);

/**
 * Before the reveal all lines look alike.
 * @param {RoomSnapshot} snapshot The host's.
 * @returns {Overlay}
 */
export function buildLinesOverlay({ submissions, results, revealed }) {
  const winners = revealed ? (results?.ranking ?? []).filter(({ rank, margin }) => rank === 1 && margin !== null) : [];
  const width = revealed || submissions.length > 30 ? 0.7 : 1.25;
  const colour = revealed && submissions.length > 10 ? "line-strong" : "graph";
  const showsOptimum = revealed && results && !getState().display.hidden;
  return {
    lines: [
      { paths: clipLines(submissions), colour, width, label: t("lines") },
      // The board's own boundary is under the overlay.
      { paths: clipLines(showsOptimum ? [results.optimum] : []), colour: "ink", width: 2.75 },
      { paths: clipLines(winners), colour: "good", width: 2.25, dash: "dash", label: t("bestLine") },
    ],
  };
}

/**
 * @param {Results} results
 * @returns {Overlay}
 */
export function buildCountsOverlay({ counts, support }) {
  const markers = getState().points.flatMap((point, index) => {
    const isSupport = support.includes(index);
    const text = `${counts[index]} ${isSupport ? "✓" : "✗"}`;
    return counts[index] || isSupport
      ? { position: getPosition(point), colour: isSupport ? "good" : "danger", text, className: "room-tally" }
      : [];
  });
  return { markers };
}

/** Two dimensions: a line dragged by hand on the board, its margin, and the widest margin there is. */

import { setOverlay } from "../board/overlays.js";
import { registerAction } from "../core/actions.js";
import { createTranslator, formatNumber, formatPercent, scaleMargin } from "../core/i18n.js";
import { getPosition } from "../core/state.js";
import { getPanelSettings, getState, setDisplay, setPanelSettings } from "../core/store.js";
import { createButton } from "../ui/controls.js";
import { h, setChildren, setText } from "../ui/dom.js";
import {
  applyScaling,
  clipLine,
  evaluateG,
  getBoardWeights,
  isManualLinear,
  listExamples,
  setManualWeights,
} from "./linear-model.js";
import { createNotice } from "./preconditions.js";

/** @import { Overlay } from "../core/overlay-types.js" */
/** @import { Snapshot } from "../core/store.js" */
/** @import { Scaling, Weights, WeightsResponse } from "./linear-model.js" */

const t = createTranslator("weights2d");

/** @type {(ends: number[][], fraction: number) => number[]} */
export const interpolate = ([from, to], fraction) => from.map((value, axis) => value + fraction * (to[axis] - value));
const isRevealed = () => getPanelSettings("weights", { revealed: false }).revealed && !getState().display.hidden;

function toggleOptimum() {
  const revealed = !isRevealed();
  if (revealed) setDisplay({ hidden: false });
  setPanelSettings("weights", { revealed });
}

/**
 * Where g = level crosses the view, in the board's own coordinates.
 * @type {(weights: Weights, level: number, scaling: Scaling, view: number[][]) => number[][]}
 */
export function computeLevelLine(weights, level, scaling, view) {
  const normal = weights.w.map((weight, axis) => weight * scaling.factor[axis]);
  return clipLine(normal, evaluateG(weights, applyScaling([0, 0], scaling)) - level, view);
}

/**
 * Return the line through `ends`, with ‖w‖ = 1 and most points correctly classified, or null if the ends coincide.
 * @type {(ends: number[][], scaling: Scaling) => Weights | null}
 */
export function fitLineThrough(ends, scaling) {
  const [a, b] = ends.map((end) => applyScaling(end, scaling));
  const length = Math.hypot(b[0] - a[0], b[1] - a[1]);
  if (!length) return null;
  const roundValue = (/** @type {number} */ value) => Number(value.toPrecision(6)) + 0;
  const w = [(a[1] - b[1]) / length, (b[0] - a[0]) / length].map(roundValue);
  const offset = -evaluateG({ w, w0: 0 }, a);
  // Far from the origin, six digits of w₀ would move the line off its handles.
  const w0 = Math.abs(offset) < 100 * length ? roundValue(offset) : offset;
  const votes = listExamples(getState(), scaling).reduce(
    (sum, { x, y }) => sum + Math.sign(y * evaluateG({ w, w0 }, x)),
    0,
  );
  return votes < 0 ? { w: w.map((weight) => 0 - weight), w0: 0 - w0 } : { w, w0 };
}

/**
 * Create a handle at each of `ends`, and one between them that translates the line.
 * @param {number[][]} ends
 * @param {(ends: number[][], gesture?: object) => void} moveTo
 * @returns {import("../core/overlay-types.js").Handle[]}
 */
export function createLineHandles(ends, moveTo) {
  const centre = interpolate(ends, 0.5);
  const translateEnds = (/** @type {number[]} */ position) =>
    ends.map((end) => end.map((value, axis) => value + position[axis] - centre[axis]));
  return [
    {
      position: ends[0],
      label: t("end", { number: 1 }),
      onMove: (position, gesture) => moveTo([position, ends[1]], gesture),
    },
    {
      position: centre,
      label: t("middle"),
      onMove: (position, gesture) => moveTo(translateEnds(position), gesture),
    },
    {
      position: ends[1],
      label: t("end", { number: 2 }),
      onMove: (position, gesture) => moveTo([ends[0], position], gesture),
    },
  ];
}

export function createWeights2dView() {
  /** The handles' positions, which are valid while `key` matches the line and the view. */
  let placed = { key: "", ends: /** @type {number[][]} */ ([]) };
  /** @type {() => void} */
  let startLine = () => {};
  const offers = {
    notManual: createNotice(t("notByHand"), [t("start"), () => startLine()]),
    outOfView: createNotice(t("lost"), [t("restart"), () => startLine()]),
  };
  const [userMargin, optimalMargin, resultText, instructions] = [
    h("dd"),
    h("dd"),
    h("p", { class: "note" }),
    h("p", { class: "hint" }),
  ];
  const reveal = createButton("", toggleOptimum, {
    class: "button primary",
  });
  const metrics = h(
    "dl",
    { class: "figures" },
    h("div", null, h("dt", null, t("yours")), userMargin),
    h("div", null, h("dt", null, t("widest")), optimalMargin),
  );

  /** @type {(response: WeightsResponse, snapshot: Snapshot) => void} */
  function draw({ scaling, optimum }, snapshot) {
    const { state } = snapshot;
    const view = snapshot.session.visible ?? state.view;
    const getLineKey = (/** @type {Weights} */ weights) => JSON.stringify([weights, view, scaling]);
    /** @type {(ends: number[][], gesture?: object) => void} */
    const moveTo = (ends, gesture) => {
      const weights = fitLineThrough(ends, scaling);
      if (!weights) return;
      placed = { key: getLineKey(weights), ends };
      setManualWeights(weights, gesture);
    };
    const corners = [0, 1].map((end) => view.map((range) => range[end]));
    startLine = () =>
      moveTo([0.25, 0.75].map((fraction) => [interpolate(corners, fraction)[0], interpolate(corners, 0.45)[1]]));

    const weights = isManualLinear(state) ? getBoardWeights(snapshot) : null;
    const line = weights ? computeLevelLine(weights, 0, scaling, view) : [];
    const best = isRevealed() ? optimum : null;
    /** @type {Required<Omit<Overlay, "fit">>} */
    const overlay = { lines: [], fills: [], markers: [], handles: [] };
    /** @type {(lineWeights: Weights, levels: number[]) => number[][][]} */
    const computeLevelPaths = (lineWeights, levels) =>
      levels.map((level) => computeLevelLine(lineWeights, level, scaling, view)).filter((path) => path.length);
    let [margin, message] = [Number.NaN, ""];

    if (weights && line.length) {
      const ends =
        placed.key === getLineKey(weights) ? placed.ends : [0.2, 0.8].map((fraction) => interpolate(line, fraction));
      overlay.handles = createLineHandles(ends, moveTo);
    }
    if (weights?.w.some(Boolean)) {
      const examples = listExamples(state, scaling);
      const values = examples.map(({ x, y }) => y * evaluateG(weights, x));
      const [closest, errorCount] = [Math.min(...values), values.filter((value) => value <= 0).length];
      if (errorCount) message = t("wrong", { count: errorCount });
      else {
        margin = closest / Math.hypot(...weights.w);
        overlay.lines.push({ paths: computeLevelPaths(weights, [closest, -closest]), dash: "dot", label: t("yours") });
        overlay.markers.push({
          position: getPosition(examples[values.indexOf(closest)].point),
          text: formatNumber(margin, 3),
        });
        if (best) message = t("share", { share: formatPercent(margin / best.margin) });
      }
    }
    if (best) {
      overlay.lines.push(
        { paths: computeLevelPaths(best, [0]), colour: "graph", width: 3, label: t("widest") },
        { paths: computeLevelPaths(best, [1, -1]), colour: "graph", width: 1.5, dash: "dash" },
      );
    }

    offers.notManual.hidden = !!weights;
    offers.outOfView.hidden = !weights || line.length > 0;
    setText(userMargin, formatNumber(scaleMargin(margin)));
    setText(optimalMargin, best ? formatNumber(scaleMargin(best.margin)) : optimum ? "?" : "–");
    setText(reveal, t(isRevealed() ? "hideOptimum" : "reveal"));
    reveal.hidden = !optimum;
    setChildren(resultText, message);
    resultText.hidden = !message;
    resultText.classList.toggle("warning", Number.isNaN(margin));
    setText(instructions, [weights && t("how"), state.scale !== "none" && t("scaled")].filter(Boolean).join(" "));
    setOverlay("weights", overlay);
  }

  const element = h(
    "div",
    { class: "stack" },
    Object.values(offers),
    metrics,
    resultText,
    h("div", { class: "row" }, reveal),
    instructions,
  );
  return { element, draw, stop: registerAction("optimum", toggleOptimum) };
}

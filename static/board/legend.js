/** The legend of the lines and marks that are on the board. */

import { createTranslator, formatNumber } from "../core/i18n.js";
import { isTestErrorWithheld, isValidationSet } from "../core/selection.js";
import { getTargetName } from "../core/state.js";
import { watchThrottled } from "../core/store.js";
import { getTargetScale } from "../core/targets.js";
import { hasTargetColours } from "../core/task.js";
import { createSvg, h, setChildren } from "../ui/dom.js";
import { describeScaling } from "./annotations.js";
import { applyOverlayFit, getLineStyle } from "./overlays.js";
import { createPointIcon, createPointStyler, listPointStyles } from "./point-style.js";
import { buildScene, computeMarks, getMarkName, MARK_KINDS } from "./scene.js";

/** @import { Line } from "../core/overlay-types.js" */

const t = createTranslator("board");

/** @param {Omit<Line, "paths">} line */
function createLineSample(line) {
  const { token, width, dashes } = getLineStyle(line, 1);
  const style = `stroke: var(--${token}); stroke-width: ${width}; stroke-dasharray: ${dashes.join() || "none"}`;
  return createSvg(
    "svg",
    { class: "line-sample", viewBox: "0 0 23 10", "aria-hidden": true },
    createSvg("path", { d: "M0 5H23", style }),
  );
}

/** The colours of the targets and the contours. @param {import("../core/state.js").State} state */
function createColourScale(state) {
  const { levels } = getTargetScale(state);
  const swatches = listPointStyles(state).map(({ token, name }) =>
    h("i", { style: `background: var(--${token})`, title: name }),
  );
  const [low, high] = [levels[0], levels.at(-1)].map((level) => formatNumber(level));
  return h("span", { id: "colour-scale" }, `${getTargetName(state)}: ${low}`, h("span", null, swatches), high);
}

/** @param {HTMLElement} element */
export function mount(element) {
  let renderedKey = "";
  return watchThrottled(
    ({ state, session, fit }) => [
      fit.result,
      state.display,
      state.scale,
      hasTargetColours(state) && state.points,
      state.slice,
      isValidationSet(state),
      isTestErrorWithheld({ state, session }),
      state.pinned,
      session.pinnedLines,
      session.overlays,
    ],
    (current) => {
      const snapshot = applyOverlayFit(current);
      const { state } = snapshot;
      const lines = buildScene(snapshot, state.view)
        .lines.filter(({ label }) => label)
        .map(({ paths, ...style }) => style);
      const marks = computeMarks(snapshot);
      const kinds = MARK_KINDS.filter((kind) => marks[kind].length).map((kind) => [kind, getMarkName(kind, snapshot)]);
      const heldOutPoint = state.points.find(({ test }) => test);
      const heldOutStyle = heldOutPoint && createPointStyler(state)(heldOutPoint);
      const levels = hasTargetColours(state) && state.points.length > 0 && listPointStyles(state);
      const heldOutName = t(isValidationSet(state) ? "validation" : "test");
      const contentKey = JSON.stringify([lines, kinds, heldOutStyle, heldOutName, levels, state.scale]);
      if (contentKey === renderedKey) return;
      renderedKey = contentKey;
      setChildren(
        element,
        state.scale !== "none" && h("span", { class: "badge" }, describeScaling(state)),
        levels && createColourScale(state),
        lines.map((line) => h("span", null, createLineSample(line), h("span", null, line.label))),
        kinds.map(([kind, name]) => h("span", null, h("i", { class: `mark ${kind}` }), name)),
        heldOutStyle && h("span", null, createPointIcon(heldOutStyle, true), heldOutName),
      );
    },
  );
}

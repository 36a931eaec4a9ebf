/** Keyboard input on the board: a cursor that moves by grid steps, and keys for the selected point. */

import { createTranslator, formatEquation, formatPoint } from "../core/i18n.js";
import { roundTo } from "../core/numbers.js";
import { getBoardPosition, getProjection } from "../core/slice.js";
import { getTargetName } from "../core/state.js";
import { getSession, getState, selectPoint, setSession, watch } from "../core/store.js";
import { countPointAxes, hasTargetColours, isClassification } from "../core/task.js";
import { getById, setText } from "../ui/dom.js";
import { addPointAt, changePoint, movePoint, removePoint, setProbe, setView, stepTarget, zoomBy } from "./edits.js";
import { zoomView } from "./frame.js";
import { canMoveView, getTapHandler, isEditable } from "./input-mode.js";
import { setOverlay } from "./overlays.js";
import { findPointAt } from "./pointer.js";

/** @import { Frame } from "./frame.js" */

const t = createTranslator("keyboard");

/** @type {Record<string, number[] | undefined>} */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** @type {Record<string, number | undefined>} In steps of the colour scale. */
const TARGET_STEPS = { u: 1, d: -1, U: 0.1, D: -0.1 };

/** @param {import("../core/store.js").Snapshot} snapshot */
function getHelpKey({ state, session }) {
  if (session.tool === "select") return isClassification(state) ? "selectHelp" : "selectPointHelp";
  return isClassification(state) ? "help" : hasTargetColours(state) ? "targetHelp" : "pointHelp";
}

const canEditPoints = () => isEditable() && getSession().tool !== "select";

/**
 * @param {HTMLElement} board
 * @param {() => Frame} getFrame
 */
export function listenToKeys(board, getFrame) {
  /** @type {number[] | null} Null unless the board was focused by keyboard. */
  let cursor = null;
  let gesture = {};

  /** @param {number[] | null} position */
  function moveCursor(position) {
    cursor = position;
    setOverlay("cursor", position && { markers: [{ position, text: formatPoint(position) }] });
    getById("board-help").hidden = !position;
    setText(getById("board-status"), position ? formatPoint(position) : "");
  }

  /** @type {(direction: number[], isFine: boolean) => void} */
  function moveByKey(direction, isFine) {
    const { selected, tool } = getSession();
    const { points, view } = getState();
    const frame = getFrame();
    const strides = frame.steps.map((size, axis) => (direction[axis] * size) / (isFine ? 10 : 1));
    const from = selected === null ? (cursor ?? []) : getBoardPosition(getState(), points[selected]);
    const position = from.map((value, axis) => Number((value + strides[axis]).toPrecision(14)));
    if (!frame.contains(frame.toPixel(position))) {
      if (!canMoveView()) return;
      setView(zoomView(view, 1, undefined, strides));
    }
    if (selected !== null && !canEditPoints()) selectPoint(null);
    else if (selected !== null)
      movePoint(
        selected,
        position.map((value, axis) => (strides[axis] ? value : null)),
        gesture,
      );
    if (tool === "probe") setProbe(position);
    else if (cursor) return moveCursor(position);
    cursor &&= position;
  }

  /** @param {number[]} position */
  function tapLockedBoard(position) {
    const frame = getFrame();
    // The cursor moves by grid steps, so it must reach a point anywhere in its cell.
    const cellRadiusPx = Math.hypot(...position.map((_, axis) => frame.steps[axis] / frame.units[axis])) / 2;
    const pointIndex = findPointAt(frame, frame.toPixel(position), cellRadiusPx);
    const handleTap = getTapHandler();
    if (handleTap) handleTap(position, pointIndex);
    else if (getSession().tool === "probe") setProbe(position);
    else selectPoint(getSession().selected === null ? pointIndex : null);
  }

  /** @param {string} key */
  function getKeyAction(key) {
    const { selected, activeClassId, tool } = getSession();
    const frame = getFrame();
    const position = cursor;
    const pointIndex = selected ?? (position && findPointAt(frame, frame.toPixel(position), 6));
    const targetClass = isClassification(getState()) && /^\d$/.test(key) && getState().classes[(Number(key) + 9) % 10];
    if (canMoveView() && (key === "+" || key === "=")) return () => zoomBy(1.25);
    if (canMoveView() && key === "-") return () => zoomBy(0.8);
    const isTapKey = key === "Enter" || key === " ";
    if (!canEditPoints()) return isTapKey && position ? () => tapLockedBoard(position) : null;
    if (hasTargetColours(getState()) && TARGET_STEPS[key]) {
      const stepCount = TARGET_STEPS[key];
      return () => setText(getById("board-status"), formatEquation(getTargetName(getState()), stepTarget(stepCount)));
    }
    if (targetClass) {
      return () =>
        selected === null
          ? setSession({ activeClassId: targetClass.id, tool: "add" })
          : changePoint(selected, { class: targetClass.id });
    }
    if ((key === "Delete" || key === "Backspace") && pointIndex !== null) return () => removePoint(pointIndex);
    if (!isTapKey || !position) return null;
    return () => {
      gesture = {};
      if (tool === "probe") setProbe(position);
      else if (pointIndex !== null)
        tool === "erase" ? removePoint(pointIndex) : selectPoint(selected === null ? pointIndex : null);
      else if (tool !== "erase") {
        addPointAt(position, activeClassId);
        setText(getById("board-status"), t("added", { where: formatPoint(position) }));
      }
    };
  }

  board.addEventListener("focus", () => {
    const centre = getState()
      .view.slice(0, countPointAxes(getState()))
      .map(([low, high], axis) => roundTo((low + high) / 2, getFrame().steps[axis]));
    gesture = {};
    if (board.matches(":focus-visible")) moveCursor(centre);
  });
  for (const type of ["blur", "pointerdown"]) board.addEventListener(type, () => cursor && moveCursor(null));
  board.addEventListener("keydown", (event) => {
    if (event.target !== board || event.ctrlKey || event.metaKey || event.altKey) return;
    // Without a cursor or a selection the arrows are left to a presentation clicker.
    const direction = (cursor || getSession().selected !== null) && ARROWS[event.key];
    const runAction = direction ? () => moveByKey(direction, event.shiftKey) : getKeyAction(event.key);
    if (!runAction) return;
    event.preventDefault();
    runAction();
  });

  watch(
    ({ state, session }) => [session.language, state.task, getProjection(state).key, session.tool === "select"],
    (snapshot) => {
      if (cursor) moveCursor(null);
      board.ariaLabel = t("board");
      setText(getById("board-help"), t(getHelpKey(snapshot)));
    },
  );
}

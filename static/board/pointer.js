/** Mouse, pen and touch input on the board. Hit tests are in pixels. */

import { clamp } from "../core/numbers.js";
import { getBoardPosition, getProjection } from "../core/slice.js";
import { cancelGesture, getSession, getState, selectPoint } from "../core/store.js";
import { countPointAxes } from "../core/task.js";
import { addPointAt, movePoint, removePoint, setPoints, setProbe, setView } from "./edits.js";
import { snapPixel, zoomView } from "./frame.js";
import { canMoveView, getTapHandler, isEditable } from "./input-mode.js";

/** @import { Frame } from "./frame.js" */
/** @typedef {{move: (pixel: number[]) => void, tap?: () => void, isPan?: boolean}} Action What one pointer is doing. */

const HIT_RADIUS_PX = { touch: 22, mouse: 13 };
const TAP_SLOP_PX = { touch: 9, mouse: 4 };
export const SNAP_RADIUS_PX = 6;
const RAW_INTERVAL_MS = 8;
const SPRAY = { radiusPx: 26, everyPx: 9 };

/** @type {(a: number[], b: number[]) => number} */
const computeDistance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/**
 * Return the index of the point nearest to `pixel` within `radiusPx`, or null.
 * @param {Frame} frame
 * @param {number[]} pixel
 * @param {number} radiusPx
 */
export function findPointAt(frame, pixel, radiusPx) {
  let nearest = null;
  let minDistance = radiusPx;
  const { project } = getProjection(getState());
  for (const [index, point] of getState().points.entries()) {
    const pointPixel = frame.toPixel(project(point));
    const distance = computeDistance(pointPixel, pixel);
    if (distance <= minDistance && frame.contains(pointPixel)) [nearest, minDistance] = [index, distance];
  }
  return nearest;
}

/**
 * Remove every point within `radiusPx` of a segment: in a fast stroke, pointer events are far apart.
 * @param {Frame} frame
 * @param {number[][]} segment Its two ends, in pixels.
 * @param {number} radiusPx
 * @param {object} gesture
 */
function eraseAlong(frame, [from, to], radiusPx, gesture) {
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  const { points } = getState();
  const { project } = getProjection(getState());
  const retained = points.filter((point) => {
    const pointPixel = frame.toPixel(project(point));
    const fraction = clamp(
      ((pointPixel[0] - from[0]) * dx + (pointPixel[1] - from[1]) * dy) / (dx * dx + dy * dy || 1),
      0,
      1,
    );
    return (
      !frame.contains(pointPixel) ||
      computeDistance(pointPixel, [from[0] + fraction * dx, from[1] + fraction * dy]) > radiusPx
    );
  });
  if (retained.length < points.length) setPoints(retained, gesture);
}

/**
 * Return a function that pans the view so that the position at `start` follows the pointer, zoomed by `factor`.
 * @param {Frame} frame
 * @param {number[]} start
 */
function startPan(frame, start) {
  const { view } = getState();
  const anchor = frame.toData(start);
  return (/** @type {number[]} */ pixel, factor = 1) => {
    const shift = frame.toData(pixel).map((value, axis) => (anchor[axis] - value) / factor);
    if (canMoveView()) setView(zoomView(view, factor, anchor, shift));
  };
}

/**
 * @param {Frame} frame
 * @param {number[]} start
 * @param {number} radiusPx
 * @param {object} gesture
 * @returns {Action}
 */
function startAction(frame, start, radiusPx, gesture) {
  const { display, points } = getState();
  const axisCount = countPointAxes(getState());
  const { tool, activeClassId, selected } = getSession();
  const snapRadiusPx = display.snap ? SNAP_RADIUS_PX : 0;
  // On a 1-D board every pixel projects onto the axis.
  const projectToAxis = (/** @type {number[]} */ pixel) =>
    axisCount === 1 ? [pixel[0], frame.toPixel([0])[1]] : pixel;

  const isLocked = !isEditable() || tool === "select";

  if (isLocked ? tool === "probe" && !getTapHandler() : tool !== "add") {
    let last = [Number.POSITIVE_INFINITY, 0];
    /** @param {number[]} pixel */
    const move = (pixel) => {
      if (tool === "probe") return setProbe(snapPixel(frame, pixel, getState().dimension, snapRadiusPx));
      if (tool === "erase") {
        const from = last;
        last = pixel;
        if (Number.isFinite(from[0])) return eraseAlong(frame, [from, pixel], radiusPx, gesture);
        const index = findPointAt(frame, pixel, radiusPx);
        return index === null ? undefined : removePoint(index, gesture);
      }
      if (computeDistance(pixel, last) < SPRAY.everyPx) return;
      last = pixel;
      const [radius, angle] = [SPRAY.radiusPx * Math.sqrt(Math.random()), 2 * Math.PI * Math.random()];
      const sprayPixel = [pixel[0] + radius * Math.cos(angle), pixel[1] + radius * Math.sin(angle)];
      if (frame.contains(sprayPixel)) addPointAt(snapPixel(frame, sprayPixel, axisCount), activeClassId, gesture);
    };
    move(start);
    return { move };
  }

  const index = findPointAt(frame, start, radiusPx);
  if (index !== null && !isLocked) {
    const origin = frame.toPixel(getBoardPosition(getState(), points[index]));
    selectPoint(index);
    return {
      move(pixel) {
        const position = snapPixel(
          frame,
          [0, 1].map((axis) => origin[axis] + pixel[axis] - start[axis]),
          axisCount,
          snapRadiusPx,
        );
        // A key may have deleted the point in mid-drag, and its index would now be another's.
        if (getSession().selected === index) movePoint(index, position, gesture);
      },
      tap: () => selectPoint(index === selected ? null : index),
    };
  }
  return {
    move: startPan(frame, start),
    isPan: true,
    tap() {
      if (!frame.contains(start)) return;
      const hitIndex = findPointAt(frame, projectToAxis(start), radiusPx);
      const handleTap = getTapHandler();
      if (handleTap) return handleTap(snapPixel(frame, start, axisCount), hitIndex);
      if (isLocked) return selectPoint(hitIndex === selected ? null : hitIndex);
      if (hitIndex !== null) return selectPoint(hitIndex);
      const snapped = snapPixel(frame, start, axisCount, display.snap ? Number.POSITIVE_INFINITY : 0);
      // A second point on an occupied grid point would be invisible.
      const isOccupied = findPointAt(frame, frame.toPixel(snapped), 1) !== null;
      addPointAt(isOccupied ? snapPixel(frame, start, axisCount) : snapped, activeClassId);
    },
  };
}

/** Whether a swipe or the wheel could scroll this page, or one that frames it. */
const canScroll = () => window.parent !== window || document.documentElement.scrollHeight > innerHeight + 1;

/**
 * @param {HTMLElement} board
 * @param {() => Frame} getFrame
 */
export function listenToPointers(board, getFrame) {
  /** @type {Map<number, number[]>} */
  const pointers = new Map();
  /** @type {{action: Action, start: number[], slop: number, moved: boolean, yieldsToScroll: boolean} | null} */
  let activePointer = null;
  /** @type {(() => void) | null} */
  let updatePinch = null;
  let gesture = {};
  let lastMoveTime = 0;
  let boardOrigin = { left: 0, top: 0 };

  /** @param {MouseEvent} event */
  function getEventPixel({ clientX, clientY }) {
    // Measuring forces a layout, so it is done once a gesture.
    if (!pointers.size) boardOrigin = board.getBoundingClientRect();
    return [clientX - boardOrigin.left, clientY - boardOrigin.top];
  }

  function measurePinch() {
    const [a, b] = pointers.values();
    return { centre: [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2], separation: Math.max(computeDistance(a, b), 1) };
  }

  board.addEventListener("pointerdown", (event) => {
    if (event.button > 1 || pointers.size === 2) return;
    // Commit a field being edited before this press changes the points.
    if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
    const start = getEventPixel(event);
    const kind = event.pointerType === "mouse" ? "mouse" : "touch";
    board.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, start);
    if (pointers.size === 2) {
      // The first finger was the start of a pinch, not an edit.
      cancelGesture(gesture);
      const first = measurePinch();
      const move = startPan(getFrame(), first.centre);
      activePointer = null;
      updatePinch = () => move(measurePinch().centre, measurePinch().separation / first.separation);
      return;
    }
    gesture = {};
    /** @type {Action} */
    const action =
      event.button === 1
        ? { move: startPan(getFrame(), start) }
        : startAction(getFrame(), start, HIT_RADIUS_PX[kind], gesture);
    const yieldsToScroll = event.pointerType === "touch" && Boolean(action.isPan) && canScroll();
    activePointer = { action, start, slop: TAP_SLOP_PX[kind], moved: false, yieldsToScroll };
  });

  // The board's touch-action lets a vertical swipe scroll the page. Every other touch is the board's own.
  board.addEventListener(
    "touchstart",
    (event) => activePointer?.yieldsToScroll || !pointers.size || event.preventDefault(),
    { passive: false },
  );

  /** @param {PointerEvent} event */
  function handleMove(event) {
    const pixel = getEventPixel(event);
    if (String(pixel) === String(pointers.get(event.pointerId))) return;
    lastMoveTime = event.timeStamp;
    pointers.set(event.pointerId, pixel);
    if (!activePointer) return updatePinch?.();
    const { action, start, slop, moved, yieldsToScroll } = activePointer;
    if (!moved && computeDistance(pixel, start) <= slop) return;
    activePointer.moved = true;
    // The browser is about to cancel this pointer, and the view must not shift before it does.
    if (!moved && yieldsToScroll && Math.abs(pixel[1] - start[1]) >= Math.abs(pixel[0] - start[0]))
      activePointer = null;
    else action.move(pixel);
  }

  board.addEventListener("pointermove", (event) => {
    if (pointers.has(event.pointerId)) handleMove(event);
    else
      board.classList.toggle("over-point", findPointAt(getFrame(), getEventPixel(event), HIT_RADIUS_PX.mouse) !== null);
  });
  // Browsers delay `pointermove` until the next frame; where this event exists, the fit can start sooner.
  board.addEventListener("pointerrawupdate", (raw) => {
    const event = /** @type {PointerEvent} */ (raw);
    if (pointers.has(event.pointerId) && event.timeStamp - lastMoveTime >= RAW_INTERVAL_MS) handleMove(event);
  });

  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    board.addEventListener(type, (event) => {
      if (!pointers.delete(event.pointerId)) return;
      if (type === "pointerup" && activePointer && !activePointer.moved) activePointer.action.tap?.();
      [activePointer, updatePinch, gesture] = [null, null, {}];
    });
  }

  board.addEventListener(
    "wheel",
    (event) => {
      // If the page can scroll, the wheel scrolls it. A trackpad pinch arrives with ctrlKey.
      if (!canMoveView() || (!event.ctrlKey && canScroll())) return;
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 4 : 1);
      const factor = Math.exp(-Math.max(-200, Math.min(200, pixels)) / 600);
      setView(zoomView(getState().view, factor, getFrame().toData(getEventPixel(event))));
    },
    { passive: false },
  );
}

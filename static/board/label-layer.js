/** The scene's labels, as text over the board. */

import { countPointAxes } from "../core/task.js";
import { h, setChildren } from "../ui/dom.js";
import { listLabels } from "./annotations.js";
import { computeMarkerRadius } from "./markers.js";

/** @import { Snapshot } from "../core/store.js" */
/** @import { Label } from "./annotations.js" */
/** @import { Frame } from "./frame.js" */
/** @typedef {{left: number, top: number, width: number, height: number}} Rectangle */

/** The corners that a label may take, in order of preference. */
const CORNERS = [false, true].flatMap((isLeftward) => [false, true].map((isDownward) => ({ isLeftward, isDownward })));

/** @type {(first: Rectangle, second: Rectangle) => number} */
const getOverlapArea = (first, second) =>
  Math.max(0, Math.min(first.left + first.width, second.left + second.width) - Math.max(first.left, second.left)) *
  Math.max(0, Math.min(first.top + first.height, second.top + second.height) - Math.max(first.top, second.top));

/**
 * The labels that are in view, each at the corner of its point where the least of it is cut off or overlapped.
 * @param {Label[]} labels
 * @param {Frame} frame
 * @param {number} pointCount
 */
export function layOutLabels(labels, frame, pointCount) {
  const clearance = 1.45 * computeMarkerRadius(pointCount, frame);
  const bounds = { left: 0, top: 0, width: frame.width, height: frame.height };
  /** @type {Rectangle[]} The labelled points, and then each label that has been laid out. */
  const occupied = labels.map(({ position }) => {
    const [x, y] = frame.toPixel(position);
    return { left: x - clearance, top: y - clearance, width: 2 * clearance, height: 2 * clearance };
  });
  return labels.flatMap(({ position, text, isCentred = false }) => {
    const [x, y] = frame.toPixel(position);
    if (!frame.contains([x, y])) return [];
    if (isCentred) return { position, text, x, y, clearance: 0, isCentred, ...CORNERS[0] };
    const lines = text.split("\n");
    const width = 9 * frame.magnification * Math.max(...lines.map((line) => line.length));
    const height = 18 * frame.magnification * lines.length;
    const candidates = CORNERS.map((corner) => {
      const left = corner.isLeftward ? x - clearance - width : x + clearance;
      const top = corner.isDownward ? y + clearance : y - clearance - height;
      const rectangle = { left, top, width, height };
      const overlap = Math.round(occupied.reduce((sum, other) => sum + getOverlapArea(rectangle, other), 0));
      const cutOff = Math.round(width * height - getOverlapArea(rectangle, bounds));
      return { corner, rectangle, cutOff, overlap };
    });
    const [best] = candidates.toSorted(
      (first, second) => first.cutOff - second.cutOff || first.overlap - second.overlap,
    );
    occupied.push(best.rectangle);
    return { position, text, x, y, clearance, isCentred, ...best.corner };
  });
}

export function createLabelLayer() {
  const element = h("div", { class: "tags", "aria-hidden": true });

  /** @type {(snapshot: Snapshot, frame: Frame) => void} */
  function draw(snapshot, frame) {
    const labels = layOutLabels(listLabels(snapshot), frame, snapshot.state.points.length);
    const labelElements = labels.map(({ text, x, y, isLeftward, isDownward, isCentred, clearance }) => {
      if (isCentred)
        return h("span", { class: "level", style: `translate: calc(${x}px - 50%) calc(${y}px - 50%)` }, text);
      // On a line, a number at a corner would be above the next point.
      if (countPointAxes(snapshot.state) === 1 && /^\d+$/.test(text))
        return h("span", { style: `translate: calc(${x}px - 50%) calc(${y - clearance}px - 100%)` }, text);
      const offsetX = isLeftward ? `calc(${x - clearance}px - 100%)` : `${x + clearance}px`;
      const offsetY = isDownward ? `${y + clearance}px` : `calc(${y - clearance}px - 100%)`;
      return h("span", { style: `translate: ${offsetX} ${offsetY}` }, text);
    });
    if (labelElements.length || element.firstChild) setChildren(element, labelElements);
  }

  return { element, draw };
}

/** The (w, w₀) plane of a 1-D problem, with a point to drag. */

import { ARROWS } from "../board/keyboard.js";
import { applyNotation, formatNumber } from "../core/i18n.js";
import { clamp, roundStep, roundTo } from "../core/numbers.js";
import { createSvg, h, setChildren } from "../ui/dom.js";
import { clipLine } from "./linear-model.js";

/** @import { Weights } from "./linear-model.js" */

const [WIDTH, HEIGHT] = [420, 290];
const AREA = [
  [54, WIDTH - 20],
  [HEIGHT - 28, 14],
];
const STEP_COUNT = 100;

/** @param {{label: string, onMove: (weights: Weights, gesture: object) => void}} options */
export function createWeightPlane({ label, onMove }) {
  let box = [
    [-1, 1],
    [-1, 1],
  ];
  let currentPosition = [0, 0];
  let gesture = {};
  const drawing = createSvg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, "aria-hidden": true });
  const handle = h("button", { type: "button", class: "knob", "aria-label": label });
  const element = h("div", { class: "weight-plane" }, drawing, handle);

  /** @type {(value: number, from: number[], to: number[]) => number} */
  const mapRange = (value, from, to) => to[0] + ((value - from[0]) / (from[1] - from[0])) * (to[1] - to[0]);
  const toPixel = (/** @type {number[]} */ position) =>
    position.map((value, axis) => mapRange(value, box[axis], AREA[axis]));
  const formatPolygon = (/** @type {number[][]} */ corners) => corners.map(toPixel).join(" ");
  const getStep = (/** @type {number} */ axis) => roundStep((box[axis][1] - box[axis][0]) / STEP_COUNT);

  /** @param {number[]} position */
  function moveTo(position) {
    const [w, w0] = position.map((value, axis) => {
      const limit = Math.floor(box[axis][1] / getStep(axis) + 1e-6) * getStep(axis);
      return roundTo(clamp(value, -limit, limit), getStep(axis));
    });
    onMove({ w: [w], w0 }, gesture);
  }

  /** @param {PointerEvent} event */
  function handlePointer({ clientX, clientY }) {
    const { left, top, width } = drawing.getBoundingClientRect();
    const pixel = [clientX - left, clientY - top].map((offset) => (offset * WIDTH) / width);
    moveTo(pixel.map((value, axis) => mapRange(value, AREA[axis], box[axis])));
  }

  element.onpointerdown = (event) => {
    gesture = {};
    element.setPointerCapture(event.pointerId);
    handlePointer(event);
  };
  element.onpointermove = (event) => element.hasPointerCapture(event.pointerId) && handlePointer(event);
  handle.onkeydown = (event) => {
    const direction = ARROWS[event.key];
    if (!direction) return;
    event.preventDefault();
    moveTo(currentPosition.map((value, axis) => value + direction[axis] * getStep(axis) * (event.shiftKey ? 5 : 1)));
  };

  /** @param {number} axis */
  function buildTicks(axis) {
    const spacing = roundStep(box[axis][1] / 4);
    const count = Math.floor(box[axis][1] / spacing + 1e-6);
    return Array.from({ length: 2 * count + 1 }, (_, index) => {
      const value = roundTo((index - count) * spacing, spacing);
      const position = mapRange(value, box[axis], AREA[axis]);
      const d = axis ? `M${AREA[0][0]} ${position}H${AREA[0][1]}` : `M${position} ${AREA[1][0]}V${AREA[1][1]}`;
      const labelAttributes = axis
        ? { x: AREA[0][0] - 5, y: position, class: "tick left" }
        : { x: position, y: HEIGHT - 11, class: "tick" };
      return [
        createSvg("path", { class: value ? "grid" : "axis", d }),
        createSvg("text", labelAttributes, formatNumber(value, 2)),
      ];
    });
  }

  return {
    element,
    /**
     * @param {object} picture
     * @param {number[][]} picture.window Symmetric about the origin.
     * @param {Record<string, number[][]>} picture.regions Polygons, by their CSS class.
     * @param {{x: number, level: number, id: number}[]} picture.constraints The lines w·x + w₀ = level.
     * @param {{position: number[], text: string} | null} picture.optimum
     * @param {Weights | null} picture.weights
     */
    draw({ window, regions, constraints, optimum, weights }) {
      box = window;
      currentPosition = weights ? [weights.w[0], weights.w0] : [0, 0];
      const [x, y] = toPixel(currentPosition.map((value, axis) => clamp(value, box[axis][0], box[axis][1])));
      handle.style.cssText = `left:${(100 * x) / WIDTH}%;top:${(100 * y) / HEIGHT}%`;
      handle.classList.toggle("unset", !weights);
      const [zeroX, zeroY] = toPixel([0, 0]);
      const [bestX, bestY] = toPixel(optimum?.position ?? [0, 0]);
      setChildren(
        drawing,
        [0, 1].map(buildTicks),
        Object.entries(regions).map(([name, corners]) =>
          createSvg("polygon", { class: name, points: formatPolygon(corners) }),
        ),
        constraints.map(({ x: input, level, id }) =>
          createSvg("polyline", {
            stroke: `var(--class-${id})`,
            points: formatPolygon(clipLine([input, 1], -level, box)),
          }),
        ),
        createSvg("text", { class: "name", x: AREA[0][1] - 10, y: zeroY - 12 }, "w"),
        createSvg("text", { class: "name", x: zeroX + 16, y: AREA[1][1] + 10 }, applyNotation("w₀")),
        optimum && [
          createSvg("path", { class: "optimum", d: `M${bestX} ${bestY - 8}l8 8-8 8-8-8Z` }),
          createSvg("text", { class: "name left", x: bestX - 16, y: bestY + 14 }, optimum.text),
        ],
      );
    },
  };
}

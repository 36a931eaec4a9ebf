/** A thumbnail of the board under another model. */

import { createRequestQueue } from "../core/network.js";
import { buildSliceSpec, getBoardPosition } from "../core/slice.js";
import { h, setChildren } from "../ui/dom.js";
import { applyOpacity, getClassStyle, getColour } from "../ui/theme.js";

/** @import { FitResponse, Polyline } from "../core/fit-response.js" */
/** @import { State } from "../core/state.js" */
/** @typedef {{regions: Record<string, Polyline[]>, lines: Polyline[]}} Thumbnail */

const WIDTH = 480;

/**
 * @param {Thumbnail} sketch
 * @param {number[][]} view One range per axis of the board.
 * @param {State} state Its training points are drawn.
 */
export function createThumbnail({ regions, lines }, view, state) {
  const [[left, right], [bottom, top] = [0, 1]] = view;
  const height = view.length === 1 ? 120 : 300;
  const canvas = h("canvas", { width: WIDTH, height, "aria-hidden": true });
  const context = canvas.getContext("2d");
  if (!context) return canvas;
  const toPixel = (/** @type {number[]} */ [x, y = 0.5]) => [
    (WIDTH * (x - left)) / (right - left),
    (height * (top - y)) / (top - bottom),
  ];
  const buildPath = (/** @type {Polyline[]} */ paths) =>
    new Path2D(paths.map((path) => `M${path.map(toPixel).join(" ")}`).join(""));

  const training = state.points.filter(({ test }) => !test);
  const size = training.length > 500 ? 0.25 : training.length > 100 ? 0.45 : 0.65;
  for (const { id, name } of state.classes) {
    context.fillStyle = applyOpacity(getClassStyle(id).colour, 0.16);
    context.fill(buildPath(Object.hasOwn(regions, name) ? regions[name] : []), "evenodd");
  }
  context.strokeStyle = getColour("ink");
  context.lineWidth = 3.5;
  context.lineJoin = "round";
  context.stroke(buildPath(lines));
  for (const { id } of state.classes) {
    const style = getClassStyle(id);
    const marker = new Path2D(style.path);
    context.fillStyle = style.colour;
    for (const point of training.filter((item) => item.class === id)) {
      const [x, y] = toPixel(getBoardPosition(state, point));
      context.setTransform(size, 0, 0, size, x, y);
      context.fill(marker);
    }
  }
  return canvas;
}

/**
 * Create a thumbnail that traces the classifier `fitted` on the board's slice, without training it again.
 * @param {unknown} fitted
 */
export function createSliceThumbnail(fitted) {
  const element = h("span", { class: "slice-thumbnail" });
  const showMessage = (/** @type {{message?: string}} */ { message }) => setChildren(element, message);
  const queue = createRequestQueue("api/trace", {
    onResponse(/** @type {FitResponse} */ trace, /** @type {{body: unknown, state: State}} */ { state }) {
      if (!trace.regions) return showMessage(trace);
      const regions = Object.fromEntries(trace.regions.map(({ label, rings }) => [label, rings]));
      const lines = trace.borders ?? trace.machines[0].lines?.boundary ?? [];
      setChildren(element, createThumbnail({ regions, lines }, state.view, state));
    },
    onError: showMessage,
  });
  return {
    element,
    close: queue.close,
    /** @param {State} state */
    trace: (state) =>
      queue.enqueue({ state, body: { fitted, slice: buildSliceSpec(state), view: state.view, fill: true } }),
  };
}

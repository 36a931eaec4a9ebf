/** The frame of a tile or a subplot. */

import { computeFrame } from "../board/frame.js";

/** @import { Frame } from "../board/frame.js" */
/** @import { State } from "../core/state.js" */

/**
 * Return a frame whose plot area is the whole of `box`, with no margin for axis labels.
 * @param {Pick<State, "view" | "dimension">} state
 * @param {{width: number, height: number}} box
 * @param {number} magnification
 * @returns {Frame}
 */
export function computeBareFrame(state, { width, height }, magnification) {
  const { l, r, t, b } = computeFrame(state, { width, height }, magnification).margin;
  const outer = computeFrame(state, { width: width + l + r, height: height + t + b }, magnification);
  return {
    ...outer,
    width,
    height,
    margin: { l: 0, r: 0, t: 0, b: 0 },
    toPixel(position) {
      const [x, y] = outer.toPixel(position);
      return [x - l, y - t];
    },
    toData: ([x, y]) => outer.toData([x + l, y + t]),
    contains: ([x, y]) => outer.contains([x + l, y + t]),
  };
}

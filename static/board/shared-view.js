/** The view for another drawing of the board, whose shape may differ. */

import { getBoardPosition } from "../core/slice.js";

/** @import { State } from "../core/state.js" */

/** The space kept around a point outside `state.view`, as a fraction of that view. */
const PADDING = 0.05;

/**
 * Return `state.view`, extended to the points within `range`. The board shows more than its view, but a tile or a
 * phone, which has another shape, may not.
 * @param {State} state
 * @param {number[][] | null} range Null for all points.
 */
export function extendViewToPoints(state, range) {
  const isInRange = (/** @type {number} */ value, /** @type {number} */ axis) =>
    !range || (value >= range[axis][0] && value <= range[axis][1]);
  const positions = state.points.map((point) => getBoardPosition(state, point)).filter((item) => item.every(isInRange));
  return state.view.map(([low, high], axis) => {
    const values = positions.flatMap((position) => position[axis] ?? []);
    const [minimum, maximum, padding] = [Math.min(...values), Math.max(...values), PADDING * (high - low)];
    return [minimum < low ? minimum - padding : low, maximum > high ? maximum + padding : high];
  });
}

/** The height of the view for a 1-D density, whose g has no fixed scale. */

import { getShownResult } from "../core/fit-response.js";
import { LIMITS } from "../core/manifest.js";
import { updateState, watch } from "../core/store.js";
import { isDensity } from "../core/task.js";

/** @import { Snapshot } from "../core/store.js" */
/** @import { State } from "../core/state.js" */

const HEADROOM = 1.5;
/** A view that is more than this many times too tall flattens the curve. */
const MAX_EXCESS = 3;

/**
 * Return the range of g that shows a 1-D density at its points, or null on any other board.
 * @param {Snapshot} snapshot
 */
export function findDensityRange(snapshot) {
  const result = getShownResult(snapshot);
  if (!result || !isDensity(result.state) || result.state.dimension !== 1 || snapshot.state.dimension !== 1)
    return null;
  const { g } = result.response.machines[0];
  const height = Math.max(...g.map(Math.abs));
  if (height < LIMITS.minPositive || height > LIMITS.magnitude / 100) return null;
  return [Math.min(...g, -height / 6), height].map((end) => Number((HEADROOM * end).toPrecision(2)));
}

/** Adjust the view when another model or example leaves the curve cut off or flat. A drag or a zoom never does. */
export function followDensityHeight() {
  /** @type {State | undefined} */
  let previous;
  watch(
    (snapshot) => [getShownResult(snapshot)],
    (snapshot) => {
      const [before, fitted] = [previous, getShownResult(snapshot)?.state];
      previous = fitted ?? previous;
      const isSame = /** @type {const} */ (["model", "generator", "scale"]).every(
        (field) => before?.[field] === fitted?.[field],
      );
      const range = before && !isSame && findDensityRange(snapshot);
      if (!range) return;
      const [xRange, [low, high]] = snapshot.state.view;
      if (high * HEADROOM < range[1] || high - low > MAX_EXCESS * (range[1] - range[0]))
        updateState({ view: [xRange, range] }, { undoable: false });
    },
  );
}

/** Changes of the slice. Like a zoom, they change only the view, and record no undo step. */

import { computeStateView, getAnchorValues, isSlice } from "../core/slice.js";
import { getState, updateState, watch } from "../core/store.js";

/** @import { Real } from "../core/numbers.js" */
/** @import { State } from "../core/state.js" */

/** @param {Partial<State["slice"]>} patch */
const setSlice = (patch) => updateState({ slice: { ...getState().slice, ...patch } }, { undoable: false });

/**
 * Set the board's axes, with a view that frames the points.
 * @param {Partial<State["slice"]>} patch
 */
function setAxes(patch) {
  const slice = { ...getState().slice, ...patch };
  updateState({ slice, view: computeStateView({ ...getState(), slice }) }, { undoable: false });
}

/** @param {number[]} features The horizontal one, then the vertical one. */
export const showFeatures = (features) => setAxes({ features, components: false });

export const showComponents = () => setAxes({ components: true });

/**
 * Put `feature` on `axis`. If it is on the other axis, the two are swapped.
 * @param {number} axis
 * @param {number} feature
 */
export function showFeatureOnAxis(axis, feature) {
  const { features } = getState().slice;
  showFeatures(
    features.includes(feature) && features[axis] !== feature ? features.toReversed() : features.with(axis, feature),
  );
}

/**
 * The sliders start where the slice is. A slice through a point stays at the medians until one is selected.
 * @param {State["slice"]["anchor"]} anchor
 */
export const chooseAnchor = (anchor) =>
  setSlice({ anchor, values: anchor === "sliders" ? getAnchorValues(getState()) : [] });

/** @type {(feature: number, value: Real) => void} */
export const setFeatureValue = (feature, value) =>
  setSlice({ values: getAnchorValues(getState()).with(feature, value) });

/** Keep a slice through a point on the selected one. It stays there when the selection is cleared. */
export const followSelectedPoint = () =>
  watch(
    ({ state, session }) => [state.slice.anchor, state.points[session.selected ?? -1]?.x],
    ({ state, session }) => {
      const point = state.points[session.selected ?? -1];
      if (point && isSlice(state) && state.slice.anchor === "point") setSlice({ values: point.x });
    },
  );

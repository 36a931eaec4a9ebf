/** A slider for each feature that the board does not show. */

import { createTranslator } from "../core/i18n.js";
import { LIMITS } from "../core/manifest.js";
import { roundStep, roundTo } from "../core/numbers.js";
import { getAnchorValues, getFeatureSummaries, isSlice } from "../core/slice.js";
import { getAxisNames } from "../core/state.js";
import { createSlider } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { setFeatureValue } from "./edits.js";

/** @import { Binder } from "../controls/form.js" */
/** @import { State } from "../core/state.js" */

const t = createTranslator("slice");

const MAX_STEPS = 250;

/**
 * Return round values that cover the range from `minimum` to `maximum`.
 * @param {{minimum: number, maximum: number}} range
 */
function listStops({ minimum, maximum }) {
  const margin = maximum > minimum ? 0 : Math.abs(minimum) || 1;
  const step = roundStep(Math.max((maximum - minimum + 2 * margin) / MAX_STEPS, Math.abs(maximum) * 1e-12));
  const [first, last] = [Math.floor((minimum - margin) / step), Math.ceil((maximum + margin) / step)];
  return Array.from({ length: last - first + 1 }, (_, index) => roundTo((first + index) * step, step)).filter(
    (stop) => Math.abs(stop) <= LIMITS.magnitude,
  );
}

/**
 * Return the range of each feature that has a slider.
 * @param {State} state
 */
function listSliderRanges(state) {
  const { anchor, components, features } = state.slice;
  if (!isSlice(state) || anchor !== "sliders" || components) return [];
  return getFeatureSummaries(state).flatMap(({ minimum, maximum }, feature) =>
    features.includes(feature) ? [] : { feature, minimum, maximum },
  );
}

/** @type {(binder: Binder, state: State) => HTMLElement | false} */
function buildSliders(binder, state) {
  const names = getAxisNames(state);
  const sliders = listSliderRanges(state).map(({ feature, ...range }) => {
    const slider = createSlider({
      label: names[feature],
      stops: listStops(range),
      min: -LIMITS.magnitude,
      max: LIMITS.magnitude,
      onChange: (value) => setFeatureValue(feature, value),
    });
    binder.watchValue((snapshot) => getAnchorValues(snapshot.state)[feature] ?? null, slider.set);
    return Object.assign(slider.element, { title: names[feature] });
  });
  return (
    sliders.length > 0 && h("div", { id: "slice-sliders", role: "group", "aria-label": t("otherFeatures") }, sliders)
  );
}

/** @param {Binder} binder */
export const createSliderSection = (binder) =>
  binder.createSection((state) => [state.axes, JSON.stringify(listSliderRanges(state))], buildSliders);

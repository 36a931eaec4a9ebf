/** The sliders and checkboxes of the parameters that the manifest describes. */

import { getParameterLabel } from "../core/display-names.js";
import { applyNotation, createTranslator } from "../core/i18n.js";
import { roundStep, roundTo } from "../core/numbers.js";
import { getTargetScale } from "../core/targets.js";
import { listLinearStops, listLogStops } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { getAtPath, setAtPath } from "./form.js";

/** @import { Component, Parameter } from "../core/manifest.js" */
/** @import { State } from "../core/state.js" */
/** @import { Binder } from "./form.js" */

const t = createTranslator("model");

/** Kept when the controls are rebuilt. */
let showsAdvanced = false;

/** The slider of a parameter in the targets' units has this many steps, over at least a third of their range. */
const TARGET_STEP_COUNT = 50;

/** @param {State} state */
function getTargetStep(state) {
  const { low, high } = getTargetScale(state);
  return roundStep((high - low || 1) / (3 * TARGET_STEP_COUNT));
}

/**
 * Create the slider of `parameter`. That of ε follows the spread of the targets.
 * @type {(binder: Binder, path: string, parameter: Parameter) => HTMLElement}
 */
export function createParameterSlider(binder, path, parameter) {
  const { minimum, maximum, step } = parameter.slider;
  if (parameter.name !== "epsilon")
    return buildSlider(
      binder,
      path,
      parameter,
      step === null ? listLogStops(minimum, maximum) : listLinearStops(minimum, maximum, step),
    );
  return binder.createSection(
    (state) => [getTargetStep(state)],
    (sectionBinder, state) => {
      const targetStep = getTargetStep(state);
      const stops = Array.from({ length: TARGET_STEP_COUNT + 1 }, (_, index) =>
        roundTo(index * targetStep, targetStep),
      );
      return buildSlider(sectionBinder, path, parameter, stops);
    },
  );
}

/**
 * Build the slider of `parameter`, which is disabled while its switch makes it null.
 * @param {Binder} binder
 * @param {string} path Of the component's settings in the state, such as "model.kernels.rbf".
 * @param {Parameter} parameter
 * @param {number[]} stops
 */
function buildSlider(binder, path, parameter, stops) {
  const acceptsEmpty = parameter.isNullable && !parameter.switch;
  const slider = binder.createSlider(`${path}.${parameter.name}`, {
    symbol: applyNotation(parameter.symbol) || undefined,
    label: getParameterLabel(parameter.label),
    stops,
    min: parameter.minimum,
    max: parameter.maximum,
    integer: parameter.isInteger,
    onEmpty: acceptsEmpty ? () => setAtPath(`${path}.${parameter.name}`, null) : undefined,
  });
  if (acceptsEmpty) slider.querySelector(".number")?.setAttribute("placeholder", t("automatic"));
  if (!parameter.switch) return slider;
  const { name, nullWhen } = parameter.switch;
  // Disabled rather than hidden, so that the layout does not shift.
  const group = h("fieldset", null, slider);
  binder.watchValue(
    () => getAtPath(`${path}.${name}`) === nullWhen,
    (isNull) => group.toggleAttribute("disabled", isNull),
  );
  return group;
}

/** @type {(binder: Binder, path: string, parameter: Parameter) => HTMLElement[]} */
function buildParameterControl(binder, path, parameter) {
  const slider = createParameterSlider(binder, path, parameter);
  if (!parameter.switch) return [slider];
  const checkbox = binder.createCheckbox(`${path}.${parameter.switch.name}`, getParameterLabel(parameter.switch.name));
  return parameter.switch.nullWhen ? [slider, checkbox] : [checkbox, slider];
}

/**
 * The advanced parameters are in a collapsed section, which opens once any of them differs from its default.
 * @type {(binder: Binder, path: string, component: Component) => HTMLElement[]}
 */
export function buildParameterControls(binder, path, { parameters }) {
  const build = (/** @type {Parameter[]} */ list) => list.flatMap((item) => buildParameterControl(binder, path, item));
  const advanced = parameters.filter(({ isAdvanced }) => isAdvanced);
  const controls = build(parameters.filter(({ isAdvanced }) => !isAdvanced));
  if (!advanced.length) return controls;
  const section = h(
    "details",
    { class: "disclosure", id: "more-parameters", open: showsAdvanced },
    h("summary", null, t("moreParameters")),
    h("div", { class: "part" }, build(advanced)),
  );
  section.ontoggle = () => {
    showsAdvanced = section.open;
  };
  binder.watchValue(
    () => advanced.some(({ name, initial }) => getAtPath(`${path}.${name}`) !== initial),
    (isChanged) => isChanged && section.setAttribute("open", ""),
  );
  return [...controls, section];
}

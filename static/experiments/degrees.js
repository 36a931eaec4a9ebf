/** Degrees 1, 3, 5 and 9 side by side on the same points, and how fast the number of weights grows. */

import { getLearnerName, getNullLabel } from "../core/display-names.js";
import { buildModelSpec, usesKernel } from "../core/fit-request.js";
import { createTranslator, formatNumber, formatPercent, formatReal, getLocaleSetting } from "../core/i18n.js";
import { getLearner } from "../core/manifest.js";
import { clamp } from "../core/numbers.js";
import { describeSlice } from "../core/slice.js";
import { getPanelSettings, getSession, getState, setPanelSettings, watch, watchThrottled } from "../core/store.js";
import { createButton, createLabelledField, createNumberField } from "../ui/controls.js";
import { combineCleanups, h, setChildren, setText } from "../ui/dom.js";
import { applyModel, createNotice, LINEAR_FEATURES } from "../views/preconditions.js";
import { createExperimentRunner } from "./runner.js";
import { createSliceThumbnail, createThumbnail } from "./thumbnail.js";
import {
  buildSweepBody,
  checkTestable,
  createMethodControl,
  describeMethod,
  listSampleWarnings,
  pickSweep,
} from "./validation.js";

/** @import { State } from "../core/state.js" */
/** @import { Thumbnail } from "./thumbnail.js" */
/** @import { Measurement, StreamHeader } from "./validation.js" */
/**
 * @typedef {object} Trial
 * @property {number} degree
 * @property {number} weights
 * @property {string} status
 * @property {string} [message] Why there is no fit.
 * @property {number} training_error
 * @property {Measurement} validation
 * @property {number} norm
 * @property {{message: string}[]} notes
 * @property {Thumbnail} [sketch]
 * @property {unknown} [fitted] In place of `sketch`, above two features.
 */

const t = createTranslator("degrees");
const translateValidation = createTranslator("validation");

const COUNTER = {
  inputs: { max: 10_000, getLabel: () => t("inputs") },
  degree: { max: 100, getLabel: () => t("power") },
};

/** Build the current learner's spec on linear features: the server substitutes the degrees. @param {State} state */
function buildLearnerSpec(state) {
  const { kernel: _, ...spec } = buildModelSpec(state);
  return /** @type {Record<string, any>} */ ({ ...spec, features: LINEAR_FEATURES });
}

/** @param {Record<string, any>} spec */
function describeSpec(spec) {
  const parameters = getLearner(spec.type).parameters.map((parameter) => {
    const value = spec[parameter.name];
    return value === null ? getNullLabel(parameter) : `${parameter.symbol || parameter.name} = ${formatReal(value)}`;
  });
  return `${[getLearnerName(spec.type), ...parameters].join(", ")}.`;
}

/** @type {(trial: Trial, thumbnail: HTMLElement | undefined) => HTMLElement} */
function createTile(trial, thumbnail) {
  const { degree } = trial;
  const load = () => applyModel({ type: getState().model.learner, features: { type: "polynomial", degree } });
  const title = h(
    "span",
    { class: "row spread" },
    h("b", null, t("degree", { degree })),
    t("weights", { count: trial.weights }),
  );
  const failure = trial.status === "too_many_features" ? t("tooLarge") : translateValidation("failed");
  const metrics = thumbnail && [
    [t("training"), formatPercent(trial.training_error)],
    [
      translateValidation("validation"),
      trial.validation.message ? translateValidation("failed") : formatPercent(trial.validation.error),
    ],
    ["‖w‖", formatNumber(trial.norm, 3)],
  ];
  return h(
    "div",
    { class: "tile", "data-degree": degree },
    createButton([title, thumbnail ?? h("span", { class: "no" }, failure)], load, { class: "" }),
    metrics &&
      h(
        "dl",
        null,
        metrics.map(([name, value]) => [h("dt", null, name), h("dd", null, value)]),
      ),
  );
}

/** Each failure or note once, with the degrees that it is about. @param {Trial[]} trials */
function renderMessages(trials) {
  /** @type {Map<string, number[]>} */
  const degrees = new Map();
  for (const trial of trials) {
    for (const { message } of trial.message ? [trial] : [trial.validation, ...trial.notes]) {
      if (message) degrees.set(message, [...(degrees.get(message) ?? []), trial.degree]);
    }
  }
  return [...degrees].map(([message, subset]) =>
    h("p", { class: "hint" }, t("remark", { degrees: subset.join(", "), message })),
  );
}

function createWeightCounter() {
  const result = h("output", { class: "count" });
  const names = /** @type {const} */ (["inputs", "degree"]);
  const read = () => {
    const saved = getPanelSettings("degrees", { inputs: 10, degree: 10 });
    return names.map((name) => clamp(Math.round(saved[name]), 1, COUNTER[name].max));
  };
  const fields = names.map((name) =>
    createNumberField({
      label: COUNTER[name].getLabel(),
      min: 1,
      max: COUNTER[name].max,
      integer: true,
      onChange: (value) => setPanelSettings("degrees", { [name]: value }),
    }),
  );
  const stop = watch(read, () => {
    const [inputs, degree] = read();
    let count = 1n;
    for (let k = 1; k <= degree; k++) count = (count * BigInt(inputs + k)) / BigInt(k);
    fields[0].set(inputs);
    fields[1].set(degree);
    setChildren(result, String(count).replace(/\B(?=(\d{3})+$)/g, getLocaleSetting("groupSeparator")));
  });
  const inputs = names.map((name, index) => createLabelledField(COUNTER[name].getLabel(), fields[index].element));
  const row = h("div", { class: "row counter" }, inputs, h("p", { class: "math" }, t("binomial"), " ", result));
  return { element: h("section", { class: "stack" }, h("h3", null, t("count")), row), stop };
}

/** @param {HTMLElement} element */
export function mount(element) {
  const [warnings, tiles, description] = [
    h("div", { class: "advice" }),
    h("div", { class: "tiles" }),
    h("div", { class: "stack" }),
  ];
  /** @type {Map<Trial, {element: HTMLElement, slice?: ReturnType<typeof createSliceThumbnail>}>} */
  const tileCache = new Map();
  let theme = "";
  const sliceText = h("p", { class: "hint" });

  /** @param {Trial[]} kept */
  function discardTiles(kept) {
    for (const [trial, { slice }] of tileCache) if (!kept.includes(trial) && tileCache.delete(trial)) slice?.close();
  }

  /** @type {(trial: Trial, view: number[][]) => void} */
  function addTile(trial, view) {
    const slice = trial.fitted ? createSliceThumbnail(trial.fitted) : undefined;
    const thumbnail = trial.sketch ? createThumbnail(trial.sketch, view, getState()) : slice?.element;
    tileCache.set(trial, { element: createTile(trial, thumbnail), slice });
    slice?.trace(getState());
  }

  function traceSlices() {
    setText(sliceText, describeSlice(getState()));
    sliceText.hidden = !sliceText.textContent;
    if (!experiment.isStale()) for (const { slice } of tileCache.values()) slice?.trace(getState());
  }

  const useUnpenalised = () => applyModel({ type: "least_squares", sigma2: null });
  // A penalty on ‖w‖ suppresses the overfitting that this experiment demonstrates.
  const unpenalisedAction = h("div", { class: "row" }, createButton(t("useUnpenalised"), useUnpenalised));

  const experiment = createExperimentRunner(
    "api/experiments/degrees",
    [tiles, sliceText, description, unpenalisedAction],
    (heading, lines) => {
      if (experiment.isStale()) return;
      const state = getState();
      /** @type {Trial[]} */
      const trials = lines.filter(({ degree }) => degree);
      discardTiles(theme === getSession().theme ? trials : []);
      theme = getSession().theme;
      for (const trial of trials) if (!tileCache.has(trial)) addTile(trial, heading.view);
      const all = trials.map((trial) => tileCache.get(trial)?.element);
      if (all.length !== tiles.children.length || all.some((item, index) => item !== tiles.children[index]))
        setChildren(tiles, all);
      const hintParts = [
        describeSpec(buildLearnerSpec(state)),
        describeMethod(heading),
        state.classes.length > 2 && t("each"),
        t("choose"),
      ];
      setChildren(description, h("p", { class: "hint" }, hintParts.filter(Boolean).join(" ")), renderMessages(trials));
      markLoaded();
    },
  );

  function markLoaded() {
    const { model } = getState();
    const degree = !usesKernel(model) && model.basis === "polynomial" && model.bases.polynomial.degree;
    for (const item of tiles.querySelectorAll("button")) {
      item.ariaPressed = String(item.parentElement?.dataset.degree === String(degree));
    }
  }

  const counter = createWeightCounter();
  const method = createMethodControl();
  setChildren(element, method.element, warnings, experiment.element, counter.element);
  return combineCleanups(
    watch(pickSweep, ({ state }) => {
      const { C, sigma2 } = buildLearnerSpec(state);
      unpenalisedAction.hidden = !(C ?? sigma2);
      const blockingNotice =
        state.model.learner === "manual"
          ? createNotice(t("manual"), [t("useLearner"), useUnpenalised])
          : checkTestable(state);
      setChildren(warnings, blockingNotice ? [] : listSampleWarnings(state));
      if (blockingNotice) experiment.showNotice(blockingNotice);
      else experiment.request(buildSweepBody(state, { model: buildLearnerSpec(state), portable: true }));
      markLoaded();
    }),
    watch(({ session }) => [session.theme], experiment.redraw),
    watchThrottled(({ state }) => [state.slice, state.view, state.points], traceSlices),
    () => discardTiles([]),
    counter.stop,
    method.stop,
    experiment.close,
  );
}

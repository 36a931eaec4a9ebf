/** Error and ‖w‖ against the prior's variance σ². */

import { getParameterLabel } from "../core/display-names.js";
import { buildFeaturesSpec, getLearnerSettings } from "../core/fit-request.js";
import { createTranslator, formatNumber, formatPercent, formatSuperscript } from "../core/i18n.js";
import { getLearner, LIMITS } from "../core/manifest.js";
import { toNumber } from "../core/numbers.js";
import { getState, watch } from "../core/store.js";
import { createButton, createSlider, listLogStops } from "../ui/controls.js";
import { combineCleanups, h, setChildren, setText } from "../ui/dom.js";
import { applyModel, createNotice } from "../views/preconditions.js";
import { buildCurve, buildReferenceLine, createCollapsedTable, createStaticChart } from "./curves.js";
import { createExperimentRunner } from "./runner.js";
import {
  buildSweepBody,
  checkTestable,
  createMethodControl,
  describeMethod,
  isIncomplete,
  listSampleWarnings,
  pickSweep,
} from "./validation.js";

/** @import { Real } from "../core/numbers.js" */
/** @import { State } from "../core/state.js" */
/** @import { Measurement, StreamHeader } from "./validation.js" */
/** @typedef {{sigma2: number, status: string, message?: string, training_error?: number, validation?: Measurement, norm?: number}} Trial */

const t = createTranslator("prior");
const translateValidation = createTranslator("validation");

const POWERS = [-3, -2, -1, 0, 1, 2, 3, 4, 5, 6];
/** Every third power of σ² is labelled, which fits a phone and a projector's large type. */
const LABEL_STEP = 3;

/** @param {number} power */
const formatPowerOfTen = (power) => (power ? `10${formatSuperscript(power)}` : "1");

/**
 * Return a logarithmic axis with three evenly spaced powers of ten that enclose `norms`.
 * @param {(number | undefined)[]} norms
 */
function buildNormAxis(norms) {
  const powers = norms.flatMap((norm) => (norm ? Math.log10(norm) : []));
  const [low, high] = powers.length ? [Math.floor(Math.min(...powers)), Math.ceil(Math.max(...powers))] : [-1, 1];
  const step = Math.max(Math.ceil((high - low) / 2), 1);
  const ticks = [low, low + step, low + 2 * step];
  return {
    type: "log",
    range: [low, low + 2 * step],
    tickvals: ticks.map((power) => 10 ** power),
    ticktext: ticks.map(formatPowerOfTen),
  };
}

/** @param {State} state */
const getPrior = ({ model }) => (getLearner(model.learner).hasPrior ? getLearnerSettings(model) : null);

/** @type {(sigma2: Real, gesture?: object) => void} */
const applyVariance = (sigma2, gesture) => applyModel({ type: getState().model.learner, sigma2 }, gesture);

/** @param {HTMLElement} element */
export function mount(element) {
  /** @type {Trial | undefined} */
  let best;
  const plot = createStaticChart(t("chart"), "tall");
  const variance = createSlider({
    label: getParameterLabel("variance"),
    symbol: "σ²",
    stops: listLogStops(1e-3, 1e6),
    min: LIMITS.minPositive,
    max: LIMITS.magnitude,
    onChange: applyVariance,
  });
  const [warnings, resultText, description] = [h("div", { class: "advice" }), h("p"), h("p", { class: "hint" })];
  const bestResult = h(
    "div",
    { class: "note good row spread" },
    resultText,
    createButton(t("use"), () => best && applyVariance(best.sigma2)),
  );
  const table = createCollapsedTable(t("numbers"));

  /** @type {(heading: StreamHeader, lines: any[]) => void} */
  function render(heading, lines) {
    /** @type {Trial[]} */
    const trials = lines.filter(({ sigma2 }) => sigma2);
    const x = trials.map(({ sigma2 }) => Math.log10(sigma2));
    const prior = getPrior(getState());
    const [training, validated] = [
      trials.map((trial) => trial.training_error),
      trials.map(({ validation }) => validation?.error),
    ];
    const norms = trials.map(({ norm }) => norm || undefined);
    plot.draw(
      [
        buildCurve(translateValidation("training"), x, training, "muted", "dash"),
        buildCurve(translateValidation("validation"), x, validated, "accent"),
        { ...buildCurve("‖w‖", x, norms, "graph"), yaxis: "y2", showlegend: false },
      ],
      {
        xaxis: {
          title: { text: "σ²" },
          range: [-3.2, 6.2],
          tickvals: POWERS,
          ticktext: POWERS.map((power) => (power % LABEL_STEP ? "" : formatPowerOfTen(power))),
          tickangle: 0,
          anchor: "y2",
          zeroline: false,
        },
        yaxis: { title: { text: t("error") }, domain: [0.45, 1], tickformat: ".1~%", rangemode: "tozero" },
        yaxis2: { title: { text: "‖w‖" }, domain: [0, 0.32], ...buildNormAxis(norms) },
        shapes: prior?.prior ? [buildReferenceLine("x", Math.log10(toNumber(prior.sigma2)))] : [],
      },
    );
    const getValidationError = (/** @type {Trial} */ { validation }) => validation?.error ?? Number.POSITIVE_INFINITY;
    const minimum = Math.min(...trials.map(getValidationError));
    const isComplete =
      trials.length === heading.total && !isIncomplete(trials.flatMap((trial) => [trial, trial.validation]));
    best = isComplete ? trials.find(({ validation }) => validation?.error === minimum) : undefined;
    bestResult.hidden = !best;
    if (best) setText(resultText, t("best", { error: formatPercent(minimum), sigma2: best.sigma2 }));
    const message = trials.map((trial) => trial.message ?? trial.validation?.message).find(Boolean);
    setText(
      description,
      [t("about"), describeMethod(heading), message && t("gaps", { message })].filter(Boolean).join(" "),
    );
    const formatError = (/** @type {number | undefined} */ error) =>
      error === undefined ? translateValidation("failed") : formatPercent(error);
    table.set(
      ["σ²", translateValidation("training"), translateValidation("validation"), "‖w‖"],
      trials.map(({ sigma2, training_error, validation, norm }) => [
        formatNumber(sigma2),
        formatError(training_error),
        formatError(validation?.error),
        formatNumber(norm, 3),
      ]),
    );
  }

  const experiment = createExperimentRunner(
    "api/experiments/prior",
    [plot.element, variance.element, bestResult, description, table.element],
    render,
  );
  const useLogistic = () => applyModel({ type: "logistic", sigma2: 1, features: { type: "polynomial", degree: 9 } });
  const method = createMethodControl();
  setChildren(element, method.element, warnings, experiment.element);
  return combineCleanups(
    watch(pickSweep, ({ state }) => {
      const prior = getPrior(state);
      const blockingNotice = prior ? checkTestable(state) : createNotice(t("noPrior"), [t("useLogistic"), useLogistic]);
      setChildren(warnings, blockingNotice ? [] : listSampleWarnings(state));
      if (blockingNotice) return experiment.showNotice(blockingNotice);
      variance.set(prior?.prior ? prior.sigma2 : null);
      experiment.request(
        buildSweepBody(state, { model: { type: state.model.learner, features: buildFeaturesSpec(state) } }),
      );
    }),
    watch(({ state, session }) => [state.model, session.theme, session.projector], experiment.redraw),
    method.stop,
    experiment.close,
    plot.destroy,
  );
}

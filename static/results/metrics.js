/** The figures of the readout: which ones each model has, and their values. */

import { isHardMargin, listWeightedClasses } from "../core/fit-request.js";
import { getShownMachine, getShownResult, listMisclassified } from "../core/fit-response.js";
import { createTranslator, formatNumber, formatPercent, scaleMargin } from "../core/i18n.js";
import { getLearner } from "../core/manifest.js";
import { toNumber } from "../core/numbers.js";
import { getHeldOutRole, isTestErrorWithheld } from "../core/selection.js";
import { computeRmse } from "../core/targets.js";
import { hasDual, usesWindows } from "../core/task.js";

/** @import { Machine, Result } from "../core/fit-response.js" */
/** @import { Task } from "../core/manifest.js" */
/** @import { State } from "../core/state.js" */
/** @import { Snapshot } from "../core/store.js" */

const t = createTranslator("readout");

export const METRICS = /** @type {const} */ ([
  "margin",
  "distance",
  "norm",
  "cost",
  "outliers",
  "nu",
  "support",
  "centres",
  "width",
  "outside",
  "training",
  "test",
  "objective",
]);

/** @typedef {typeof METRICS[number]} Metric */
/** @typedef {Partial<Record<Metric, string[]>>} Values Each metric's value and annotation. */
/** @typedef {Partial<Record<Metric, Parameters<typeof t>[0] | false>>} Titles A metric without one is not shown. */

/** @type {(part: number, total: number) => string[]} */
const formatCount = (part, total) => [String(part), t("of", { part: "", total }).trim()];

/** @type {(part: number, total: number) => string[] | undefined} */
const formatShare = (part, total) => (total ? [formatPercent(part / total), t("of", { part, total })] : undefined);

/** @type {(result: Result, machine: Machine | null, part: "training" | "test") => string[] | undefined} */
const formatErrors = (result, machine, part) =>
  formatShare(listMisclassified(result, machine, part).length, result[part].length);

/** @param {Machine | null} machine */
const formatObjective = (machine) =>
  machine?.objective && [`${formatNumber(machine.objective.regulariser)} + ${formatNumber(machine.objective.penalty)}`];

/**
 * @typedef {object} TaskMetrics
 * @property {(state: State, result: Result | null) => Titles} listTitles
 * @property {(result: Result, state: State) => Values} compute
 */

/** @type {Record<Task, TaskMetrics>} */
const TASK_METRICS = {
  classification: {
    listTitles(state, result) {
      const { model } = state;
      const isSingle = !result || getShownMachine(result.response, state) !== null;
      const suffix = isSingle && result && result.response.machines.length > 1 ? "OfOne" : "";
      const hasCost = getLearner(model.learner).parameters.some(({ name }) => name === "C");
      const isWeighted = listWeightedClasses(state).length > 0;
      return {
        margin: isSingle && hasDual(model) && "margin",
        distance: model.learner === "manual" && "distance",
        norm: isSingle && getLearner(model.learner).takesFeatures && "norm",
        cost: isSingle && hasDual(model) && !hasCost && "cost",
        support: hasDual(model) && "support",
        centres: usesWindows(model) && "centres",
        training: `training${suffix}`,
        test: `${getHeldOutRole(state)}${suffix}`,
        objective:
          isSingle && hasDual(model) && !isHardMargin(model) && (isWeighted ? "weightedObjective" : "objective"),
      };
    },
    compute(result, state) {
      const machine = getShownMachine(result.response, state);
      const support = new Set((machine ? [machine] : result.response.machines).flatMap((item) => item.support ?? []));
      const { margin, norm, closest, C } = machine ?? {};
      const count = result.training.length;
      return {
        margin: [formatNumber(margin && scaleMargin(margin))],
        distance: [formatNumber(norm && closest != null ? scaleMargin(closest / norm) : null)],
        norm: [formatNumber(norm)],
        cost: [formatNumber(C)],
        support: formatCount(support.size, count),
        centres: formatCount(count, count),
        training: formatErrors(result, machine, "training"),
        test: formatErrors(result, machine, "test"),
        objective: formatObjective(machine),
      };
    },
  },
  regression: {
    listTitles: (state) => ({
      norm: !hasDual(state.model) && "norm",
      support: hasDual(state.model) && "support",
      outside: hasDual(state.model) && "outside",
      training: "trainingRmse",
      test: `${getHeldOutRole(state)}Rmse`,
    }),
    compute(result) {
      const {
        machines: [machine],
        baseline,
        outliers = [],
      } = result.response;
      /** @param {"training" | "test"} part */
      function formatRmse(part) {
        if (!result[part].length) return undefined;
        const rmse = computeRmse(result, machine, part);
        const baselineRmse = baseline && computeRmse(result, baseline, part);
        const annotation = baselineRmse == null ? "" : t("baseline", { value: formatNumber(baselineRmse, 3) });
        return [rmse === null ? t("undefined") : formatNumber(rmse, 3), annotation];
      }
      return {
        norm: [formatNumber(machine.norm)],
        support: formatCount(machine.support?.length ?? 0, result.training.length),
        outside: formatCount(outliers.length, result.training.length),
        training: formatRmse("training"),
        test: formatRmse("test"),
      };
    },
  },
  density: {
    listTitles: (state) =>
      usesWindows(state.model)
        ? { centres: "centres", width: "width" }
        : { outliers: "outliers", nu: "nu", support: "support", test: `${getHeldOutRole(state)}Outliers` },
    compute(result) {
      const {
        response: {
          machines: [machine],
        },
        state: { model },
        training: { length: count },
      } = result;
      if (usesWindows(model))
        return {
          centres: formatCount(count, count),
          width: [formatNumber(Math.sqrt(0.5 / toNumber(model.parzen.lambda)))],
        };
      return {
        outliers: formatErrors(result, machine, "training"),
        nu: [`≤\u00a0${formatPercent(toNumber(model.one_class.nu))}\u00a0≤`],
        support: formatShare(machine.support?.length ?? 0, count),
        test: formatErrors(result, machine, "test"),
      };
    },
  },
};

/**
 * Return the title, value and annotation of each metric that the model has.
 * @param {Snapshot} snapshot
 * @returns {Values}
 */
export function describeMetrics(snapshot) {
  const { state } = snapshot;
  const { listTitles, compute } = TASK_METRICS[state.task];
  const result = getShownResult(snapshot);
  const values = result ? compute(result, state) : {};
  if (values.test && isTestErrorWithheld(snapshot)) values.test = [t("withheld"), t("untilChosen")];
  const titles = listTitles(state, result);
  if (!state.points.some(({ test }) => test)) titles.test = false;
  const missing = [state.display.hidden ? "?" : "–"];
  return Object.fromEntries(
    METRICS.flatMap((name) => (titles[name] ? [[name, [t(titles[name]), ...(values[name] ?? missing)]]] : [])),
  );
}

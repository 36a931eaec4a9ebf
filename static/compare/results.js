/** One compared model's request and what is read from its fit, for a tile or a subplot. */

import { partitionIndices } from "../core/fit-request.js";
import { getShownMachine, getShownResult, listMisclassified } from "../core/fit-response.js";
import { createTranslator, formatPercent } from "../core/i18n.js";
import { getHeldOutRole } from "../core/selection.js";
import { getSession } from "../core/store.js";
import { hasBoundary, hasDual, isClassification } from "../core/task.js";
import { describeMetrics } from "../results/metrics.js";

/** @import { Fit, FitResponse, Result } from "../core/fit-response.js" */
/** @import { State } from "../core/state.js" */
/** @import { Snapshot } from "../core/store.js" */

const t = createTranslator("compare");
const translateReadout = createTranslator("readout");

/** Of the readout's metrics, those that a tile has room for. */
const TILE_METRICS = /** @type {const} */ (["training", "outliers", "test", "support", "centres"]);

/** @type {Fit} */
export const NO_FIT = { status: "current", message: "", result: null };

/** @type {(response: FitResponse, state: State) => Result} */
export const createResult = (response, state) => ({ response, state, probe: null, ...partitionIndices(state) });

/**
 * The input of the board's drawing code, without the board's overlays and probe.
 * @type {(state: State, fit: Fit) => Snapshot}
 */
export const createSnapshot = (state, fit) => ({ state, fit, session: { ...getSession(), overlays: {}, probe: null } });

/**
 * Return why the fit has no boundary, or "" if it has one or the solution is hidden.
 * @param {Pick<Snapshot, "state" | "fit">} snapshot
 */
export function describeFailure({ state, fit }) {
  if (state.display.hidden) return "";
  if (!fit.result) return fit.message;
  const { status, message, notes } = fit.result.response;
  return (status === "ok" ? notes.find(({ code }) => code === "no_boundary")?.message : message) ?? "";
}

/** @param {State} state */
export const getFailureTitle = (state) => t(hasBoundary(state) ? "failed" : "noFit");

/**
 * List the errors and, for a dual, the number of support vectors.
 * @param {Pick<Snapshot, "state" | "fit">} snapshot
 * @returns {{name: string, label: string, value: string}[]}
 */
export function listMetrics({ state, fit }) {
  if (!isClassification(state)) {
    const metrics = describeMetrics(createSnapshot(state, fit));
    return TILE_METRICS.flatMap((name) =>
      metrics[name] ? { name, label: metrics[name][0], value: metrics[name][1] } : [],
    );
  }
  const result = getShownResult({ state, fit });
  const machine = result && getShownMachine(result.response, state);
  const machines = machine ? [machine] : (result?.response.machines ?? []);
  const isOneOfSeveral = machine && result.response.machines.length > 1;
  const placeholder = state.display.hidden ? "?" : "–";
  /** @type {("training" | "test")[]} */
  const parts = state.points.some(({ test }) => test) ? ["training", "test"] : ["training"];
  const getKey = (/** @type {"training" | "test"} */ part) => (part === "test" ? getHeldOutRole(state) : part);
  const errors = parts.map((part) => ({
    name: part,
    label: isOneOfSeveral ? translateReadout(`${getKey(part)}OfOne`) : t(getKey(part)),
    value: result?.[part].length
      ? formatPercent(listMisclassified(result, machine, part).length / result[part].length)
      : placeholder,
  }));
  if (!hasDual(state.model)) return errors;
  const supportCount = new Set(machines.flatMap(({ support }) => support ?? [])).size;
  return [...errors, { name: "support", label: t("support"), value: result ? String(supportCount) : placeholder }];
}

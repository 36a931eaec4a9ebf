/** The scene's text: point labels, markers and legend entries. Independent of pixels and of Plotly. */

import { getScaleName } from "../core/display-names.js";
import { getShownMachine, getShownResult } from "../core/fit-response.js";
import { createTranslator, formatEquation, formatPoint, formatSubscript } from "../core/i18n.js";
import { clamp } from "../core/numbers.js";
import { createValueLookup } from "../core/point-values.js";
import { getBoardPosition, hasSameProjection, isSlice } from "../core/slice.js";
import { hasBoundary, hasTargetAxis, isClassification } from "../core/task.js";
import { listContourLabels } from "./function-scene.js";

/** @import { Marker } from "../core/overlay-types.js" */
/** @import { State } from "../core/state.js" */
/** @import { Snapshot } from "../core/store.js" */
/** @typedef {{position: number[], text: string, isCentred?: boolean}} Label */

const t = createTranslator("board");

/** More labels would obscure the board. */
const MAX_LABELS = 20;
const MAX_CENTRE_LABELS = 36;
const NUMBERING_PANELS = ["worked", "check", "network"];

/**
 * List each point's α, or its number in the open panel, up to MAX_LABELS.
 * @param {Snapshot} snapshot
 * @returns {Label[]}
 */
function listPointLabels(snapshot) {
  const { points, display, panel, exercise } = snapshot.state;
  const isNumbered = (exercise || NUMBERING_PANELS.includes(panel ?? "")) && points.length <= MAX_LABELS;
  if (!isNumbered && !display.alpha) return [];
  const getValues = display.alpha && !snapshot.fit.isStale ? createValueLookup(snapshot) : null;
  const labels = points.flatMap((point, index) => {
    const alpha = getValues?.(index).alpha;
    const hasAlpha = alpha || (alpha === 0 && points.length <= MAX_LABELS);
    const text = hasAlpha ? formatEquation(`α${formatSubscript(index + 1)}`, alpha) : isNumbered && String(index + 1);
    return text ? { position: getBoardPosition(snapshot.state, point), text } : [];
  });
  return labels.length <= MAX_LABELS ? labels : [];
}

/**
 * The centres of Gaussians whose weights are set by hand, in the order of the weights. None lies on a slice.
 * @param {Pick<Snapshot, "state" | "fit">} snapshot
 */
export const listCentres = ({ state, fit: { result } }) =>
  (state.model.learner === "manual" &&
    !isSlice(state) &&
    result?.state.dimension === state.dimension &&
    result.response.centres) ||
  [];

/**
 * @param {Snapshot} snapshot
 * @returns {Label[]}
 */
export function listLabels(snapshot) {
  const centres = listCentres(snapshot).map((position, index) => ({
    position,
    text: `φ${formatSubscript(index + 1)}`,
  }));
  const { state, session } = snapshot;
  const result = getShownResult(snapshot);
  const levels =
    result && hasSameProjection(result.state, state) ? listContourLabels(result, session.visible ?? state.view) : [];
  return [...listPointLabels(snapshot), ...(centres.length <= MAX_CENTRE_LABELS ? centres : []), ...levels];
}

/**
 * The probe's position, g and class, or "" while they are not known.
 * @param {Snapshot} snapshot
 */
export function formatProbeReading({ state, fit }) {
  const result = fit.isStale ? null : getShownResult({ state, fit });
  if (!result?.probe || !hasSameProjection(result.state, state)) return "";
  const { response } = result;
  const label = response.probe_predicted?.at(-1);
  const machine = getShownMachine(response, state) ?? response.machines.find(({ positive }) => positive === label);
  const g = (machine ?? response.machines[0]).probe_g?.at(-1);
  if (g === undefined) return "";
  const reading = `${formatPoint(result.probe)}\n${formatValue("g", g)}`;
  const baselineG = state.display.baseline ? response.baseline?.probe_g?.at(-1) : null;
  if (baselineG != null) return `${reading}\n${t("baselineValue", { value: baselineG })}`;
  if (g === null || !hasBoundary(result.state)) return reading;
  return `${reading} → ${isClassification(state) ? label : t(g < 0 ? "outside" : "inside")}`;
}

/**
 * Return "g = 2", or that `name` is undefined if `value` is null.
 * @type {(name: string, value: number | null) => string}
 */
export const formatValue = (name, value) =>
  value === null ? t("undefinedValue", { name }) : formatEquation(name, value);

/**
 * Return where the probe is drawn. On a regression's graph it sits on the curve, as far as that is in view.
 * @type {(snapshot: Snapshot, probe: number[]) => number[]}
 */
function getProbePosition(snapshot, probe) {
  if (!hasTargetAxis(snapshot.state)) return probe;
  const [low, high] = snapshot.state.view[1];
  const result = getShownResult(snapshot);
  const g = result?.probe && result.response.machines[0].probe_g?.at(-1);
  const inset = 0.01 * (high - low);
  return [probe[0], clamp(g ?? (low + high) / 2, low + inset, high - inset)];
}

/**
 * The overlays' markers, then the probe.
 * @param {Snapshot} snapshot
 * @returns {Marker[]}
 */
export function listMarkers(snapshot) {
  const { overlays, probe } = snapshot.session;
  const markers = Object.values(overlays).flatMap((overlay) => overlay.markers ?? []);
  if (!probe) return markers;
  const text = formatProbeReading(snapshot) || formatPoint(probe);
  return [...markers, { position: getProbePosition(snapshot, probe), colour: "ink", text, className: "probe" }];
}

/** @param {State} state */
export const describeScaling = (state) => (state.scale === "none" ? "" : t("scaled", { range: getScaleName(state) }));

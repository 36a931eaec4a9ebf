/** The scene of a fit: filled regions, lines, and marks on the points. Independent of pixels and of Plotly. */

import { listWeightedClasses } from "../core/fit-request.js";
import { getShownMachine, getShownResult, listMisclassified, splitCurve } from "../core/fit-response.js";
import { createTranslator } from "../core/i18n.js";
import { isTestErrorWithheld } from "../core/selection.js";
import { hasSameProjection } from "../core/slice.js";
import { getPosition } from "../core/state.js";
import { hasBoundary, hasMargins, isDensity, usesWindows } from "../core/task.js";
import { listCentres } from "./annotations.js";
import { buildFunctionScene, getFunctionPaths } from "./function-scene.js";

/** @import { FitResponse, Machine, Polyline, Result } from "../core/fit-response.js" */
/** @import { Fill, Line } from "../core/overlay-types.js" */
/** @import { State } from "../core/state.js" */
/** @import { Snapshot } from "../core/store.js" */
/** @typedef {{fills: Fill[], lines: Line[]}} Scene */
/** @typedef {Record<typeof MARK_KINDS[number], number[]>} Marks Indices of points. */

const t = createTranslator("board");

/** "touching" is a point on the margin whose α is 0, and "window" is the centre of a Parzen window. */
export const MARK_KINDS = /** @type {const} */ (["free", "bounded", "touching", "window", "wrong", "witness"]);
/** Half the width of the cross on a Gaussian's centre, as a fraction of the view. */
const CROSS_FRACTION = 0.012;

const REGION_OPACITY = 0.13;

/** @type {(xExtent: number[], yExtent: number[]) => Polyline} */
export const buildRectangle = ([left, right], [bottom, top]) => [
  [left, bottom],
  [right, bottom],
  [right, top],
  [left, top],
];

/** @type {(xs: number[] | undefined, range: number[]) => Polyline[]} */
const buildVerticals = (xs, range) => (xs ?? []).map((x) => range.map((y) => [x, y]));

/**
 * The decision boundary as polylines: the shown machine's, or the borders between all classes.
 * @param {FitResponse} response
 * @param {Machine | null} machine
 * @param {number[]} height How far a 1-D boundary extends.
 */
export function getBoundaryPaths(response, machine, height) {
  if (machine)
    return machine.crossings ? buildVerticals(machine.crossings.boundary, height) : (machine.lines?.boundary ?? []);
  const { intervals = [], machines, borders = [] } = response;
  // The class can also change at a pole or across a gap, where no two g are equal.
  const isAtBreak = (/** @type {number} */ x) =>
    machines.some(({ curve = [], breaks = [] }) => breaks.some((row) => curve[row - 1][0] <= x && x <= curve[row][0]));
  const xs = intervals.flatMap(({ start }, index) =>
    start === intervals[index - 1]?.end && !isAtBreak(start) ? start : [],
  );
  return [...borders, ...buildVerticals(xs, height)];
}

/**
 * Return the lines that can be pinned: the boundary, or else the curve or the contours of g.
 * @type {(response: FitResponse, state: State) => Polyline[]}
 */
export const getPinnablePaths = (response, state) =>
  hasBoundary(state)
    ? getBoundaryPaths(response, getShownMachine(response, state), state.view[1])
    : response.machines.flatMap(getFunctionPaths);

/**
 * Return the intervals between `cuts` whose g satisfies `isIncluded`.
 * @param {Polyline} curve
 * @param {number[]} cuts
 * @param {(g: number) => boolean} isIncluded
 */
function findIntervals(curve, cuts, isIncluded) {
  const [first, last] = [curve[0][0], curve[curve.length - 1][0]];
  const ends = [first, ...cuts.filter((x) => x > first && x < last).sort((a, b) => a - b), last];
  const ranges = ends.slice(1).map((end, index) => [ends[index], end]);
  return ranges.filter(([start, end]) => {
    const centre = (start + end) / 2;
    const after = Math.max(
      curve.findIndex(([x]) => x >= centre),
      1,
    );
    const [[x0, g0], [x1, g1]] = curve.slice(after - 1, after + 1);
    return isIncluded(g0 + ((g1 - g0) * (centre - x0)) / (x1 - x0));
  });
}

/**
 * Convert a 1-D machine's regions and lines to vertical bars, so that it is drawn like a 2-D one.
 * @param {Machine} machine
 * @param {Result} result
 * @param {number[]} height
 * @returns {Machine}
 */
function extrudeMachine(machine, { state, training }, height) {
  const { curve, crossings, slack = [], g } = machine;
  if (!curve || !crossings || curve.length < 2) return machine;
  const { boundary, plus = [], minus = [] } = crossings;
  /** @type {(cuts: number[], isIncluded: (g: number) => boolean) => Polyline[]} */
  const buildBars = (cuts, isIncluded) =>
    splitCurve(machine).flatMap((piece) =>
      findIntervals(piece, cuts, isIncluded).map((range) => buildRectangle(range, height)),
    );
  const positive = state.classes.find(({ name }) => name === machine.positive)?.id;
  const hasBand = machine.margin != null || plus.length + minus.length > 0;
  return {
    ...machine,
    region: buildBars(boundary, (value) => value >= 0),
    band: hasBand ? buildBars([...plus, ...minus], (value) => Math.abs(value) <= 1) : [],
    lines: { boundary: [], plus: buildVerticals(plus, height), minus: buildVerticals(minus, height) },
    slack_segments: training.flatMap((index, row) => {
      const point = state.points[index];
      const level = isDensity(state) ? 0 : point.class === positive ? 1 : -1;
      return slack[row] > 0 ? buildVerticals(getPosition(point), [g[row], level]) : [];
    }),
  };
}

/**
 * @param {Result} result
 * @param {State} state
 * @param {number[][]} visible
 * @returns {Scene}
 */
function buildSolutionScene(result, state, visible) {
  if (!hasBoundary(result.state)) return buildFunctionScene(result, state);
  const { response } = result;
  const { display } = state;
  const getClassToken = (/** @type {string | null} */ name) =>
    `class-${isDensity(state) ? 0 : result.state.classes.find((item) => item.name === name)?.id}`;
  const shownMachine = getShownMachine(response, state);
  const machine = shownMachine && extrudeMachine(shownMachine, result, visible[1]);
  const isBinary = response.machines.length === 1;
  /** @type {Scene} */
  const { fills, lines } = { fills: [], lines: [] };

  const regions =
    machine && (!isBinary || isDensity(state))
      ? [{ label: machine.positive, rings: machine.region ?? [] }]
      : (response.regions ??
        response.intervals?.map(({ label, start, end }) => ({
          label,
          rings: [buildRectangle([start, end], visible[1])],
        })));
  // Where g is constant, the sign of a rounding error would colour the whole board.
  const isConstant = isBinary && response.notes.some(({ code }) => code === "no_boundary");
  if (display.regions && !isConstant) {
    fills.push(
      ...(regions ?? []).map(({ label, rings }) => ({ rings, colour: getClassToken(label), opacity: REGION_OPACITY })),
    );
  }
  if (machine && hasMargins(result.state) && display.margins && !isConstant) {
    const dashed = /** @type {const} */ ({ dash: "dash", width: 1.75 });
    fills.push({ rings: machine.band ?? [], colour: "board", opacity: 0.6 });
    const { plus = [], minus = [] } = machine.lines ?? {};
    const minusColour = isBinary ? getClassToken(response.classes[1]) : "muted";
    lines.push(
      { ...dashed, paths: plus, colour: getClassToken(machine.positive), label: t("margins") },
      { ...dashed, paths: minus, colour: minusColour, label: plus.length ? undefined : t("margins") },
    );
  }
  const paths = getBoundaryPaths(response, machine, visible[1]);
  const label = machine ? t(isBinary ? "boundary" : "oneMachine", { name: machine.positive ?? "" }) : t("borders");
  lines.push({ paths, colour: "ink", width: 2.75, label });
  for (const item of machine ? [machine] : response.machines) {
    const style = isBinary ? { colour: "graph", label: "g(x)" } : { colour: getClassToken(item.positive) };
    lines.push({ paths: splitCurve(item), width: 2.75, ...style });
  }
  if (display.slacks)
    lines.push({ paths: machine?.slack_segments ?? [], colour: "slack", width: 1.5, label: t("slack") });
  return { fills, lines };
}

/**
 * @param {Snapshot} snapshot
 * @param {number[][]} visible
 * @returns {Scene}
 */
export function buildScene({ state, session, fit }, visible) {
  const result = getShownResult({ state, fit });
  const { fills, lines } =
    result && hasSameProjection(result.state, state)
      ? buildSolutionScene(result, state, visible)
      : { fills: [], lines: [] };
  const { pinned } = state;
  if (pinned && !state.display.hidden) {
    const { pinnedLines } = session;
    const isTraced = pinnedLines?.pinned === pinned && hasSameProjection(pinnedLines.state, state);
    const traced = isTraced ? pinnedLines.paths : pinned.lines;
    // In 1-D only the x of a boundary is meaningful, so its lines span the visible height.
    const crossings = traced.flatMap((line) => line[0]?.[0] ?? []);
    const isVertical = state.dimension === 1 && hasBoundary({ ...state, ...pinned.board });
    const paths = isVertical ? buildVerticals(crossings, visible[1]) : traced;
    lines.unshift({ paths, colour: "muted", width: 2.75, dash: "dot", label: t("pinned", { label: pinned.label }) });
  }
  const [xExtent, yExtent] = visible.map(([low, high]) => CROSS_FRACTION * (high - low));
  const crosses = listCentres({ state, fit }).flatMap(([x, y = 0]) => [
    [-xExtent, xExtent].map((offset) => [x + offset, y]),
    [-yExtent, yExtent].map((offset) => [x, y + offset]),
  ]);
  lines.push({ paths: crosses, colour: "graph", width: 2, label: t("centre") });
  for (const overlay of Object.values(session.overlays)) {
    fills.push(...(overlay.fills ?? []));
    lines.push(...(overlay.lines ?? []));
  }
  return { fills: fills.filter(({ rings }) => rings.length), lines: lines.filter(({ paths }) => paths.length) };
}

/**
 * Return the scene's lines, without slacks, outlined in the background colour to show over points.
 * @param {Scene} scene
 * @returns {Scene}
 */
export function addHalos({ lines }) {
  const main = lines.filter(({ colour }) => colour !== "slack");
  const halos = main.map(({ paths, width = 2.5 }) => ({ paths, colour: "board", width: width + 1.5 }));
  return { fills: [], lines: [...halos, ...main] };
}

/**
 * Return the indices of the points that have each kind of mark.
 * @param {Snapshot} snapshot
 * @returns {Marks}
 */
export function computeMarks({ state, session, fit }) {
  /** @type {Marks} */
  const marks = { free: [], bounded: [], touching: [], window: [], wrong: [], witness: [] };
  if (!fit.result || fit.isStale || state.display.hidden) return marks;
  const { response, training, state: fitted } = fit.result;
  const machine = response.status === "ok" ? getShownMachine(response, state) : null;
  const bounded = new Set(machine?.bounded);

  marks.witness = (response.witness ?? []).map((row) => training[row]);
  for (const row of (state.display.support && machine?.support) || []) {
    marks[bounded.has(row) ? "bounded" : "free"].push(training[row]);
  }
  for (const row of (state.display.support && machine?.on_margin) || []) {
    if (!machine?.alpha?.[row]) marks.touching.push(training[row]);
  }
  if (response.status === "ok") {
    if (state.display.support && usesWindows(fitted.model)) marks.window = training;
    marks.wrong = [
      ...listMisclassified(fit.result, machine, "training"),
      ...(isTestErrorWithheld({ state, session }) ? [] : listMisclassified(fit.result, machine, "test")),
    ];
  }
  if (fitted.points.length === state.points.length) return marks;
  // Points were added or removed since this fit, so map its indices to the current ones.
  const currentIndices = new Map(state.points.map((point, index) => [point, index]));
  const remapIndices = (/** @type {number[]} */ indices) =>
    indices.flatMap((index) => currentIndices.get(fitted.points[index]) ?? []);
  for (const kind of MARK_KINDS) marks[kind] = remapIndices(marks[kind]);
  return marks;
}

/**
 * Return a mark's name in a legend.
 * @type {(kind: keyof Marks, snapshot: Pick<Snapshot, "state" | "fit">) => string}
 */
export function getMarkName(kind, { state, fit }) {
  if (kind === "witness" && fit.result?.response.status === "invalid_formula") return t("witnessFormula");
  if (isDensity(state) && (kind === "wrong" || kind === "bounded")) return t(`${kind}Density`);
  return t(kind === "bounded" && listWeightedClasses(state).length ? "boundedWeighted" : kind);
}

/** The scene of a g that is itself the answer, a regression or a density: its curve in 1-D, or else its contours. */

import { splitCurve } from "../core/fit-response.js";
import { createTranslator, formatNumber } from "../core/i18n.js";
import { toNumber } from "../core/numbers.js";
import { getProjection } from "../core/slice.js";
import { isRegression } from "../core/task.js";
import { getLevelToken } from "./point-style.js";

/** @import { Polyline, Result, TracedFunction } from "../core/fit-response.js" */
/** @import { Line } from "../core/overlay-types.js" */
/** @import { State } from "../core/state.js" */
/** @import { Label } from "./annotations.js" */
/** @import { Scene } from "./scene.js" */

const t = createTranslator("board");

/** A contour's label keeps this fraction of the view from each edge. */
const LABEL_INSET = 0.03;
/** How many vertices of a contour are tried for its label. */
const CANDIDATE_COUNT = 40;
const MAX_AVOIDED_POINTS = 200;

/** Return the curve's pieces, or all the contours. @param {TracedFunction} traced */
export const getFunctionPaths = (traced) => [
  ...splitCurve(traced),
  ...(traced.contours ?? []).flatMap(({ lines }) => lines),
];

/** @type {(path: Polyline, offset: number) => Polyline} */
const shiftPath = (path, offset) => path.map(([x, g]) => [x, g + offset]);

/**
 * Build the tube g ± ε of a 1-D SVR, and the slacks from its edges to the points outside.
 * @param {Result} result
 * @param {State["display"]} display
 * @returns {Scene}
 */
function buildTube(
  {
    response: {
      machines: [machine],
    },
    state,
    training,
  },
  display,
) {
  const { slack, g } = machine;
  const [pieces, epsilon] = [splitCurve(machine), toNumber(state.model.svr.epsilon)];
  if (!slack?.length || !pieces.length) return { fills: [], lines: [] };
  const edges = display.margins ? pieces.map((piece) => [shiftPath(piece, epsilon), shiftPath(piece, -epsilon)]) : [];
  const { project } = getProjection(state);
  const segments = (display.tubeSlacks ? training : []).flatMap((index, row) => {
    const [x, target] = project(state.points[index]);
    return slack[row] > 0 ? [[target, g[row] + Math.sign(target - g[row]) * epsilon].map((y) => [x, y])] : [];
  });
  return {
    fills: [{ rings: edges.map(([upper, lower]) => [...upper, ...lower.toReversed()]), colour: "class-0" }],
    lines: [
      { paths: edges.flat(), colour: "class-0", dash: "dash", width: 1.5, label: t("tube") },
      { paths: segments, colour: "slack", width: 2, label: t("slack") },
    ],
  };
}

/**
 * Build the lines of a function in `style`. A regression's contours take the colours of the targets.
 * @type {(traced: TracedFunction, state: State, style: Omit<Line, "paths">) => Line[]}
 */
function buildFunctionLines(traced, state, style) {
  if (traced.curve?.length || !isRegression(state)) return [{ ...style, paths: getFunctionPaths(traced) }];
  const contours = (traced.contours ?? []).filter(({ lines }) => lines.length);
  return contours.map(({ level, lines }, index) => ({
    ...style,
    paths: lines,
    colour: getLevelToken(state, level),
    label: index === contours.length >> 1 ? style.label : undefined,
  }));
}

/** @type {(result: Result, state: State) => Scene} */
export function buildFunctionScene(result, state) {
  const {
    machines: [machine],
    baseline,
  } = result.response;
  const isCurve = state.dimension === 1;
  if (!isRegression(state)) {
    const underCurve = splitCurve(machine).map((piece) => [
      [piece[0][0], 0],
      ...piece,
      [piece[piece.length - 1][0], 0],
    ]);
    // The regions are nested, so their tints add up towards the peaks.
    const layers = (machine.contours ?? []).map(({ region = [] }) => ({
      rings: region,
      colour: "graph",
      opacity: 0.05,
    }));
    const style = { colour: "graph", width: isCurve ? 2.75 : 1.75, label: t(isCurve ? "density" : "densityContours") };
    return {
      fills: state.display.regions ? [{ rings: underCurve, colour: "graph" }, ...layers] : [],
      lines: buildFunctionLines(machine, state, style),
    };
  }
  const { fills, lines } = buildTube(result, state.display);
  if (baseline && state.display.baseline) {
    const label = t(baseline.is_regularised ? "ridgeBaseline" : "baseline");
    lines.push(
      ...buildFunctionLines(baseline, state, { colour: "class-1", width: isCurve ? 2 : 1.25, dash: "dot", label }),
    );
  }
  const style = { colour: "ink", width: isCurve ? 2.75 : 2.25, label: isCurve ? "g(x)" : t("contours") };
  return { fills, lines: [...lines, ...buildFunctionLines(machine, state, style)] };
}

/**
 * Label each contour with its level, at its vertex in view that is furthest from the points and the other labels.
 * @type {(result: Result, visible: number[][]) => Label[]}
 */
export function listContourLabels({ response, state }, visible) {
  const normalise = (/** @type {number[]} */ position) =>
    visible.map(([low, high], axis) => (position[axis] - low) / (high - low));
  // Among many points no gap is wide enough to matter.
  const obstacles =
    state.points.length <= MAX_AVOIDED_POINTS ? state.points.map(getProjection(state).project).map(normalise) : [];
  return (response.machines[0].contours ?? []).flatMap(({ level, lines }) => {
    const vertices = lines.flat();
    let [position, maxClearance] = [vertices[0], 0];
    for (let index = 0; index < vertices.length; index += Math.ceil(vertices.length / CANDIDATE_COUNT)) {
      const [u, v] = normalise(vertices[index]);
      const edgeClearance = Math.min(u, v, 1 - u, 1 - v) - LABEL_INSET;
      const clearance = Math.min(edgeClearance, ...obstacles.map(([x, y]) => Math.hypot(x - u, y - v)));
      if (clearance > maxClearance) [position, maxClearance] = [vertices[index], clearance];
    }
    if (!maxClearance) return [];
    obstacles.push(normalise(position));
    return { position, text: formatNumber(level), isCentred: true };
  });
}

/** The board as a Plotly figure: without its points for the live board, and whole for export. */

import { createTranslator } from "../core/i18n.js";
import { isValidationSet } from "../core/selection.js";
import { describeSlice, getBoardAxisNames, getProjection } from "../core/slice.js";
import { getSnapshot } from "../core/store.js";
import { countPointAxes } from "../core/task.js";
import { applyLayoutTheme, escapePlotlyText } from "../ui/plotly.js";
import { applyOpacity, getClassStyle, getColour } from "../ui/theme.js";
import { describeScaling, listLabels, listMarkers } from "./annotations.js";
import { layOutLegend } from "./figure-legend.js";
import { computeFrame } from "./frame.js";
import { layOutLabels } from "./label-layer.js";
import { computeMarkerRadius } from "./markers.js";
import { applyOverlayFit, getFillStyle, getLineStyle } from "./overlays.js";
import { createPointStyler, listPointStyles } from "./point-style.js";
import { buildScene, computeMarks, getMarkName, MARK_KINDS } from "./scene.js";

/** @import { Polyline } from "../core/fit-response.js" */
/** @import { State } from "../core/state.js" */
/** @import { Snapshot } from "../core/store.js" */
/** @import { Figure, Json } from "../ui/plotly.js" */
/** @import { Theme } from "../ui/theme.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Marks, Scene } from "./scene.js" */

const t = createTranslator("board");

/** @type {(paths: Polyline[], axis: number) => (number | null)[]} */
const joinPaths = (paths, axis) => paths.flatMap((path) => [...path.map((position) => position[axis]), null]);

/**
 * Axes, tinted areas and lines. Names are not yet escaped: only an export has a legend.
 * @param {Scene} scene
 * @param {State} state
 * @param {Frame} frame
 * @param {Theme} theme
 * @returns {Figure}
 */
export function buildBackdrop({ fills, lines }, state, frame, theme) {
  const { width, height, margin, visible, steps, magnification } = frame;
  const [xaxis, yaxis] = getBoardAxisNames(state).map((name, axis) => ({
    title: { text: escapePlotlyText(name), standoff: 4, font: { size: 14 * magnification } },
    type: "linear",
    range: [...visible[axis]],
    tick0: 0,
    dtick: steps[axis],
    tickangle: 0,
    ticklabelstep: frame.labelSteps[axis],
    tickfont: { size: 12 * magnification },
    exponentformat: "power",
    minexponent: 6,
    automargin: false,
    gridcolor: applyOpacity(getColour("ink", theme), 0.1),
    zerolinecolor: applyOpacity(getColour("ink", theme), 0.4),
    zerolinewidth: countPointAxes(state) === 1 && axis === 1 ? 2.5 : 1.25,
  }));
  const data = lines.map((line) => {
    const { token, width, dashes } = getLineStyle(line, magnification);
    const dash = dashes.map((length) => `${length}px`).join() || "solid";
    return {
      type: "scatter",
      mode: "lines",
      x: joinPaths(line.paths, 0),
      y: joinPaths(line.paths, 1),
      line: { color: getColour(token, theme), width, dash, simplify: false },
      name: line.label ?? "",
      showlegend: Boolean(line.label),
      hoverinfo: "skip",
    };
  });
  // Only a shape can be filled by the even-odd rule, which leaves holes in a region.
  const shapes = fills.map((fill) => ({
    type: "path",
    path: fill.rings.map((ring) => `M${ring.join("L")}Z`).join(""),
    fillrule: "evenodd",
    fillcolor: applyOpacity(getColour(getFillStyle(fill).token, theme), getFillStyle(fill).opacity),
    line: { width: 0 },
    layer: "below",
  }));
  return {
    data,
    layout: { width, height, margin: { ...margin, autoexpand: false }, xaxis, yaxis, shapes, showlegend: false },
  };
}

/**
 * The points with their marks, and the markers.
 * @param {Snapshot} snapshot
 * @param {number} radius
 * @param {Theme} theme
 */
export function buildPointTraces(snapshot, radius, theme) {
  const { state } = snapshot;
  const { project } = getProjection(state);
  /** @type {(rows: number[][], name: string, marker: Json, overrides?: Json) => Json[]} */
  const buildTrace = (rows, name, marker, overrides) => {
    const [x, y] = [0, 1].map((axis) => rows.map((row) => row[axis] ?? 0));
    return rows.length
      ? [{ type: "scatter", mode: "markers", x, y, name, marker, hoverinfo: "skip", ...overrides }]
      : [];
  };
  /** @type {(token: string, dash?: string, width?: number) => Json} */
  const buildRingStyle = (token, dash = "solid", width = Math.max(radius / 4.5, 1)) => ({
    size: 3.7 * radius,
    color: "rgba(0,0,0,0)",
    line: { color: getColour(token, theme), width, dash },
  });
  /** @type {Record<keyof Marks, Json>} */
  const markStyles = {
    wrong: { size: 3.3 * radius, color: getColour("wrong", theme) },
    free: buildRingStyle("ink"),
    bounded: buildRingStyle("ink", "3px,3px"),
    touching: buildRingStyle("muted", "solid", 1),
    window: buildRingStyle("graph"),
    witness: { ...buildRingStyle("danger"), symbol: "square" },
  };
  const marks = computeMarks(snapshot);
  const buildMarkTrace = (/** @type {keyof Marks} */ kind) =>
    buildTrace(
      marks[kind].map((index) => project(state.points[index])),
      getMarkName(kind, snapshot),
      markStyles[kind],
    );
  const getStyle = createPointStyler(state);
  const classes = [false, true].flatMap((test) =>
    listPointStyles(state).flatMap(({ shape, token, name }) => {
      const [color, { symbol }] = [getColour(token, theme), getClassStyle(shape, theme)];
      const rows = state.points.filter((point) => point.test === test && getStyle(point).token === token).map(project);
      const line = { color: getColour("board", theme), width: test ? 1.5 : 0.75 };
      const marker = { color, symbol: test ? `${symbol}-open` : symbol, size: 2 * radius, line };
      return buildTrace(rows, test ? t(isValidationSet(state) ? "validationOf" : "testOf", { name }) : name, marker, {
        hoverinfo: "x+y+name",
      });
    }),
  );
  return [
    ...buildMarkTrace("wrong"),
    ...classes,
    ...MARK_KINDS.filter((kind) => kind !== "wrong").flatMap(buildMarkTrace),
    ...listMarkers(snapshot).flatMap(({ position, colour: token = "accent" }) =>
      buildTrace([position], "", { ...buildRingStyle(token), size: 4.6 * radius }, { showlegend: false }),
    ),
  ];
}

/**
 * The labels and the markers' texts, placed as on the board.
 * @param {Snapshot} snapshot
 * @param {Frame} frame The plot's own, without the legend.
 * @param {Theme} theme
 */
function buildAnnotations(snapshot, frame, theme) {
  const captions = listMarkers(snapshot).flatMap(({ position, text }) => (text ? { position, text } : []));
  const labels = layOutLabels([...listLabels(snapshot), ...captions], frame, snapshot.state.points.length);
  return labels.map(({ position: [x, y = 0], text, isLeftward, isDownward, isCentred, clearance }) => ({
    x,
    y,
    text: escapePlotlyText(text).replaceAll("\n", "<br>"),
    showarrow: false,
    xanchor: isCentred ? "center" : isLeftward ? "right" : "left",
    yanchor: isCentred ? "middle" : isDownward ? "top" : "bottom",
    xshift: isLeftward ? -clearance : clearance,
    yshift: isDownward ? -clearance : clearance,
    font: { size: 13 * frame.magnification },
    bgcolor: applyOpacity(getColour("board", theme), 0.75),
  }));
}

/**
 * Build a standalone figure of the board, with a legend at its right. It covers the visible view at the same aspect
 * ratio, scaled to fit `width` and `height`.
 * @param {{width?: number, height?: number, theme?: Theme, magnification?: number}} [options]
 * @returns {Figure}
 */
export function buildBoardFigure({ width = 1280, height = 720, theme = "light", magnification = 1.3 } = {}) {
  const snapshot = applyOverlayFit(getSnapshot());
  const { state, session } = snapshot;
  const legendWidth = Math.min(230 * magnification, width / 3);
  const frame = computeFrame(state, { width: width - legendWidth, height }, magnification);
  const visible = session.visible ?? frame.visible;
  // Lines were traced in the view on screen, so the plot takes that view's shape.
  const naturalSizes = visible.map(([low, high], axis) => (high - low) / frame.units[axis]);
  const scaleFactor = Math.min(...naturalSizes.map((size, axis) => frame.sizes[axis] / size));
  const [spareX, spareY] = naturalSizes.map((size, axis) => (frame.sizes[axis] - size * scaleFactor) / 2);
  const { l, r, t: top, b } = frame.margin;
  const margin = { l: l + spareX, r: r + spareX + legendWidth, t: top + spareY, b: b + spareY };
  const { data, layout } = buildBackdrop(
    buildScene(snapshot, visible),
    state,
    { ...frame, width, margin, visible },
    theme,
  );
  // Grid steps are left to Plotly once a reader can zoom.
  for (const axis of [layout.xaxis, layout.yaxis]) Object.assign(axis, { tickmode: "auto", ticklabelstep: 1 });
  const plotBox = { width: frame.width - 2 * spareX, height: height - 2 * spareY };
  const annotations = buildAnnotations(
    snapshot,
    computeFrame({ ...state, view: visible }, plotBox, magnification),
    theme,
  );
  const traces = [...data, ...buildPointTraces(snapshot, computeMarkerRadius(state.points.length, frame), theme)];
  const legendBox = { width: legendWidth + spareX, height: plotBox.height - top - b };
  const title = [describeSlice(state), describeScaling(state)].filter(Boolean).join(" ");
  const { legend, names } = layOutLegend(traces, title, legendBox, 12 * magnification);
  const background = getColour("board", theme);
  const colours = { paper_bgcolor: background, plot_bgcolor: background };
  return {
    data: traces.map((trace, index) => ({ ...trace, name: names[index] })),
    layout: applyLayoutTheme({ ...layout, ...colours, annotations, showlegend: true, legend }, theme),
  };
}

/** The comparison as one Plotly figure, with a subplot per model and one legend. */

import { buildBackdrop, buildPointTraces } from "../board/figure.js";
import { layOutLegend, wrapPlotlyText } from "../board/figure-legend.js";
import { computeMarkerRadius } from "../board/markers.js";
import { buildScene } from "../board/scene.js";
import { extendViewToPoints } from "../board/shared-view.js";
import { createFitQueue } from "../core/fit-queue.js";
import { describeSlice } from "../core/slice.js";
import { getSession, getState } from "../core/store.js";
import { SLIDE } from "../transfer/downloads.js";
import { applyLayoutTheme } from "../ui/plotly.js";
import { applyOpacity, getColour } from "../ui/theme.js";
import { applyEntry, describeEntry } from "./entries.js";
import { computeBareFrame } from "./geometry.js";
import { createResult, createSnapshot, describeFailure, getFailureTitle, listMetrics, NO_FIT } from "./results.js";

/** @import { Frame } from "../board/frame.js" */
/** @import { Fit } from "../core/fit-response.js" */
/** @import { State } from "../core/state.js" */
/** @import { Snapshot } from "../core/store.js" */
/** @import { Figure, Json } from "../ui/plotly.js" */
/** @import { Theme } from "../ui/theme.js" */

const MAGNIFICATION = 1.1;
const MARGIN = { l: 72, r: 264, b: 56 };
const COLUMN_GAP = 24;
const HEADING_GAP = 16;
const FONT_SIZES = { title: 18, metrics: 14, legend: 15 };
/** Plotly's line height, in font sizes. */
const LINE_HEIGHT = 1.3;

/**
 * Join the metrics into lines, which break only between two of them.
 * @type {(metrics: {label: string, value: string}[], width: number) => string[]}
 */
function wrapMetrics(metrics, width) {
  const text = metrics.map(({ label, value }) => `${label}: ${value}`.replaceAll(" ", "\u00a0")).join("\u00a0\u00a0 ");
  return wrapPlotlyText(text, width, FONT_SIZES.metrics);
}

/**
 * Return the size of each plot and of its heading, and its domain on each axis.
 * @param {State[]} states
 */
function layOutGrid(states) {
  const columnCount = states.length === 4 ? 2 : states.length;
  const rowCount = states.length / columnCount;
  const paperWidth = SLIDE.width - MARGIN.l - MARGIN.r;
  const width = (paperWidth - (columnCount - 1) * COLUMN_GAP) / columnCount;
  const titles = states.map((state) => wrapPlotlyText(describeEntry(state), width, FONT_SIZES.title));
  // The fits need the plots' shape, so the metrics are measured with placeholders of the greatest width.
  const metricLineCounts = states.map((state) => {
    const metrics = listMetrics({ state, fit: NO_FIT }).map(({ label }) => ({ label, value: "88.8 %" }));
    return wrapMetrics(metrics, width).length;
  });
  const metricsHeight = Math.max(...metricLineCounts) * FONT_SIZES.metrics * LINE_HEIGHT + 4;
  const titleHeight = Math.max(...titles.map(({ length }) => length)) * FONT_SIZES.title * LINE_HEIGHT;
  const headingHeight = metricsHeight + titleHeight + HEADING_GAP;
  const fullHeight = (SLIDE.height - MARGIN.b) / rowCount - headingHeight;
  const height = Math.min(fullHeight, 1.2 * width);
  const spareHeight = (rowCount * (fullHeight - height)) / 2;
  const paperHeight = rowCount * (height + headingHeight) - headingHeight;
  const cells = states.map((_, index) => {
    const [row, column] = [Math.floor(index / columnCount), index % columnCount];
    const [left, bottom] = [column * (width + COLUMN_GAP), (rowCount - 1 - row) * (height + headingHeight)];
    const domains = [
      [left, left + width].map((x) => Math.min(x / paperWidth, 1)),
      [bottom, bottom + height].map((y) => Math.min(y / paperHeight, 1)),
    ];
    return { domains, hasLabels: [row === rowCount - 1, column === 0], title: titles[index], metricsHeight };
  });
  const margin = { ...MARGIN, t: headingHeight + spareHeight, b: MARGIN.b + spareHeight, autoexpand: false };
  return { box: { width, height }, paperHeight, margin, cells };
}

/**
 * A model that the server rejects says why in its subplot. An outage fails the export.
 * @type {(state: State, view: number[][]) => Promise<Fit>}
 */
async function fetchFit(state, view) {
  if (state.display.hidden) return NO_FIT;
  return new Promise((resolve, reject) => {
    const queue = createFitQueue({
      onResponse: (response) => resolve({ ...NO_FIT, result: createResult(response, state) }),
      onError(error) {
        queue.close();
        if (error.transient) reject(error);
        else resolve({ status: "failed", message: error.message, result: null });
      },
    });
    queue.enqueue({ state, view });
  });
}

/**
 * @param {Snapshot} snapshot
 * @param {string} suffix Of the subplot's axis names.
 * @param {ReturnType<typeof layOutGrid>["cells"][number]} cell
 * @param {Frame} frame
 * @param {Theme} theme
 */
function buildSubplot(snapshot, suffix, cell, frame, theme) {
  const { state } = snapshot;
  const [x, y] = [`x${suffix}`, `y${suffix}`];
  const { data, layout } = buildBackdrop(buildScene(snapshot, frame.visible), state, frame, theme);
  const points = buildPointTraces(snapshot, computeMarkerRadius(state.points.length, frame), theme);
  const axes = ["xaxis", "yaxis"].map((name, axis) => [
    name + suffix,
    {
      ...layout[name],
      title: cell.hasLabels[axis] ? { ...layout[name].title, standoff: 8 } : { text: "" },
      showticklabels: cell.hasLabels[axis],
      domain: cell.domains[axis],
      anchor: axis ? x : y,
      tickmode: "auto",
      ticklabelstep: 1,
      showline: true,
      mirror: true,
    },
  ]);
  /** @type {(lines: string[], fields: Json) => Json} */
  const buildText = (lines, fields) => ({
    text: lines.join("<br>"),
    ...{ xref: `${x} domain`, yref: `${y} domain`, x: 0, y: 1, xanchor: "left", yanchor: "bottom" },
    ...{ align: "left", showarrow: false, ...fields },
  });
  const annotations = [buildText(cell.title, { yshift: cell.metricsHeight, font: { size: FONT_SIZES.title } })];
  if (!state.display.hidden) {
    const font = { size: FONT_SIZES.metrics, color: getColour("muted", theme) };
    annotations.push(buildText(wrapMetrics(listMetrics(snapshot), frame.width), { yshift: 2, font }));
  }
  const reason = describeFailure(snapshot);
  if (reason) {
    const lines = [getFailureTitle(state), reason].flatMap((text) =>
      wrapPlotlyText(text, frame.width - 24, FONT_SIZES.metrics),
    );
    const bgcolor = applyOpacity(getColour("warning-soft", theme), 0.92);
    annotations.push(buildText(lines, { y: 0, bgcolor, borderpad: 6, font: { size: FONT_SIZES.metrics } }));
  }
  return {
    traces: [...data, ...points].map((trace) => /** @type {Json} */ ({ ...trace, xaxis: x, yaxis: y })),
    shapes: layout.shapes.map((/** @type {Json} */ shape) => ({ ...shape, xref: x, yref: y })),
    axes,
    annotations,
  };
}

/**
 * Give traces of the same name and style one legend entry, which toggles them all. Lines are listed first.
 * @param {Json[]} traces
 * @returns {Json[]}
 */
function groupLegendEntries(traces) {
  const keys = traces.map(({ name, line, marker }) => JSON.stringify([name, line, marker]));
  return traces.map((trace, index) => ({
    ...trace,
    legendgroup: String(keys.indexOf(keys[index])),
    legendrank: trace.mode === "lines" ? 1 : trace.hoverinfo === "skip" ? 3 : 2,
    showlegend: trace.showlegend !== false && keys.indexOf(keys[index]) === index,
  }));
}

/**
 * Fit each model again, traced in the shape of its subplot, and build the figure at the size of SLIDE.
 * @param {Theme} theme
 * @returns {Promise<Figure>}
 */
export async function buildComparisonFigure(theme) {
  const state = getState();
  const states = state.comparison.map((entry) => applyEntry(state, entry));
  const { box, paperHeight, margin, cells } = layOutGrid(states);
  const view = extendViewToPoints(state, getSession().visible ?? state.view);
  const frame = computeBareFrame({ view, dimension: state.dimension }, box, MAGNIFICATION);
  const subplots = [];
  for (const [index, modelState] of states.entries()) {
    const snapshot = createSnapshot(modelState, await fetchFit(modelState, frame.visible));
    subplots.push(buildSubplot(snapshot, index ? String(index + 1) : "", cells[index], frame, theme));
  }
  const traces = groupLegendEntries(subplots.flatMap((subplot) => subplot.traces));
  const legendBox = { width: MARGIN.r - 8, height: paperHeight };
  const { legend, names } = layOutLegend(traces, describeSlice(state), legendBox, FONT_SIZES.legend);
  const background = getColour("board", theme);
  const layout = {
    ...SLIDE,
    ...Object.fromEntries(subplots.flatMap(({ axes }) => axes)),
    margin,
    shapes: subplots.flatMap(({ shapes }) => shapes),
    annotations: subplots.flatMap(({ annotations }) => annotations),
    showlegend: true,
    legend: { ...legend, tracegroupgap: 0 },
    paper_bgcolor: background,
    plot_bgcolor: background,
  };
  return {
    data: traces.map((trace, index) => ({ ...trace, name: names[index] })),
    layout: applyLayoutTheme(layout, theme),
  };
}

/** The board: Plotly draws the axes, regions and lines, with the points and overlays in layers above. */

import { isTestErrorWithheld } from "../core/selection.js";
import { getProjection } from "../core/slice.js";
import { getTargetName } from "../core/state.js";
import { getFit, getSession, getSnapshot, getState, setSession, watch } from "../core/store.js";
import { h, setChildren } from "../ui/dom.js";
import { createChart } from "../ui/plotly.js";
import { showErrorToast } from "../ui/toast.js";
import { createCanvasLayer } from "./canvas-layer.js";
import { followDensityHeight } from "./density-view.js";
import { buildBackdrop } from "./figure.js";
import { computeFrame } from "./frame.js";
import { listenToKeys } from "./keyboard.js";
import { createLabelLayer } from "./label-layer.js";
import { createMarkerLayer } from "./markers.js";
import { createOverlayLayer } from "./overlay-layer.js";
import { applyOverlayFit } from "./overlays.js";
import { startPinnedTracing } from "./pinned.js";
import { listenToPointers } from "./pointer.js";
import { addHalos, buildScene, computeMarks } from "./scene.js";

/** @import { Snapshot } from "../core/store.js" */
/** @import { Frame } from "./frame.js" */

const PROJECTOR_MAGNIFICATION = 1.6;

/** A projector with more pixels has no larger a screen, so the drawing grows as the type does. */
const getProjectorMagnification = () => PROJECTOR_MAGNIFICATION * Math.min(Math.max(innerWidth / 1366, 1), 1.45);
/** Plotly replaces the canvas preview once the scene has been unchanged for this long. */
const IDLE_DELAY_MS = 200;
/** From this many points, the lines are also drawn above the markers. */
const FOREGROUND_POINT_COUNT = 800;

/**
 * The board's frame as it is now.
 * @param {{width: number, height: number}} box
 */
export const getFrameForBox = (box) =>
  computeFrame(getState(), box, getSession().projector && box.width > 450 ? getProjectorMagnification() : 1);

/**
 * Create a function that returns whether its arguments differ from those of its previous call.
 * @returns {(...values: unknown[]) => boolean}
 */
function createChangeDetector() {
  /** @type {unknown[]} */
  let previous = [];
  return (...values) => {
    const changed = values.some((value, index) => value !== previous[index]);
    previous = values;
    return changed;
  };
}

/**
 * Create the layer of regions and lines, drawn at once on a canvas and then by Plotly.
 * @param {HTMLElement} board
 * @param {() => void} onPlotted
 */
function createSceneLayer(board, onPlotted) {
  const element = h("div", { class: "plot", "aria-hidden": true });
  const plot = createChart(element, { staticPlot: true });
  const preview = createCanvasLayer("sketch");
  const foreground = createCanvasLayer("crest");
  let timer = 0;
  let latestDrawId = 0;
  /** @type {Frame | undefined} The frame of Plotly's axes, once it has loaded. */
  let plottedFrame;
  return {
    elements: [preview.element, element],
    foreground: foreground.element,
    isPlotted: () => !board.classList.contains("sketching"),
    /** @type {(snapshot: Snapshot, frame: Frame, isRestyled: boolean) => void} */
    draw(snapshot, frame, isRestyled) {
      const scene = buildScene(snapshot, frame.visible);
      const drawId = ++latestDrawId;
      const replot = async () => {
        const { data, layout } = buildBackdrop(scene, snapshot.state, frame, snapshot.session.theme);
        await plot.draw(data, layout);
        plottedFrame = frame;
        if (drawId !== latestDrawId) return;
        board.classList.remove("sketching", "regridding");
        onPlotted();
      };
      // Plotly cannot keep up with a pan or a pinch, so the preview then draws its own grid.
      preview.draw(scene, frame, board.classList.toggle("regridding", frame !== plottedFrame));
      if (!foreground.element.toggleAttribute("hidden", snapshot.state.points.length < FOREGROUND_POINT_COUNT))
        foreground.draw(addHalos(scene), frame, false);
      board.classList.toggle("sketching", true);
      clearTimeout(timer);
      if (isRestyled && plottedFrame) replot().catch(showErrorToast);
      // Initialising Plotly blocks the main thread, so it is delayed for the first fit.
      else
        timer = setTimeout(
          () => replot().catch(showErrorToast),
          plottedFrame ? IDLE_DELAY_MS : snapshot.fit.result ? 30 : 3 * IDLE_DELAY_MS,
        );
    },
  };
}

/** @param {HTMLElement} board */
export function startBoard(board) {
  const measureBoard = () => ({ width: board.clientWidth, height: board.clientHeight });
  let box = measureBoard();
  let frame = getFrameForBox(box);
  const scene = createSceneLayer(board, reportIdle);
  const markers = createMarkerLayer();
  const labelLayer = createLabelLayer();
  const overlayLayer = createOverlayLayer(board, () => frame);
  setChildren(board, scene.elements, markers.elements, scene.foreground, labelLayer.element, overlayLayer.elements);

  const [hasStyleChanged, hasSceneChanged, haveMarksChanged] = Array.from({ length: 3 }, createChangeDetector);
  let marks = computeMarks(getSnapshot());
  let frameRequest = 0;

  function reportIdle() {
    if (!frameRequest && scene.isPlotted() && getFit().status !== "pending") board.ariaBusy = "false";
  }

  function draw() {
    frameRequest = 0;
    const snapshot = applyOverlayFit(getSnapshot());
    const { state, session, fit } = snapshot;
    const { points, display } = state;
    const styleInputs = [
      box,
      frame.magnification,
      state.dimension,
      session.theme,
      session.language,
      state.axes,
      getTargetName(state),
      getProjection(state).key,
      state.notation,
    ];
    if (
      hasSceneChanged(...styleInputs, frame, fit.result, display, state.pinned, session.pinnedLines, session.overlays)
    )
      scene.draw(snapshot, frame, hasStyleChanged(...styleInputs));
    if (haveMarksChanged(fit.result, fit.isStale, display, points.length, isTestErrorWithheld(snapshot)))
      marks = computeMarks(snapshot);
    markers.draw(state, marks, frame, session.selected);
    labelLayer.draw(snapshot, frame);
    overlayLayer.draw(snapshot);
    if (board.dataset.tool !== session.tool) board.dataset.tool = session.tool;
    reportIdle();
  }

  function scheduleDraw() {
    if (board.ariaBusy !== "true") board.ariaBusy = "true";
    frameRequest ||= requestAnimationFrame(draw);
  }

  function updateFrame() {
    frame = getFrameForBox(box);
    if (String(frame.visible) !== String(getSession().visible)) setSession({ visible: frame.visible });
    scheduleDraw();
  }

  watch(({ state, session }) => [state.view, state.dimension, session.projector], updateFrame);
  watch(({ state, session, fit }) => [state, session, fit], scheduleDraw);
  new ResizeObserver(() => {
    const next = measureBoard();
    if (!next.width || !next.height || (next.width === box.width && next.height === box.height)) return;
    box = next;
    updateFrame();
  }).observe(board);
  startPinnedTracing();
  followDensityHeight();
  listenToPointers(board, () => frame);
  listenToKeys(board, () => frame);
}

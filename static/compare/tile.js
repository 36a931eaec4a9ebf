/** One compared model: its name, a small board, its errors and its buttons. */

import { createCanvasLayer } from "../board/canvas-layer.js";
import { createMarkerLayer } from "../board/markers.js";
import { buildScene, computeMarks } from "../board/scene.js";
import { extendViewToPoints } from "../board/shared-view.js";
import { createTranslator } from "../core/i18n.js";
import { isValidationSet } from "../core/selection.js";
import { isSlice } from "../core/slice.js";
import { getSession, getState, watch, watchThrottled } from "../core/store.js";
import { createButton } from "../ui/controls.js";
import { combineCleanups, h, setChildren, setText } from "../ui/dom.js";
import { createIcon } from "../ui/icons.js";
import { applyEntry, describeEntry, isOnBoard, putOnBoard, removeEntry, replaceEntry } from "./entries.js";
import { computeBareFrame } from "./geometry.js";
import { createSnapshot, describeFailure, getFailureTitle, listMetrics, NO_FIT } from "./results.js";

/** @import { Frame } from "../board/frame.js" */
/** @import { Snapshot } from "../core/store.js" */
/** @import { Entry } from "./entries.js" */
/** @import { FitScheduler } from "./scheduler.js" */

const t = createTranslator("compare");

const PROJECTOR_MAGNIFICATION = 1.3;
/** Lines are thinner in a tile narrower than this. */
const NARROW_WIDTH = 220;

/**
 * @param {Entry} entry
 * @param {FitScheduler} scheduler
 */
export function createTile(entry, scheduler) {
  const [scene, markers] = [createCanvasLayer("tile-scene"), createMarkerLayer()];
  const failure = h("p", { class: "failure", tabindex: 0, hidden: true });
  const plot = h("div", { class: "tile-plot" }, scene.element, markers.elements, failure);
  const metrics = h("dl");
  const title = createButton("", () => putOnBoard(entry), { class: "tile-title" });
  const replaceButton = createButton(createIcon("redo"), () => replaceEntry(entry), {
    class: "button quiet icon replace",
    "aria-label": t("replace"),
    title: t("replace"),
  });
  const removeButton = createButton(createIcon("close"), () => removeEntry(entry), { class: "button quiet icon" });
  const header = h("div", { class: "tile-head" }, title, replaceButton, removeButton);
  const element = h("li", { class: "compared" }, header, plot, metrics);

  let fit = NO_FIT;
  let box = { width: 0, height: 0 };
  /** @type {Frame | undefined} */
  let frame;
  let [frameKey, textKey] = ["", ""];
  let frameRequest = 0;
  let isSceneOutdated = true;
  const fitter = scheduler.createFitter((next) => {
    isSceneOutdated ||= next.result !== fit.result;
    fit = next;
    scheduleDraw();
  });

  /** @param {Snapshot} snapshot */
  function renderText(snapshot) {
    const [rows, reason] = [listMetrics(snapshot), describeFailure(snapshot)];
    const nextKey = JSON.stringify([rows, reason]);
    if (nextKey === textKey) return;
    textKey = nextKey;
    setChildren(
      metrics,
      rows.map(({ name, label, value }) =>
        h("div", { "data-metric": name }, h("dt", null, label), h("dd", null, value)),
      ),
    );
    failure.hidden = !reason;
    setChildren(failure, reason && [h("b", null, getFailureTitle(snapshot.state)), " ", reason]);
  }

  function draw() {
    frameRequest = 0;
    const snapshot = createSnapshot(applyEntry(getState(), entry), fit);
    element.classList.toggle("outdated", fit.isStale === true);
    element.ariaBusy = String(fit.status === "pending");
    renderText(snapshot);
    if (!frame) return;
    if (isSceneOutdated) scene.draw(buildScene(snapshot, frame.visible), frame, true);
    isSceneOutdated = false;
    markers.draw(snapshot.state, computeMarks(snapshot), frame, snapshot.session.selected);
  }

  function scheduleDraw() {
    if (element.ariaBusy !== "true") element.ariaBusy = "true";
    frameRequest ||= requestAnimationFrame(draw);
  }

  function requestFit() {
    if (!box.width || !box.height) return;
    const [state, { visible, projector }] = [getState(), getSession()];
    const view = extendViewToPoints(state, visible ?? state.view);
    const magnification = box.width < NARROW_WIDTH ? 0.75 : projector ? PROJECTOR_MAGNIFICATION : 1;
    const nextKey = JSON.stringify([view, box, magnification, state.dimension]);
    // The marker layer redraws every point for a new frame.
    if (!frame || nextKey !== frameKey) {
      frame = computeBareFrame({ view, dimension: state.dimension }, box, magnification);
      [frameKey, isSceneOutdated] = [nextKey, true];
    }
    if (state.display.hidden) fitter.reset();
    else fitter.request({ state: applyEntry(state, entry), view: frame.visible });
    scheduleDraw();
  }

  function renderHeader() {
    const state = getState();
    const model = describeEntry(applyEntry(state, entry));
    setText(title, model);
    title.ariaLabel = title.title = t("use", { model });
    removeButton.ariaLabel = removeButton.title = t("remove", { model });
    title.ariaPressed = String(isOnBoard(state, entry));
    replaceButton.hidden = state.comparison.some((other) => isOnBoard(state, other));
  }

  const resizeObserver = new ResizeObserver(() => {
    box = { width: plot.clientWidth, height: plot.clientHeight };
    requestFit();
  });
  resizeObserver.observe(plot);
  const destroy = combineCleanups(
    watch(({ state }) => [state.dimension], fitter.reset),
    watch(
      ({ state: { points, classes, dimension, view, slice, display }, session }) => [
        ...[points, classes, dimension, view, slice, display.slacks, display.baseline, display.hidden],
        ...[display.machine, session.visible, session.projector],
      ],
      requestFit,
    ),
    watch(
      ({ state, session }) => [state.display, state.slice, isSlice(state) && state.points, session.theme],
      () => {
        isSceneOutdated = true;
        scheduleDraw();
      },
    ),
    watch(({ state, session }) => [session.selected, isValidationSet(state)], scheduleDraw),
    watchThrottled(({ state }) => [state.model, state.scale, state.dimension, state.comparison], renderHeader),
    fitter.reset,
    () => resizeObserver.disconnect(),
    () => cancelAnimationFrame(frameRequest),
  );
  return { element, destroy, focus: () => title.focus() };
}

/** The panel that steps through SMO or the perceptron, with each iterate on the board in place of the fit. */

import { setOverlay } from "../board/overlays.js";
import { getTrainedClasses, partitionIndices, pickProblemAndHidden } from "../core/fit-request.js";
import { createTranslator, formatNumber } from "../core/i18n.js";
import { clamp } from "../core/numbers.js";
import { getBoardPosition } from "../core/slice.js";
import {
  getPanelSettings,
  getSession,
  getState,
  selectPoint,
  setDisplay,
  setPanelSettings,
  watch,
} from "../core/store.js";
import { buildMachineRequest, createMachinePicker, getPositiveClass } from "../solution/machine.js";
import { combineCleanups, h, loadStyles, setChildren, setText } from "../ui/dom.js";
import { checkSolutionVisible, checkTrainable } from "../views/preconditions.js";
import { createRemoteView } from "../views/remote-view.js";
import { createCurveSample, createSvgChart } from "../views/svg-chart.js";
import { ALGORITHMS } from "./algorithms.js";
import { buildAlphaPlot, buildProgressPlot } from "./charts.js";
import { createFrameSource } from "./frames.js";
import { createPlayer } from "./player.js";
import { listChangedRows } from "./run.js";

/** @import { Fit } from "../core/fit-response.js" */
/** @import { State } from "../core/state.js" */
/** @import { Run, RunResponse } from "./run.js" */

loadStyles(new URL("./steps.css", import.meta.url));

const t = createTranslator("steps");

/** A step from a link, or from a longer run, may be out of range. @param {Run} run */
const getStepIndex = ({ steps }) => clamp(Math.trunc(getPanelSettings("steps", { step: 0 }).step), 0, steps.length - 1);

/** Among three or more classes, make the board show the machine that is stepped, until the cleanup. */
function showSteppedMachine() {
  /** @type {number | undefined} */
  let selected;
  const stop = watch(
    ({ state }) => [state.points, state.display.machine],
    ({ state }) => {
      const machine = getPositiveClass(state)?.id;
      if (getTrainedClasses(state).length <= 2 || machine === state.display.machine) return;
      selected = machine;
      setDisplay({ machine });
    },
  );
  return combineCleanups(stop, () => getState().display.machine === selected && setDisplay({ machine: null }));
}

/** @param {HTMLElement} element */
export function mount(element) {
  /** @type {Run | undefined} */
  let run;
  /** @type {Fit | undefined} */
  let fit;
  const picker = createMachinePicker();
  const player = createPlayer((step) => setPanelSettings("steps", { step }));
  const description = h("div", { class: "step-description", "aria-live": "polite" });
  const [barsCaption, outcome] = [h("p", { class: "hint" }), h("p", { class: "hint outcome" })];
  const tableHint = h("p", { class: "hint" }, t("fittedTable"));
  const values = h("dl", { class: "step-values" });
  const bars = createSvgChart({ class: "alpha-bars", "aria-label": t("bars") }, (x) =>
    selectPoint(clamp(Math.round(x), 1, getState().points.length) - 1),
  );
  const progress = createSvgChart({ class: "progress-chart", "aria-label": t("progress") }, (x) =>
    player.seek(Math.round(x)),
  );
  const frames = createFrameSource((result) => {
    if (result === fit?.result) return;
    fit = { status: "current", message: "", result };
    drawOverlay();
  });

  function drawOverlay() {
    if (!run) return;
    const [shown, state] = [run, getState()];
    // The markers follow a drag at once, but the rows mean nothing after a point is added or removed.
    const rows = state.points.length === run.state.points.length ? listChangedRows(run, getStepIndex(run)) : [];
    const markers = rows.map((row) => ({
      position: getBoardPosition(state, state.points[shown.training[row]]),
      text: ALGORITHMS[shown.algorithm].formatMarker(shown, row),
    }));
    setOverlay("steps", { markers, fit });
  }

  function drawBoard() {
    drawOverlay();
    if (run) frames.show(run, getStepIndex(run));
  }

  function drawPanel() {
    if (!run) return;
    const [index, algorithm] = [getStepIndex(run), ALGORITHMS[run.algorithm]];
    const series = algorithm.listSeries(run);
    player.set(index, run.steps.length - 1);
    description.ariaLive = player.isPlaying() ? "off" : "polite";
    setChildren(description, algorithm.describeStep(run, index));
    setText(barsCaption, algorithm.getBarsCaption(run));
    setText(outcome, algorithm.describeOutcome(run));
    setChildren(
      values,
      series.map(({ name, label, values: all }) =>
        h(
          "div",
          { "data-series": name },
          h("dt", null, createCurveSample(name), label),
          h("dd", null, formatNumber(all[index] ?? Number.POSITIVE_INFINITY, 5)),
        ),
      ),
    );
    bars.draw(buildAlphaPlot(run, index, getSession().selected));
    progress.draw(buildProgressPlot(series, index, algorithm.getAxisRange(run), run.algorithm === "perceptron"));
  }

  /** @type {(response: RunResponse, state: State) => undefined} */
  function render(response, state) {
    run = { ...response, state, training: partitionIndices(state).training };
    drawPanel();
    drawBoard();
  }

  function clear() {
    run = fit = undefined;
    player.pause();
    frames.close();
    setOverlay("steps", null);
  }

  const content = [
    player.element,
    description,
    barsCaption,
    bars.element,
    values,
    progress.element,
    outcome,
    tableHint,
  ];
  const view = createRemoteView("api/steps", content, render, clear);
  setChildren(element, picker.element, view.element);
  return combineCleanups(
    watch(
      ({ state }) => [...pickProblemAndHidden({ state }), getPositiveClass(state)?.id],
      ({ state }) => {
        const notice = checkSolutionVisible(state) ?? checkTrainable(state);
        if (notice) view.showNotice(notice);
        else view.enqueue(buildMachineRequest(state).body, state);
      },
    ),
    watch(({ state, session }) => [state.panels.steps, session.selected], drawPanel),
    watch(({ state, session }) => [state.panels.steps, state.points, state.slice, session.visible], drawBoard),
    view.close,
    clear,
    picker.stop,
    bars.destroy,
    progress.destroy,
    showSteppedMachine(),
  );
}

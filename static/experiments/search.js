/** Choosing an SVM by its validation error, over a grid of C and one parameter of its kernel. */

import { registerAction } from "../core/actions.js";
import { getKernelName } from "../core/display-names.js";
import { getShownResult, listMisclassified } from "../core/fit-response.js";
import { createTranslator, formatPercent } from "../core/i18n.js";
import { KERNELS, listTypes } from "../core/manifest.js";
import { toNumber } from "../core/numbers.js";
import { isValidationSet } from "../core/selection.js";
import {
  getFit,
  getPanelSettings,
  getSession,
  getState,
  openPanel,
  setPanelSettings,
  setSession,
  watch,
} from "../core/store.js";
import { createButton, createSegmentedControl } from "../ui/controls.js";
import { combineCleanups, h, setChildren, setText } from "../ui/dom.js";
import { applyModel } from "../views/preconditions.js";
import { buildCurve, buildReferenceLine, createStaticChart } from "./curves.js";
import { createHeatMap } from "./heat-map.js";
import { createExperimentRunner } from "./runner.js";
import {
  buildCellSpec,
  findModelCell,
  findSearchedParameter,
  formatCellName,
  formatPower,
  getSymbol,
} from "./search-grid.js";
import {
  buildSearchedSpec,
  buildSweepBody,
  checkTestable,
  createMethodControl,
  describeMethod,
  isIncomplete,
  listSampleWarnings,
} from "./validation.js";

/** @import { State } from "../core/state.js" */
/** @import { CellIndex, Grid } from "./search-grid.js" */
/** @import { Measurement, StreamHeader } from "./validation.js" */

const t = createTranslator("search");
const translateAction = createTranslator("actions");

const DEFAULT_KERNEL = "rbf";

/** `centre` is the C and the row's value that a fine grid surrounds, or null for the whole grid. */
function getSettings() {
  const defaults = { kernel: DEFAULT_KERNEL, centre: /** @type {number[]} */ ([]) };
  const { kernel, centre } = getPanelSettings("search", defaults);
  return {
    kernel: listTypes(KERNELS).includes(kernel) ? kernel : DEFAULT_KERNEL,
    centre: centre.length === 2 && centre.every((value) => Number.isFinite(value) && value > 0) ? centre : null,
  };
}

/**
 * Return the request's fields that describe the grid. The other parameters are the board's.
 * @param {State} state
 */
function buildGridFields(state) {
  const { kernel, centre } = getSettings();
  const spec = buildCellSpec(kernel, centre?.[0] ?? 1, centre?.[1] ?? 1);
  return {
    model: buildSearchedSpec(state, spec),
    parameter: findSearchedParameter(kernel)?.name,
    refine: Boolean(centre),
  };
}

/** @param {State["model"] | null} chosenModel */
function setChosenModel(chosenModel) {
  if (getSession().chosenModel !== chosenModel) setSession({ chosenModel });
}

/** Return the test error of the board's model as a sentence, or "" if it has none yet. */
function describeTestError() {
  const [state, fit] = [getState(), getFit()];
  const result = getShownResult({ state, fit });
  if (!result?.test.length || result.state.model !== state.model || isValidationSet(state)) return "";
  const [part, total] = [listMisclassified(result, null, "test").length, result.test.length];
  return t("tested", { error: formatPercent(part / total), part, total });
}

/** @type {(plot: ReturnType<typeof createStaticChart>, C: number[], cells: Measurement[], loadedC: number | null) => void} */
function drawSweep(plot, C, cells, loadedC) {
  const powers = C.map(Math.log2);
  const [low, high] = [powers[0], powers[powers.length - 1]];
  const step = high - low > 5 ? 5 : 1;
  const first = Math.ceil(low / step) * step;
  const ticks = Array.from({ length: Math.floor((high - first) / step) + 1 }, (_, index) => first + index * step);
  const errors = cells.map(({ error }) => error);
  plot.draw([buildCurve("", powers, errors, "accent")], {
    xaxis: {
      title: { text: "C" },
      range: [low - step / 5, high + step / 5],
      tickvals: ticks,
      ticktext: ticks.map((power) => formatPower(2 ** power)),
      tickangle: 0,
      zeroline: false,
    },
    yaxis: { tickformat: ".1~%", rangemode: "tozero" },
    shapes: loadedC ? [buildReferenceLine("x", Math.log2(loadedC))] : [],
  });
}

/** @param {HTMLElement} element */
export function mount(element) {
  /** @type {Grid | undefined} Undefined while the results are stale. */
  let grid;
  /** @type {CellIndex | undefined} */
  let best;
  /** @type {((cellIndex: CellIndex) => void)[]} A lesson's buttons can be pressed before the search has finished. */
  const pendingActions = [];

  /** @param {CellIndex} cellIndex */
  function loadCell({ row, column }) {
    if (grid) applyModel(buildCellSpec(getSettings().kernel, grid.C[column], grid.values[row]));
  }

  /** @param {CellIndex} cellIndex */
  function refineCell({ row, column }) {
    if (grid && !getSettings().centre) setPanelSettings("search", { centre: [grid.C[column], grid.values[row] ?? 1] });
  }

  function runPendingActions() {
    while (best && pendingActions.length) pendingActions.shift()?.(best);
  }

  /** @param {(cellIndex: CellIndex) => void} action */
  const bindToBest = (action) => () => {
    pendingActions.push(action);
    runPendingActions();
  };

  const kernelChoice = createSegmentedControl({
    label: t("kernel"),
    options: listTypes(KERNELS).map((type) => [type, getKernelName(type)]),
    onChange: (kernel) => setPanelSettings("search", { kernel, centre: [] }),
  });
  const method = createMethodControl();
  const [map, plot] = [createHeatMap(loadCell), createStaticChart(t("chart"), "short")];
  const [warnings, resultText, testText, fineText] = [h("div", { class: "advice" }), h("p"), h("p"), h("p")];
  const [failures, description] = [h("p", { class: "note error" }), h("p", { class: "hint" })];
  const refineButton = createButton(translateAction("refine"), bindToBest(refineCell));
  const bestActions = h("div", { class: "row" }, refineButton, createButton(t("use"), bindToBest(loadCell)));
  const bestResult = h("div", { class: "note good row spread" }, resultText, bestActions);
  const evaluateButton = createButton(translateAction("evaluate"), () => openPanel("evaluation"));
  const testResult = h("div", { class: "note with-button", id: "search-test" }, testText, evaluateButton);
  const coarseButton = createButton(t("coarse"), () => setPanelSettings("search", { centre: [] }));
  const fineNote = h("div", { class: "with-button" }, fineText, coarseButton);

  /** @type {(heading: StreamHeader & Grid, lines: any[]) => void} */
  function render(heading, lines) {
    if (experiment.isStale()) return;
    /** @type {Measurement[][]} */
    const rows = lines.filter(({ cells }) => cells).map(({ cells }) => cells);
    const [{ kernel }, { model }] = [getSettings(), getState()];
    const parameter = findSearchedParameter(kernel);
    [grid, best] = [{ C: heading.C, values: heading.values, parameter }, lines.find((line) => line.best)?.best];
    const loaded = findModelCell(kernel, grid, model);
    map.draw(grid, rows, { best, loaded });
    plot.element.hidden = Boolean(parameter);
    if (!parameter) drawSweep(plot, grid.C, rows[0] ?? [], loaded ? toNumber(model.svm.C) : null);
    bestResult.hidden = !best;
    if (best) {
      const cell = formatCellName(grid.C[best.column], parameter, grid.values[best.row]);
      setText(resultText, t("best", { error: formatPercent(rows[best.row][best.column].error), cell }));
    }
    const isBestLoaded = best && loaded?.row === best.row && loaded.column === best.column;
    setChosenModel(isBestLoaded ? model : null);
    setText(testText, isBestLoaded ? describeTestError() : "");
    testResult.hidden = !testText.textContent;
    const messages = rows.flat().flatMap(({ message }) => message ?? []);
    failures.hidden = !messages.length;
    const causes = [...new Set(messages), isIncomplete(rows.flat()) ? t("incomplete") : ""];
    setText(failures, t("failed", { count: messages.length, message: causes.join(" ").trim() }));
    const ties = parameter ? t("tiesInGrid", { symbol: getSymbol(parameter) }) : t("ties");
    setText(description, `${describeMethod(heading)} ${ties}`);
    runPendingActions();
  }

  const content = [
    plot.element,
    h("p", null, t("caption")),
    map.element,
    bestResult,
    testResult,
    failures,
    description,
  ];
  const experiment = createExperimentRunner("api/experiments/search", content, render);
  const choices = h("div", { class: "row choices" }, kernelChoice.element, method.element);
  setChildren(element, choices, fineNote, warnings, experiment.element);
  let previousChoices = "";
  return combineCleanups(
    watch(
      ({ state }) => [
        ...[state.points, state.classes, state.scale, state.display.hidden, isValidationSet(state)],
        JSON.stringify(buildGridFields(state)),
      ],
      ({ state }) => {
        const [{ kernel, centre }, blockingNotice] = [getSettings(), checkTestable(state)];
        kernelChoice.set(kernel);
        fineNote.hidden = !centre || Boolean(blockingNotice);
        refineButton.hidden = Boolean(centre);
        const cell = centre && formatCellName(centre[0], findSearchedParameter(kernel), centre[1]);
        setText(fineText, cell ? t("fine", { cell }) : "");
        setChildren(warnings, blockingNotice ? [] : listSampleWarnings(state));
        const currentChoices = JSON.stringify([kernel, centre, isValidationSet(state)]);
        if (blockingNotice) experiment.showNotice(blockingNotice);
        else experiment.request(buildSweepBody(state, buildGridFields(state)), currentChoices !== previousChoices);
        previousChoices = currentChoices;
        if (blockingNotice) pendingActions.length = 0;
        if (!experiment.isStale()) return;
        [grid, best] = [undefined, undefined];
        setChosenModel(null);
      },
    ),
    watch(({ state, session, fit }) => [state.model, fit.result, session.theme, session.projector], experiment.redraw),
    registerAction("use_best", bindToBest(loadCell)),
    registerAction("refine", bindToBest(refineCell)),
    method.stop,
    experiment.close,
    plot.destroy,
  );
}

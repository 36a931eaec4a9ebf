/** The board's classifier against the best possible one, on two Gaussians. */

import { setOverlay } from "../board/overlays.js";
import { registerAction } from "../core/actions.js";
import { getNextSeed } from "../core/dataset.js";
import { getParameterLabel } from "../core/display-names.js";
import {
  buildFitBody,
  buildProbeFields,
  getTrainedClasses,
  partitionIndices,
  pickProblem,
} from "../core/fit-request.js";
import { createTranslator, formatNumber } from "../core/i18n.js";
import { LIMITS } from "../core/manifest.js";
import { streamJsonLines } from "../core/network.js";
import { getHeldOutRole } from "../core/selection.js";
import { getSession, getState, watch } from "../core/store.js";
import { createButton, createSlider, listLogStops } from "../ui/controls.js";
import { combineCleanups, h, loadStyles, setChildren, setText } from "../ui/dom.js";
import { createDataTable } from "../ui/table.js";
import { clipLine } from "../views/linear-model.js";
import { applyModel, createNotice, loadGeneratedSample } from "../views/preconditions.js";
import { createRemoteView } from "../views/remote-view.js";
import { formatPower, toStoredReal } from "./search-grid.js";
import { buildSearchedSpec, buildSweepBody } from "./validation.js";

/** @import { State } from "../core/state.js" */
/**
 * @typedef {object} BayesResponse
 * @property {boolean} is_sample
 * @property {number} bayes_error
 * @property {number} tested
 * @property {string} [failure] Why the model has no fit.
 * @property {{true_error: number, test_error: number | null, bayes_test_error: number | null}} [errors]
 */

loadStyles(new URL("./experiments.css", import.meta.url));

const t = createTranslator("bayes");

const LINEAR = { type: "svm", C: 1, kernel: { type: "linear" } };
const SIZE = 100;
const VIEW = [
  [-3, 4],
  [-3, 4],
];

/** @param {number} seed */
const createGaussianGenerator = (seed) => /** @type {const} */ ({ shape: "gaussians", size: SIZE, noise: 0.1, seed });
const drawFirstSample = () =>
  loadGeneratedSample(createGaussianGenerator(1), { testCount: SIZE, spec: LINEAR, patch: { view: VIEW } });

function drawNextSample() {
  const state = getState();
  const { training, test } = partitionIndices(state);
  const generator = { ...createGaussianGenerator(getNextSeed(state.generator.seed)), size: training.length };
  loadGeneratedSample(generator, { testCount: test.length, patch: { view: state.view, pinned: state.pinned } });
}

/**
 * Sweep C for the linear kernel and load the best. Returns the status message.
 * @param {AbortSignal} signal
 */
async function chooseC(signal) {
  const lines = [];
  const body = buildSweepBody(getState(), { model: buildSearchedSpec(getState(), LINEAR) });
  for await (const line of streamJsonLines("api/experiments/search", body, { signal })) lines.push(line);
  const column = lines.find(({ best }) => best)?.best.column;
  if (column === undefined) return t("none");
  const [C, { error }] = [lines[0].C[column], lines.find(({ cells }) => cells).cells[column]];
  signal.throwIfAborted();
  applyModel({ ...LINEAR, C: toStoredReal(C) });
  return t("chosen", { power: formatPower(C), C, error });
}

/** @param {HTMLElement} element */
export function mount(element) {
  let isSample = false;
  /** @type {AbortController | undefined} */
  let searchController;
  const [table, failure] = [h("div"), h("p", { class: "note warning" })];
  const searchStatus = h("p", { role: "status" });
  const cost = createSlider({
    label: getParameterLabel("cost"),
    symbol: "C",
    stops: listLogStops(1e-5, 1e4),
    min: LIMITS.minPositive,
    max: LIMITS.magnitude,
    onChange: (C, gesture) => applyModel({ type: "svm", C }, gesture),
  });

  async function runSearch() {
    // A lesson's button is not disabled with the panel's own.
    if (searchButton.disabled) return;
    searchController?.abort();
    searchController = new AbortController();
    const { signal } = searchController;
    setText(searchStatus, t("choosing"));
    setText(searchStatus, await chooseC(signal).catch((error) => (signal.aborted ? "" : error.message)));
  }

  /** @param {boolean} shown */
  function setBoundary(shown) {
    isSample = shown;
    const path = clipLine([1, 1], -1, getSession().visible ?? VIEW);
    const line = /** @type {const} */ ({ colour: "graph", width: 3, dash: "dashdot", label: t("boundary") });
    setOverlay("bayes", shown ? { lines: [{ ...line, paths: path.length ? [path] : [] }] } : null);
  }

  const createNotSampleNotice = () => createNotice(t("notSample"), [t("draw"), drawFirstSample]);

  /** @type {(response: BayesResponse, state: State) => HTMLElement | undefined} */
  function render(response, state) {
    if (!response.is_sample) return createNotSampleNotice();
    const modelErrors = state.display.hidden ? undefined : response.errors;
    /** @type {(name: string, values: (number | null | undefined)[]) => HTMLElement} */
    const createRow = (name, values) =>
      h(
        "tr",
        null,
        h("th", { scope: "row" }, name),
        values.map((value) => h("td", null, formatNumber(value))),
      );
    const rows = [createRow(t("trueError"), [modelErrors?.true_error, response.bayes_error])];
    if (response.tested)
      rows.push(
        createRow(t(`${getHeldOutRole(state)}Error`, { count: response.tested }), [
          modelErrors?.test_error,
          response.errors?.bayes_test_error,
        ]),
      );
    setChildren(table, createDataTable(["", t("model"), t("bayes")], rows, { class: "table errors" }));
    failure.hidden = !response.failure;
    setText(failure, response.failure ?? "");
    setBoundary(true);
  }

  const searchButton = createButton(t("choose"), runSearch);
  const actions = h(
    "div",
    { class: "row" },
    createButton(t("again"), drawNextSample, { class: "button primary" }),
    searchButton,
  );
  const content = [table, failure, actions, cost.element, searchStatus, h("p", { class: "hint" }, t("about"))];
  const view = createRemoteView("api/experiments/bayes", content, render, () => setBoundary(false));
  setChildren(element, h("p", null, t("setting")), view.element);
  return combineCleanups(
    watch(
      ({ state }) => [...pickProblem({ state }), state.display.hidden, getHeldOutRole(state)],
      ({ state }) => {
        searchController?.abort();
        setText(searchStatus, "");
        searchButton.disabled = state.display.hidden;
        cost.element.hidden = searchButton.hidden = state.model.learner !== "svm";
        cost.set(state.model.svm.hard ? null : state.model.svm.C);
        if (state.dimension > 2)
          view.showNotice(createNotice(t("needsPlane", { count: state.dimension }), [t("draw"), drawFirstSample]));
        else if (state.dimension !== 2 || getTrainedClasses(state).length !== 2)
          view.showNotice(createNotSampleNotice());
        else view.enqueue({ ...buildFitBody(state), ...buildProbeFields(state) }, state);
      },
    ),
    watch(
      ({ session }) => [session.visible],
      () => setBoundary(isSample),
    ),
    registerAction("choose_C", runSearch),
    registerAction("new_sample", drawNextSample),
    view.close,
    () => searchController?.abort(),
    () => setBoundary(false),
  );
}

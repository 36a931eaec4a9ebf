/** The formula of g(x), its network diagram, and the units' values at each point. */

import { partitionIndices, pickProblem, usesKernel } from "../core/fit-request.js";
import { formatBriefPoint, listFeatureNames, listInputNames } from "../core/formula.js";
import { createTranslator, formatNumber, formatSubscript } from "../core/i18n.js";
import { getPosition } from "../core/state.js";
import { getSession, selectPoint, watch } from "../core/store.js";
import { isClassification, isRegression, usesWindows } from "../core/task.js";
import { buildMachineRequest, createMachinePicker } from "../solution/machine.js";
import { renderFormula } from "../solution/typeset.js";
import { combineCleanups, h, setChildren } from "../ui/dom.js";
import { createDataTable } from "../ui/table.js";
import { createClassIcon } from "../ui/theme.js";
import { createNetworkDiagram } from "./network-diagram.js";
import { checkSolutionVisible, checkTrainable } from "./preconditions.js";
import { createRemoteView } from "./remote-view.js";

/** @import { State } from "../core/state.js" */
/**
 * @typedef {object} Network
 * @property {number} unit_count
 * @property {number[]} units
 * @property {number[][]} weights
 * @property {number[]} biases
 * @property {number[][]} values
 * @property {number[][]} g
 * @property {boolean[][]} inputs
 */

const t = createTranslator("networkView");

/**
 * @param {Network} network
 * @param {State} state
 */
function listUnits({ units, weights, inputs }, state) {
  const kernel = usesKernel(state.model) || usesWindows(state.model);
  const featureCount = kernel ? 0 : Math.max(...units) + 1;
  const names = listFeatureNames(state, featureCount);
  const { training } = partitionIndices(state);
  return units.map((unit, column) => ({
    name: kernel ? t("unit", { number: training[unit] + 1 }) : names[unit],
    usesInput: inputs[column],
    weights: weights.map((row) => row[column]),
  }));
}

/**
 * @param {Network} network
 * @param {string[]} headings Those of the units, then of each g.
 * @param {State} state
 */
function createPointsTable({ values, g }, headings, state) {
  const { training } = partitionIndices(state);
  const rows = values.map((features, row) => {
    const point = state.points[training[row]];
    const label = { class: "index", "aria-label": t("select", { number: training[row] + 1 }) };
    return h(
      "tr",
      { "data-point": training[row], onclick: () => selectPoint(training[row]) },
      h(
        "th",
        { scope: "row" },
        h("button", { type: "button", ...label }, training[row] + 1),
        isClassification(state) && createClassIcon(point.class),
        ` ${formatBriefPoint(getPosition(point))}`,
      ),
      [...features, ...g[row]].map((value) => h("td", null, formatNumber(value))),
    );
  });
  return createDataTable([t("point"), ...headings], rows);
}

/** @param {State} state */
function describeUnits(state) {
  if (usesWindows(state.model)) return t("windows");
  if (!usesKernel(state.model)) return t("features");
  return t(isClassification(state) ? "kernel" : isRegression(state) ? "regression" : "oneClass");
}

/** @param {HTMLElement} element */
export function mount(element) {
  const choice = createMachinePicker();
  const formulaHost = h("div", { class: "formula written" });
  const [diagram, explanation, truncationHint] = [h("div"), h("p", { class: "hint" }), h("p", { class: "hint" })];
  const table = h("div", { class: "scroll listing", tabindex: 0, role: "group", "aria-label": t("table") });

  function markSelected() {
    for (const row of table.querySelectorAll("tr")) {
      row.classList.toggle("selected", row.dataset.point === String(getSession().selected));
    }
  }

  /** @type {(response: {mathml: string, shown: number, network: Network, alpha_rebuilds_g: boolean}, state: State) => undefined} */
  function render({ mathml, shown, network, alpha_rebuilds_g: rebuildsG }, state) {
    const units = listUnits(network, state);
    const all = [...units, { name: "1", usesInput: [], weights: network.biases }];
    const outputs = network.biases.map((_, index, { length }) => (length > 1 ? `g${formatSubscript(index + 1)}` : "g"));
    const omittedCount = network.unit_count - units.length;
    const weightsText = all.map(({ name, weights }) => `${name}: ${formatNumber(weights[shown])}`).join("; ");
    const count = partitionIndices(state).training.length;

    setChildren(formulaHost, renderFormula(mathml));
    setChildren(
      diagram,
      createNetworkDiagram({
        inputs: listInputNames(state.dimension),
        units: all,
        outputs,
        shown,
        omitted: omittedCount ? t("more", { count: omittedCount }) : "",
        label: t("diagram", { count: network.unit_count, weights: weightsText }),
      }),
    );
    const hintParts = [
      describeUnits(state),
      !rebuildsG && t("cancels"),
      t("dashes"),
      outputs.length > 1 && t("largest"),
      omittedCount && t("strongest", { count: network.unit_count, shown: units.length }),
      state.scale !== "none" && t("scaled"),
    ];
    setChildren(explanation, hintParts.filter(Boolean).join(" "));
    setChildren(table, createPointsTable(network, [...units.map(({ name }) => name), ...outputs], state));
    setChildren(
      truncationHint,
      count > network.values.length && t("firstRows", { count, shown: network.values.length }),
    );
    markSelected();
  }

  const [networkTitle, tableTitle] = [h("h3", null, t("network")), h("h3", null, t("table"))];
  const content = [formulaHost, networkTitle, diagram, explanation, tableTitle, table, truncationHint];
  const view = createRemoteView("api/views/network", content, render);
  setChildren(element, choice.element, view.element);
  return combineCleanups(
    watch(
      ({ state }) => [...pickProblem({ state }), state.display.hidden, state.display.machine],
      ({ state }) => {
        const blockingNotice =
          checkSolutionVisible(state) ?? (state.model.learner === "manual" ? null : checkTrainable(state));
        if (blockingNotice) view.showNotice(blockingNotice);
        else view.enqueue(buildMachineRequest(state).body, state);
      },
    ),
    watch(({ session }) => [session.selected], markSelected),
    view.close,
    choice.stop,
  );
}

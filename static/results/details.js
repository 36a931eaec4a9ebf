/** The soft-margin objective and the confusion matrix, shown where they apply. */

import { isHardMargin, listWeightedClasses } from "../core/fit-request.js";
import { getShownMachine, getShownResult, listMisclassified } from "../core/fit-response.js";
import { createTranslator, formatNumber } from "../core/i18n.js";
import { getHeldOutRole, isTestErrorWithheld } from "../core/selection.js";
import { isClassification, isDensity } from "../core/task.js";
import { renderConfusionMatrix } from "../ui/confusion-matrix.js";
import { h } from "../ui/dom.js";

/** @import { Machine, Result } from "../core/fit-response.js" */
/** @import { Snapshot } from "../core/store.js" */

const t = createTranslator("details");

/** A point on the boundary has ξ = 1 only to within the solver's certificate. */
const TOLERANCE = 1e-9;

/** Count the points by their side of the margin and the boundary. @type {(result: Result, machine: Machine) => HTMLElement | false} */
function renderZones(result, machine) {
  const { slack = [] } = machine;
  const misclassified = new Set(listMisclassified(result, machine, "training"));
  const ties = result.training.filter((_, row) => Math.abs(slack[row] - 1) <= TOLERANCE);
  const wrongSideCount = slack.filter((value) => value > 1 + TOLERANCE).length;
  const insideCount = slack.filter((value) => value > 0).length - wrongSideCount - ties.length;
  const tieErrors = ties.filter((index) => misclassified.has(index)).length;
  /** @type {(name: "outside" | "inside" | "boundary" | "wrong", range: string, count: number, marks: string) => HTMLElement} */
  const renderZone = (name, range, count, marks) =>
    h(
      "li",
      { "data-zone": name },
      h("i", { class: `mark ${marks}` }),
      h("span", { class: "math" }, range),
      t(name, { count: tieErrors }),
      h("b", null, count),
    );
  return (
    insideCount + ties.length + wrongSideCount > 0 &&
    h(
      "ul",
      { class: "zones" },
      renderZone("outside", "ξ = 0", slack.length - insideCount - ties.length - wrongSideCount, ""),
      renderZone("inside", ties.length ? "0 < ξ < 1" : "0 < ξ ≤ 1", insideCount, "bounded"),
      ties.length > 0 && renderZone("boundary", "ξ = 1", ties.length, tieErrors ? "bounded wrong" : "bounded"),
      renderZone("wrong", "ξ > 1", wrongSideCount, "bounded wrong"),
    )
  );
}

/** @type {(formula: string, value: number | null) => HTMLElement} */
const renderTerm = (formula, value) =>
  h("span", null, h("span", { class: "math" }, formula), h("b", null, formatNumber(value)));

/** @type {(result: Result, machine: Machine) => HTMLElement | null} */
function renderObjective(result, machine) {
  const { state } = result;
  if (!machine.objective || isHardMargin(state.model) || isDensity(state)) return null;
  const { regulariser, penalty } = machine.objective;
  return h(
    "section",
    { id: "objective" },
    h("h2", null, t(isClassification(state) ? "objective" : "tubeObjective")),
    h(
      "p",
      { class: "sum tray" },
      renderTerm("½‖w‖²", regulariser),
      "+",
      renderTerm(listWeightedClasses(state).length ? "ΣCᵢξᵢ" : "C Σξ", penalty),
      "=",
      h("b", null, formatNumber(regulariser === null ? null : regulariser + penalty)),
    ),
    isClassification(state) && renderZones(result, machine),
  );
}

/** @param {Snapshot} snapshot */
export function renderDetails(snapshot) {
  const result = getShownResult(snapshot);
  if (!result) return [];
  const machine = getShownMachine(result.response, snapshot.state);
  const isMulticlass = result.response.machines.length > 1;
  const role = result.test.length && !isTestErrorWithheld(snapshot) ? getHeldOutRole(snapshot.state) : "training";
  const hasMatrix =
    isClassification(result.state) &&
    (role !== "training" || (isMulticlass && listMisclassified(result, machine, role).length > 0));
  const parts = [
    machine && renderObjective(result, machine),
    hasMatrix && renderConfusionMatrix(result, isMulticlass ? machine : null, role),
  ];
  return result.test.length ? parts.reverse() : parts;
}

/** The statement of the open exercise: its model and the coordinates of its points. */

import { getScaleName } from "../core/display-names.js";
import { getTrainedClasses, listWeightedClasses, partitionIndices, usesKernel } from "../core/fit-request.js";
import { formatFeatures, formatKernel } from "../core/formula.js";
import { createTranslator, formatPoint, formatReal } from "../core/i18n.js";
import { postJson } from "../core/network.js";
import { buildMachineRequest, getPositiveClass } from "../solution/machine.js";
import { renderBlock } from "../solution/typeset.js";
import { h, setChildren } from "../ui/dom.js";
import { createClassIcon } from "../ui/theme.js";

/** @import { State } from "../core/state.js" */

const t = createTranslator("exercise");

/** A longer list is collapsed, so that the answer form stays in view. */
const MAX_EXPANDED_COORDINATES = 40;

/** @param {State} state */
function formatModel(state) {
  const { model } = state;
  const mapping = usesKernel(model) ? `k(x, y) = ${formatKernel(model)}` : formatFeatures(state);
  if (model.svm.hard) return t("hardMargin", { mapping });
  const weights = listWeightedClasses(state).map(({ name, weight }) => `${name} × ${formatReal(weight)}`);
  const text = t("softMargin", { mapping, C: formatReal(model.svm.C) });
  return weights.length ? `${text} ${t("classWeights", { weights: weights.join("; ") })}` : text;
}

/** @param {State} state */
function renderPoints(state) {
  const { training } = partitionIndices(state);
  const positiveId = getPositiveClass(state)?.id;
  const rows = getTrainedClasses(state).map(({ id, name }) => {
    const sign = id === positiveId ? "+1" : "−1";
    const items = training
      .filter((index) => state.points[index].class === id)
      .map((index) => h("span", null, h("b", null, `${index + 1}:`), ` ${formatPoint(state.points[index].x)}`));
    return [
      h("dt", null, createClassIcon(id), name === sign ? ` y = ${sign}` : ` ${name}, y = ${sign}`),
      h("dd", null, items),
    ];
  });
  const list = h("dl", { class: "exercise-points" }, rows);
  if (training.length * Math.max(state.dimension, 2) <= MAX_EXPANDED_COORDINATES) return list;
  return h("details", { class: "disclosure" }, h("summary", null, t("points", { count: training.length })), list);
}

/**
 * The answer refers to the scaled points, which the first step of the worked solution lists.
 * @param {State} state
 * @param {AbortSignal} signal
 */
function renderScaledPoints(state, signal) {
  const element = h("div", { class: "step-body typeset" });
  postJson("api/explain", buildMachineRequest(state).body, { signal }).then(
    (/** @type {import("../solution/worked.js").Explanation} */ { steps }) =>
      setChildren(element, steps.find(({ id }) => id === "points")?.blocks.map(renderBlock)),
    (error) => setChildren(element, h("p", { class: "note error" }, error.message)),
  );
  const text = state.scale === "standard" ? t("standardised") : t("scaled", { range: getScaleName(state) });
  return [h("p", null, text), element];
}

/**
 * @param {State} state
 * @param {AbortSignal} signal
 */
export const renderQuestion = (state, signal) =>
  h(
    "div",
    { class: "stack", id: "question" },
    h("p", null, t("question"), state.exercise?.kind === "soft_margin" && ` ${t("oneSlack")}`),
    h("p", { class: "math" }, formatModel(state)),
    renderPoints(state),
    state.scale !== "none" && renderScaledPoints(state, signal),
  );

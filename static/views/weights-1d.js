/** One dimension: every classifier is a point (w, w₀), and every example a constraint on it. */

import { applyNotation, createTranslator, formatNumber, formatPoint, formatReal, scaleMargin } from "../core/i18n.js";
import { isCompound } from "../core/numbers.js";
import { getPanelSettings, getState, setPanelSettings } from "../core/store.js";
import { createButton, createLabelledField, createNumberField, createSegmentedControl } from "../ui/controls.js";
import { h, setChildren } from "../ui/dom.js";
import { createDataTable } from "../ui/table.js";
import { createClassIcon } from "../ui/theme.js";
import {
  evaluateG,
  getBoardWeights,
  HARD_LINEAR_SVM,
  isManualLinear,
  listExamples,
  setManualWeights,
} from "./linear-model.js";
import { applyModel } from "./preconditions.js";
import { createWeightPlane } from "./weight-plane.js";

/** @import { Real } from "../core/numbers.js" */
/** @import { Snapshot } from "../core/store.js" */
/** @import { WeightsResponse } from "./linear-model.js" */
/** @typedef {ReturnType<typeof listExamples>[number]} Example */

const t = createTranslator("weights1d");

const MAX_LISTED = 12;
// A fitted g is certified to this tolerance; a manual one is exact up to rounding.
const TOLERANCE = { fitted: 1e-6, manual: 1e-12 };

/** y·(w·x + w₀) multiplied out, such as −2w − w₀. @type {(example: Example, isScaled: boolean) => string} */
function formatLeftSide({ point, x: [x], y }, isScaled) {
  const bias = applyNotation("w₀");
  if (x === 0) return y > 0 ? bias : `−${bias}`;
  const storedValue = point.x[0];
  let size = Math.abs(x) === 1 ? "" : formatNumber(Math.abs(x), 6);
  if (size && !isScaled && typeof storedValue === "string" && !isCompound(storedValue))
    size = formatReal(storedValue).replace(/^[+−]/, "");
  return `${x * y < 0 ? "−" : ""}${/[/×^√]/.test(size) ? `(${size})` : size}w ${y > 0 ? "+" : "−"} ${bias}`;
}

/** @param {Example[]} examples */
function selectListed(examples) {
  if (examples.length <= MAX_LISTED) return examples;
  return [1, -1].flatMap((side) => {
    const classExamples = examples.filter(({ y }) => y === side).sort((a, b) => a.x[0] - b.x[0]);
    return [...new Set([classExamples[0], classExamples[classExamples.length - 1]])];
  });
}

export function createWeights1dView() {
  /** @type {{w: Real[], w0: Real}} */
  let storedValue = { w: [0], w0: 0 };
  const mode = createSegmentedControl({
    label: t("constraints"),
    options: [
      ["separating", t("separating")],
      ["primal", t("primal")],
    ],
    onChange: (constraints) => setPanelSettings("weights", { constraints }),
  });
  const plane = createWeightPlane({ label: t("knob"), onMove: setManualWeights });
  const slope = createNumberField({ label: "w", onChange: (w) => setManualWeights({ ...storedValue, w: [w] }) });
  const bias = createNumberField({
    label: applyNotation("w₀"),
    onChange: (w0) => setManualWeights({ ...storedValue, w0 }),
  });
  const resultText = h("p", { class: "note" });
  const [table, hint, best] = [h("div"), h("p", { class: "hint" }), h("p")];
  const useBest = createButton(t("useBest"), () => applyModel(HARD_LINEAR_SVM));
  const optimum = h("div", { class: "row spread" }, best, useBest);
  const fields = h(
    "div",
    { class: "weight-fields" },
    createLabelledField("w", slope.element),
    createLabelledField(applyNotation("w₀"), bias.element),
    resultText,
  );

  /** @type {(response: WeightsResponse, snapshot: Snapshot) => void} */
  function draw({ regions, scaling, optimum: optimalWeights }, snapshot) {
    const { state } = snapshot;
    if (!regions) return;
    const isPrimal = getPanelSettings("weights", { constraints: "primal" }).constraints !== "separating";
    const [examples, weights] = [listExamples(state, scaling), getBoardWeights(snapshot)];
    const shown = isPrimal && !state.display.hidden ? optimalWeights : null;
    const tolerance = isManualLinear(state) ? TOLERANCE.manual : TOLERANCE.fitted;
    const computeFunctionalMargin = (/** @type {Example} */ { x, y }) => {
      const value = weights ? y * evaluateG(weights, x) : Number.NaN;
      return Math.abs(value) < TOLERANCE.manual ? 0 : value;
    };
    const isSatisfied = (/** @type {Example} */ example) =>
      isPrimal ? computeFunctionalMargin(example) >= 1 - tolerance : computeFunctionalMargin(example) > 0;
    const listed = selectListed(examples);

    mode.set(isPrimal ? "primal" : "separating");
    plane.draw({
      window: regions.window,
      regions: { separating: regions.separating, ...(isPrimal && { feasible: regions.feasible }) },
      constraints: listed.map(({ x, y, point }) => ({ x: x[0], level: isPrimal ? y : 0, id: point.class })),
      optimum: shown && { position: [shown.w[0], shown.w0], text: t("optimum") },
      weights,
    });
    const roundValue = (/** @type {number} */ value) => Number(value.toPrecision(10));
    const { manual } = getState().model;
    storedValue = isManualLinear(state)
      ? { w: [manual.w[0] ?? 0], w0: manual.w0 }
      : { w: [roundValue(weights?.w[0] ?? 0)], w0: roundValue(weights?.w0 ?? 0) };
    slope.set(weights && storedValue.w[0]);
    bias.set(weights && storedValue.w0);

    const violationCount = examples.filter((example) => !isSatisfied(example)).length;
    resultText.className = `note ${weights ? (violationCount ? "warning" : "good") : ""}`;
    if (!weights) setChildren(resultText, t("drag"));
    else if (violationCount) setChildren(resultText, t("outside", { count: violationCount }));
    else {
      const margin = scaleMargin(Math.min(...examples.map(computeFunctionalMargin)) / Math.abs(weights.w[0]));
      setChildren(resultText, t(isPrimal ? "feasible" : "inside", { margin, objective: weights.w[0] ** 2 / 2 }));
    }

    const rows = listed.map((example) =>
      h(
        "tr",
        null,
        h("td", null, createClassIcon(example.point.class), ` ${formatPoint(example.x)}`),
        h("td", { class: "math" }, `${formatLeftSide(example, state.scale !== "none")} ${isPrimal ? "≥ 1" : "> 0"}`),
        h("td", null, formatNumber(computeFunctionalMargin(example))),
        weights
          ? h("td", { class: isSatisfied(example) ? "yes" : "no" }, t(isSatisfied(example) ? "yes" : "no"))
          : h("td", null, "–"),
      ),
    );
    setChildren(
      table,
      createDataTable([t("point"), t("constraint"), "y·g", t("holds")], rows, { class: "table constraints" }),
    );
    const hintParts = [
      t("shades"),
      isPrimal && t("darker"),
      listed.length < examples.length && t("abridged", { count: examples.length }),
      state.scale !== "none" && t("scaled"),
    ];
    setChildren(hint, hintParts.filter(Boolean).join(" "));
    optimum.hidden = !shown;
    if (shown) {
      const x = (-shown.w0 / shown.w[0] - scaling.shift) / scaling.factor[0] + scaling.centre[0];
      setChildren(best, t("best", { w: shown.w[0], w0: shown.w0, x, margin: scaleMargin(shown.margin) }));
    }
  }

  return { element: h("div", { class: "stack" }, mode.element, plane.element, fields, table, optimum, hint), draw };
}

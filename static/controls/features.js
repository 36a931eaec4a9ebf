/** Choosing φ, and setting its weights by hand. */

import { getBasisName } from "../core/display-names.js";
import { hasControl } from "../core/embedding.js";
import { countFeatures, getActiveTerms, getManualWeights } from "../core/fit-request.js";
import { formatFeatures, formatMonomial, listFeatureNames } from "../core/formula.js";
import { applyNotation, createTranslator, formatNumber, formatSubscript } from "../core/i18n.js";
import { FEATURES, getFeatures, LIMITS, listTypes } from "../core/manifest.js";
import { getDegree, listMonomials } from "../core/monomials.js";
import { toNumber } from "../core/numbers.js";
import { getFit, getState, setModel } from "../core/store.js";
import { createActionList, createButton, createNumberField, createSegmentedControl } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { createIcon } from "../ui/icons.js";
import { setAtPath } from "./form.js";
import { buildParameterControls } from "./parameters.js";

/** @import { State, Term } from "../core/state.js" */
/** @import { Snapshot } from "../core/store.js" */
/** @import { Binder, ControlBuilder } from "./form.js" */

const t = createTranslator("model");

/**
 * @param {Term[]} terms
 * @param {State["model"]["manual"]["w"]} [w]
 */
function setTerms(terms, w = getState().model.manual.w) {
  const { bases, manual } = getState().model;
  setModel({ bases: { ...bases, terms: { terms } }, manual: { ...manual, w } });
}

/**
 * Above two features there are too many monomials to list, so these are each feature and its product with the last term.
 * @param {Term[]} terms
 * @param {number} dimension
 */
function listOfferedMonomials(terms, dimension) {
  if (dimension <= 2) return listMonomials(LIMITS.degree, dimension);
  const { powers: last } = terms[terms.length - 1];
  const canMultiply = getDegree(last) > 0 && getDegree(last) < LIMITS.degree;
  const products = canMultiply ? last.map((power, feature) => last.with(feature, power + 1)) : [];
  return [...listMonomials(1, dimension), ...products];
}

/** @type {(binder: Binder, state: State) => HTMLElement[]} */
function buildTermList(binder, state) {
  const terms = getActiveTerms(state);
  const getTerms = () => getActiveTerms(getState());
  const rows = terms.map(({ powers }, index) => {
    const term = formatMonomial(powers);
    const field = createNumberField({
      label: t("factor", { term }),
      onChange: (factor) => setTerms(getTerms().with(index, { powers, factor })),
    });
    binder.watchValue(() => getTerms()[index]?.factor ?? 1, field.set);
    // Each remaining monomial keeps its hand-set weight.
    const remove = () => setTerms(getTerms().toSpliced(index, 1), getState().model.manual.w.toSpliced(index, 1));
    const attributes = { class: "index", "aria-label": t("removeTerm", { term }), disabled: terms.length === 1 };
    return h(
      "div",
      { class: "term" },
      field.element,
      h("span", { class: "math" }, term),
      createButton(createIcon("close"), remove, attributes),
    );
  });
  const unused = [Array(state.dimension).fill(0), ...listOfferedMonomials(terms, state.dimension)].filter(
    (powers) => !terms.some((term) => String(term.powers) === String(powers)),
  );
  const termSelect = createActionList({
    label: t("addTerm"),
    options: unused.map((powers, index) => [String(index), formatMonomial(powers)]),
    onChange: (index) => setTerms([...getTerms(), { powers: unused[Number(index)], factor: 1 }]),
  });
  termSelect.disabled = !unused.length || terms.length >= LIMITS.terms;
  return [h("div", { class: "terms" }, rows), termSelect];
}

/** @type {(binder: Binder, kind: "kernel" | "features", options?: {hasHelp: boolean}) => HTMLElement} */
export const createFormulaEditor = (binder, kind, { hasHelp } = { hasHelp: true }) =>
  binder.createLazySection(async () => {
    const { buildFormulaEditor } = await import("../formulas/editor.js");
    return (editorBinder) => buildFormulaEditor(editorBinder, kind, hasHelp);
  });

/** @type {ControlBuilder} */
function buildBasisControls(binder, { model: { basis } }) {
  if (basis === "formula") return createFormulaEditor(binder, "features");
  const buildParameters = () =>
    basis === "terms"
      ? binder.createSection(
          (state) => [
            getActiveTerms(state)
              .map(({ powers }) => powers)
              .join(";"),
          ],
          buildTermList,
        )
      : buildParameterControls(binder, `model.bases.${basis}`, getFeatures(basis));
  return [
    binder.createText("formula", ({ state }) => formatFeatures(state)),
    hasControl("parameters") && buildParameters(),
  ];
}

/** @param {Binder} binder */
export function buildFeatureControls(binder) {
  const choice = createSegmentedControl({
    label: t("basis"),
    options: listTypes(FEATURES).map((basis) => [basis, getBasisName(basis)]),
    onChange: (basis) => setModel({ basis }),
  });
  choice.element.id = "basis";
  return [
    hasControl("kernel") && [h("h2", null, t("basis")), binder.bindControl("model.basis", choice)],
    binder.createSection(({ model }) => [model.basis], buildBasisControls),
    binder.createText("hint", ({ state }) => t("weights", { count: countFeatures(state) })),
  ];
}

/**
 * Return min y·g of the manual weights, or null unless they separate the points.
 * @param {Pick<Snapshot, "fit">} snapshot
 */
function getFunctionalMargin({ fit: { result } }) {
  const functionalMargin = result?.state.model.learner === "manual" ? result.response.machines?.[0]?.closest : null;
  return functionalMargin != null && functionalMargin > 0 ? functionalMargin : null;
}

function normaliseWeights() {
  const functionalMargin = getFunctionalMargin({ fit: getFit() });
  const fitted = getFit().result?.state;
  if (functionalMargin === null || !fitted || fitted.model !== getState().model) return;
  const [w0, ...w] = [fitted.model.manual.w0, ...getManualWeights(fitted)].map((weight) =>
    Number((toNumber(weight) / functionalMargin).toPrecision(12)),
  );
  if ([w0, ...w].every((weight) => Math.abs(weight) <= LIMITS.magnitude)) setModel({ manual: { w, w0 } });
}

/**
 * Create the field of the manual weight `index`, where 0 is the bias.
 * @param {Binder} binder
 * @param {number} index
 * @param {{feature?: string, name?: string}} [labels]
 */
export function createWeightField(binder, index, { feature, name = applyNotation(`w${formatSubscript(index)}`) } = {}) {
  const field = createNumberField({
    label: name,
    onChange: (value) =>
      index
        ? setAtPath("model.manual.w", getManualWeights(getState()).with(index - 1, value))
        : setAtPath("model.manual.w0", value),
  });
  binder.watchValue(({ state: { model } }) => (index ? (model.manual.w[index - 1] ?? 0) : model.manual.w0), field.set);
  binder.watchValue(
    ({ state }) => state.model.learner !== "manual" || index > countFeatures(state),
    (isUnused) => field.element.toggleAttribute("disabled", isUnused),
  );
  return h(
    "div",
    { class: "weight" },
    h("span", { class: "math" }, `${name} =`),
    field.element,
    feature && h("span", { class: "math" }, `· ${feature}`),
  );
}

/** @type {(binder: Binder, label: string) => HTMLElement} */
export function createNormaliseButton(binder, label) {
  const button = createButton(label, normaliseWeights);
  binder.watchValue(getFunctionalMargin, (margin) => button.toggleAttribute("disabled", margin === null));
  return button;
}

/** @type {(binder: Binder, state: State) => HTMLElement[]} */
export function buildWeightControls(binder, state) {
  if (countFeatures(state) > LIMITS.weights)
    return [h("p", { class: "note warning" }, t("tooManyWeights", { limit: LIMITS.weights }))];
  const rows = ["", ...listFeatureNames(state)].map((feature, index) => createWeightField(binder, index, { feature }));
  const action = Object.assign(createNormaliseButton(binder, t("normalise")), { id: "normalise" });
  const help = binder.createText("hint", (snapshot) => {
    const functionalMargin = getFunctionalMargin(snapshot);
    return functionalMargin === null
      ? t("notSeparating")
      : t("normaliseHelp", { closest: formatNumber(functionalMargin) });
  });
  return [...rows, action, help];
}

/** The editor of a typed kernel or φ: its fields, the sliders of its free letters, and examples. */

import { hasControl } from "../core/embedding.js";
import { createTranslator, formatSubscript } from "../core/i18n.js";
import { LIMITS } from "../core/manifest.js";
import { createRequestQueue } from "../core/network.js";
import { getState, setModel } from "../core/store.js";
import { createButton, listLinearStops } from "../ui/controls.js";
import { h, loadStyles } from "../ui/dom.js";
import { createIcon } from "../ui/icons.js";
import { listFeatureExamples, listKernelExamples } from "./examples.js";
import { createFormulaField } from "./field.js";

/** @import { Binder } from "../controls/form.js" */
/** @import { Real } from "../core/numbers.js" */
/** @import { Model } from "../core/state.js" */
/** @import { Example } from "./examples.js" */
/** @import { Preview } from "./field.js" */
/** @typedef {Record<string, Real>} Values The value of each free letter. */
/** @typedef {{valid: boolean, formulas: Preview[], parameters: {name: string, symbol: string}[]}} PreviewResponse */

/**
 * @typedef {object} Subject What differs between the editor of a kernel and that of φ.
 * @property {"kernels" | "bases"} group Its settings are `model[group].formula`.
 * @property {(model: Model) => string[]} getTexts
 * @property {(texts: string[]) => object} buildSettings
 * @property {(index: number) => string} getName
 * @property {(dimension: number) => Example[]} listExamples
 * @property {Values} pastValues Of the letters that have left the text, so that one that returns has its value again.
 */

loadStyles(new URL("./formulas.css", import.meta.url));

const t = createTranslator("formulas");

const POSITIVE_STOPS = [...listLinearStops(0.1, 3, 0.1), ...listLinearStops(3.5, 5, 0.5), ...listLinearStops(6, 10)];
const STOPS = [...POSITIVE_STOPS.map((stop) => -stop).toReversed(), 0, ...POSITIVE_STOPS];
const INITIAL_VALUE = 1;

/** @type {Record<"kernel" | "features", Subject>} */
const SUBJECTS = {
  kernel: {
    group: "kernels",
    getTexts: (model) => [model.kernels.formula.formula],
    buildSettings: ([formula]) => ({ formula }),
    getName: () => "k(x, y)",
    listExamples: listKernelExamples,
    pastValues: {},
  },
  features: {
    group: "bases",
    getTexts: (model) => model.bases.formula.formulas,
    buildSettings: (formulas) => ({ formulas }),
    getName: (index) => `φ${formatSubscript(index + 1)}`,
    listExamples: listFeatureExamples,
    pastValues: {},
  },
};

/** @type {(subject: Subject) => string[]} */
const getTexts = (subject) => subject.getTexts(getState().model);

/** @type {(subject: Subject) => Values} */
const getValues = ({ group }) => getState().model[group].formula.parameters;

/**
 * Return the patch of the model that sets the formulas and their letters' values.
 * @type {(subject: Subject, texts: string[], parameters?: Values) => Partial<Model>}
 */
const buildPatch = (subject, texts, parameters = getValues(subject)) => ({
  [subject.group]: { ...getState().model[subject.group], formula: { ...subject.buildSettings(texts), parameters } },
});

/**
 * Give the state a value for exactly the free `letters`. This completes the edit of the text, so it is no undo step.
 * @type {(subject: Subject, letters: PreviewResponse["parameters"]) => void}
 */
function synchroniseValues(subject, letters) {
  const values = getValues(subject);
  const known = Object.assign(subject.pastValues, values);
  // The API takes a letter by its name or by its symbol, which reads better in a label.
  const keys = letters.map(({ name, symbol }) => (name in values ? name : symbol));
  if (keys.length === Object.keys(values).length && keys.every((key) => key in values)) return;
  const entries = keys.map((key, index) => [key, known[key] ?? known[letters[index].name] ?? INITIAL_VALUE]);
  setModel(buildPatch(subject, getTexts(subject), Object.fromEntries(entries)), { undoable: false });
}

/** @type {(binder: Binder, subject: Subject) => HTMLElement[]} */
const buildSliders = (binder, subject) =>
  Object.keys(getValues(subject)).map((symbol) =>
    binder.createSlider(`model.${subject.group}.formula.parameters.${symbol}`, {
      symbol,
      label: t("letter"),
      stops: STOPS,
      min: -LIMITS.magnitude,
      max: LIMITS.magnitude,
    }),
  );

/** @type {(subject: Subject, dimension: number) => HTMLElement} */
const createExampleList = (subject, dimension) =>
  h(
    "div",
    { class: "formula-examples", role: "group", "aria-label": t("examples") },
    h("span", { class: "hint" }, t("examples")),
    subject
      .listExamples(dimension)
      .map(({ name, formulas, parameters = {} }) =>
        createButton(name ? t(name) : h("code", null, formulas[0]), () =>
          setModel(buildPatch(subject, formulas, parameters)),
        ),
      ),
  );

/** @param {"kernel" | "features"} kind */
const createSyntaxHelp = (kind) =>
  h(
    "details",
    { class: "disclosure" },
    h("summary", null, t("syntax")),
    [t(`${kind}Syntax`), t("commonSyntax")].map((text) => h("p", { class: "hint" }, text)),
  );

/**
 * @param {Binder} binder
 * @param {"kernel" | "features"} kind
 * @param {boolean} hasHelp Whether to show the examples and the syntax.
 */
export function buildFormulaEditor(binder, kind, hasHelp) {
  const subject = SUBJECTS[kind];
  const isEditable = hasControl("kernel");
  const hasRows = isEditable && kind === "features";
  /** @type {ReturnType<typeof createFormulaField>[]} */
  let fields = [];

  /** @param {number} index */
  function removeRow(index) {
    const { manual } = getState().model;
    // Each remaining feature keeps its hand-set weight.
    const w = manual.w.toSpliced(index, 1);
    setModel({ ...buildPatch(subject, getTexts(subject).toSpliced(index, 1)), manual: { ...manual, w } });
    addButton.focus();
  }

  function addRow() {
    setModel(buildPatch(subject, [...getTexts(subject), ""]));
    fields.at(-1)?.input.focus();
  }

  /** @type {(rowBinder: Binder, index: number) => HTMLElement} */
  function buildRow(rowBinder, index) {
    const name = subject.getName(index);
    const field = createFormulaField({
      name,
      onInput: (text, gesture) => setModel(buildPatch(subject, getTexts(subject).with(index, text)), { gesture }),
    });
    fields.push(field);
    rowBinder.watchValue(() => getTexts(subject)[index] ?? "", field.set);
    const attributes = { class: "index", "aria-label": t("remove", { name }), disabled: getTexts(subject).length < 2 };
    return h(
      "div",
      { class: `formula-row ${kind}` },
      h("span", { class: "math" }, `${name} =`),
      isEditable && field.element,
      hasRows && createButton(createIcon("close"), () => removeRow(index), attributes),
      field.output,
    );
  }

  const addButton = createButton(t("add"), addRow);
  const rows = binder.createSection(
    () => [getTexts(subject).length],
    (rowBinder) => {
      fields = [];
      return getTexts(subject).map((_, index) => buildRow(rowBinder, index));
    },
  );

  const buildBody = () => ({ kind, formulas: getTexts(subject), dimension: getState().dimension });
  // The queue outlives the editor, so that the letters of the last edit get their values.
  const queue = createRequestQueue("api/formula", {
    onResponse(/** @type {PreviewResponse} */ { valid, formulas, parameters }, { body }) {
      if (JSON.stringify(body) !== JSON.stringify(buildBody())) return;
      for (const [index, field] of fields.entries()) field.setPreview(formulas[index] ?? {});
      // Half-typed text keeps the sliders that it had.
      if (valid) synchroniseValues(subject, parameters);
    },
    onError({ message }) {
      for (const field of fields) field.setPreview({ error: { message } });
    },
  });
  binder.watchValue(
    // A link, or an undo step made before a response, can have the same text and other letters.
    () => JSON.stringify([buildBody(), Object.keys(getValues(subject))]),
    () => {
      addButton.disabled = getTexts(subject).length >= LIMITS.formulas;
      queue.enqueue({ body: buildBody() });
    },
  );

  return [
    rows,
    hasRows && addButton,
    hasControl("parameters") &&
      binder.createSection(
        () => [String(Object.keys(getValues(subject)))],
        (sliderBinder) => buildSliders(sliderBinder, subject),
      ),
    isEditable &&
      hasHelp && [
        binder.createSection(
          ({ dimension }) => [dimension],
          (_, { dimension }) => createExampleList(subject, dimension),
        ),
        createSyntaxHelp(kind),
      ],
  ];
}

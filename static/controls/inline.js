/** The controls that a lesson's sentence can hold, as [[name]], [[name|label]] or [[name=value|label]]. */

import { runAction } from "../core/actions.js";
import {
  getBasisName,
  getKernelName,
  getLearnerName,
  getParameterLabel,
  getScaleName,
  getTaskName,
} from "../core/display-names.js";
import { usesKernel } from "../core/fit-request.js";
import { applyNotation, createTranslator, findMessage } from "../core/i18n.js";
import {
  FEATURES,
  getFeatures,
  getKernel,
  getLearner,
  KERNELS,
  LEARNERS,
  listLearners,
  listTypes,
  SCALES,
  TASKS,
} from "../core/manifest.js";
import { KERNEL_CHOICES } from "../core/model-schema.js";
import { parseReal, toNumber } from "../core/numbers.js";
import { getSession, getState, openPanel, setModel, setSession } from "../core/store.js";
import { usesWindows } from "../core/task.js";
import { createButton, createDropdown, createSegmentedControl } from "../ui/controls.js";
import { getById, h } from "../ui/dom.js";
import { createWeightSliders } from "./class-weights.js";
import { createFormulaEditor, createNormaliseButton, createWeightField } from "./features.js";
import { getAtPath, setAtPath } from "./form.js";
import { chooseKernel, chooseLearner, chooseTask, createMachineSelect } from "./model.js";
import { createParameterSlider } from "./parameters.js";

/** @import { Parameter, Task } from "../core/manifest.js" */
/** @import { Model } from "../core/state.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { Binder } from "./form.js" */
/** @typedef {{name: string, value: string | null, label: string | null}} ControlSpec */
/** @typedef {(binder: Binder) => Child} InlineBuilder */

const t = createTranslator("model");
const translateControls = createTranslator("controls");
const translateData = createTranslator("data");

const PARAMETERS = [...LEARNERS, ...KERNELS, ...FEATURES].flatMap(({ parameters }) => parameters);

/** @type {Record<string, string>} The panel that registers each action. */
const ACTION_PANELS = {
  edge_on: "space",
  optimum: "weights",
  choose_C: "bayes",
  new_sample: "bayes",
  use_best: "search",
  refine: "search",
};

/**
 * @typedef {object} Choice
 * @property {string} path
 * @property {() => string} getLabel
 * @property {string[]} values
 * @property {(value: string) => string} getName
 * @property {(value: string) => void} choose
 * @property {(task: Task) => string[]} [listForTask] The values to list, where they depend on the task.
 * @property {string[]} [segments] The values to show side by side, instead of in a list.
 */

/** @type {Record<string, Choice>} */
const CHOICES = {
  task: {
    path: "task",
    getLabel: () => t("task"),
    values: TASKS,
    segments: TASKS,
    getName: getTaskName,
    choose: (task) => chooseTask(/** @type {Task} */ (task)),
  },
  learner: {
    path: "model.learner",
    getLabel: () => t("learner"),
    values: listTypes(LEARNERS),
    listForTask: (task) => listTypes(listLearners(task)),
    getName: getLearnerName,
    choose: chooseLearner,
  },
  kernel: {
    path: "model.kernel",
    getLabel: () => t("kernel"),
    values: KERNEL_CHOICES,
    // A typed kernel needs its editor, which is a control of its own.
    segments: listTypes(KERNELS.filter(({ expression }) => expression)),
    getName: getKernelName,
    choose: chooseKernel,
  },
  features: {
    path: "model.basis",
    getLabel: () => t("basis"),
    values: listTypes(FEATURES),
    getName: getBasisName,
    // An SVM uses the features only in place of its kernel.
    choose: (basis) => setModel({ basis, kernel: "features" }),
  },
  scale: {
    path: "scale",
    getLabel: () => translateData("scale"),
    values: SCALES,
    segments: SCALES,
    getName: (scale) => getScaleName({ scale }),
    choose: (scale) => setAtPath("scale", scale),
  },
};

/**
 * Find the parameter of the current model that has this name, or whose switch has.
 * @type {(model: Model, name: string) => {path: string, parameter: Parameter} | undefined}
 */
function findParameter(model, name) {
  /** @type {Record<string, {parameters: Parameter[]}>} */
  const owners = {
    [`model.${model.learner}`]: getLearner(model.learner),
    ...(usesKernel(model)
      ? { [`model.kernels.${model.kernel}`]: getKernel(model.kernel) }
      : usesWindows(model)
        ? {}
        : { [`model.bases.${model.basis}`]: getFeatures(model.basis) }),
  };
  return Object.entries(owners)
    .flatMap(([path, { parameters }]) => parameters.map((parameter) => ({ path, parameter })))
    .find(({ parameter }) => parameter.name === name || parameter.switch?.name === name);
}

/** @type {(binder: Binder, label: string, run: () => void, isPressed: () => boolean) => HTMLElement} */
function createToggleButton(binder, label, run, isPressed) {
  const button = createButton(label, run);
  binder.watchValue(isPressed, (value) => button.setAttribute("aria-pressed", String(value)));
  return button;
}

/** @type {(spec: ControlSpec) => InlineBuilder | undefined} */
function findChoiceBuilder({ name, value, label }) {
  const { path, getLabel, values, segments, listForTask, getName, choose } = CHOICES[name];
  if (value !== null) {
    if (!values.includes(value)) return undefined;
    const isChosen = () => getAtPath(path) === value;
    return (binder) => createToggleButton(binder, label ?? getName(value), () => choose(value), isChosen);
  }
  /** @type {(binder: Binder, items: string[]) => Element} */
  function build(binder, items) {
    const options = items.map((item) => /** @type {[string, string]} */ ([item, getName(item)]));
    const settings = { label: label ?? getLabel(), options, onChange: choose };
    /** @type {(options: typeof settings) => {element: HTMLElement, set: (value: string) => void}} */
    const create = segments ? createSegmentedControl : createDropdown;
    return binder.bindControl(path, create(settings));
  }
  if (!listForTask) return (binder) => build(binder, segments ?? values);
  return (binder) =>
    binder.createSection(
      ({ task }) => [task],
      (sectionBinder, { task }) => build(sectionBinder, listForTask(task)),
    );
}

/** @type {(spec: ControlSpec) => InlineBuilder | undefined} */
function findParameterBuilder({ name, value, label }) {
  const real = value === null ? null : parseReal(value);
  const accepts = (/** @type {Parameter} */ { minimum, maximum, isInteger }) =>
    real !== null && toNumber(real) >= minimum && toNumber(real) <= maximum && (!isInteger || Number.isInteger(real));
  const example = PARAMETERS.find((item) => item.name === name || (value === null && item.switch?.name === name));
  if (!example || (value !== null && !PARAMETERS.some((item) => item.name === name && accepts(item)))) return undefined;
  const symbol = example.name === name ? applyNotation(example.symbol) : "";
  const title = symbol || getParameterLabel(example.name === name ? example.label : name);
  const text = label ?? (value === null ? title : `${title} = ${value}`);

  /** @type {InlineBuilder} */
  function build(binder) {
    const found = findParameter(getState().model, name);
    if (!found || (value !== null && !accepts(found.parameter)))
      return h("button", { class: "button", disabled: true }, text);
    const path = `${found.path}.${name}`;
    if (found.parameter.name !== name) return binder.createCheckbox(path, text);
    if (value === null) return createParameterSlider(binder, found.path, found.parameter);
    const { switch: toggle } = found.parameter;
    const getSettings = () => getAtPath(found.path);
    const patch = { [name]: real, ...(toggle && { [toggle.name]: !toggle.nullWhen }) };
    const isSet = () => Object.entries(patch).every(([key, item]) => getSettings()[key] === item);
    return createToggleButton(binder, text, () => setAtPath(found.path, { ...getSettings(), ...patch }), isSet);
  }
  return (binder) => binder.createSection(({ model }) => [findParameter(model, name)?.path], build);
}

/** The editor of the model's typed kernel or φ, and nothing for a built-in one. @type {InlineBuilder} */
const createFormulaControl = (binder) =>
  binder.createSection(
    ({ model }) => [usesKernel(model), model.kernel, model.basis],
    (sectionBinder, { model }) => {
      const kind = usesKernel(model) ? "kernel" : "features";
      const isTyped = (usesKernel(model) ? model.kernel : model.basis) === "formula";
      return isTyped && createFormulaEditor(sectionBinder, kind, { hasHelp: false });
    },
  );

/**
 * Return the builder of the control that `spec` names, or undefined if there is none.
 * @param {ControlSpec} spec
 * @returns {InlineBuilder | undefined}
 */
export function findInlineControl(spec) {
  const { name, value } = spec;
  if (Object.hasOwn(CHOICES, name)) return findChoiceBuilder(spec);
  const parameterBuilder = findParameterBuilder(spec);
  if (parameterBuilder || value !== null) return parameterBuilder;
  const label = spec.label ?? findMessage(`actions.${name}`) ?? name;
  if (/^w\d{1,2}$/.test(name))
    return (binder) => createWeightField(binder, Number(name.slice(1)), { name: spec.label ?? undefined });
  if (name === "formula") return createFormulaControl;
  if (name === "class_weights") return createWeightSliders;
  if (name === "baseline")
    return (binder) => binder.createCheckbox("display.baseline", spec.label ?? translateControls("baseline"));
  if (name === "machine") return createMachineSelect;
  if (name === "normalise") return (binder) => createNormaliseButton(binder, label);
  if (name === "check") return () => createButton(label, () => openPanel("check"));
  if (name === "evaluate") return () => createButton(label, () => openPanel("evaluation"));
  if (name === "reset") return () => createButton(label, () => runAction("reset"));
  if (name === "erase") {
    const isErasing = () => getSession().tool === "erase";
    return (binder) =>
      createToggleButton(binder, label, () => setSession({ tool: isErasing() ? "add" : "erase" }), isErasing);
  }
  if (!Object.hasOwn(ACTION_PANELS, name)) return undefined;
  return () =>
    createButton(label, () => {
      if (getState().panel !== ACTION_PANELS[name]) openPanel(ACTION_PANELS[name]);
      runAction(name);
      // The other actions show on the board. On a phone this one's view is under the lesson.
      if (name === "edge_on") getById("panel").scrollIntoView({ block: "nearest" });
    });
}

/** Choosing the learner, its kernel or features, and their parameters. */

import { getKernelName, getLearnerName, getTaskName } from "../core/display-names.js";
import { hasControl } from "../core/embedding.js";
import { countFeatures, getTrainedClasses, usesKernel } from "../core/fit-request.js";
import { formatKernel, listFeatureNames } from "../core/formula.js";
import { createTranslator } from "../core/i18n.js";
import { getKernel, getLearner, LIMITS, listLearners, listTypes, TASKS } from "../core/manifest.js";
import { KERNEL_CHOICES } from "../core/model-schema.js";
import { getFit, getState, setDisplay, setModel, updateState } from "../core/store.js";
import { buildTaskPatch, hasDual, isClassification, usesWindows } from "../core/task.js";
import { createDropdown, createLabelledField, createSegmentedControl } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { buildFeatureControls, buildWeightControls, createFormulaEditor } from "./features.js";
import { buildParameterControls } from "./parameters.js";

/** @import { Task } from "../core/manifest.js" */
/** @import { Model } from "../core/state.js" */
/** @import { Binder, ControlBuilder } from "./form.js" */

const t = createTranslator("model");

/** @param {Task} task */
export function chooseTask(task) {
  if (task !== getState().task) updateState(buildTaskPatch(getState(), task));
}

/** A learner of another task, as a lesson's control can name, switches the task too. @param {Model["learner"]} learner */
export function chooseLearner(learner) {
  const { tasks } = getLearner(learner);
  if (!tasks.includes(getState().task)) {
    const patch = buildTaskPatch(getState(), tasks[0]);
    return updateState({ ...patch, model: { ...(patch.model ?? getState().model), learner } });
  }
  const { model } = getState();
  if (learner !== "manual" || model.manual.w.length) return setModel({ learner });
  // Hand-set weights start from the last learner's, or from a line, rather than from g = 0.
  const machine = usesKernel(model) || usesWindows(model) ? undefined : getFit().result?.response.machines?.[0];
  const isWithinLimits =
    machine?.w &&
    machine.w.length <= LIMITS.weights &&
    machine.w.every((weight) => Math.abs(weight) < LIMITS.magnitude);
  const [w0, ...w] = machine?.w && isWithinLimits ? [machine.w0, ...machine.w] : [-0.5, 1];
  const roundWeight = (/** @type {number} */ weight) =>
    Math.abs(weight) < LIMITS.minPositive ? 0 : Number(weight.toPrecision(4));
  setModel({ learner, manual: { w: w.map(roundWeight), w0: roundWeight(w0) } });
}

/** A learner that takes no kernel gives way to the task's first that does. @param {string} kernel */
export function chooseKernel(kernel) {
  const { task, model } = getState();
  const [learner] = hasDual(model)
    ? [model.learner]
    : listTypes(listLearners(task).filter(({ takesKernel }) => takesKernel));
  setModel({ learner, kernel });
}

/** @type {ControlBuilder} */
function buildKernelParameters(binder, { model: { kernel } }) {
  if (kernel === "features") return buildFeatureControls(binder);
  if (kernel === "formula") return createFormulaEditor(binder, "kernel");
  return [
    binder.createText("formula", ({ state }) => `k(x, y) = ${formatKernel(state.model)}`),
    hasControl("parameters") && buildParameterControls(binder, `model.kernels.${kernel}`, getKernel(kernel)),
  ];
}

/** @param {Binder} binder */
function buildKernelControls(binder) {
  const choice = createSegmentedControl({
    label: t("kernel"),
    options: KERNEL_CHOICES.map((kernel) => [kernel, getKernelName(kernel)]),
    onChange: chooseKernel,
  });
  choice.element.id = "kernel";
  return [
    hasControl("kernel") && [h("h2", null, t("kernel")), binder.bindControl("model.kernel", choice)],
    binder.createSection(({ model }) => [model.kernel], buildKernelParameters),
  ];
}

/** @type {ControlBuilder} */
function buildLearnerControls(binder, { model }) {
  const learner = getLearner(model.learner);
  return [
    learner.takesKernel && buildKernelControls(binder),
    learner.takesFeatures && buildFeatureControls(binder),
    usesWindows(model) &&
      binder.createText("formula", ({ state }) => t(isClassification(state) ? "signedWindows" : "windows")),
    hasControl("parameters") &&
      (learner.type === "manual"
        ? binder.createSection((state) => [String(listFeatureNames(state)), countFeatures(state)], buildWeightControls)
        : buildParameterControls(binder, `model.${learner.type}`, learner)),
  ];
}

/** @type {ControlBuilder} */
function buildMachineSelect(binder, fitted) {
  // A class with no training point has no machine, and two classes share one.
  const classes = getTrainedClasses(fitted);
  if (classes.length <= 2 || !isClassification(fitted)) return null;
  const choice = createDropdown({
    label: t("machine"),
    options: [
      ["", t("allMachines")],
      ...classes.map(({ id, name }) => /** @type {[string, string]} */ ([String(id), t("oneMachine", { name })])),
    ],
    onChange: (id) => setDisplay({ machine: id ? Number(id) : null }),
  });
  binder.watchValue(
    ({ state }) => String(classes.find(({ id }) => id === state.display.machine)?.id ?? ""),
    choice.set,
  );
  return createLabelledField(t("machine"), choice.element);
}

/** Create the choice of the machine to show, which is empty for two classes. @param {Binder} binder */
export const createMachineSelect = (binder) =>
  binder.createSection(
    (state) => [JSON.stringify(isClassification(state) && state.classes.length > 2 && getTrainedClasses(state))],
    buildMachineSelect,
  );

/** @param {Binder} binder */
const createLearnerSelect = (binder) =>
  binder.createSection(
    ({ task }) => [task],
    (sectionBinder, state) => {
      const choice = createDropdown({
        label: t(isClassification(state) ? "learner" : "estimator"),
        options: listTypes(listLearners(state.task)).map((learner) => [learner, getLearnerName(learner)]),
        onChange: chooseLearner,
      });
      choice.element.id = "learner";
      return sectionBinder.bindControl("model.learner", choice);
    },
  );

/** @param {Binder} binder */
export function buildModelControls(binder) {
  const taskChoice = createSegmentedControl({
    label: t("task"),
    options: TASKS.map((task) => [task, getTaskName(task)]),
    onChange: chooseTask,
  });
  taskChoice.element.id = "task";
  return h(
    "section",
    { id: "model" },
    hasControl("learner") && [
      binder.bindControl("task", taskChoice),
      createLearnerSelect(binder),
      createMachineSelect(binder),
    ],
    binder.createSection(({ model }) => [model.learner], buildLearnerControls),
  );
}

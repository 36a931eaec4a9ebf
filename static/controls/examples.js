/** The controls for the current task's example data. */

import { getNextSeed } from "../core/dataset.js";
import { getExampleName } from "../core/display-names.js";
import { createTranslator } from "../core/i18n.js";
import { EXAMPLES, LIMITS, TASK_SHAPES } from "../core/manifest.js";
import { toNumber } from "../core/numbers.js";
import { suitsDensity } from "../core/starting-boards.js";
import { getState, updateState } from "../core/store.js";
import { buildRestartPatch, isClassification, isDensity } from "../core/task.js";
import {
  createActionList,
  createButton,
  createNumberField,
  createSlider,
  listLinearStops,
  listLogStops,
} from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { buildColumnControls, hasColumns } from "./columns.js";
import { loadExample, loadSample } from "./samples.js";

/** @import { State } from "../core/state.js" */
/** @import { ControlBuilder } from "./form.js" */

const t = createTranslator("data");

/** The example that takes the points of the classification board. */
const CLASSIFIED = "classified";

/** @type {(patch: Partial<State["generator"]>, gesture?: object) => void} */
const resample = (patch, gesture) => loadSample({ ...getState().generator, ...patch }, gesture);

/** @type {ControlBuilder} */
function buildSampleControls(binder, { generator: { shape } }) {
  if (shape === "xor") return null;
  const size = createSlider({
    label: t("size"),
    stops: listLogStops(10, LIMITS.points),
    min: 2,
    integer: true,
    onChange: (value, gesture) => resample({ size: toNumber(value) }, gesture),
  });
  const noise = createSlider({
    label: t("noise"),
    stops: listLinearStops(0, 0.5, 0.025),
    max: LIMITS.noise,
    onChange: (value, gesture) => resample({ noise: toNumber(value) }, gesture),
  });
  const seed = createNumberField({
    label: t("seed"),
    min: 0,
    max: LIMITS.seed,
    integer: true,
    onChange: (value) => resample({ seed: toNumber(value) }),
  });
  return [
    h("h2", null, getExampleName(shape)),
    binder.bindControl("generator.size", size),
    shape !== "gaussians" && binder.bindControl("generator.noise", noise),
    h(
      "div",
      { class: "row spread" },
      createButton(t("resample"), () => resample({ seed: getNextSeed(getState().generator.seed) })),
      h("label", { class: "row" }, t("seed"), binder.bindControl("generator.seed", seed)),
    ),
  ];
}

/** @param {State} state */
function listExamples(state) {
  const shapes = TASK_SHAPES[state.task];
  if (isClassification(state)) return [...shapes, ...EXAMPLES];
  return isDensity(state) && suitsDensity(state.otherTasks.classification) ? [...shapes, CLASSIFIED] : shapes;
}

/** @param {string} name */
function chooseExample(name) {
  if (name === CLASSIFIED) updateState(buildRestartPatch(getState()));
  else if (EXAMPLES.includes(name)) loadExample(name);
  else resample({ shape: name });
}

/** @type {ControlBuilder} */
function buildExampleList(_, state) {
  const choice = createActionList({
    label: t("example"),
    options: listExamples(state).map((name) => [name, getExampleName(name)]),
    onChange: chooseExample,
  });
  choice.id = "example";
  return choice;
}

/** @type {ControlBuilder} */
export function buildExampleControls(binder) {
  return [
    binder.createSection((state) => [String(listExamples(state))], buildExampleList),
    binder.createSection(({ generator }) => [generator.shape], buildSampleControls),
    binder.createSection((state) => [hasColumns(state)], buildColumnControls),
  ];
}

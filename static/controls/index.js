/** The column of controls: the model, then collapsible sections. */

import { getScaleName } from "../core/display-names.js";
import { hasControl, isEmbedded } from "../core/embedding.js";
import { listWeightedClasses } from "../core/fit-request.js";
import { applyNotation, createTranslator } from "../core/i18n.js";
import { NOTATION } from "../core/manifest.js";
import { isValidationSet } from "../core/selection.js";
import { isSlice } from "../core/slice.js";
import { updateState, watch } from "../core/store.js";
import { hasDual, hasTargetAxis, isClassification, isDensity, isRegression, usesWindows } from "../core/task.js";
import { createDropdown, createLabelledField } from "../ui/controls.js";
import { combineCleanups, getById, h, loadStyles } from "../ui/dom.js";
import { buildClassWeightControls } from "./class-weights.js";
import { buildClassControls, buildInputControls, buildTestControls } from "./data.js";
import { buildExampleControls } from "./examples.js";
import { mountForm } from "./form.js";
import { buildModelControls } from "./model.js";

/** @import { State } from "../core/state.js" */
/** @import { Binder, ControlBuilder } from "./form.js" */

const t = createTranslator("controls");

/** @type {[keyof State["display"], Parameters<typeof t>[0], ((state: State) => boolean)?][]} With a label, and when it applies. */
const SWITCHES = [
  ["regions", "regions", (state) => !isRegression(state)],
  ["margins", "margins", isClassification],
  ["margins", "tube", hasTargetAxis],
  ["baseline", "baseline", (state) => isRegression(state) && hasDual(state.model)],
  ["support", "support", ({ model }) => !usesWindows(model)],
  ["support", "windows", ({ model }) => usesWindows(model)],
  // A slack's segment starts at its point, which is not on a slice.
  [
    "slacks",
    "slacks",
    (state) => (isClassification(state) && !isSlice(state)) || (isDensity(state) && state.dimension === 1),
  ],
  ["tubeSlacks", "slacks", hasTargetAxis],
  ["alpha", "alpha"],
  ["snap", "snap"],
  ["hidden", "hidden"],
];
const CLASS_SECTIONS = ["classes", "weights"];

/** @typedef {[Parameters<typeof t>[0], ControlBuilder, ((state: State) => string)?]} Section With a badge. */

/** @type {Section[]} */
const FURTHER_SECTIONS = [
  ["test", buildTestControls, ({ points }) => String(points.filter(({ test }) => test).length || "")],
  ["classes", buildClassControls, ({ classes }) => (classes.length > 2 ? String(classes.length) : "")],
  ["weights", buildClassWeightControls, (state) => String(listWeightedClasses(state).length || "")],
  ["inputs", buildInputControls, (state) => (state.scale === "none" ? "" : getScaleName(state))],
  ["display", buildDisplayControls],
];

/** Kept across a change of language. */
const expandedSections = new Set(["examples"]);

/** @type {ControlBuilder} */
function buildDisplayControls(binder) {
  const notation = createDropdown({
    label: t("notation"),
    options: NOTATION.names.map((name) => [
      name,
      `${applyNotation("w₀, λ, 1/‖w‖", name)}, ${name === "course" ? "ω1, ω2" : "±1"}`,
    ]),
    onChange(name) {
      updateState({ notation: name });
      // The change has rebuilt the controls.
      getById("notation").focus();
    },
  });
  notation.element.id = "notation";
  const listSwitches = (/** @type {State} */ state) => SWITCHES.filter(([, , applies]) => applies?.(state) ?? true);
  const checkboxes = binder.createSection(
    (state) => [String(listSwitches(state).map(([name, label]) => name + label))],
    (sectionBinder, state) =>
      listSwitches(state).map(([name, label]) => sectionBinder.createCheckbox(`display.${name}`, t(label))),
  );
  return [checkboxes, createLabelledField(t("notation"), binder.bindControl("notation", notation))];
}

/** @type {(binder: Binder, state: State, section: Section) => HTMLElement} */
function buildSection(binder, state, [name, build, formatBadge]) {
  const [title, badge] = [h("span"), h("span", { class: "badge" })];
  binder.watchValue(
    (snapshot) => t(name === "test" && isValidationSet(snapshot.state) ? "validation" : name),
    (text) => title.replaceChildren(text),
  );
  const section = h(
    "details",
    { class: "fold", id: `fold-${name}`, open: expandedSections.has(name) },
    h("summary", null, title, badge),
    h("div", { class: "part" }, build(binder, state)),
  );
  if (CLASS_SECTIONS.includes(name))
    binder.watchValue(
      ({ state }) => isClassification(state),
      (isShown) => section.toggleAttribute("hidden", !isShown),
    );
  section.ontoggle = () => (section.open ? expandedSections.add(name) : expandedSections.delete(name));
  if (formatBadge)
    binder.watchValue(
      (snapshot) => formatBadge(snapshot.state),
      (text) => badge.replaceChildren(text),
    );
  return section;
}

/** @type {ControlBuilder} */
function buildColumn(binder, state) {
  const buildFurther = () => FURTHER_SECTIONS.map((section) => buildSection(binder, state, section));
  const hasModel = /** @type {const} */ (["learner", "kernel", "parameters"]).some(hasControl);
  return [
    hasModel && buildModelControls(binder),
    hasControl("examples") && buildSection(binder, state, ["examples", buildExampleControls]),
    !isEmbedded() && buildSection(binder, state, ["more", buildFurther]),
  ];
}

/** Hide the page's controls while an exercise is open. */
const watchExercise = () =>
  watch(
    ({ state }) => [state.exercise],
    ({ state }) => {
      if (state.exercise) loadStyles(new URL("./exercise-mode.css", import.meta.url));
      document.documentElement.classList.toggle("in-exercise", state.exercise !== null);
    },
  );

/** @param {HTMLElement} element */
export const mount = (element) =>
  combineCleanups(
    mountForm(element, () => [true], buildColumn),
    watchExercise(),
  );

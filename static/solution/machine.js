/** Which machine the worked solution and the check are about, and its points on the page. */

import { buildFitBody, getTrainedClasses, partitionIndices } from "../core/fit-request.js";
import { createTranslator } from "../core/i18n.js";
import { getSession, getState, selectPoint, setDisplay, watch } from "../core/store.js";
import { createDropdown, createLabelledField } from "../ui/controls.js";
import { h, setChildren } from "../ui/dom.js";

/** @import { State } from "../core/state.js" */

const t = createTranslator("machine");

/**
 * The class with y = +1.
 * @param {State} state
 */
export function getPositiveClass(state) {
  const classes = getTrainedClasses(state);
  return (classes.length > 2 && classes.find(({ id }) => id === state.display.machine)) || classes.at(0);
}

/**
 * The request for this problem, and for each of its rows the index in `state.points`.
 * @param {State} state
 */
export function buildMachineRequest(state) {
  const { training } = partitionIndices(state);
  const numbers = training.length < state.points.length ? training.map((index) => index + 1) : undefined;
  return {
    training,
    body: { ...buildFitBody(state), positive: getPositiveClass(state)?.name, numbers, notation: state.notation },
  };
}

/** A choice of machine, shown only among three or more classes. */
export function createMachinePicker() {
  const element = h("div");
  let renderedKey = "";
  /** @type {ReturnType<typeof createDropdown<string>>} */
  let choice;
  const stop = watch(
    ({ state }) => [state.task, state.points, state.classes, state.display.machine, state.exercise],
    ({ state }) => {
      const [classes, value] = [getTrainedClasses(state), String(getPositiveClass(state)?.id)];
      /** @type {[string, string][]} */
      const options = classes.map(({ id, name }) => [String(id), t("against", { name })]);
      element.hidden = classes.length <= 2 || state.exercise !== null;
      if (renderedKey !== JSON.stringify(options)) {
        renderedKey = JSON.stringify(options);
        choice = createDropdown({
          label: t("machine"),
          options,
          onChange: (id) => setDisplay({ machine: Number(id) }),
        });
        setChildren(element, createLabelledField(t("machine"), choice.element));
      }
      choice.set(value);
    },
  );
  return { element, stop };
}

/**
 * Bind the `data-point` elements in `element` to the board's selection, in both directions.
 * @param {HTMLElement} element
 * @param {() => number[]} getTrainingIndices The index in `state.points` of each displayed row.
 * @returns {() => void} Updates the highlight of the selected point's elements.
 */
export function linkPoints(element, getTrainingIndices) {
  element.addEventListener("click", ({ target }) => {
    const row = target instanceof Element ? target.closest("[data-point]")?.getAttribute("data-point") : null;
    const index = row ? getTrainingIndices()[Number(row)] : undefined;
    if (index === undefined || index >= getState().points.length) return;
    selectPoint(index === getSession().selected ? null : index);
  });
  return () => {
    const row = getTrainingIndices().indexOf(getSession().selected ?? -1);
    for (const highlighted of element.querySelectorAll(".selected")) highlighted.classList.remove("selected");
    for (const highlighted of element.querySelectorAll(`[data-point="${row}"], [data-column="${row}"]`)) {
      highlighted.classList.add("selected");
    }
  };
}

/** The inspector of the selected point: its values, its class and a delete button. */

import { createTranslator, formatPoint } from "../core/i18n.js";
import { toNumber } from "../core/numbers.js";
import { createValueLookup } from "../core/point-values.js";
import { isTestErrorWithheld } from "../core/selection.js";
import { isSlice } from "../core/slice.js";
import { getSession, selectPoint, watch, watchThrottled } from "../core/store.js";
import { isClassification, isRegression } from "../core/task.js";
import { createButton, createDropdown } from "../ui/controls.js";
import { combineCleanups, getById, h, setChildren, setText } from "../ui/dom.js";
import { createIcon } from "../ui/icons.js";
import { formatProbeReading, formatValue } from "./annotations.js";
import { changePoint, removePoint } from "./edits.js";
import { applyOverlayFit } from "./overlays.js";
import { createTargetField } from "./target-field.js";

/** @import { Snapshot } from "../core/store.js" */

const t = createTranslator("inspector");

/** @param {(index: number) => void} edit */
function editSelected(edit) {
  const { selected } = getSession();
  if (selected !== null) edit(selected);
}

/** @param {HTMLElement} element */
export function mount(element) {
  const [coordinates, numbers] = [h("b"), h("span", { class: "derived" })];
  /** @type {ReturnType<typeof createDropdown>} */
  let classSelect;
  const targetField = createTargetField(t("target"), (target) =>
    editSelected((index) => changePoint(index, { target })),
  );

  /** @param {Snapshot} snapshot */
  function render(snapshot) {
    const { selected } = snapshot.session;
    const point = selected === null ? undefined : snapshot.state.points[selected];
    element.hidden = !point;
    if (selected === null || !point) return;
    const { g, alpha, slack } = createValueLookup(applyOverlayFit(snapshot))(selected);
    // An exercise has no field for the target.
    const target = snapshot.state.exercise && isRegression(snapshot.state) ? toNumber(point.target ?? 0) : undefined;
    const equations = Object.entries({ t: target, g, α: alpha, ξ: slack }).flatMap(([name, value]) =>
      value === undefined ? [] : formatValue(name, value),
    );
    setText(coordinates, isSlice(snapshot.state) ? t("point", { number: selected + 1 }) : formatPoint(point.x));
    setText(numbers, equations.join(" · "));
    targetField.set(point.target ?? null);
    if (classSelect.element.value !== String(point.class)) classSelect.set(String(point.class));
  }

  return combineCleanups(
    watch(
      ({ state }) => [state.classes, state.exercise, state.task],
      ({ state }) => {
        classSelect = createDropdown({
          label: t("relabel"),
          options: state.classes.map(({ id, name }) => [String(id), name]),
          onChange: (id) => editSelected((index) => changePoint(index, { class: Number(id) })),
        });
        setChildren(
          element,
          h("p", null, coordinates, " ", numbers),
          !state.exercise && [
            isClassification(state) && classSelect.element,
            isRegression(state) && targetField.element,
            createButton(t("remove"), () => editSelected(removePoint)),
          ],
          createButton(createIcon("close"), () => selectPoint(null), {
            class: "button quiet icon",
            "aria-label": t("done"),
          }),
        );
      },
    ),
    watch(
      ({ state, session }) => [state.classes, session.selected, state.display, isTestErrorWithheld({ state, session })],
      render,
    ),
    watchThrottled((snapshot) => [snapshot.state.points, applyOverlayFit(snapshot).fit.result], render),
    watch(
      ({ fit }) => [fit.result],
      (snapshot) => snapshot.session.probe && setText(getById("board-status"), formatProbeReading(snapshot)),
    ),
  );
}

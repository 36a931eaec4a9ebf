/** The column beside the board while no panel is open. */

import { isTestErrorWithheld, isValidationSet } from "../core/selection.js";
import { isSlice, listShownFeatures } from "../core/slice.js";
import { getTargetName } from "../core/state.js";
import { getSnapshot, watch, watchThrottled } from "../core/store.js";
import { hasDual } from "../core/task.js";
import { combineCleanups, h, setChildren } from "../ui/dom.js";
import { renderDetails } from "./details.js";
import { createFeatureEditor } from "./feature-editor.js";
import { createPointTable } from "./table.js";

/** @param {HTMLElement} element */
export function mount(element) {
  const details = h("div", { class: "derived" });
  /** @type {ReturnType<typeof createPointTable>} */
  let table;
  /** @type {ReturnType<typeof createFeatureEditor> | null} */
  let editor;

  function refresh() {
    table.refresh();
    editor?.refresh();
    setChildren(details, renderDetails(getSnapshot()));
  }

  return combineCleanups(
    watch(
      ({ state }) => [
        state.classes,
        state.dimension,
        state.axes,
        String(listShownFeatures(state)),
        state.task,
        getTargetName(state),
        hasDual(state.model),
      ],
      ({ state }) => {
        editor = isSlice(state) ? createFeatureEditor() : null;
        table = createPointTable();
        setChildren(element, table.element, editor?.element, details);
        refresh();
      },
    ),
    // Not throttled, so that no row refers to a deleted point.
    watch(
      ({ state, session }) => [
        state.points.length,
        session.selected,
        state.display,
        isValidationSet(state),
        isTestErrorWithheld({ state, session }),
      ],
      refresh,
    ),
    // A slice that is traced again keeps its `g`, and changes no number here.
    watchThrottled(({ state, fit }) => [state.points, fit.result?.response.machines[0]?.g], refresh),
  );
}

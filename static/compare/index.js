/** The compare panel: up to four models side by side on the board's points. */

import { createTranslator } from "../core/i18n.js";
import { getPanelTitle } from "../core/panels.js";
import { describeSlice, isSlice } from "../core/slice.js";
import { MAX_COMPARED_MODELS } from "../core/state.js";
import { getState, watch } from "../core/store.js";
import { isClassification } from "../core/task.js";
import { createBackgroundControl, createFigureButtons } from "../transfer/downloads.js";
import { createButton } from "../ui/controls.js";
import { combineCleanups, h, loadStyles, setChildren, setText } from "../ui/dom.js";
import { addBoardModel, compareKernels, compareLearners, isOnBoard } from "./entries.js";
import { buildComparisonFigure } from "./figure.js";
import { createFitScheduler } from "./scheduler.js";
import { createTile } from "./tile.js";

/** @import { Snapshot } from "../core/store.js" */
/** @import { Entry } from "./entries.js" */

loadStyles(new URL("./compare.css", import.meta.url));

const t = createTranslator("compare");

/** @param {HTMLElement} element */
export function mount(element) {
  const scheduler = createFitScheduler();
  /** @type {Map<Entry, ReturnType<typeof createTile>>} */
  const tiles = new Map();
  const list = h("ul", { class: "comparison" });
  // aria-disabled, so that the button keeps the focus after its own click.
  const addButton = createButton(t("add"), () => addButton.ariaDisabled === "true" || addBoardModel(), {
    class: "button primary",
  });
  const kernelsButton = createButton(t("kernels"), compareKernels);
  // Classification has more learners than there are tiles.
  const learnersButton = !isClassification(getState()) && createButton(t("learners"), compareLearners);
  const [hint, sliceHint] = [h("p", { class: "hint" }), h("p", { class: "hint", id: "compare-slice" })];
  const formats = [
    ...createFigureButtons(buildComparisonFigure, () => getPanelTitle("compare")),
    createBackgroundControl(),
  ];
  const exportRow = h("div", { class: "row", id: "compare-export", hidden: true }, formats);
  const exportButton = createButton(t("export"), () => setExportOpen(exportRow.hidden === true), {
    "aria-controls": exportRow.id,
    "aria-expanded": false,
  });

  /** @param {boolean} isOpen */
  function setExportOpen(isOpen) {
    exportRow.hidden = !isOpen;
    exportButton.ariaExpanded = String(isOpen);
    if (isOpen) exportRow.scrollIntoView({ block: "nearest" });
  }

  /** @param {Snapshot} snapshot */
  function renderTiles({ state: { comparison } }) {
    const focusedIndex = [...list.children].findIndex((child) => child.contains(document.activeElement));
    for (const [entry, tile] of tiles) if (!comparison.includes(entry) && tiles.delete(entry)) tile.destroy();
    for (const entry of comparison) if (!tiles.has(entry)) tiles.set(entry, createTile(entry, scheduler));
    setChildren(
      list,
      comparison.map((entry) => tiles.get(entry)?.element),
    );
    list.dataset.count = String(comparison.length);
    list.hidden = exportButton.hidden = !comparison.length;
    if (!comparison.length) setExportOpen(false);
    if (focusedIndex >= 0) (tiles.get(comparison[Math.min(focusedIndex, comparison.length - 1)]) ?? addButton).focus();
  }

  /** @param {Snapshot} snapshot */
  function renderActions({ state }) {
    const isFull = state.comparison.length >= MAX_COMPARED_MODELS;
    const isPresent = state.comparison.some((entry) => isOnBoard(state, entry));
    addButton.ariaDisabled = String(isFull || isPresent);
    addButton.title = isFull ? t("full") : "";
    hint.hidden = isFull;
    setText(hint, t(isPresent ? "present" : "about"));
  }

  /** @param {Snapshot} snapshot */
  function renderSliceHint({ state }) {
    sliceHint.hidden = !isSlice(state) || !state.comparison.length;
    setText(sliceHint, sliceHint.hidden ? "" : `${describeSlice(state)} ${t("fullModel")}`);
  }

  setChildren(
    element,
    list,
    sliceHint,
    hint,
    h("div", { class: "row" }, addButton, kernelsButton, learnersButton, exportButton),
    exportRow,
  );
  return combineCleanups(
    watch(({ state }) => [state.comparison], renderTiles),
    watch(({ state }) => [state.comparison, state.model, state.scale, state.dimension], renderActions),
    watch(({ state }) => [state.comparison, state.points, state.slice], renderSliceHint),
    () => {
      for (const tile of tiles.values()) tile.destroy();
    },
    scheduler.stop,
  );
}

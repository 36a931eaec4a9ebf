/** The preview of a file that is imported as the test set. */

import { createTranslator } from "../core/i18n.js";
import { getAxisNames } from "../core/state.js";
import { getState } from "../core/store.js";
import { buildRowsPatch, mergeTestRows, removeTestRows, TableError } from "../core/table.js";
import { buildTestSetPatch, findRenamedClass, listClassLabels, matchClass } from "../core/table-matching.js";
import { h } from "../ui/dom.js";
import { createChoiceField, getChosenLabel, renderNotes, renderPoints } from "./preview.js";

/** @import { State } from "../core/state.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { ImportPreview } from "./preview.js" */
/**
 * @typedef {object} TestChoices
 * @property {Map<string, string>} classes For a label that is no class's name: a class's id, or "new".
 * @property {string} previous What becomes of the board's test points: "keep", "merge" or "remove".
 */

const t = createTranslator("testImport");

/** @type {Record<string, typeof mergeTestRows | undefined>} */
const TRANSFORMS = { merge: mergeTestRows, remove: removeTestRows };

/**
 * Return the preview's content and, unless the file does not match the board, the patch that imports it.
 * @param {ImportPreview} preview
 * @param {TestChoices} choices Updated in place, before `onChange`.
 * @param {() => void} onChange
 * @returns {{content: Child, patch?: Partial<State>, pointCount?: number}}
 */
export function previewTestSet(preview, choices, onChange) {
  const board = getState();
  const transform = TRANSFORMS[choices.previous];
  const state = { ...board, ...(transform && buildRowsPatch(board, transform)) };
  const labels = new Set(listClassLabels(state, preview.table));
  const unmatched = [...labels].filter((name) => name && matchClass(state, name) === undefined);
  const getChoice = (/** @type {string} */ name) =>
    choices.classes.get(name) ?? String(findRenamedClass(state, name) ?? "");
  const previousCount = board.points.filter(({ test }) => test).length;
  /** @type {[string, string][]} */
  const classOptions = state.classes.map(({ id, name }) => [String(id), name]);
  const fields = [
    unmatched.map((name, index) =>
      createChoiceField(
        `class-${index}`,
        t("classOf", { name }),
        [...classOptions, ["new", t("newClass")]],
        getChoice(name),
        (id) => {
          choices.classes.set(name, id);
          onChange();
        },
      ),
    ),
    previousCount > 0 &&
      createChoiceField(
        "previous",
        t("previous", { count: previousCount }),
        /** @type {const} */ (["keep", "merge", "remove"]).map((action) => [action, t(action)]),
        choices.previous,
        (action) => {
          choices.previous = action;
          onChange();
        },
      ),
  ];
  const reject = (/** @type {string} */ message) => ({
    content: [h("p", { class: "note error", role: "alert" }, message), fields],
  });
  /** @param {string} name */
  const getClassId = (name) =>
    matchClass(state, name) ?? state.classes.find(({ id }) => String(id) === getChoice(name))?.id;
  try {
    const { patch, pointCount, omittedCount, isByName, addedNames } = buildTestSetPatch(
      state,
      preview.table,
      getClassId,
    );
    const undecided = unmatched.find((name) => !getChoice(name));
    if (undecided) return reject(t("unknownLabel", { name: undecided }));
    if (!pointCount) return reject(t("noCompleteRows"));
    const points = patch.points.slice(-pointCount);
    const notes = [
      t(isByName ? "byName" : "byPosition"),
      ...(addedNames.length ? [t("added", { names: addedNames.join(", ") })] : []),
      ...(omittedCount ? [t("omitted", { count: omittedCount })] : []),
      ...preview.notes,
    ];
    const names = getAxisNames(state).slice(0, state.dimension);
    // The server has skipped rows by its own choice of features. Only those that are not in the table are lost.
    const lines = new Set(preview.table.lines);
    const content = [
      fields,
      renderNotes(
        notes,
        preview.skipped.filter(({ row }) => !lines.has(row)),
      ),
      renderPoints({ task: state.task, points, classes: patch.classes }, names, getChosenLabel(preview.chosen)),
    ];
    return { content, patch, pointCount };
  } catch (error) {
    if (!(error instanceof TableError)) throw error;
    return reject(error.message);
  }
}

import assert from "node:assert/strict";
import { test } from "node:test";
import { convertToExercise, redactForLink } from "../../static/core/redaction.js";
import { createInitialState, parseState } from "../../static/core/state.js";
import * as store from "../../static/core/store.js";
import { parseSet } from "../../static/exercises/set-inputs.js";

const OTHER_STATE = parseState({
  version: 1,
  dimension: 1,
  points: [{ x: [5], class: 2 }],
  classes: [0, 2].map((id) => ({ id, name: `class ${id}` })),
  view: [
    [4, 6],
    [0, 1],
  ],
  model: { learner: "logistic" },
  scale: "unit",
  display: { alpha: true },
  pinned: { label: "pinned" },
  comparison: [{}],
  panel: "worked",
  lesson: "1",
});

function openExercise(allowsReveal) {
  store.replaceState(createInitialState());
  store.replaceState(convertToExercise(createInitialState(), allowsReveal));
  return store.getState();
}

test("an exercise ignores an update of any field of the board, and undo and redo", () => {
  const expected = openExercise(false);
  const { exercise: _, ...fields } = OTHER_STATE;
  for (const [field, value] of Object.entries(fields)) store.updateState({ [field]: value });
  store.updateState(fields);
  store.undo();
  store.redo();
  store.cancelGesture(undefined);
  assert.deepEqual(store.getState(), expected);
  assert.deepEqual([expected.panel, expected.display.hidden, store.canUndo()], ["practice", true, false]);
});

test("allowsReveal unlocks display.hidden only", () => {
  const expected = openExercise(true);
  store.setDisplay({ hidden: false, machine: 1 });
  assert.deepEqual(store.getState(), { ...expected, display: { ...expected.display, hidden: false } });
  store.setPanelSettings("check", { alpha: ["8/3"] });
  assert.deepEqual(redactForLink(store.getState()), expected);
});

test("a saved exercise without allowsReveal opens hidden", () => {
  store.replaceState(parseState({ version: 1, exercise: {}, display: { hidden: false }, panel: "worked" }));
  assert.deepEqual([store.getState().display.hidden, store.getState().panel], [true, "practice"]);
});

test("undo and redo skip a closed exercise, and restore whole states", () => {
  store.replaceState(createInitialState());
  store.updateState({ points: [] });
  const edited = store.getState();
  store.replaceState(convertToExercise(createInitialState(), false));
  store.replaceState(OTHER_STATE);
  const steps = [store.undo, store.undo, store.redo, store.redo].map((applyStep) => {
    applyStep();
    return store.getState();
  });
  assert.deepEqual(steps, [edited, createInitialState(), edited, OTHER_STATE]);
});

test("an exercise keeps the lecturer's view only if it shows every point", () => {
  const state = createInitialState();
  assert.deepEqual(convertToExercise(state, false).view, state.view);
  const { view } = convertToExercise({ ...state, view: [state.view[0], [-1, 1]] }, false);
  assert.ok(view.every(([low, high]) => low < 0 && high > 1));
});

test("a set skips blank names, and reports each invalid input", () => {
  const inputs = { kind: "line", source: "count", count: "3", names: "", seed: "7", allowsReveal: false };
  const { names, count } = parseSet({ ...inputs, source: "names", names: " A\tB \r\n\n\u200b\nC\nC" });
  assert.deepEqual([names, count], [["A B", "C", "C"], 3]);
  const cases = [
    ...["", "0", "1.5", "501", "1e2"].map((text) => [{ count: text }, /from 1 to 500/]),
    ...["", "-1", "4294967296"].map((text) => [{ seed: text }, /from 0 to 4294967295/]),
    [{ source: "names", names: " \n" }, /Paste the names/],
    [{ source: "names", names: "A\n".repeat(501) }, /501 names/],
    [{ source: "names", names: "A".repeat(101) }, /100 characters/],
  ];
  for (const [patch, message] of cases) assert.match(parseSet({ ...inputs, ...patch }), message);
});

/** Keeps the store's state and the widget's document equal. */

import { buildDatasetPatch } from "../core/dataset.js";
import { applyModelSpec, buildFitBody } from "../core/fit-request.js";
import { getLearner } from "../core/manifest.js";
import { computeStateView } from "../core/slice.js";
import { createInitialState, parseState } from "../core/state.js";
import { getState, updateState, watchThrottled } from "../core/store.js";
import { buildTaskPatch } from "../core/task.js";

/** @import { State } from "../core/state.js" */
/** @import { BoardDocument, Host } from "./widget.js" */

/** The task follows from the body, as on the server. @param {BoardDocument["problem"]} problem */
function findTask({ points, labels, targets, model }) {
  if (targets) return "regression";
  const hasLabels = labels?.length === points.length;
  return hasLabels && getLearner(model.type).tasks.includes("classification") ? "classification" : "density";
}

/** @param {BoardDocument} boardDocument */
function readState({ problem, dimension, axes, slice, state }) {
  if (state) return parseState(state);
  const task = findTask(problem);
  const initial = { ...createInitialState(), ...buildTaskPatch(createInitialState(), task) };
  const data = buildDatasetPatch(task === "density" ? { points: problem.points } : problem);
  const model = applyModelSpec(initial.model, problem.model);
  const weightsByName = new Map(Object.entries(problem.model.class_weights ?? {}));
  const weights = data.classes.flatMap(({ id, name }) =>
    weightsByName.has(name) ? [[id, weightsByName.get(name)]] : [],
  );
  if (weights.length) model.svm.weights = Object.fromEntries(weights);
  const loaded = parseState({
    ...initial,
    ...data,
    dimension,
    axes,
    ...(slice && { slice }),
    model,
    scale: problem.scale,
  });
  return { ...loaded, view: computeStateView(loaded) };
}

/**
 * Load the document, then send it every edit and follow those of the widget's other views.
 * @param {Host} host
 */
export function startDocumentSync(host) {
  // The state and the document's JSON when they last agreed, so that neither side's update is sent back to it.
  let syncedState = getState();
  let syncedJson = "";

  function loadDocument() {
    const json = JSON.stringify(host.getDocument());
    if (json === syncedJson) return;
    [syncedState, syncedJson] = [readState(JSON.parse(json)), json];
    updateState(syncedState, { undoable: false });
  }

  /** @param {State} state */
  function saveDocument(state) {
    if (Object.entries(state).every(([field, value]) => value === Reflect.get(syncedState, field))) return;
    const boardDocument = { problem: buildFitBody(state), dimension: state.dimension, axes: state.axes, state };
    [syncedState, syncedJson] = [state, JSON.stringify(boardDocument)];
    host.setDocument(boardDocument);
  }

  loadDocument();
  host.onDocumentChange = loadDocument;
  watchThrottled(
    ({ state }) => [state],
    ({ state }) => saveDocument(state),
  );
}

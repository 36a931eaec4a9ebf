/** From the host's board to the request that starts an activity. */

import { extendViewToPoints } from "../board/shared-view.js";
import { applyModelSpec, buildFitBody, getTrainedClasses } from "../core/fit-request.js";
import { createTranslator } from "../core/i18n.js";
import { ROOMS } from "../core/manifest.js";
import { removeAnswers } from "../core/redaction.js";
import { isSlice } from "../core/slice.js";
import { getState } from "../core/store.js";
import { hasDual, isClassification, isRegression } from "../core/task.js";
import { HARD_LINEAR_SVM } from "../views/linear-model.js";
import { buildSharedState, widenForParticipants } from "./publisher.js";

/** @import { State } from "../core/state.js" */
/** @import { Activity } from "./snapshot.js" */
/** @typedef {{quota: number, kind: string, startsEmpty: boolean}} ActivityOptions */

const t = createTranslator("roomHost");

export class UnsuitableBoardError extends Error {}

/**
 * Whether the board is a slice, on which participants cannot tap or draw as `activity` requires.
 * @type {(activity: Activity, state: State) => boolean}
 */
export const needsPlane = (activity, state) => isSlice(state) && activity !== "follow" && activity !== "solve";

/**
 * @param {"margin" | "support"} activity
 * @param {State} current
 * @throws {UnsuitableBoardError}
 */
function buildQuestion(activity, current) {
  if (!isClassification(current)) throw new UnsuitableBoardError(t("needsClassification"));
  const classCount = getTrainedClasses(current).length;
  const points = current.points.filter(({ test }) => !test);
  if (activity === "margin" && (current.dimension !== 2 || classCount !== 2))
    throw new UnsuitableBoardError(t("needsTwoClasses"));
  if (activity === "support" && (!hasDual(current.model) || classCount < 2))
    throw new UnsuitableBoardError(t("needsSvm"));
  if (points.length > ROOMS.questionPoints)
    throw new UnsuitableBoardError(t("tooManyPoints", { limit: ROOMS.questionPoints }));
  const linear = { model: applyModelSpec(current.model, HARD_LINEAR_SVM), scale: "none" };
  const display = { ...current.display, margins: true, support: true, machine: null };
  const state = removeAnswers({ ...current, points, display, ...(activity === "margin" && linear) });
  state.view = extendViewToPoints(state, null);
  const view = widenForParticipants(state.view, state).slice(0, state.dimension);
  return { state, problem: { ...buildFitBody(state), view, fill: true } };
}

/**
 * Build the body of PUT /activity.
 * @param {Activity} activity
 * @param {ActivityOptions} options
 * @throws {UnsuitableBoardError}
 */
export function buildActivityRequest(activity, { quota, kind, startsEmpty }) {
  const state = buildSharedState(getState());
  if (needsPlane(activity, state)) throw new UnsuitableBoardError(t("needsPlane", { count: state.dimension }));
  if (activity === "margin" || activity === "support") return { activity, ...buildQuestion(activity, state) };
  if (activity !== "points") return { activity, state, ...(activity === "solve" && { options: { kind } }) };
  if (isRegression(state)) throw new UnsuitableBoardError(t("noTargets"));
  const points = startsEmpty ? [] : state.points;
  // With a hard margin, one stray point would remove the boundary.
  const model = { ...state.model, svm: { ...state.model.svm, hard: false } };
  const panels = { room: { baseCount: points.length } };
  return { activity, options: { quota }, state: { ...state, points, model, panels } };
}

/** The convex hulls of the two classes on the board, and their closest points. */

import { setOverlay } from "../board/overlays.js";
import { buildFitBody, getTrainedClasses, isLinearModel } from "../core/fit-request.js";
import { createTranslator, formatEquation } from "../core/i18n.js";
import { createRequestQueue } from "../core/network.js";
import { getBoardPosition, isSlice } from "../core/slice.js";
import { getPanelSettings, getState, setPanelSettings, watch } from "../core/store.js";
import { getPositiveClass } from "../solution/machine.js";
import { createButton, createCheckbox } from "../ui/controls.js";
import { combineCleanups, h, setText } from "../ui/dom.js";
import { HARD_LINEAR_SVM } from "../views/linear-model.js";
import { applyModel } from "../views/preconditions.js";
import { computeConvexHull, computeWeightedMean } from "./hull-geometry.js";

/** @import { FitResponse, Machine } from "../core/fit-response.js" */
/** @import { State } from "../core/state.js" */

const t = createTranslator("losses");

/** The labels of the positive class and of the rest in the request. */
const SIDES = ["+", "-"];

/** @param {State} state */
const isShown = (state) =>
  getPanelSettings("losses", { hulls: true }).hulls && !state.display.hidden && getTrainedClasses(state).length > 1;

/**
 * List the training points' board positions and sides.
 * @param {State} state
 */
function listExamples(state) {
  const positive = getPositiveClass(state)?.id;
  return state.points
    .filter(({ test }) => !test)
    .map((point, row) => {
      const [x, y = 0] = getBoardPosition(state, point);
      return { row, position: [x, y], side: SIDES[Number(point.class !== positive)] };
    });
}

/**
 * Return each side's closest point to the other's hull, on the board of `state`.
 * @param {State} state
 * @param {number[]} alpha
 */
function computeClosestPoints(state, alpha) {
  const examples = listExamples(state);
  return SIDES.map((name) => {
    const support = examples.filter(({ side, row }) => side === name && alpha[row]);
    return computeWeightedMean(
      support.map(({ position }) => position),
      support.map(({ row }) => alpha[row]),
    );
  });
}

export function createHullSection() {
  /** @type {{state: State, machine: Machine} | undefined} The latest hard margin, if there is one. */
  let solved;
  let reason = "";
  const checkbox = createCheckbox({ label: t("hulls"), onChange: (hulls) => setPanelSettings("losses", { hulls }) });
  const text = h("p", { class: "hint hull-text" });
  const trainButton = createButton(t("useHardMargin"), () => applyModel(HARD_LINEAR_SVM));

  const queue = createRequestQueue("api/fit", {
    onResponse(/** @type {FitResponse} */ response, /** @type {{body: unknown, state: State}} */ { state }) {
      solved = response.status === "ok" ? { state, machine: response.machines[0] } : undefined;
      reason = response.status === "not_separable" ? t("overlap") : (response.message ?? "");
      draw();
    },
    onError({ message }) {
      [solved, reason] = [undefined, message];
      draw();
    },
  });

  function sendRequest() {
    const state = getState();
    if (!isShown(state)) {
      [solved, reason] = [undefined, ""];
      return queue.close();
    }
    const labels = listExamples(state).map(({ side }) => side);
    queue.enqueue({ body: { ...buildFitBody(state), labels, classes: SIDES, model: HARD_LINEAR_SVM }, state });
  }

  /** @param {State} state */
  function describeHulls(state) {
    const distance = formatEquation("2/‖w‖", 2 * (solved?.machine.margin ?? 0));
    const parts = [solved ? t("closest", { distance }) : reason, solved && state.scale !== "none" && t("scaled")];
    return [...parts, isSlice(state) && t("projected")].filter(Boolean).join(" ");
  }

  function draw() {
    const state = getState();
    const { model, dimension, slice } = state;
    checkbox.set(getPanelSettings("losses", { hulls: true }).hulls);
    trainButton.hidden = !solved || (model.learner === "svm" && Boolean(model.svm.hard) && isLinearModel(model));
    setText(text, isShown(state) ? describeHulls(state) : "");
    if (!isShown(state)) return setOverlay("hulls", null);
    const [examples, classes] = [listExamples(state), getTrainedClasses(state)];
    const colours = [`class-${getPositiveClass(state)?.id}`, classes.length > 2 ? "muted" : `class-${classes[1].id}`];
    const hulls = SIDES.map((name) =>
      computeConvexHull(examples.flatMap(({ side, position }) => (side === name ? [position] : []))),
    );
    const closest =
      solved?.state.dimension === dimension
        ? computeClosestPoints({ ...solved.state, slice }, solved.machine.alpha ?? [])
        : [];
    setOverlay("hulls", {
      fills: hulls.map((hull, side) => ({ rings: [hull], colour: colours[side], opacity: 0.2 })),
      lines: [
        ...hulls.map((hull, side) => ({
          paths: [[...hull, hull[0]]],
          colour: colours[side],
          width: dimension === 1 ? 6 : 2,
          label: side ? undefined : t("hull"),
        })),
        { paths: closest.length ? [closest] : [], colour: "slack", width: 3, label: t("closestPoints") },
      ],
      markers: closest.map((position) => ({ position, colour: "slack", className: "closest-point" })),
    });
  }

  /** @param {{state: State}} snapshot */
  const pickInputs = ({ state }) => [state.points, state.classes, state.scale, state.display.machine, isShown(state)];
  return {
    element: h("div", { class: "hulls" }, h("div", { class: "row spread" }, checkbox.element, trainButton), text),
    stop: combineCleanups(
      watch(pickInputs, sendRequest),
      watch(({ state }) => [...pickInputs({ state }), state.model, state.slice, state.panels.losses], draw),
      queue.close,
      () => setOverlay("hulls", null),
    ),
  };
}

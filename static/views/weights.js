/** Linear classifiers with manual weights, compared with the maximum-margin one. */

import { setOverlay } from "../board/overlays.js";
import { buildFitBody, getTrainedClasses } from "../core/fit-request.js";
import { createTranslator } from "../core/i18n.js";
import { isSlice } from "../core/slice.js";
import { getFit, getSession, getState, watch } from "../core/store.js";
import { createButton } from "../ui/controls.js";
import { combineCleanups, h, setChildren } from "../ui/dom.js";
import { getBoardWeights, HARD_LINEAR_SVM } from "./linear-model.js";
import { createNotice, createPairRemedy, loadGeneratedSample, loadPoints } from "./preconditions.js";
import { createRemoteView } from "./remote-view.js";
import { createWeights1dView } from "./weights-1d.js";
import { createWeights2dView } from "./weights-2d.js";

/** @import { WeightsResponse } from "./linear-model.js" */

const t = createTranslator("weightsView");

const loadLineExample = () =>
  loadPoints({ points: [[-1], [0], [2], [5]], labels: [..."AABB"] }, { spec: HARD_LINEAR_SVM });
const loadExample = () =>
  getState().dimension === 1
    ? loadLineExample()
    : loadGeneratedSample({ shape: "blobs", size: 16, noise: 0.05, seed: 1 });

/** @param {HTMLElement} element */
export function mount(element) {
  /** @type {WeightsResponse | undefined} */
  let latest;
  /** @type {number[] | null} */
  let include = null;
  const planeView = createWeights2dView();
  const parts = [createWeights1dView(), planeView];
  planeView.element.append(h("div", { class: "row" }, createButton(t("plane"), loadLineExample)));
  const inseparable = createNotice(t("notSeparable"), [t("example"), loadExample]);

  function sendRequest() {
    const state = getState();
    if (isSlice(state))
      return view.showNotice(createNotice(t("needsPlane", { count: state.dimension }), createPairRemedy()));
    if (getTrainedClasses(state).length !== 2)
      return view.showNotice(createNotice(t("twoClasses"), [t("example"), loadExample]));
    view.enqueue({ ...buildFitBody(state), model: HARD_LINEAR_SVM, include }, state);
  }

  function draw() {
    const snapshot = { state: getState(), session: getSession(), fit: getFit() };
    const { dimension } = snapshot.state;
    if (latest?.scaling.centre.length !== dimension || getTrainedClasses(snapshot.state).length !== 2) return;
    inseparable.hidden = !!latest.optimum;
    for (const [index, part] of parts.entries()) part.element.hidden = index + 1 !== dimension;
    parts[dimension - 1].draw(latest, snapshot);
    const [weights, window] = [getBoardWeights(snapshot), latest.regions?.window];
    const currentWeights = weights && [weights.w[0], weights.w0];
    if (
      window &&
      currentWeights?.some((value, axis) => Math.abs(value) > window[axis][1] * 1.001) &&
      `${currentWeights}` !== `${include}`
    ) {
      include = currentWeights;
      sendRequest();
    }
  }

  function clear() {
    latest = undefined;
    setOverlay("weights", null);
  }

  /** @param {WeightsResponse} response */
  function render(response) {
    latest = response;
    draw();
    return undefined;
  }

  const view = createRemoteView("api/views/weights", [inseparable, parts.map((part) => part.element)], render, clear);
  setChildren(element, view.element);
  return combineCleanups(
    watch(({ state }) => [state.dimension], clear),
    watch(
      ({ state }) => [state.points, state.classes, state.dimension, state.scale],
      () => {
        include = null;
        sendRequest();
      },
    ),
    watch(({ state, session, fit }) => [state.model, state.panels, state.display, session.visible, fit], draw),
    planeView.stop,
    view.close,
    clear,
  );
}

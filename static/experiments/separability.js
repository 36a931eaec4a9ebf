/** Whether a hyperplane separates the board's points in the current features. */

import { setOverlay } from "../board/overlays.js";
import { buildFitBody, partitionIndices, pickProblemAndHidden } from "../core/fit-request.js";
import { createTranslator, formatPercent } from "../core/i18n.js";
import { getBoardPosition, pickSlice } from "../core/slice.js";
import { getState, watch } from "../core/store.js";
import { combineCleanups, h, setChildren } from "../ui/dom.js";
import { applyModel, checkSolutionVisible, checkTwoClasses, createNotice } from "../views/preconditions.js";
import { createRemoteView } from "../views/remote-view.js";

/** @import { State } from "../core/state.js" */
/** @typedef {{positive: string, separable: boolean | null, witness: number[]}} Verdict */
/** @typedef {{n: number, d: number | null, share: number, machines: Verdict[], has_feature_space: boolean}} SeparabilityResponse */

const t = createTranslator("separability");
const translateModel = createTranslator("model");

const useQuadraticFeatures = () => applyModel({ type: "svm", features: { type: "polynomial", degree: 2 } });

export function createSeparabilityView() {
  const [verdicts, description] = [h("div", { class: "verdicts" }), h("p", { class: "hint" })];
  /** @type {State["points"]} */
  let witnessPoints = [];

  /** @param {State["points"]} points */
  function showWitness(points) {
    witnessPoints = points;
    const positions = points.map((point) => [...getBoardPosition(getState(), point), 0].slice(0, 2));
    const markers = positions.map((position) => /** @type {const} */ ({ position, colour: "danger" }));
    setOverlay("separability", markers.length ? { markers } : null);
  }

  const clear = () => showWitness([]);

  /** @type {(response: SeparabilityResponse, state: State) => HTMLElement | undefined} */
  function render({ n, d, share, machines, has_feature_space }, state) {
    if (!has_feature_space) return createNotice(t("noFeatureSpace"), [t("useFeatures"), useQuadraticFeatures]);
    const { training } = partitionIndices(state);
    const witness = machines.length === 1 ? machines[0].witness : [];
    setChildren(
      verdicts,
      machines.map(({ positive, separable }) => {
        const messageKey = separable === null ? "unknown" : separable ? "yes" : "no";
        return h(
          "p",
          null,
          machines.length > 1 && `${translateModel("oneMachine", { name: positive })}. `,
          h("b", { class: messageKey }, t(messageKey)),
        );
      }),
    );
    const space = d === null ? t("infinite") : t("finite", { n, d, share: formatPercent(share) });
    setChildren(description, witness.length ? `${t("witness")} ${space}` : space);
    showWitness(state.dimension === getState().dimension ? witness.map((row) => state.points[training[row]]) : []);
  }

  const view = createRemoteView("api/experiments/separability", [verdicts, description], render, clear);
  const stop = watch(pickProblemAndHidden, ({ state }) => {
    const blockingNotice = checkSolutionVisible(state) ?? checkTwoClasses(state);
    if (blockingNotice) view.showNotice(blockingNotice);
    else view.enqueue(buildFitBody(state), state);
  });
  const stopProjecting = watch(pickSlice, ({ state }) =>
    showWitness(witnessPoints.filter(({ x }) => x.length === state.dimension)),
  );
  const element = h("section", { class: "card stack compact" }, h("h3", null, t("title")), view.element);
  return { element, stop: combineCleanups(stop, stopProjecting, view.close, clear) };
}

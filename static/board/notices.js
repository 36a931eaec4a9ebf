/** The board's notices: why there is no boundary, with an action that resolves it. */

import { isInNotebook } from "../core/embedding.js";
import { applyModelSpec, buildFitBody, isHardMargin, isLinearModel, pickProblem } from "../core/fit-request.js";
import { getShownMachine } from "../core/fit-response.js";
import { isFittingSuspended } from "../core/fitting.js";
import { createTranslator } from "../core/i18n.js";
import { getDegree } from "../core/monomials.js";
import { createRequestQueue } from "../core/network.js";
import { getProjection, isSlice } from "../core/slice.js";
import { getFit, getSession, getState, setModel, updateState, watch } from "../core/store.js";
import { hasBoundary, hasMargins, isClassification } from "../core/task.js";
import { createButton } from "../ui/controls.js";
import { combineCleanups, h, setChildren } from "../ui/dom.js";
import { createIcon } from "../ui/icons.js";
import { fitView, zoomBy } from "./edits.js";
import { getFirstVisitHint } from "./first-visit.js";
import { isEditable } from "./input-mode.js";
import { getBoundaryPaths } from "./scene.js";

/** @import { Result } from "../core/fit-response.js" */
/** @typedef {{text: string, tone?: "error" | "warning", action?: [string, () => void], isNote?: boolean}} Notice */

const t = createTranslator("notices");

const DEBOUNCE_MS = 120;

/**
 * Return whether `result` is a linear fit with training errors, in which case separability is checked.
 * @param {Result | null} result
 */
function isLinearWithErrors(result) {
  if (result?.response.machines?.length !== 1 || !result.response.training_error) return false;
  return isClassification(result.state) && isLinearModel(result.state.model);
}

/**
 * @param {Result} result
 * @returns {Notice[]}
 */
function listMarginNotices({ response, state: fitted }) {
  if (!hasBoundary(fitted)) return [];
  const state = getState();
  // Only the machine that was shown has been traced.
  if (fitted.display.machine !== state.display.machine) return [];
  const machine = getShownMachine(response, state);
  if (isSlice(state) && !response.notes.length && !getBoundaryPaths(response, machine, state.view[1]).length)
    return [{ text: t("boundaryOffSlice"), isNote: true }];
  const levels = machine?.lines ?? machine?.crossings;
  if (!hasMargins(fitted) || machine?.margin == null || !levels || !state.display.margins) return [];
  const missing = [!levels.plus?.length && "+1", !levels.minus?.length && "−1"].filter((level) => level !== false);
  if (!missing.length) return [];
  // A bounded kernel's g may never reach ±1 at all, so only a line is sure to be further out.
  const isLinear = machine.expansion?.powers.every((powers) => getDegree(powers) <= 1);
  // At a kernel's cusp, g reaches ±1 in a single point, which makes no line.
  const isUnreached = missing.length === 2 && levels.boundary.length && !machine.on_margin?.length;
  if (!isLinear) return isUnreached ? [{ text: t("marginsUnreached"), isNote: true }] : [];
  const text = missing.length === 2 ? t("marginsOutside") : t("marginOutside", { level: missing[0] });
  return [{ text, action: [t("zoomOut"), () => zoomBy(0.4)], isNote: true }];
}

/** Name the points at which a formula fails by their numbers in the table. @param {Result} result */
function describeWitness({ response: { witness = [] }, training }) {
  const [first, second] = witness.map((row) => training[row] + 1);
  return t("witness", { count: witness.length, first, second });
}

function applyRemedy() {
  const { remedy } = getFit().result?.response ?? {};
  if (remedy) updateState({ scale: remedy.scale, model: applyModelSpec(getState().model, remedy.model) });
}

/**
 * @param {string} inseparability The server's message if no line separates the points, or else "".
 * @returns {Notice[]}
 */
function listNotices(inseparability) {
  const [state, fit, { visible }] = [getState(), getFit(), getSession()];
  const offlineKey = isInNotebook() ? "kernelOffline" : "offline";
  if (fit.status === "offline") return [{ text: t(fit.busy ? "busy" : offlineKey), tone: "error" }];
  if (fit.status === "failed" && state.model.learner === "manual" && state.classes.length > 2) {
    return [{ text: t("twoClasses"), tone: "warning", action: [t("train"), () => setModel({ learner: "svm" })] }];
  }
  if (fit.status === "failed") return [{ text: fit.message, tone: "error" }];
  if (!state.points.length && state.model.learner !== "manual")
    return isEditable() ? [{ text: t(isClassification(state) ? "empty" : "emptyUnlabelled") }] : [];
  if (fit.isStale) return [{ text: t("working") }];
  const isInView = (/** @type {number} */ value, /** @type {number} */ axis) =>
    !visible || (value >= visible[axis][0] && value <= visible[axis][1]);
  const { project } = getProjection(state);
  if (state.points.length && !state.points.some((point) => project(point).every(isInView))) {
    return [{ text: t("pointsOutside"), action: [t("showPoints"), fitView] }];
  }
  const hint = getFirstVisitHint();
  if (hint) return [hint];
  if (!fit.result || state.display.hidden) return [];

  const { status, message = "", notes, remedy } = fit.result.response;
  if (status === "invalid_formula") return [{ text: `${message} ${describeWitness(fit.result)}`, tone: "error" }];
  if (status !== "ok") {
    const useSoftMargin = () => setModel({ svm: { ...getState().model.svm, hard: false } });
    // Where no line separates the points, a lesson says what to try next.
    const isLessonStep = status === "not_separable" && state.lesson && isLinearModel(state.model);
    if (status === "need_two_classes" || isLessonStep) return [{ text: message }];
    if (remedy) return [{ text: message, tone: "warning", action: [remedy.label, applyRemedy], isNote: true }];
    const canSoften = isHardMargin(state.model) && !["ill_conditioned", "too_many_features"].includes(status);
    return [
      { text: message, tone: "warning", action: canSoften ? [t("soften"), useSoftMargin] : undefined, isNote: true },
    ];
  }
  // A soft margin is meant for classes that overlap, so there this is only a remark, and not one for a lesson.
  const isSoftMargin = hasMargins(state);
  const reportsNoLine =
    inseparability && isLinearWithErrors(fit.result) && !(isSoftMargin && (state.lesson || state.display.slacks));
  const noLine = reportsNoLine ? [inseparability] : [];
  const text = [...noLine, ...new Set(notes.map((note) => note.message))].join(" ");
  const isRemark = notes.every(({ code }) => code === "mercer_on_points");
  const tone = (isSoftMargin || !reportsNoLine) && isRemark ? undefined : /** @type {const} */ ("warning");
  return [...(text ? [{ text, tone, isNote: true }] : []), ...listMarginNotices(fit.result)];
}

/** @param {HTMLElement} element */
export function mount(element) {
  let inseparability = "";
  let renderedKey = "";
  let timer = 0;
  /** A note can cover the boundary, so it can be dismissed until the model changes. */
  let dismissed = "";

  /** @param {string} text */
  function dismiss(text) {
    dismissed = text;
    render();
  }

  function render() {
    const notices = listNotices(inseparability).filter(({ text }) => text !== dismissed);
    if (JSON.stringify(notices) === renderedKey) return;
    renderedKey = JSON.stringify(notices);
    setChildren(
      element,
      notices.map(({ text, tone = "", action, isNote }) =>
        h(
          "p",
          { class: `notice ${tone}` },
          h("span", null, text),
          action && createButton(...action),
          isNote &&
            createButton(createIcon("close"), () => dismiss(text), { class: "index", "aria-label": t("dismiss") }),
        ),
      ),
    );
  }

  // Soft-margin errors do not prove inseparability, so a hard-margin fit decides it.
  const separabilityQueue = createRequestQueue("api/fit", {
    onResponse(response) {
      inseparability = response.status === "not_separable" ? response.message : "";
      render();
    },
    onError: () => separabilityQueue.close(),
  });

  return combineCleanups(
    watch(
      // A new view of the same problem needs no new check.
      ({ fit: { result } }) => (result ? pickProblem(result) : [null]),
      ({ fit: { result } }) => {
        clearTimeout(timer);
        if (result && isLinearWithErrors(result) && !isFittingSuspended()) {
          const model = { type: "svm", C: null, kernel: { type: "linear" } };
          timer = setTimeout(
            () => separabilityQueue.enqueue({ body: { ...buildFitBody(result.state), model, scale: "symmetric" } }),
            DEBOUNCE_MS,
          );
        } else {
          separabilityQueue.close();
          inseparability = "";
        }
      },
    ),
    watch(
      ({ state }) => [state.model.learner, state.model.kernel, state.lesson],
      () => dismiss(""),
    ),
    watch(({ state, fit }) => [fit, state.display, state.points.length, state.panel], render),
    () => clearTimeout(timer),
    separabilityQueue.close,
  );
}

/** Check my answer: a student types α, or w and w0, and learns which condition fails where. */

import { listLabels } from "../board/annotations.js";
import { setOverlay } from "../board/overlays.js";
import { pickProblem } from "../core/fit-request.js";
import { formatBriefPoint } from "../core/formula.js";
import { applyNotation, createTranslator, formatSubscript } from "../core/i18n.js";
import { LIMITS } from "../core/manifest.js";
import { createRequestQueue } from "../core/network.js";
import { parseReal } from "../core/numbers.js";
import { buildSliceSpec, getBoardPosition, pickSlice } from "../core/slice.js";
import { getFit, getPanelSettings, getSession, getState, setDisplay, setPanelSettings, watch } from "../core/store.js";
import { createButton, createSegmentedControl, setValidationError } from "../ui/controls.js";
import { combineCleanups, h, loadStyles, setChildren, setText } from "../ui/dom.js";
import { createClassIcon } from "../ui/theme.js";
import { buildMachineRequest, createMachinePicker, getPositiveClass, linkPoints } from "./machine.js";
import { renderBlock, renderFormula } from "./typeset.js";

/** @import { Polyline } from "../core/fit-response.js" */
/** @import { Overlay } from "../core/overlay-types.js" */

loadStyles(new URL("./solution.css", import.meta.url));

const t = createTranslator("check");

const MAX_FIELDS = 200;
const LEARNERS = ["svm", "nu_svm"];
const FAILURES = ["negative", "above_C", "constraint", "short", "slackness", "slackness_C"];

/** @typedef {"alpha" | "w"} Kind */
/**
 * @typedef {object} CheckResponse
 * @property {string} status
 * @property {string} [message]
 * @property {string[] | null} [features]
 * @property {string} [verdict]
 * @property {(import("./typeset.js").Prose & {condition: string})[]} [findings]
 * @property {Record<"boundary" | "plus" | "minus", Polyline[]>} [lines]
 * @property {Polyline} [curve]
 */

/** @typedef {{alpha?: string[], w?: string[], w0: string | null}} Answer The `answer` of /api/check. */

/** @type {((answer: Answer) => unknown) | null} */
let answerListener = null;

/**
 * Call `listener` with each answer that the student submits, or remove the listener with null.
 * @param {typeof answerListener} listener
 */
export function setAnswerListener(listener) {
  answerListener = listener;
  document.documentElement.classList.toggle("with-answer-listener", listener !== null);
}

/** What has been typed is in the state, so that a reload keeps it. Each kind of answer has its own w₀. */
function getTypedAnswer() {
  const saved = getPanelSettings("check", { kind: "alpha", alpha: [""], w: [""], w0: "", otherW0: "" });
  const toStrings = (/** @type {unknown[]} */ list) => list.map((text) => (typeof text === "string" ? text : ""));
  /** @type {Kind} */
  const kind = saved.kind === "w" ? "w" : "alpha";
  return { kind, alpha: toStrings(saved.alpha), w: toStrings(saved.w), w0: saved.w0, otherW0: saved.otherW0 };
}

/** @type {(feedback: CheckResponse, training: number[]) => Overlay} */
function buildOverlay({ lines, curve, findings = [] }, training) {
  const state = getState();
  const { points } = state;
  const isNumbered = listLabels({ state, session: getSession(), fit: getFit() }).length > 0;
  const failing = findings.filter(({ condition }) => FAILURES.includes(condition));
  const indices = new Set(failing.map(({ point }) => training[point ?? -1]).filter((index) => points[index]));
  return {
    lines: [
      { paths: lines?.boundary ?? (curve ? [curve] : []), label: t("yours"), width: 3 },
      { paths: lines ? [...lines.plus, ...lines.minus] : [], dash: "dot", width: 1.5 },
    ],
    markers: [...indices].map((index) => ({
      position: [...getBoardPosition(state, points[index]), 0].slice(0, 2),
      colour: "danger",
      text: isNumbered ? undefined : String(index + 1),
    })),
  };
}

/** @param {HTMLElement} element */
export function mount(element) {
  /** @type {string[] | null | undefined} */
  let features;
  /** @type {number[]} */
  let training = [];
  /** @type {HTMLInputElement[]} */
  let inputs = [];
  let [isSubmitted, layout] = [false, ""];

  const { exercise } = getState();
  const picker = createMachinePicker();
  const kind = createSegmentedControl({
    label: t("kind"),
    options: /** @type {[Kind, string][]} */ ([
      ["alpha", t("alpha")],
      ["w", t("w")],
    ]),
    onChange: (value) => save({ kind: value, w0: getTypedAnswer().otherW0, otherW0: getTypedAnswer().w0 }),
  });
  const note = h("p", { class: "note" });
  const fields = h("div", { class: "answer-fields" });
  const feedback = h("div", { class: "stack typeset", role: "status" });
  const highlightSelection = linkPoints(feedback, () => training);
  const toggle = createButton("", () => setDisplay({ hidden: !getState().display.hidden }));
  const clear = createButton(t("clear"), () => save({ [getTypedAnswer().kind]: [], w0: "" }));
  const submitButton = h("button", { class: "button primary" }, t("check"));
  const form = h(
    "form",
    { class: "stack", onsubmit: submit },
    fields,
    h("div", { class: "row" }, submitButton, clear, (!exercise || exercise.allowsReveal) && toggle),
  );
  const introduction = exercise ? h("p", { class: "hint" }, t("format")) : [h("p", null, t("intro")), picker.element];
  setChildren(element, introduction, kind.element, note, form, feedback);

  /** @param {Record<string, unknown>} patch */
  function save(patch) {
    isSubmitted = false;
    setPanelSettings("check", patch);
  }

  /** @type {(name: string, description: import("../ui/dom.js").Child) => HTMLElement} */
  function createField(name, description) {
    const input = h("input", {
      type: "text",
      class: "number",
      maxlength: LIMITS.numberLength,
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: "false",
      "aria-label": name,
      oninput() {
        setValidationError(input, "");
        const texts = inputs.map(({ value }) => value);
        save({ w0: texts.pop(), [getTypedAnswer().kind]: texts });
      },
    });
    inputs.push(input);
    return h("label", null, h("var", null, `${name} =`), input, h("span", { class: "muted" }, description));
  }

  /** Return why no answer can be typed, or "". */
  function getBlockingMessage() {
    if (!LEARNERS.includes(getState().model.learner)) return t("onlySvm");
    if (getTypedAnswer().kind === "w") return features === null ? t("noWeights") : "";
    return training.length > MAX_FIELDS ? t("tooMany", { limit: MAX_FIELDS }) : "";
  }

  function drawFields() {
    const [state, answer] = [getState(), getTypedAnswer()];
    kind.set(answer.kind);
    const remarks = [state.model.learner === "nu_svm" && t("nu"), state.scale !== "none" && !exercise && t("scaled")];
    setText(note, getBlockingMessage() || remarks.filter(Boolean).join(" "));
    note.hidden = !note.textContent;
    form.hidden = Boolean(getBlockingMessage()) || features === undefined;
    if (form.hidden) return;
    const points = answer.kind === "alpha" ? training.map((index) => state.points[index]) : [];
    const positive = getPositiveClass(state)?.id;
    const next = JSON.stringify([answer.kind, points, positive, training.length && training.at(-1), features]);
    if (next !== layout) {
      [layout, inputs] = [next, []];
      const multipliers = points.map(({ x, class: id }, row) =>
        createField(`α${formatSubscript(training[row] + 1)}`, [
          createClassIcon(id),
          ` ${formatBriefPoint(x)}, y = ${id === positive ? "+" : "−"}1`,
        ]),
      );
      const weights = (answer.kind === "w" ? (features ?? []) : []).map((name, index) =>
        createField(`w${formatSubscript(index + 1)}`, renderFormula(name)),
      );
      setChildren(
        fields,
        multipliers,
        weights,
        createField(applyNotation("w₀"), answer.kind === "alpha" && t("optional")),
      );
    }
    inputs.forEach((input, index) => {
      const text = index === inputs.length - 1 ? answer.w0 : (answer[answer.kind][index] ?? "");
      if (input.value === text) return;
      input.value = text;
      setValidationError(input, "");
    });
  }

  /** @param {Event} event */
  function submit(event) {
    event.preventDefault();
    const unreadable = inputs.find(({ value }) => value.trim() && parseReal(value) === null);
    if (unreadable) return setValidationError(unreadable, t("unreadable"));
    isSubmitted = true;
    sendRequest();
    answerListener?.(buildAnswer());
  }

  /** @returns {Answer} */
  function buildAnswer() {
    const texts = inputs.map(({ value }) => value.trim());
    const w0 = texts.pop() || (getTypedAnswer().kind === "w" ? "0" : null);
    return { [getTypedAnswer().kind]: texts.map((text) => text || "0"), w0 };
  }

  function sendRequest() {
    const state = getState();
    const request = buildMachineRequest(state);
    training = request.training;
    if (!isSubmitted) renderFeedback({ status: "ok" });
    drawFields();
    if (!LEARNERS.includes(state.model.learner)) return queue.close();
    const answer = isSubmitted ? buildAnswer() : null;
    const view = getSession().visible ?? state.view;
    queue.enqueue({ body: { ...request.body, view, slice: buildSliceSpec(state), answer } });
  }

  /** @param {CheckResponse} answer */
  function renderFeedback(answer) {
    const tone = answer.verdict === "optimal" ? "good" : "warning";
    const resultText = h(
      "p",
      { class: `note ${tone}`, "data-verdict": answer.verdict },
      h("strong", null, answer.message),
    );
    setChildren(feedback, answer.message && resultText, answer.findings?.map(renderBlock));
    if (answer.verdict || getSession().overlays.check)
      setOverlay("check", answer.verdict ? buildOverlay(answer, training) : null);
    highlightSelection();
  }

  const queue = createRequestQueue("api/check", {
    onResponse(/** @type {CheckResponse} */ answer, _request, isCurrent) {
      if (!isCurrent) return;
      if (answer.status === "ok" || answer.status === "need_two_classes") features = answer.features;
      const isNew = answer.verdict && !feedback.childElementCount;
      drawFields();
      renderFeedback(answer);
      if (isNew) feedback.scrollIntoView({ block: "nearest" });
    },
    onError: ({ message }) => renderFeedback({ status: "failed", message }),
  });

  const hidesSolution = !exercise && !getState().display.hidden;
  if (hidesSolution) setDisplay({ hidden: true });
  const { display } = getState();
  return combineCleanups(
    picker.stop,
    watch(
      (snapshot) => [...pickProblem(snapshot), snapshot.state.display.machine, snapshot.state.panels.check],
      () => {
        isSubmitted = false;
        sendRequest();
      },
    ),
    watch(
      (snapshot) => [snapshot.session.visible, ...pickSlice(snapshot)],
      () => isSubmitted && sendRequest(),
    ),
    watch(({ session }) => [session.selected], highlightSelection),
    watch(
      ({ state }) => [state.display.hidden],
      ({ state }) => setText(toggle, t(state.display.hidden ? "show" : "hide")),
    ),
    queue.close,
    () => setOverlay("check", null),
    // A lesson or a file that has replaced the state decides for itself what is hidden.
    () => hidesSolution && getState().display === display && setDisplay({ hidden: false }),
  );
}

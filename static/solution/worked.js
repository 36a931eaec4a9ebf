/** The worked solution, which updates with the board. */

import { pickProblem } from "../core/fit-request.js";
import { createTranslator } from "../core/i18n.js";
import { createRequestQueue } from "../core/network.js";
import { getPanelSettings, getState, setDisplay, watch } from "../core/store.js";
import { copyText } from "../ui/clipboard.js";
import { createButton } from "../ui/controls.js";
import { combineCleanups, h, loadStyles, setChildren, setText } from "../ui/dom.js";
import { showToast } from "../ui/toast.js";
import { buildMachineRequest, createMachinePicker, linkPoints } from "./machine.js";
import { renderBlock } from "./typeset.js";

loadStyles(new URL("./solution.css", import.meta.url));

const t = createTranslator("worked");

/**
 * @typedef {object} Step
 * @property {string} id
 * @property {string} title
 * @property {boolean} secret
 * @property {string} document
 * @property {import("./typeset.js").Block[]} blocks
 */
/** @typedef {{message?: string, notes: {message: string}[], steps: Step[]}} Explanation */

/** A step's element. It redraws only the blocks that changed, which keeps scrolling and focus where they were. */
function createStepView(/** @type {(text: string) => void} */ copy) {
  /** @type {Step} */
  let step;
  /** @type {string[]} */
  let renderedKeys = [];
  const title = h("h3");
  const copyButton = createButton("LaTeX", () => copy(step.document), { class: "button quiet screen-only" });
  const body = h("div", { class: "step-body" });
  const element = h("section", { class: "step" }, h("div", { class: "row spread" }, title, copyButton), body);

  /** @type {(next: Step, number: number) => void} */
  function render(next, number) {
    step = next;
    element.dataset.step = step.id;
    setText(title, `${number}. ${step.title}`);
    copyButton.ariaLabel = t("copyStep", { title: step.title });
    const keys = step.blocks.map((content) => JSON.stringify(content));
    step.blocks.forEach((content, index) => {
      if (keys[index] === renderedKeys[index]) return;
      const [previous, replacement] = [body.children[index], renderBlock(content)];
      const focused = previous?.contains(document.activeElement) && document.activeElement?.closest("[data-point]");
      if (previous) previous.replaceWith(replacement);
      else body.append(replacement);
      if (focused)
        replacement
          .querySelector(`[data-point="${focused.getAttribute("data-point")}"] th`)
          ?.querySelector("button")
          ?.focus();
    });
    while (body.children.length > keys.length) body.lastElementChild?.remove();
    renderedKeys = keys;
  }

  return { element, render };
}

/** @param {HTMLElement} element */
export function mount(element) {
  /** @type {Explanation} */
  let explanation = { notes: [], steps: [] };
  /** @type {number[]} */
  let training = [];
  /** @type {Map<string, ReturnType<typeof createStepView>>} By id, so that elements are reused when steps are added. */
  const views = new Map();
  let revealedCount = 0;
  /** The step to scroll to once it is drawn. */
  let scrollTarget = "";

  const picker = createMachinePicker();
  const messages = h("div", { class: "stack", role: "status" });
  const steps = h("div", { class: "steps typeset derived" });
  const source = h("textarea", { readonly: true, hidden: true, rows: 6, "aria-label": "LaTeX" });
  const contents = h("select", { "aria-label": t("go"), onchange: () => scrollToStep(contents.value) });
  const revealBar = h(
    "div",
    { class: "note row screen-only" },
    t("hidden"),
    createButton(t("next"), revealNext, { class: "button primary" }),
    createButton(t("reveal"), () => setDisplay({ hidden: false })),
  );
  const highlightSelection = linkPoints(steps, () => training);
  const copyAll = () =>
    copy(
      listShownSteps()
        .map((step) => step.document)
        .join("\n\n"),
    );
  const tools = h(
    "div",
    { class: "row screen-only" },
    contents,
    createButton(t("copy"), copyAll),
    createButton(t("print"), () => print()),
  );
  setChildren(element, tools, source, picker.element, messages, steps, revealBar);

  function listShownSteps() {
    const firstSecret = explanation.steps.findIndex(({ secret }) => secret);
    const isHidden = getState().display.hidden && firstSecret >= 0;
    return isHidden ? explanation.steps.slice(0, firstSecret + revealedCount) : explanation.steps;
  }

  function revealNext() {
    scrollTarget = explanation.steps[listShownSteps().length].id;
    revealedCount += 1;
    if (listShownSteps().length === explanation.steps.length) setDisplay({ hidden: false });
    else draw();
  }

  /** @param {string} text */
  async function copy(text) {
    const previousFocus = /** @type {HTMLElement} */ (document.activeElement);
    source.hidden = await copyText(text, () => Object.assign(source, { hidden: false, value: text }));
    if (source.hidden) previousFocus.focus({ preventScroll: true });
    else source.scrollIntoView({ block: "center" });
    showToast(t(source.hidden ? "copied" : "uncopied"));
  }

  /** @param {string} id */
  function scrollToStep(id) {
    contents.value = "";
    const view = views.get(id);
    const panel = element.closest("#panel");
    // On a phone the page scrolls instead of the panel, and opening a lesson must not scroll its text out of view.
    if (!view || !panel || (id === scrollTarget && !revealedCount && panel.scrollHeight <= panel.clientHeight)) return;
    view.element.scrollIntoView({ block: "start" });
  }

  function draw() {
    const shown = listShownSteps();
    const titles = shown.map(({ id, title }, index) => [id, `${index + 1}. ${title}`]);
    if (contents.dataset.titles !== String(titles)) {
      contents.dataset.titles = String(titles);
      setChildren(
        contents,
        [["", t("go")], ...titles].map(([value, text]) => h("option", { value }, text)),
      );
    }
    for (const [id, view] of views) {
      if (shown.some((step) => step.id === id)) continue;
      view.element.remove();
      views.delete(id);
    }
    shown.forEach((step, index) => {
      const view = views.get(step.id) ?? createStepView(copy);
      views.set(step.id, view);
      if (steps.children[index] !== view.element) steps.insertBefore(view.element, steps.children[index] ?? null);
      view.render(step, index + 1);
    });
    tools.hidden = !shown.length;
    revealBar.hidden = shown.length === explanation.steps.length;
    const noteMessages = revealBar.hidden ? explanation.notes.map(({ message }) => message) : [];
    const notes = [explanation.message, ...noteMessages].filter(Boolean);
    if (messages.textContent !== notes.join("")) {
      setChildren(
        messages,
        notes.map((text) => h("p", { class: "note warning" }, text)),
      );
    }
    messages.hidden = !notes.length;
    highlightSelection();
    if (scrollTarget && shown.length && element.dataset.current === "true") {
      scrollToStep(scrollTarget);
      scrollTarget = "";
    }
  }

  const queue = createRequestQueue("api/explain", {
    onResponse(response, /** @type {{body: unknown, training: number[]}} */ request, isCurrent) {
      [explanation, training] = [response, request.training];
      element.dataset.current = String(isCurrent);
      draw();
    },
    onError({ message }) {
      explanation = { message, notes: [], steps: [] };
      draw();
    },
  });

  return combineCleanups(
    picker.stop,
    queue.close,
    watch(
      (snapshot) => [...pickProblem(snapshot), snapshot.state.display.machine, snapshot.session.selected],
      ({ state, session }) => {
        const request = buildMachineRequest(state);
        const row = request.training.indexOf(session.selected ?? -1);
        element.dataset.current = "false";
        queue.enqueue({ ...request, body: { ...request.body, selected: row < 0 ? null : row } });
        highlightSelection();
      },
    ),
    watch(
      ({ state }) => [state.display.hidden],
      () => {
        draw();
        revealedCount = 0;
      },
    ),
    watch(
      ({ state }) => [state.panels.worked],
      () => {
        scrollTarget = getPanelSettings("worked", { step: "" }).step;
        draw();
      },
    ),
  );
}

/** The buttons by the board: classes, tools, history and zoom. */

import { buildClearPatch } from "../core/dataset.js";
import { isEmbedded } from "../core/embedding.js";
import { createTranslator } from "../core/i18n.js";
import { isSlice } from "../core/slice.js";
import { createInitialState } from "../core/state.js";
import { canRedo, canUndo, getSession, getState, redo, setSession, undo, updateState, watch } from "../core/store.js";
import { hasTargetColours, isClassification } from "../core/task.js";
import { createButton } from "../ui/controls.js";
import { combineCleanups, h, setChildren } from "../ui/dom.js";
import { createIcon } from "../ui/icons.js";
import { createClassIcon } from "../ui/theme.js";
import { fitView, getActiveTarget, zoomBy } from "./edits.js";
import { createTargetField } from "./target-field.js";

const t = createTranslator("toolbar");

const TOOLS = /** @type {const} */ (["select", "erase", "spray", "probe"]);

/** Until the user asks for more, the eraser is the only tool, beside "select" on a slice. */
let showsAllTools = false;

/** @type {(name: typeof TOOLS[number] | "undo" | "redo" | "clear", onclick: () => void) => HTMLButtonElement} */
const createToolButton = (name, onclick) =>
  createButton([createIcon(name), h("span", null, t(name))], onclick, { class: "tool", id: name, title: t(name) });

/** @param {number} activeClassId */
const chooseClass = (activeClassId) =>
  setSession({ activeClassId, tool: getSession().tool === "spray" ? "spray" : "add", probe: null });

const getDefaultTool = () => (isSlice(getState()) ? "select" : "add");

function clearBoard() {
  // An empty slice is of no use, so the board becomes the plane.
  const { dimension, axes, view, slice } = createInitialState();
  updateState({ points: [], ...buildClearPatch(), ...(isSlice(getState()) && { dimension, axes, view, slice }) });
  setSession({ probe: null, tool: getSession().tool === "spray" ? "spray" : "add" });
}

/**
 * List the buttons that add points: one per class, or a single one where points have no class.
 * @param {import("../core/state.js").State} state
 */
function listAddButtons(state) {
  if (isClassification(state))
    return state.classes.map(({ id, name }) => ({ id, shape: id, name, label: t("add", { name }) }));
  return [{ id: state.classes[0].id, shape: 0, name: t("point"), label: t("addPoints") }];
}

/** @param {HTMLElement} element */
export function mountToolbar(element) {
  const classes = h("div", { class: "classes" });
  const targetField = createTargetField(t("target"), (activeTarget) => setSession({ activeTarget }));
  targetField.element.id = "new-target";
  const tools = TOOLS.map((name) =>
    createToolButton(name, () =>
      setSession({ tool: getSession().tool === name ? getDefaultTool() : name, probe: null, selected: null }),
    ),
  );
  const moreButton = createButton([createIcon("more"), h("span", null, t("more"))], showAllTools, {
    class: "tool",
    id: "more-tools",
    "aria-label": t("moreTools"),
  });
  const rareTools = tools.slice(2);
  for (const tool of rareTools) tool.hidden = !showsAllTools;
  moreButton.hidden = showsAllTools || isEmbedded();
  function showAllTools() {
    showsAllTools = moreButton.hidden = true;
    for (const tool of rareTools) tool.hidden = false;
    rareTools[0].focus();
  }
  const history = [
    createToolButton("undo", undo),
    createToolButton("redo", redo),
    createToolButton("clear", clearBoard),
  ];
  Object.assign(element, { role: "group", ariaLabel: t("tools") });
  setChildren(
    element,
    classes,
    targetField.element,
    h("div", { class: "tools" }, tools, moreButton),
    h("div", { class: "history" }, history),
  );

  return combineCleanups(
    watch(
      ({ state }) => [hasTargetColours(state) && getActiveTarget()],
      ({ state }) => {
        targetField.element.hidden = !hasTargetColours(state);
        if (hasTargetColours(state)) targetField.set(getActiveTarget());
      },
    ),
    watch(
      ({ state }) => [state.classes, state.task],
      ({ state }) => {
        const buttons = listAddButtons(state).map(({ id, shape, name, label }) =>
          createButton([createClassIcon(shape), h("span", null, name)], () => chooseClass(id), {
            class: "tool class",
            "data-class": id,
            "aria-label": label,
            title: name,
            style: `--tool: var(--class-${shape})`,
          }),
        );
        classes.classList.toggle("many", buttons.length > 2);
        classes.classList.toggle(
          "wordy",
          listAddButtons(state).some(({ name }) => name.length > 5),
        );
        setChildren(classes, buttons);
      },
    ),
    watch(
      ({ state, session }) => [
        state.classes,
        state.task,
        isSlice(state),
        session.tool,
        session.activeClassId,
        canUndo(),
        canRedo(),
        !state.points.length,
      ],
      ({ state, session }) => {
        const isAdding = session.tool === "add" || session.tool === "spray";
        listAddButtons(state).forEach(({ id }, index, { length }) => {
          classes.children[index].ariaPressed = String(isAdding && (length === 1 || id === session.activeClassId));
        });
        tools[0].hidden = !isSlice(state);
        for (const item of tools) item.ariaPressed = String(item.id === session.tool);
        [canUndo(), canRedo(), state.points.length > 0].forEach((isEnabled, index) => {
          history[index].disabled = !isEnabled;
        });
      },
    ),
  );
}

/** @param {HTMLElement} element */
export function mountZoom(element) {
  /** @type {(name: "plus" | "minus" | "fit", onclick: () => void) => HTMLElement} */
  const createZoomButton = (name, onclick) =>
    createButton(createIcon(name), onclick, { class: "button icon", "aria-label": t(name), title: t(name) });
  setChildren(
    element,
    createZoomButton("plus", () => zoomBy(1.5)),
    createZoomButton("minus", () => zoomBy(1 / 1.5)),
    createZoomButton("fit", fitView),
  );
  return combineCleanups();
}

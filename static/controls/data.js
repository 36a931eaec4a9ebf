/** The controls for held-out points, the classes and the inputs. */

import { createClass, getNextSeed } from "../core/dataset.js";
import { getExampleName, getScaleName } from "../core/display-names.js";
import { createTranslator } from "../core/i18n.js";
import { LIMITS, SCALES } from "../core/manifest.js";
import { toNumber } from "../core/numbers.js";
import { isValidationSet } from "../core/selection.js";
import { getState, openPanel, setSession, updateState } from "../core/store.js";
import { buildRowsPatch, mergeTestRows, removeTestRows } from "../core/table.js";
import {
  createButton,
  createDropdown,
  createLabelledField,
  createSegmentedControl,
  createSlider,
  listLinearStops,
  setValidationError,
} from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { createIcon } from "../ui/icons.js";
import { createClassIcon } from "../ui/theme.js";
import { hasColumns } from "./columns.js";
import { setAtPath } from "./form.js";
import { drawTestPoints, setDimension, splitPoints } from "./samples.js";

/** @import { ControlBuilder } from "./form.js" */

const t = createTranslator("data");

/** @type {ControlBuilder} */
export function buildTestControls(binder) {
  const share = createSlider({
    label: t("share"),
    stops: listLinearStops(5, 90, 5),
    onChange: (value, gesture) => splitPoints({ ...getState().split, share: toNumber(value) / 100 }, gesture),
  });
  const split = () => splitPoints({ ...getState().split, seed: getNextSeed(getState().split.seed) });
  const drawButton = createButton("", drawTestPoints, { id: "fresh" });
  const importButton = createButton(t("importTest"), () => {
    setSession({ importsTestSet: true });
    openPanel("import");
  });
  const discardButton = createButton("", () => updateState(buildRowsPatch(getState(), removeTestRows)));
  binder.watchValue(
    ({ state }) => t(isValidationSet(state) ? "validationDiscard" : "discard"),
    (label) => discardButton.replaceChildren(label),
  );
  const testActions = h(
    "div",
    { class: "part" },
    binder.createText("hint", ({ state }) =>
      t(isValidationSet(state) ? "validationHeld" : "held", { count: state.points.filter(({ test }) => test).length }),
    ),
    h(
      "div",
      { class: "row" },
      createButton(t("merge"), () => updateState(buildRowsPatch(getState(), mergeTestRows))),
      discardButton,
    ),
  );
  binder.watchValue(({ state }) => Number((100 * state.split.share).toPrecision(12)), share.set);
  binder.watchValue(
    ({ state }) => state.points.some(({ test }) => test),
    (hasTestPoints) => testActions.toggleAttribute("hidden", !hasTestPoints),
  );
  binder.watchValue(
    ({ state }) => state.generator.shape,
    (shape) =>
      Object.assign(drawButton, { hidden: shape === "xor", textContent: t("fresh", { shape: getExampleName(shape) }) }),
  );
  return [
    share.element,
    h("div", { class: "row" }, createButton(t("split"), split), drawButton, importButton),
    testActions,
  ];
}

function addClass() {
  const { classes } = getState();
  const added = createClass(classes);
  updateState({ classes: [...classes, added] });
  setSession({ activeClassId: added.id, tool: "add" });
}

/** @param {number} id */
function removeClass(id) {
  const state = getState();
  updateState({
    classes: state.classes.filter((item) => item.id !== id),
    ...buildRowsPatch(state, (rows) => rows.filter((row) => row.class !== id)),
  });
}

/** @type {ControlBuilder} */
function buildClassList(binder, { classes }) {
  const rows = classes.map(({ id }, index) => {
    const input = h("input", {
      type: "text",
      maxlength: LIMITS.labelLength,
      "aria-label": t("name", { number: index + 1 }),
    });
    const remove = createButton(createIcon("close"), () => removeClass(id), {
      class: "index",
      hidden: classes.length === 2,
    });
    input.oninput = () => setValidationError(input, "");
    input.onchange = () => {
      const name = input.value.trim();
      const isDuplicate = getState().classes.some((other) => other.id !== id && other.name === name);
      if (!name || isDuplicate) setValidationError(input, t("taken"));
      else setAtPath(`classes.${index}.name`, name);
    };
    binder.watchValue(
      ({ state }) => state.classes[index]?.name ?? "",
      (name) => {
        input.value = name;
        remove.ariaLabel = t("removeClass", { name });
      },
    );
    return h("div", { class: "class-row" }, createClassIcon(id), input, remove);
  });
  return [
    rows,
    createButton([createIcon("plus"), t("addClass")], addClass, {
      "aria-label": t("addClass"),
      disabled: classes.length === LIMITS.classes,
    }),
  ];
}

/** @type {ControlBuilder} */
export const buildClassControls = (binder) =>
  binder.createSection(({ classes }) => [String(classes.map(({ id }) => id))], buildClassList);

/** @type {ControlBuilder} */
export function buildInputControls(binder) {
  const dimension = createSegmentedControl({
    label: t("dimension"),
    options: [
      ["2", t("plane")],
      ["1", t("line")],
    ],
    onChange: (value) => setDimension(Number(value)),
  });
  const scale = createDropdown({
    label: t("scale"),
    options: SCALES.map((item) => [item, getScaleName({ scale: item })]),
    onChange: (item) => setAtPath("scale", item),
  });
  binder.watchValue(({ state }) => (state.dimension === 1 ? "1" : "2"), dimension.set);
  // On a board with columns, the features that are ticked decide the dimension.
  binder.watchValue(
    ({ state }) => hasColumns(state),
    (isHidden) => dimension.element.toggleAttribute("hidden", isHidden),
  );
  return [dimension.element, createLabelledField(t("scale"), binder.bindControl("scale", scale))];
}

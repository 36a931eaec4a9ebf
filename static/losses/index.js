/** The panel of losses against y·g or t − g. It reads the board's own fit, so it follows a drag with no request. */

import { getShownResult } from "../core/fit-response.js";
import { createTranslator, formatEquation, formatNumber } from "../core/i18n.js";
import { clamp } from "../core/numbers.js";
import { getPanelSettings, getSession, getState, selectPoint, setPanelSettings, watch } from "../core/store.js";
import { isClassification } from "../core/task.js";
import { createMachinePicker, getPositiveClass } from "../solution/machine.js";
import { createCheckbox } from "../ui/controls.js";
import { combineCleanups, h, loadStyles, setChildren, setText } from "../ui/dom.js";
import { createDataTable } from "../ui/table.js";
import { checkSolutionVisible, checkTrainable, createNotice } from "../views/preconditions.js";
import { createCurveSample, createSvgChart } from "../views/svg-chart.js";
import { buildLossPlot } from "./chart.js";
import { createHullSection } from "./hulls.js";
import { getLossFamily, listLossPoints } from "./losses.js";

/** @import { Snapshot } from "../core/store.js" */
/** @import { Loss, LossPoint } from "./losses.js" */

loadStyles(new URL("./losses.css", import.meta.url));

const t = createTranslator("losses");

/** @type {Record<string, number>} */
const KEY_OFFSETS = { ArrowLeft: -1, ArrowRight: 1 };

/**
 * @param {Loss[]} losses
 * @param {LossPoint[]} points
 * @param {Loss | undefined} own The learner's loss.
 * @param {LossPoint | undefined} selected
 */
function createTotalsTable(losses, points, own, selected) {
  const rows = losses.map(({ name, formula: text }) => {
    const total = points.reduce((sum, point) => sum + point.weight * point.losses[name], 0);
    const formula = h("span", { class: "loss-formula" }, text);
    return h(
      "tr",
      { "data-loss": name, "aria-current": name === own?.name ? "true" : null },
      h("th", { scope: "row" }, createCurveSample(name), t(name), " ", formula),
      selected && h("td", null, formatNumber(selected.losses[name], 3)),
      h("td", null, formatNumber(total)),
    );
  });
  return createDataTable(
    [
      t("loss"),
      ...(selected ? [t("point", { number: selected.index + 1 })] : []),
      t(points.some(({ weight }) => weight !== 1) ? "weightedTotal" : "total"),
    ],
    rows,
  );
}

/** @param {HTMLElement} element */
export function mount(element) {
  /** @type {LossPoint[]} */
  let points = [];
  const [picker, hulls] = [createMachinePicker(), isClassification(getState()) ? createHullSection() : null];
  const [noticeHost, table] = [h("div", { role: "status" }), h("div", { class: "loss-totals" })];
  const reading = h("p", { class: "hint", "aria-live": "polite" });
  const zoom = createCheckbox({ label: t("zoom"), onChange: (zoomed) => setPanelSettings("losses", { zoomed }) });
  const chart = createSvgChart(
    { class: "loss-chart", tabindex: 0, "aria-label": t("chart", { axis: getLossFamily(getState()).axis }), onkeydown },
    (argument) => {
      const distances = points.map((point) => Math.abs(point.argument - argument));
      selectLossPoint(distances.indexOf(Math.min(...distances)));
    },
  );
  const content = h(
    "div",
    { class: "stack" },
    chart.element,
    h("div", { class: "row spread" }, reading, zoom.element),
    table,
  );

  /** @param {number} position In `points`. */
  function selectLossPoint(position) {
    const index = points[clamp(position, 0, points.length - 1)]?.index;
    if (index < getState().points.length) selectPoint(index);
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (!KEY_OFFSETS[event.key] || event.altKey) return;
    event.preventDefault();
    selectLossPoint(points.findIndex(({ index }) => index === getSession().selected) + KEY_OFFSETS[event.key]);
  }

  /** @param {Snapshot} snapshot */
  function draw({ state, session, fit }) {
    const result = fit.result?.state.task === state.task ? getShownResult({ state, fit }) : null;
    const failure = result ? "" : fit.message || fit.result?.response.message;
    const notice = checkSolutionVisible(state) ?? checkTrainable(state) ?? (failure ? createNotice(failure) : null);
    // An unchanged notice keeps its buttons, and so the focus.
    if (notice?.textContent !== noticeHost.textContent) setChildren(noticeHost, notice);
    const machines = result?.response.machines ?? [];
    const machine = machines.find(({ positive }) => positive === getPositiveClass(state)?.name) ?? machines.at(0);
    points = result && machine && !notice ? listLossPoints(result, machine) : [];
    noticeHost.hidden = !notice;
    content.hidden = !points.length;
    content.classList.toggle("stale", Boolean(fit.isStale));
    hulls?.element.toggleAttribute("hidden", state.display.hidden);

    const family = getLossFamily(result?.state ?? state);
    const own = family.losses.find(({ learners }) => learners.includes(result?.state.model.learner ?? ""));
    const selected = points.find(({ index }) => index === session.selected);
    const { zoomed } = getPanelSettings("losses", { zoomed: false });
    zoom.set(zoomed);
    const [low, high] = family.minRanges?.[0] ?? [];
    const isInRange = points.every(({ argument }) => argument >= low && argument <= high);
    zoom.element.hidden = !family.minRanges || (isInRange && !zoomed);
    const equation = selected && formatEquation(family.axis, selected.argument);
    setText(reading, selected ? `${t("point", { number: selected.index + 1 })}: ${equation}` : t("select"));
    setChildren(table, createTotalsTable(family.losses, points, own, selected));
    const emphasised = own ?? family.losses[family.losses.length - 1];
    chart.draw(buildLossPlot(family, points, { emphasised, selected, isZoomed: zoomed }));
  }

  setChildren(element, picker.element, noticeHost, content, hulls?.element);
  return combineCleanups(
    watch(
      ({ state, session, fit }) => [
        ...[fit.result, fit.isStale, fit.message],
        ...[state.display, state.panels.losses, session.selected, session.theme],
      ],
      draw,
    ),
    picker.stop,
    () => hulls?.stop(),
    chart.destroy,
  );
}

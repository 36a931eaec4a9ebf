/** Cover's curves, a random experiment on top, and whether the board itself is separable. */

import { createTranslator, formatNumber } from "../core/i18n.js";
import { LIMITS } from "../core/manifest.js";
import { clamp } from "../core/numbers.js";
import { getPanelSettings, setPanelSettings, watch } from "../core/store.js";
import { createButton, createSlider, listLinearStops } from "../ui/controls.js";
import { combineCleanups, h, setChildren, setText } from "../ui/dom.js";
import { getColour } from "../ui/theme.js";
import { buildCurve, buildReferenceLine, createCollapsedTable, createStaticChart } from "./curves.js";
import { createExperimentRunner } from "./runner.js";
import { createSeparabilityView } from "./separability.js";

/** @typedef {{d: number, shares: number[]}} Curve */
/** @typedef {{n: number, separable?: number}} Draws */

const t = createTranslator("cover");
const translateValidation = createTranslator("validation");

const MAX_D = 50;
const TRIALS = 200;
const CURVES = [1, 5, 20, 100];
const DASHES = ["dot", "dash", "dashdot", "longdash"];

function getSettings() {
  const { d, seed } = getPanelSettings("cover", { d: 2, seed: 0 });
  return { d: clamp(Math.round(d), 1, MAX_D), seed: clamp(Math.round(seed), 0, LIMITS.seed) };
}

/** @param {HTMLElement} element */
export function mount(element) {
  const board = createSeparabilityView();
  const [plot, table] = [createStaticChart(t("chart")), createCollapsedTable(t("numbers"))];
  const midpointNote = h("p", { class: "note" });
  const dimension = createSlider({
    label: t("features"),
    symbol: "d",
    stops: listLinearStops(1, MAX_D),
    integer: true,
    onChange: (d) => setPanelSettings("cover", { d }),
  });
  const redrawButton = createButton(t("again"), () =>
    setPanelSettings("cover", { seed: (getSettings().seed + 1) % LIMITS.seed }),
  );

  /** @type {(heading: {curves: Curve[], d: number}, lines: any[]) => void} */
  function render({ curves, d }, lines) {
    /** @type {Draws[]} */
    const draws = lines.filter(({ n }) => n);
    const shares = curves.find((item) => item.d === d)?.shares ?? [];
    const observedShares = draws.map(({ separable }) => (separable === undefined ? undefined : separable / TRIALS));
    const formulas = curves.map((item) => {
      const x = item.shares.map((_, index) => (index + 1) / (item.d + 1));
      const rank = CURVES.indexOf(item.d);
      const [token, dash] = item.d === d ? ["accent", "solid"] : [`class-${rank + 3}`, DASHES[rank]];
      return { ...buildCurve(`d = ${item.d}`, x, item.shares, token, dash), mode: "lines" };
    });
    const dots = buildCurve(
      t("random"),
      draws.map(({ n }) => n / (d + 1)),
      observedShares,
      "ink",
    );
    plot.draw([...formulas, { ...dots, mode: "markers", marker: { size: 8, color: getColour("ink") } }], {
      xaxis: { title: { text: "n / (d + 1)" }, range: [0, 4.05], dtick: 1 },
      yaxis: { title: { text: t("share") }, range: [-0.02, 1.04], dtick: 0.25 },
      legend: { orientation: "v", x: 1, xanchor: "right", y: 1, yanchor: "top", bgcolor: getColour("surface") },
      shapes: [buildReferenceLine("x", 2), buildReferenceLine("y", 0.5)],
    });
    const n = 2 * (d + 1);
    const count = draws.find((item) => item.n === n)?.separable;
    const formula = t("half", { d, n, share: shares[n - 1] });
    setText(midpointNote, count === undefined ? formula : `${formula} ${t("found", { count, trials: TRIALS })}`);
    table.set(
      ["n", t("formula"), t("random")],
      draws.map((item, row) => [
        String(item.n),
        formatNumber(shares[item.n - 1]),
        observedShares[row] === undefined ? translateValidation("failed") : formatNumber(observedShares[row]),
      ]),
    );
  }

  const description = h("p", { class: "hint" }, t("about", { trials: TRIALS }));
  const experiment = createExperimentRunner(
    "api/experiments/cover",
    [plot.element, midpointNote, description, table.element],
    render,
  );
  setChildren(
    element,
    board.element,
    h("div", { class: "with-button" }, dimension.element, redrawButton),
    experiment.element,
  );
  return combineCleanups(
    watch(
      () => Object.values(getSettings()),
      () => {
        dimension.set(getSettings().d);
        experiment.request({ ...getSettings(), curves: CURVES, trials: TRIALS });
      },
    ),
    watch(({ session }) => [session.theme, session.projector], experiment.redraw),
    board.stop,
    experiment.close,
    plot.destroy,
  );
}

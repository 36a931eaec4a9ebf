/** The buttons that download an export, and a figure's three formats. */

import { createTranslator } from "../core/i18n.js";
import { sendWithRetry } from "../core/network.js";
import { createButton, createSegmentedControl } from "../ui/controls.js";
import { toImage } from "../ui/plotly.js";
import { showErrorToast } from "../ui/toast.js";
import { downloadBlob } from "./files.js";

/** @import { Figure, Json } from "../ui/plotly.js" */
/** @import { Theme } from "../ui/theme.js" */

const t = createTranslator("export");

export const SLIDE = { width: 1280, height: 720 };
/** The margin above a plot, for its title. */
export const TOP_MARGIN = 60;
const PAGE_MARGIN = 16;

/** @type {Theme} */
let theme = "light";

/** @type {(route: string, body: object, extension?: string) => Promise<void>} */
export const downloadExport = async (route, body, extension = route) =>
  downloadBlob(await (await sendWithRetry(`api/export/${route}`, body)).blob(), extension);

/** @type {(figure: Figure, format: "png" | "svg") => Promise<void>} */
async function exportImage(figure, format) {
  const url = await toImage(figure, { format, ...SLIDE, scale: format === "png" ? 2 : 1 });
  // Browsers cap the length of a data URL, and the security policy forbids fetching one.
  const content = url.slice(url.indexOf(",") + 1);
  const bytes =
    format === "png" ? Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0)) : decodeURIComponent(content);
  downloadBlob(new Blob([bytes], { type: format === "png" ? "image/png" : "image/svg+xml" }), format);
}

/**
 * Return a layout that fills any window: each plot's shape is held by a ratio between its axes instead of by margins.
 * @param {Json} layout Its subplots, if any, are of one size and view.
 */
function buildResponsiveLayout(layout) {
  const { xaxis, yaxis, margin, width, height } = layout;
  /** @type {(pixels: number, axis: Json) => number} */
  const computePixelsPerUnit = (pixels, { range, domain = [0, 1] }) =>
    (pixels * (domain[1] - domain[0])) / (range[1] - range[0]);
  const scaleratio =
    computePixelsPerUnit(height - margin.t - margin.b, yaxis) /
    computePixelsPerUnit(width - margin.l - margin.r, xaxis);
  const axes = Object.keys(layout)
    .filter((name) => /^[xy]axis/.test(name))
    .map((name) => {
      const link = name === "yaxis" ? { scaleanchor: "x", scaleratio } : name === "xaxis" ? {} : { matches: name[0] };
      return [name, { ...layout[name], constrain: "domain", automargin: true, ...link }];
    });
  // Without a title, the top margin holds the subplots' headings.
  const titleFields = layout.title && { title: { ...layout.title, font: { size: 18 } } };
  const legendPosition = { orientation: "h", x: 0.5, xanchor: "center", y: 0, yref: "container", yanchor: "bottom" };
  return {
    ...layout,
    ...titleFields,
    ...Object.fromEntries(axes),
    margin: { l: PAGE_MARGIN, r: PAGE_MARGIN, t: layout.title ? TOP_MARGIN : margin.t, b: PAGE_MARGIN },
    legend: { ...layout.legend, ...legendPosition },
  };
}

/**
 * Create a button that is aria-disabled while `run` is pending, so that it keeps the focus.
 * @param {string} label
 * @param {() => Promise<void>} run
 */
export function createActionButton(label, run) {
  const element = createButton(label, async () => {
    if (element.ariaDisabled) return;
    element.ariaDisabled = "true";
    await run().catch(showErrorToast);
    element.ariaDisabled = null;
  });
  return element;
}

/**
 * Create the buttons for PNG, SVG and HTML.
 * @param {(theme: Theme) => Promise<Figure>} buildFigure At the size of SLIDE.
 * @param {() => string} getTitle For the HTML page.
 */
export const createFigureButtons = (buildFigure, getTitle) => [
  createActionButton("PNG", async () => exportImage(await buildFigure(theme), "png")),
  createActionButton("SVG", async () => exportImage(await buildFigure(theme), "svg")),
  createActionButton(t("html"), async () => {
    const { data, layout } = await buildFigure(theme);
    const title = `MarginLab: ${getTitle()}`.slice(0, 300);
    await downloadExport("html", { data, layout: buildResponsiveLayout(layout), title });
  }),
];

/** Create the choice of every exported figure's theme. */
export const createBackgroundControl = () =>
  createSegmentedControl({
    label: t("background"),
    options: [
      ["light", t("light")],
      ["dark", t("dark")],
    ],
    value: theme,
    onChange: (/** @type {Theme} */ selected) => {
      theme = selected;
    },
  }).element;

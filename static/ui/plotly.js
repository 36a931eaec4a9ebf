/** The Plotly adapter: lazy loading, the page's theme, and text escaping. */

import { getLocaleSetting } from "../core/i18n.js";
import { RequestError } from "../core/network.js";
import { h } from "./dom.js";
import { getColour } from "./theme.js";

/** @typedef {Record<string, any>} Json */
/** @typedef {{data: Json[], layout: Json}} Figure */

export const FONT_FAMILY = 'system-ui, "Segoe UI", Roboto, sans-serif';
const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false };

/** @type {Promise<any> | undefined} */
let loading;

let getPlotlyUrl = async () => document.documentElement.dataset.plotly;

/**
 * Load Plotly from the URL that `getUrl` resolves to, for a page that has no server.
 * @param {() => Promise<string>} getUrl
 */
export function setPlotlySource(getUrl) {
  getPlotlyUrl = getUrl;
}

/** Plotly is large, so it loads while the page is already in use. */
function loadPlotly() {
  loading ??= getPlotlyUrl()
    .then((src) => new Promise((onload, onerror) => document.head.append(h("script", { src, onload, onerror }))))
    .then(
      () => Reflect.get(window, "Plotly"),
      () => {
        loading = undefined;
        throw new RequestError(0);
      },
    );
  return loading;
}

/**
 * Escape user text for a name, title or label: Plotly interprets tags, $…$ and %{…} in them.
 * @param {string} text
 */
export const escapePlotlyText = (text) => text.replace(/[&<>$%]/g, (character) => `&#${character.charCodeAt(0)};`);

/** @type {(base: Json, overrides: Json) => Json} */
function mergeDeep(base, overrides) {
  const result = { ...base };
  for (const [key, value] of Object.entries(overrides)) {
    result[key] = value?.constructor === Object ? mergeDeep(base[key] ?? {}, value) : value;
  }
  return result;
}

/**
 * Merge `layout` over the page's colours, font and decimal separator.
 * @param {Json} layout
 * @param {"light" | "dark"} [theme] The page's by default.
 */
export function applyLayoutTheme(layout, theme) {
  const axis = {
    gridcolor: getColour("grid", theme),
    zerolinecolor: getColour("line-strong", theme),
    linecolor: getColour("line-strong", theme),
    tickfont: { color: getColour("muted", theme) },
    automargin: true,
  };
  const sceneAxis = { gridcolor: getColour("line", theme), showbackground: false };
  const axes = ["xaxis", "yaxis", ...Object.keys(layout).filter((key) => /^[xy]axis/.test(key))];
  const projector = document.documentElement.classList.contains("projector");
  const base = {
    font: {
      family: FONT_FAMILY,
      size: projector ? 18 : 12,
      color: getColour("ink", theme),
    },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    separators: `${getLocaleSetting("decimalSeparator")}\u202f`,
    margin: { l: 48, r: 12, t: 12, b: 40 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    ...Object.fromEntries(axes.map((name) => [name, axis])),
    ...(layout.scene && { scene: { xaxis: sceneAxis, yaxis: sceneAxis, zaxis: sceneAxis } }),
  };
  return mergeDeep(base, layout);
}

/**
 * A themed chart that fills `element`, whose size CSS decides, and follows that size.
 * @param {HTMLElement} element
 * @param {Json} [config] Plotly's configuration.
 */
export function createChart(element, config = {}) {
  /** @type {any} */
  let Plotly;
  /** @type {Figure | undefined} */
  let figure;
  /** @type {[string, (event: any) => void][]} */
  const handlers = [];
  let size = "";

  async function render() {
    Plotly ??= await loadPlotly();
    if (!figure) return;
    const width = figure.layout.width ?? element.clientWidth;
    const height = figure.layout.height ?? element.clientHeight;
    if (!width || !height) return;
    size = `${width} ${height}`;
    const layout = applyLayoutTheme({ ...figure.layout, width, height });
    await Plotly.react(element, figure.data, layout, { ...CONFIG, ...config });
    for (const handler of handlers.splice(0)) /** @type {any} */ (element).on?.(...handler);
  }

  const resizeObserver = new ResizeObserver(() => {
    if (figure && size !== `${element.clientWidth} ${element.clientHeight}`) render();
  });
  resizeObserver.observe(element);

  return {
    /** @type {(data: Json[], layout?: Json) => Promise<void>} */
    draw(data, layout = {}) {
      figure = { data, layout };
      return render();
    },
    /**
     * Listen to one of Plotly's events; call this before drawing.
     * @type {(name: string, handler: (event: any) => void) => void}
     */
    on(name, handler) {
      handlers.push([name, handler]);
    },
    destroy() {
      figure = undefined;
      resizeObserver.disconnect();
      Plotly?.purge(element);
    },
  };
}

/**
 * A figure as a data URL.
 * @param {Figure} figure
 * @param {{format: "png" | "svg", width: number, height: number, scale?: number}} options
 * @returns {Promise<string>}
 */
export const toImage = async (figure, options) => (await loadPlotly()).toImage(figure, options);

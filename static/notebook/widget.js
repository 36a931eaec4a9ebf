/**
 * The anywidget module, which runs in the notebook's own window and so imports nothing. It puts the page in an iframe,
 * which isolates its styles, keys and module state, and relays its requests to the kernel.
 */

/** @import { State } from "../core/state.js" */
/**
 * @typedef {object} BoardDocument What the kernel knows of the board.
 * @property {{points: any[][], labels?: string[], classes?: string[], targets?: any[], model: any, scale: string}} problem
 *   For /api/fit.
 * @property {number} dimension
 * @property {string[]} axes
 * @property {Partial<State["slice"]> | null} [slice] The slice to start with, above two features.
 * @property {State | null} state The page's state, from which the other fields derive. null until the first edit.
 */
/** @typedef {{status: number, headers: Record<string, string>, content: DataView<ArrayBuffer>}} KernelResponse */
/** @typedef {(path: string, body?: string, language?: string) => Promise<KernelResponse>} SendRequest */
/**
 * @typedef {object} Host What the page in the iframe finds as `frameElement.marginlabHost`.
 * @property {SendRequest} sendRequest
 * @property {() => Promise<string>} getPlotlyUrl
 * @property {() => BoardDocument} getDocument
 * @property {(boardDocument: BoardDocument) => void} setDocument
 * @property {() => "light" | "dark" | null} getTheme null if the notebook does not declare one.
 * @property {() => void} [onDocumentChange] Set by the page, each time that the iframe loads.
 * @property {() => void} [onThemeChange]
 */
/**
 * @typedef {object} WidgetModel
 * @property {(name: string) => any} get
 * @property {(name: string, value: unknown) => void} set
 * @property {() => void} save_changes
 * @property {(content: unknown, callbacks: undefined, buffers: ArrayBuffer[]) => void} send
 * @property {(event: string, listener: (...details: any[]) => void) => void} on
 * @property {(event: string, listener: (...details: any[]) => void) => void} off
 */

const HEIGHT_PX = 500;
const THEME_ATTRIBUTE = "data-jp-theme-light";
/** @type {Record<string, string>} */
const MEDIA_TYPES = { js: "text/javascript", css: "text/css", svg: "image/svg+xml" };

// anywidget evaluates this module once per widget, so the bundles that they share are kept on the window.
const CACHE_KEY = Symbol.for("marginlab.bundles");
/** @type {Map<string, string>} */
const bundleCache = Reflect.get(window, CACHE_KEY) ?? new Map();
Reflect.set(window, CACHE_KEY, bundleCache);

/**
 * @param {WidgetModel} model
 * @param {string} event
 * @param {(...details: any[]) => void} listener
 * @param {AbortSignal} signal Removes the listener.
 */
function listenToModel(model, event, listener, signal) {
  model.on(event, listener);
  signal.addEventListener("abort", () => model.off(event, listener));
}

/** @type {(model: WidgetModel, signal: AbortSignal) => SendRequest} */
function connectToKernel(model, signal) {
  /** @type {Map<string, (response: KernelResponse) => void>} */
  const resolvers = new Map();
  /** @type {(message: {id: string} & Omit<KernelResponse, "content">, buffers: DataView<ArrayBuffer>[]) => void} */
  const handleResponse = ({ id, status, headers }, [content]) => {
    resolvers.get(id)?.({ status, headers, content });
    resolvers.delete(id);
  };
  listenToModel(model, "msg:custom", handleResponse, signal);
  return (path, body, language = "") =>
    new Promise((resolve) => {
      // Random, because every view in every browser tab receives each response.
      const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
      model.send({ id, path, language }, undefined, body ? [new TextEncoder().encode(body).buffer] : []);
      resolvers.set(id, resolve);
    });
}

/** @type {(content: BlobPart, extension: string) => string} */
const createBlobUrl = (content, extension) =>
  URL.createObjectURL(new Blob([content], { type: `${MEDIA_TYPES[extension]};charset=utf-8` }));

/**
 * Return the page's HTML with every file at a blob URL.
 * @param {{html: string, files: Record<string, string>}} bundle
 */
function buildPageHtml({ html, files }) {
  const imports = Object.fromEntries(
    Object.entries(files).map(([name, source]) => [name, createBlobUrl(source, name.replace(/.*\./, ""))]),
  );
  return html
    .replace(/\b(href|src)="([^"]+)"/g, (_, attribute, name) => `${attribute}="${imports[name] ?? name}"`)
    .replace("<head>", `<head><script type="importmap">${JSON.stringify({ imports })}</script>`);
}

/**
 * @param {object} context
 * @param {WidgetModel} context.model
 * @param {HTMLElement} context.el
 * @param {AbortSignal} context.signal Aborted when the view is removed.
 */
function render({ model, el, signal }) {
  const sendRequest = connectToKernel(model, signal);

  /** @type {(name: string, convert: (response: Response) => Promise<string>) => Promise<string>} */
  async function loadBundle(name, convert) {
    const key = `${model.get("_bundle_version")}/${name}`;
    // Only results are shared: another board's pending request may be to a kernel that has stopped.
    if (!bundleCache.has(key)) {
      const { status, content } = await sendRequest(`bundles/${name}`);
      if (status !== 200) throw new Error(`the kernel responded to bundles/${name} with status ${status}`);
      const stream = new Blob([content]).stream().pipeThrough(new DecompressionStream("gzip"));
      if (!bundleCache.has(key)) bundleCache.set(key, await convert(new Response(stream)));
    }
    return /** @type {string} */ (bundleCache.get(key));
  }

  /** @type {Host} */
  const host = {
    sendRequest,
    getPlotlyUrl: () => loadBundle("plotly", async (response) => createBlobUrl(await response.blob(), "js")),
    getDocument: () => model.get("_document"),
    setDocument(boardDocument) {
      model.set("_document", boardDocument);
      model.save_changes();
    },
    getTheme() {
      const isLight = document.body.getAttribute(THEME_ATTRIBUTE);
      return isLight === null ? null : isLight === "true" ? "light" : "dark";
    },
  };
  listenToModel(model, "change:_document", () => host.onDocumentChange?.(), signal);
  const themeObserver = new MutationObserver(() => host.onThemeChange?.());
  themeObserver.observe(document.body, { attributeFilter: [THEME_ATTRIBUTE] });
  signal.addEventListener("abort", () => themeObserver.disconnect());

  const container = el.appendChild(document.createElement("div"));
  container.style.height = `${HEIGHT_PX}px`;
  container.textContent = "MarginLab is waiting for the kernel. If it has restarted, run this cell again.";
  loadBundle("page", async (response) => buildPageHtml(await response.json())).then(
    (srcdoc) => {
      const frame = Object.assign(document.createElement("iframe"), {
        title: "MarginLab",
        marginlabHost: host,
        srcdoc,
      });
      frame.style.cssText = "display: block; width: 100%; height: 100%; border: 0";
      container.replaceChildren(frame);
    },
    (error) => container.replaceChildren(`MarginLab could not load: ${error.message}`),
  );
}

export default { render };

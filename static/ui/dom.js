/** Building the page's elements. Text is only ever set as text, never parsed as HTML. */

/** @typedef {Node | string | number | false | null | undefined | Children} Child */
/** @typedef {{[index: number]: Child, length: number}} Children */
/** @typedef {Record<string, unknown>} Attributes */

/** @type {(children: Child[]) => (Node | string)[]} */
const flattenChildren = (children) =>
  /** @type {any[]} */ (children).flat(Number.POSITIVE_INFINITY).filter((child) => child != null && child !== false);

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes | null} attributes
 * @param {Child[]} children
 */
function populateElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") {
      element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    } else if (name.startsWith("aria-") ? value != null : value != null && value !== false) {
      element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : String(value));
    }
  }
  element.append(...flattenChildren(children));
  return element;
}

/**
 * An HTML element: `h("button", { class: "button", onclick: save }, "Save")`.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | null} [attributes]
 * @param {Child[]} children
 */
export const h = (tag, attributes = null, ...children) =>
  populateElement(document.createElement(tag), attributes, children);

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | null} [attributes]
 * @param {Child[]} children
 */
export const createSvg = (tag, attributes = null, ...children) =>
  populateElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * Replace an element's children.
 * @param {Element} element
 * @param {Child[]} children
 */
export const setChildren = (element, ...children) => element.replaceChildren(...flattenChildren(children));

/**
 * Set `text` only if it differs, which avoids a layout and a repeated screen-reader announcement.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {string} id An element of the page's template. */
export const getById = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Whether a key press or a paste belongs to a field rather than to the page.
 * @param {Event} event
 */
export const isInField = ({ target }) =>
  target instanceof Element &&
  target.matches("textarea, select, input:not([type=checkbox], [type=button], [type=file])");

/** @type {Map<string, Promise<unknown>>} The load of each style sheet, by URL. */
const styleLoads = new Map();

/**
 * Start loading a style sheet. A lazy module must not await it at top level: before Safari 27, two concurrent imports
 * of such a module fail (WebKit bug 242740).
 * @param {URL} url
 */
export function loadStyles({ href }) {
  if (styleLoads.has(href)) return;
  const load = new Promise((resolve) => {
    document.head.append(h("link", { rel: "stylesheet", href, onload: resolve, onerror: resolve }));
  });
  styleLoads.set(href, load);
}

/** Resolve when every style sheet passed to `loadStyles` has loaded or failed. */
export const waitForStyles = () => Promise.all(styleLoads.values());

/**
 * Combine `cleanups` into one function.
 * @param {(() => unknown)[]} cleanups
 */
export const combineCleanups =
  (...cleanups) =>
  () => {
    for (const cleanup of cleanups) cleanup();
  };

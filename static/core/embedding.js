/** Which controls the page has: all of them, or those chosen for an embedded board. */

export const EMBEDDABLE_CONTROLS = /** @type {const} */ ([
  "tools",
  "learner",
  "kernel",
  "parameters",
  "examples",
  "readout",
]);

/** @type {string[] | null} */
let embeddedControls = null;

/** @param {string[]} names */
export function setEmbeddedControls(names) {
  embeddedControls = names;
}

export const isEmbedded = () => embeddedControls !== null;

/** A notebook's frame has no address, and its kernel is the server. */
export const isInNotebook = () => location.protocol === "about:";

/** @param {typeof EMBEDDABLE_CONTROLS[number]} name */
export const hasControl = (name) => embeddedControls?.includes(name) ?? true;

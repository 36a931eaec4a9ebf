/** The names of the panels, grouped by menu. shell/panels.js loads and mounts them. */

import { createTranslator } from "./i18n.js";
import { ROOMS } from "./manifest.js";

export const MENUS = /** @type {const} */ ([
  ["solution", ["worked", "check"]],
  ["views", ["compare", "network", "space", "weights", "steps", "losses"]],
  ["experiments", ["degrees", "prior", "search", "evaluation", "cover", "bayes"]],
  ["classroom", ["room", "exercises", "practice"]],
  ["file", ["import", "share", "export"]],
]);

/** @typedef {typeof MENUS[number][1][number]} PanelName */

export const getPanelTitle = createTranslator("panels");

/**
 * @param {string | null} name
 * @returns {name is PanelName}
 */
export const isPanel = (name) =>
  (name !== "room" || ROOMS.enabled) && MENUS.some(([, panels]) => panels.some((panel) => panel === name));

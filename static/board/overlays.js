/** Setting overlays, and the default styles of their lines and fills. */

import { getSession, setSession } from "../core/store.js";

/** @import { Fill, Line, Overlay } from "../core/overlay-types.js" */
/** @import { Snapshot } from "../core/store.js" */

/**
 * Add or replace the overlay of this name, or remove it with null.
 * @param {string} name
 * @param {Overlay | null} overlay
 */
export function setOverlay(name, overlay) {
  const overlays = { ...getSession().overlays };
  if (overlay) overlays[name] = overlay;
  else delete overlays[name];
  setSession({ overlays });
}

/**
 * Return the snapshot that the board draws, in which an overlay's fit replaces the store's.
 * @param {Snapshot} snapshot
 */
export const applyOverlayFit = (snapshot) => ({
  ...snapshot,
  fit: Object.values(snapshot.session.overlays).find(({ fit }) => fit)?.fit ?? snapshot.fit,
});

const DASHES = { solid: [], dash: [8, 6], dot: [3, 4], dashdot: [9, 4, 3, 4] };

/**
 * @param {Omit<Line, "paths">} line
 * @param {number} magnification
 */
export const getLineStyle = ({ colour = "accent", width = 2.5, dash = "solid" }, magnification) => ({
  token: colour,
  width: width * magnification,
  dashes: DASHES[dash].map((length) => length * magnification),
});

/** @param {Fill} fill */
export const getFillStyle = ({ colour = "accent", opacity = 0.12 }) => ({ token: colour, opacity });

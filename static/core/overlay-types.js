/** What a panel or a lesson adds to the board. Coordinates are the board's: [x₁, x₂], [x, g] in 1-D, [u, v] on a slice. */

/** @import { Fit, Polyline } from "./fit-response.js" */
/**
 * @typedef {object} Line
 * @property {Polyline[]} paths
 * @property {string} [colour] A token, such as "ink" or "class-0"; "accent" by default.
 * @property {number} [width]
 * @property {"solid" | "dash" | "dot" | "dashdot"} [dash]
 * @property {string} [label] Its entry in the legend.
 */

/** @typedef {{rings: Polyline[], colour?: string, opacity?: number}} Fill */
/**
 * @typedef {object} Marker A ring that goes round a point, with text.
 * @property {number[]} position
 * @property {string} [colour]
 * @property {string} [text]
 * @property {string} [className] For a style of the overlay's own.
 */

/**
 * @typedef {object} Handle A control moved by pointer or arrow keys. Set the overlay again to move it.
 * @property {number[]} position
 * @property {string} label Its accessible name.
 * @property {string} [colour]
 * @property {(position: number[], gesture: object) => void} onMove
 * @property {() => void} [onEnd]
 */

/**
 * @typedef {{lines?: Line[], fills?: Fill[], markers?: Marker[], handles?: Handle[], fit?: Fit}} Overlay
 *   `fit` is drawn in place of the store's.
 */

export {};

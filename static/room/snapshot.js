/** A room's snapshot, as docs/room-api.md describes it, and its values formatted for display. */

import { createTranslator, formatNumber, scaleMargin } from "../core/i18n.js";

/** @import { FitResponse } from "../core/fit-response.js" */
/** @import { GeneratedExercise } from "../exercises/link.js" */
/** @import { Weights } from "../views/linear-model.js" */

export const ACTIVITIES = /** @type {const} */ (["follow", "points", "margin", "support", "solve"]);

/** @typedef {typeof ACTIVITIES[number]} Activity */
/** @typedef {{id: number, name: string}} Participant */
/** @typedef {{id: string, participant: number, x: number[], class: number}} Contribution */
/** @typedef {Weights & {participant: number, name: string, rank: number, margin: number | null, error_count: number}} RankedLine */

/**
 * @typedef {object} Results Each activity has only its own fields.
 * @property {Weights & {margin: number}} optimum
 * @property {RankedLine[]} ranking
 * @property {number[]} support
 * @property {number[]} counts
 * @property {number} submission_count
 * @property {number} correct_count
 * @property {{condition: string, label: string, count: number}[]} conditions
 */

/**
 * @typedef {object} RoomSnapshot
 * @property {string} code
 * @property {number} version
 * @property {number} round
 * @property {Activity} activity
 * @property {{quota: number, kind: string}} options
 * @property {boolean} paused
 * @property {boolean} revealed
 * @property {boolean} locked
 * @property {any} state A saved file's state, not yet validated.
 * @property {FitResponse | null} fit
 * @property {Contribution[]} points
 * @property {number} participant_count
 * @property {Results | null} results
 * @property {Participant[]} participants For the host.
 * @property {(Weights & {participant: number})[]} submissions For the host. The weights are those of `margin`.
 * @property {Participant} participant For a participant.
 * @property {Record<string, any> | null} submission For a participant.
 * @property {GeneratedExercise | null} exercise For a participant.
 */

const t = createTranslator("room");

/** Whether `activity` has an answer to reveal. @param {Activity} activity */
export const isQuestion = (activity) => activity !== "follow" && activity !== "points";

/** Whether the room accepts contributions. @param {RoomSnapshot} snapshot */
export const isAccepting = ({ paused, revealed }) => !paused && !revealed;

/** @param {string} code */
export const formatCode = (code) => code.replace(/(.{4})(?=.)/g, "$1-");

/** @param {Participant} participant */
export const formatName = ({ id, name }) => name || t("anonymous", { number: id });

/** Format 1/‖w‖ as the margin of the current notation. @param {number} margin */
export const formatMargin = (margin) => formatNumber(scaleMargin(margin));

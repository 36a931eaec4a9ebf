/** Whether pointer and keyboard input may edit the points and move the view, and who receives taps. */

import { isSlice } from "../core/slice.js";
import { getState } from "../core/store.js";

/**
 * @callback TapHandler
 * @param {number[]} position
 * @param {number | null} pointIndex The point at `position`, if there is one.
 */

/** @type {TapHandler | null} */
let tapHandler = null;
let isViewLocked = false;

/**
 * Send taps to `handler` instead of editing the points, or restore editing with null.
 * @param {TapHandler | null} handler
 * @param {{locksView?: boolean}} [options]
 */
export function setTapHandler(handler, { locksView = false } = {}) {
  [tapHandler, isViewLocked] = [handler, locksView];
}

export const getTapHandler = () => tapHandler;

export const isEditable = () => !tapHandler && !getState().exercise;

export const canMoveView = () => !isViewLocked && (!getState().exercise || isSlice(getState()));

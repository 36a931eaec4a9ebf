/** The part of the open lesson that the audience sees, which a live room sends to its participants. */

/** @import { Paragraph } from "./prose.js" */
/** @typedef {{id: string, title: string} & Record<"text" | "tasks" | "answer", Paragraph[]>} ProjectedLesson */

/** @type {ProjectedLesson | null} */
let projectedLesson = null;
/** @type {Set<() => void>} */
const listeners = new Set();

export const getProjectedLesson = () => projectedLesson;

/** @param {ProjectedLesson} lesson */
export function setProjectedLesson(lesson) {
  projectedLesson = lesson;
  for (const listener of listeners) listener();
}

/** @param {() => void} listener */
export function subscribeToProjection(listener) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

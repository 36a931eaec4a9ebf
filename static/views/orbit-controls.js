/** Rotation of a 3-D scene by pointer or arrow keys. */

import { ARROWS } from "../board/keyboard.js";
import { clamp } from "../core/numbers.js";

/** @typedef {{turn: number, tilt: number}} Angles In degrees. */

const DEGREES_PER_PIXEL = 0.5;
const KEY_DEGREES = 10;

/**
 * The angles that show a plane as a line, from the side nearer to `near`.
 * @param {number[]} normal In the scene's own proportions.
 * @param {Angles} near
 */
export function computeEdgeOnAngles([dx, dy], near) {
  const turn = dx || dy ? (Math.atan2(-dx, dy) * 180) / Math.PI : near.turn;
  return { turn: turn - 180 * Math.round((turn - near.turn) / 180), tilt: 0 };
}

/**
 * @param {HTMLElement} element
 * @param {{getAngles: () => Angles, onTurn: (angles: Angles) => unknown, onTurnEnd: (angles: Angles) => void}} handlers
 */
export function addOrbitControls(element, { getAngles, onTurn, onTurnEnd }) {
  let last = [0, 0];

  /** @type {(dx: number, up: number) => void} */
  function turnBy(dx, up) {
    const { turn, tilt } = getAngles();
    onTurn({ turn: (turn - dx) % 360, tilt: clamp(tilt + up, -89, 89) });
  }

  element.onpointerdown = ({ pointerId, clientX, clientY }) => {
    element.setPointerCapture(pointerId);
    last = [clientX, clientY];
  };
  element.onpointermove = ({ pointerId, clientX, clientY }) => {
    if (!element.hasPointerCapture(pointerId)) return;
    const [dx, dy] = [clientX - last[0], clientY - last[1]];
    last = [clientX, clientY];
    turnBy(DEGREES_PER_PIXEL * dx, DEGREES_PER_PIXEL * dy);
  };
  element.onlostpointercapture = () => onTurnEnd(getAngles());
  element.onkeydown = (event) => {
    const direction = ARROWS[event.key];
    if (!direction) return;
    event.preventDefault();
    turnBy(KEY_DEGREES * direction[0], KEY_DEGREES * direction[1]);
    onTurnEnd(getAngles());
  };
}

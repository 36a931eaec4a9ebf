/** The shape and colour of each point: those of its class, or the colour of its target, or one style for all. */

import { createTranslator, formatNumber } from "../core/i18n.js";
import { clamp, toNumber } from "../core/numbers.js";
import { getTargetName } from "../core/state.js";
import { getTargetScale } from "../core/targets.js";
import { hasTargetColours, isClassification } from "../core/task.js";
import { createClassIcon } from "../ui/theme.js";

/** @import { Point, State } from "../core/state.js" */
/** @typedef {{shape: number, token: string}} PointStyle `shape` is a class's id, and `token` is one of tokens.css. */

const t = createTranslator("board");

/** tokens.css has level-0 to this. */
const LAST_LEVEL = 8;

/**
 * Return the token of a value of g or of a target: that of the nearest round level.
 * @type {(state: State, value: number) => string}
 */
export function getLevelToken(state, value) {
  const { levels, step } = getTargetScale(state);
  const fraction = levels.length > 1 ? Math.round((value - levels[0]) / step) / (levels.length - 1) : 0.5;
  return `level-${Math.round(LAST_LEVEL * clamp(fraction, 0, 1))}`;
}

/**
 * @param {State} state
 * @returns {(point: Point) => PointStyle}
 */
export function createPointStyler(state) {
  if (hasTargetColours(state)) return ({ target = 0 }) => ({ shape: 0, token: getLevelToken(state, toNumber(target)) });
  return (point) => {
    const shape = isClassification(state) ? point.class : 0;
    return { shape, token: `class-${shape}` };
  };
}

/**
 * List the styles that a point can have, each with its name in a legend.
 * @param {State} state
 * @returns {(PointStyle & {name: string})[]}
 */
export function listPointStyles(state) {
  if (isClassification(state)) return state.classes.map(({ id, name }) => ({ shape: id, token: `class-${id}`, name }));
  if (!hasTargetColours(state)) return [{ shape: 0, token: "class-0", name: t("point") }];
  return getTargetScale(state).levels.map((level) => ({
    shape: 0,
    token: getLevelToken(state, level),
    name: `${getTargetName(state)} ≈ ${formatNumber(level)}`,
  }));
}

/** @type {(style: PointStyle, isHollow?: boolean) => SVGElement} */
export function createPointIcon({ shape, token }, isHollow) {
  const icon = createClassIcon(shape, isHollow);
  icon.style.color = `var(--${token})`;
  return icon;
}

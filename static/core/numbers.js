/** Parsing of typed real numbers. Text such as "1/3" is stored as text, to keep its exact value. */

import { LIMITS } from "./manifest.js";

/** @typedef {number | string} Real */

const DECIMAL = String.raw`(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?`;
const TOKEN = new RegExp(`${DECIMAL}|sqrt|\\S`, "g");
const NUMBER = new RegExp(`^${DECIMAL}$`);
const PLAIN = new RegExp(`^[+-]?${DECIMAL}$`);

/** @param {string} text */
const normaliseText = (text) =>
  text
    .trim()
    .toLowerCase()
    .replace(/[−–]/g, "-")
    .replace(/[·×]/g, "*")
    // Spaces may surround a number, but not split one: "1 2" and "1e -3" stay unreadable.
    .replace(/\s*([*/^()√]|sqrt)\s*/g, "$1")
    .replace(/^([+-])\s+/, "$1");

/**
 * Evaluate by recursive descent, with the grammar of marginlab.core.numerals. A syntax error or an overflow gives NaN.
 * @param {string} text
 */
function evaluateText(text) {
  const tokens = text.match(TOKEN) ?? [];
  let isValid = true;
  const accept = (/** @type {string} */ token) => tokens[0] === token && Boolean(tokens.shift());
  const readSign = () => (accept("-") ? -1 : Number(accept("+")));

  /** @type {(value: number, condition?: boolean) => number} */
  function check(value, condition = true) {
    isValid &&= condition && Number.isFinite(value);
    return value;
  }

  /** @param {RegExp} pattern */
  function readNumber(pattern) {
    const token = tokens.shift() ?? "";
    return check(Number(token.replace(",", ".")), pattern.test(token));
  }

  /** @type {() => number} */
  const readBracket = () => (accept("(") ? check(readSum(), accept(")")) : check(Number.NaN));
  const readAtom = () => (tokens[0] === "(" ? readBracket() : readNumber(NUMBER));

  function readFactor() {
    if (accept("√")) return Math.sqrt(readAtom());
    if (accept("sqrt")) return Math.sqrt(readBracket());
    const base = readAtom();
    if (!accept("^")) return base;
    const isEnclosed = accept("(");
    return check(base ** ((readSign() || 1) * readNumber(/^\d+$/)), !isEnclosed || accept(")"));
  }

  function readProduct() {
    let [value, isAfterDivision] = [readFactor(), false];
    for (;;) {
      // A root or a bracket may follow without a sign, but not after a division: 1/2√2 reads two ways.
      const isImplicit = ["sqrt", "√", "("].includes(tokens[0] ?? "") && !isAfterDivision;
      isAfterDivision = accept("/");
      if (isAfterDivision) value /= readFactor();
      else if (accept("*") || isImplicit) value *= readFactor();
      else return value;
    }
  }

  function readSum() {
    let value = (readSign() || 1) * readProduct();
    for (let sign = readSign(); sign; sign = readSign()) value += sign * readProduct();
    return check(value);
  }

  const value = readSum();
  return isValid && !tokens.length ? value + 0 : Number.NaN;
}

/**
 * The value of a number or of text such as "-1/3", "0,5", "(2√2)/3" or "2^-5"; NaN if unreadable.
 * @param {Real} real
 */
export function toNumber(real) {
  if (typeof real === "number") return real;
  return real.length > LIMITS.numberLength ? Number.NaN : evaluateText(normaliseText(real));
}

/**
 * Whether text needs brackets to be a factor or to take a sign: it has a + or − after its first character.
 * @param {Real} real
 */
export const isCompound = (real) => typeof real === "string" && /[^e^][+-]/.test(real);

/**
 * What to store for typed text: a number for a plain decimal, else the text; null if unreadable.
 * @param {string} text
 * @returns {Real | null}
 */
export function parseReal(text) {
  const value = toNumber(text);
  if (Number.isNaN(value)) return null;
  return PLAIN.test(normaliseText(text)) ? value : normaliseText(text).replaceAll(",", ".");
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/**
 * Round to the nearest multiple of `step`, without floating-point error such as 0.30000000000000004.
 * @param {number} value
 * @param {number} step
 */
export const roundTo = (value, step) => Number((Math.round(value / step) * step).toPrecision(15)) + 0;

/**
 * Return the smallest of 1, 2, 5, 10, … that is at least `size`.
 * @param {number} size
 */
export function roundStep(size) {
  const power = Math.floor(Math.log10(size));
  return [1, 2, 5].map((digit) => Number(`${digit}e${power}`)).find((step) => step >= size) ?? Number(`1e${power + 1}`);
}

/** The value and the plain text of an expression tree from the manifest. */

import { formatNumber, formatReal, formatSuperscript } from "./i18n.js";
import { isCompound, toNumber } from "./numbers.js";

/** @import { Expression, Operator, Quantity } from "./manifest.js" */
/** @import { Real } from "./numbers.js" */
/** @typedef {Record<string, Real>} ParameterValues By parameter name. */
/** @typedef {{text: string, precedence: number}} Formatted */

// Text with a leading sign has the precedence of a sum.
const [SUM, PRODUCT, POWER, ATOM] = [0, 1, 2, 3];

/** @type {Record<Quantity, Formatted>} */
const QUANTITIES = {
  dot: { text: "xᵀy", precedence: PRODUCT },
  distance: { text: "‖x − y‖", precedence: ATOM },
  squared_distance: { text: "‖x − y‖²", precedence: POWER },
  dimension: { text: "d", precedence: ATOM },
};

/** @type {Record<Operator, (...operands: number[]) => number>} */
const OPERATIONS = {
  add: (left, right) => left + right,
  subtract: (left, right) => left - right,
  multiply: (left, right) => left * right,
  negate: (operand) => -operand,
  power: (base, exponent) => base ** exponent,
  exp: Math.exp,
  tanh: Math.tanh,
};

/**
 * Return the value of a constant or a parameter, and null for any other node.
 * @param {Expression} node
 * @param {ParameterValues} values
 */
const getScalar = (node, values) => ("value" in node ? node.value : "name" in node ? values[node.name] : null);

/**
 * @param {Expression} node Its only quantity may be the dimension.
 * @param {ParameterValues} values
 * @param {number} dimension
 * @returns {number}
 */
export function evaluateExpression(node, values, dimension) {
  if ("operator" in node) {
    return OPERATIONS[node.operator](...node.operands.map((operand) => evaluateExpression(operand, values, dimension)));
  }
  if ("quantity" in node && node.quantity === "dimension") return dimension;
  const scalar = getScalar(node, values);
  if (scalar === null) throw new RangeError(`cannot evaluate ${JSON.stringify(node)} without points`);
  return toNumber(scalar);
}

/** @param {Real} real */
export const formatBriefReal = (real) => (typeof real === "number" ? formatNumber(real) : formatReal(real));

/**
 * A factor before a symbol: nothing for 1, and brackets where it would be misread.
 * @param {Real} real
 */
export function formatCoefficient(real) {
  if (real === 1) return "";
  return isCompound(real) || /[/^×]/.test(formatBriefReal(real))
    ? `(${formatBriefReal(real)})\u2009`
    : `${formatBriefReal(real)}\u2009`;
}

/** @type {(real: Real, sign: 1 | -1) => string} */
function formatAddend(real, sign) {
  const value = sign * toNumber(real);
  if (isCompound(real)) return ` ${sign > 0 ? "+" : "−"} (${formatBriefReal(real)})`;
  return value ? ` ${value > 0 ? "+" : "−"} ${formatBriefReal(real).replace(/^[+−]/, "")}` : "";
}

/** @type {(operand: Formatted, minPrecedence: number) => string} */
const parenthesise = ({ text, precedence }, minPrecedence) => (precedence < minPrecedence ? `(${text})` : text);

/** @type {(left: Expression, right: Expression, values: ParameterValues) => Formatted} */
function formatProduct(left, right, values) {
  if ("operator" in left && left.operator === "negate") {
    return { text: `−${parenthesise(formatProduct(left.operands[0], right, values), PRODUCT)}`, precedence: SUM };
  }
  const coefficient = getScalar(left, values);
  const factor = parenthesise(formatNode(right, values), PRODUCT);
  // Two adjacent numbers would read as one.
  if (coefficient === null || /^\d/.test(factor)) {
    return { text: `${parenthesise(formatNode(left, values), PRODUCT)}·${factor}`, precedence: PRODUCT };
  }
  const text = formatCoefficient(coefficient) + factor;
  return { text, precedence: /^[+−]/.test(text) ? SUM : PRODUCT };
}

/** @type {(left: Expression, right: Expression, sign: 1 | -1, values: ParameterValues) => string} */
function formatSum(left, right, sign, values) {
  const { text } = formatNode(left, values);
  const scalar = getScalar(right, values);
  if (scalar !== null) return text + formatAddend(scalar, sign);
  const addend = formatNode(right, values);
  const minPrecedence = sign < 0 || /^[+−]/.test(addend.text) ? PRODUCT : SUM;
  return `${text} ${sign > 0 ? "+" : "−"} ${parenthesise(addend, minPrecedence)}`;
}

/** @type {(exponent: Expression, values: ParameterValues) => string} */
function formatExponent(exponent, values) {
  const scalar = getScalar(exponent, values);
  const isInteger = typeof scalar === "number" && Number.isInteger(scalar);
  return isInteger ? formatSuperscript(scalar) : `^(${formatNode(exponent, values).text})`;
}

/** @type {(node: Expression, values: ParameterValues) => Formatted} */
function formatNode(node, values) {
  if ("quantity" in node) return QUANTITIES[node.quantity];
  if (!("operator" in node)) {
    const text = formatBriefReal("value" in node ? node.value : values[node.name]);
    return { text, precedence: /^[\d.,]+$/.test(text) ? ATOM : SUM };
  }
  const [left, right] = node.operands;
  switch (node.operator) {
    case "add":
    case "subtract":
      return { text: formatSum(left, right, node.operator === "add" ? 1 : -1, values), precedence: SUM };
    case "multiply":
      return formatProduct(left, right, values);
    case "negate":
      return { text: `−${parenthesise(formatNode(left, values), PRODUCT)}`, precedence: SUM };
    case "power":
      return { text: parenthesise(formatNode(left, values), ATOM) + formatExponent(right, values), precedence: POWER };
    case "exp":
    case "tanh":
      return { text: `${node.operator}(${formatNode(left, values).text})`, precedence: ATOM };
    default:
      throw new RangeError(`unknown operator "${node.operator}"`);
  }
}

/**
 * Format `expression` with its parameters replaced by their `values`.
 * @param {Expression} expression
 * @param {ParameterValues} values
 */
export const formatExpression = (expression, values) => formatNode(expression, values).text;

/** The monomials of polynomial features, in the API's order: x₁, x₂, x₁², x₁x₂, x₂², … */

/**
 * Return the powers that follow `powers` in descending lexicographic order, or the first of the next degree.
 * @param {number[]} powers
 */
function getNextPowers(powers) {
  const last = powers.length - 1;
  const axis = powers.findLastIndex((power, index) => power > 0 && index < last);
  const next = powers.with(last, 0);
  if (axis >= 0) next[axis] -= 1;
  next[axis + 1] = powers[last] + 1;
  return next;
}

/**
 * Return the powers of the first `maxCount` monomials of degree 1 to `degree`.
 * @param {number} degree
 * @param {number} dimension
 */
export function listMonomials(degree, dimension, maxCount = Number.POSITIVE_INFINITY) {
  const monomials = [];
  const count = Math.min(countMonomials(degree, dimension), maxCount);
  for (let powers = Array(dimension).fill(0); monomials.length < count;) {
    powers = getNextPowers(powers);
    monomials.push(powers);
  }
  return monomials;
}

/**
 * Count the monomials of degree 1 to `degree`.
 * @param {number} degree
 * @param {number} dimension
 */
export function countMonomials(degree, dimension) {
  let binomial = 1;
  for (let total = 1; total <= degree; total++) binomial = (binomial * (dimension + total)) / total;
  return binomial - 1;
}

/** @param {number[]} powers */
export const getDegree = (powers) => powers.reduce((sum, power) => sum + power, 0);

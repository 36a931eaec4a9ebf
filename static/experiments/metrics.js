/** Per-class precision, recall and ROC. A value whose denominator is 0 is null. */

/** @typedef {{falsePositiveRates: number[], truePositiveRates: number[], area: number}} RocCurve */

/** Scores this close, relative to the largest, differ only by rounding error and are tied. */
const TIE_TOLERANCE = 1e-12;

/** @type {(part: number, counts: number[]) => number | null} */
function computeShare(part, counts) {
  const total = counts.reduce((sum, count) => sum + count, 0);
  return total ? part / total : null;
}

/** @param {number[][]} counts The confusion matrix, with one row per true class. */
export const computePrecisionAndRecall = (counts) =>
  counts.map((row, index) => ({
    precision: computeShare(
      row[index],
      counts.map((other) => other[index]),
    ),
    recall: computeShare(row[index], row),
  }));

/**
 * Return the curve that a falling threshold on `scores` traces, or null without both a positive and a negative point.
 * Tied scores cross the threshold together, so a tied pair counts as a half in the area.
 * @param {number[]} scores
 * @param {boolean[]} isPositive
 * @returns {RocCurve | null}
 */
export function computeRocCurve(scores, isPositive) {
  const positiveCount = isPositive.filter(Boolean).length;
  const negativeCount = scores.length - positiveCount;
  if (!positiveCount || !negativeCount) return null;
  const order = [...scores.keys()].sort((first, second) => scores[second] - scores[first]);
  const tolerance = TIE_TOLERANCE * Math.max(...scores.map(Math.abs));
  const [falsePositiveRates, truePositiveRates] = [[0], [0]];
  let [falsePositives, truePositives, pairCount] = [0, 0, 0];
  for (let rank = 0; rank < order.length;) {
    const [threshold, previousFalse, previousTrue] = [scores[order[rank]] - tolerance, falsePositives, truePositives];
    do {
      if (isPositive[order[rank]]) truePositives += 1;
      else falsePositives += 1;
    } while (++rank < order.length && scores[order[rank]] >= threshold);
    pairCount += ((falsePositives - previousFalse) * (truePositives + previousTrue)) / 2;
    falsePositiveRates.push(falsePositives / negativeCount);
    truePositiveRates.push(truePositives / positiveCount);
  }
  return { falsePositiveRates, truePositiveRates, area: pairCount / (positiveCount * negativeCount) };
}

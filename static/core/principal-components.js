/** The first two principal components of standardised features, so that no feature's unit decides them. */

const MAX_SWEEPS = 50;
/** An entry of the correlation matrix below this is rounding error. */
const OFF_DIAGONAL_TOLERANCE = 1e-14;

/**
 * @typedef {object} Components In the user's units.
 * @property {number[]} mean
 * @property {number[][]} axes The displacement of x for a unit step along each component.
 * @property {number[][]} projectors A point's coordinate is (x − mean)·projector.
 * @property {number[]} explained Each component's fraction of the total variance.
 */

/** @type {(a: ArrayLike<number>, b: ArrayLike<number>) => number} */
export function computeDotProduct(a, b) {
  let sum = 0;
  for (let index = 0; index < a.length; index++) sum += a[index] * b[index];
  return sum;
}

/** @type {(a: Float64Array, b: Float64Array, cosine: number, sine: number) => void} */
function rotateRows(a, b, cosine, sine) {
  for (let index = 0; index < a.length; index++) {
    const value = a[index];
    a[index] = cosine * value - sine * b[index];
    b[index] = sine * value + cosine * b[index];
  }
}

/**
 * Diagonalise the symmetric `matrix` in place by Jacobi rotations, and return its eigenpairs, largest first.
 * @param {Float64Array[]} matrix
 */
function computeEigenpairs(matrix) {
  const vectors = matrix.map((row, index) => new Float64Array(row.length).fill(1, index, index + 1));
  for (let sweep = 0, hasRotated = true; hasRotated && sweep < MAX_SWEEPS; sweep++) {
    hasRotated = false;
    for (let p = 0; p < matrix.length; p++) {
      for (let q = p + 1; q < matrix.length; q++) {
        if (Math.abs(matrix[p][q]) < OFF_DIAGONAL_TOLERANCE) continue;
        hasRotated = true;
        const angle = Math.atan((2 * matrix[p][q]) / (matrix[q][q] - matrix[p][p])) / 2;
        const [cosine, sine] = [Math.cos(angle), Math.sin(angle)];
        rotateRows(vectors[p], vectors[q], cosine, sine);
        rotateRows(matrix[p], matrix[q], cosine, sine);
        for (const row of matrix) {
          const value = row[p];
          row[p] = cosine * value - sine * row[q];
          row[q] = sine * value + cosine * row[q];
        }
      }
    }
  }
  return vectors.map((vector, index) => ({ vector, value: matrix[index][index] })).sort((a, b) => b.value - a.value);
}

/** @param {Float64Array} column */
function standardiseColumn(column) {
  const isConstant = column.every((value) => value === column[0]);
  const mean = isConstant ? (column[0] ?? 0) : column.reduce((sum, value) => sum + value) / column.length;
  const centred = column.map((value) => value - mean);
  const deviation = Math.sqrt(computeDotProduct(centred, centred) / column.length) || 1;
  return { mean, deviation, scores: centred.map((value) => value / deviation) };
}

/**
 * Each component's largest loading is positive, as in scikit-learn.
 * @param {Float64Array[]} columns One per feature; at least two.
 * @returns {Components}
 */
export function computePrincipalComponents(columns) {
  const features = columns.map(standardiseColumn);
  const correlations = columns.map(() => new Float64Array(columns.length));
  features.forEach(({ scores }, p) => {
    for (let q = 0; q <= p; q++)
      correlations[p][q] = correlations[q][p] = computeDotProduct(scores, features[q].scores) / (scores.length || 1);
  });
  const totalVariance = correlations.reduce((sum, row, index) => sum + row[index], 0) || 1;
  const pairs = computeEigenpairs(correlations).slice(0, 2);
  const loadings = pairs.map(({ vector }) => {
    const sign = Math.max(...vector) >= -Math.min(...vector) ? 1 : -1;
    return Array.from(vector, (loading) => sign * loading);
  });
  return {
    mean: features.map(({ mean }) => mean),
    axes: loadings.map((vector) => vector.map((loading, index) => loading * features[index].deviation)),
    projectors: loadings.map((vector) => vector.map((loading, index) => loading / features[index].deviation)),
    explained: pairs.map(({ value }) => (value < OFF_DIAGONAL_TOLERANCE ? 0 : value / totalVariance)),
  };
}

/** The formulas that one tap puts into the editor. */

/**
 * @typedef {object} Example
 * @property {string[]} formulas
 * @property {"laplacian" | "cauchy" | "fourier"} [name] Without one, the first formula is the label.
 * @property {Record<string, number>} [parameters]
 */

/** @returns {Example[]} */
export const listKernelExamples = () => [
  { formulas: ["(1 + dot(x, y))^2 * exp(-norm(x - y))"] },
  { name: "laplacian", formulas: ["exp(-a*norm(x - y))"], parameters: { a: 1 } },
  { name: "cauchy", formulas: ["1/(1 + norm(x - y)^2/σ^2)"], parameters: { σ: 1 } },
  { name: "fourier", formulas: ["prod(1 + cos(a*(x - y)) + cos(2a*(x - y)))"], parameters: { a: 1 } },
];

/**
 * @param {number} dimension
 * @returns {Example[]}
 */
export function listFeatureExamples(dimension) {
  // With x2 as a feature, the boundary is the graph of a function of x1.
  const ordinate = dimension > 1 ? ["x2"] : [];
  const harmonics = ["a", "2a", "3a"].flatMap((frequency) => [`sin(${frequency}*x1)`, `cos(${frequency}*x1)`]);
  return [
    { formulas: dimension > 1 ? ["x2^2 - 2*x1 - 1", "x1^2 - 2*x2 + 1"] : ["x1^2 - 2*x1 - 1"] },
    { formulas: ["sin(2*x1)", ...ordinate] },
    { name: "fourier", formulas: [...harmonics, ...ordinate], parameters: { a: 1 } },
  ];
}

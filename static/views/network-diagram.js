/** The drawing of a network: inputs on the left, one column of units, and each g on the right. */

import { formatNumber } from "../core/i18n.js";
import { createSvg } from "../ui/dom.js";

/**
 * @typedef {object} Unit
 * @property {string} name
 * @property {boolean[]} usesInput Whether each input feeds it.
 * @property {number[]} weights One per output.
 */

const WIDTH = 400;
const ROW_HEIGHT = 31;
const MIN_INPUT_ROWS = 6;
const RADIUS = 14;
const INPUT_X = 18;
const UNIT = { left: 76, right: 196 };
const WEIGHT_RIGHT = 278;
const OUTPUT_X = 382;

/**
 * @param {number} x
 * @param {number} y
 * @param {string} name
 * @param {string} [kind]
 */
const createNode = (x, y, name, kind = "") =>
  createSvg(
    "g",
    { class: `node ${kind}` },
    createSvg("circle", { cx: x, cy: y, r: RADIUS }),
    createSvg("text", { x, y }, name),
  );

/**
 * Return the index of each input to draw, with null in place of those that are omitted. Where they do not all fit in
 * `rowCount` rows, only those that feed a drawn unit are kept.
 * @type {(inputCount: number, units: Unit[], rowCount: number) => (number | null)[]}
 */
function selectInputs(inputCount, units, rowCount) {
  const all = Array.from({ length: inputCount }, (_, input) => input);
  if (inputCount <= rowCount) return all;
  const used = all.filter((input) => units.some(({ usesInput }) => usesInput[input]));
  return used.length < rowCount ? [...used, null] : [...used.slice(0, rowCount - 2), null, ...used.slice(-1)];
}

/**
 * @param {object} network
 * @param {string[]} network.inputs
 * @param {Unit[]} network.units The bias comes last.
 * @param {string[]} network.outputs
 * @param {number} network.shown The output whose weights are written.
 * @param {string} network.omitted What stands for the units that are left out, if any.
 * @param {string} network.label
 */
export function createNetworkDiagram({ inputs, units, outputs, shown, omitted, label }) {
  const rows = units.length + (omitted ? 1 : 0);
  const inputRows = selectInputs(inputs.length, units, Math.max(rows, MIN_INPUT_ROWS));
  const height = ROW_HEIGHT * Math.max(rows, inputRows.length, outputs.length, 3);
  /** @type {(index: number, count: number, spacing?: number) => number} */
  const getRowY = (index, count, spacing = 2 * ROW_HEIGHT) =>
    height / 2 + (index - (count - 1) / 2) * Math.min(spacing, height / count);
  const getUnitY = (/** @type {number} */ index) => getRowY(index === units.length - 1 ? rows - 1 : index, rows);
  const largest = Math.max(...units.flatMap(({ weights }) => weights.map(Math.abs))) || 1;

  const inputEdges = units.flatMap(({ usesInput }, index) =>
    inputRows.map(
      (input, row) =>
        input !== null &&
        usesInput[input] &&
        createSvg("path", { d: `M${INPUT_X} ${getRowY(row, inputRows.length)}L${UNIT.left} ${getUnitY(index)}` }),
    ),
  );
  const outputEdges = outputs.map((_, output) =>
    units.map(({ weights: { [output]: weight } }, index) =>
      createSvg("path", {
        class: output !== shown || !weight ? "faint" : weight > 0 ? "positive" : "negative",
        "stroke-width": output === shown ? 1 + (3.5 * Math.abs(weight)) / largest : 1,
        d: `M${UNIT.right} ${getUnitY(index)}H${WEIGHT_RIGHT}L${OUTPUT_X} ${getRowY(output, outputs.length)}`,
      }),
    ),
  );
  const centre = (UNIT.left + UNIT.right) / 2;
  const boxes = units.map(({ name, weights }, index) => {
    const y = getUnitY(index);
    const box = { x: UNIT.left, y: y - 12, width: UNIT.right - UNIT.left, height: 24, rx: 12 };
    const textFit = name.length > 15 && { textLength: box.width - 10, lengthAdjust: "spacingAndGlyphs" };
    return [
      createSvg(
        "g",
        { class: "node unit" },
        createSvg("rect", box),
        createSvg("text", { x: centre, y, ...textFit }, name),
      ),
      createSvg(
        "text",
        { class: "weight", x: (UNIT.right + WEIGHT_RIGHT) / 2, y: y - 9 },
        formatNumber(weights[shown]),
      ),
    ];
  });

  return createSvg(
    "svg",
    { class: "network", viewBox: `0 -6 ${WIDTH} ${height + 8}`, role: "img", "aria-label": label },
    createSvg("g", { class: "feeds" }, inputEdges),
    createSvg(
      "g",
      { class: "links" },
      outputEdges.filter((_, output) => output !== shown),
      outputEdges[shown],
    ),
    boxes,
    omitted && createSvg("text", { class: "omitted", x: centre, y: getRowY(rows - 2, rows) }, omitted),
    inputRows.map((input, row) => {
      const y = getRowY(row, inputRows.length);
      return input === null ? createSvg("text", { x: INPUT_X, y }, "⋮") : createNode(INPUT_X, y, inputs[input]);
    }),
    outputs.map((name, index) =>
      createNode(OUTPUT_X, getRowY(index, outputs.length), name, index === shown ? "shown" : ""),
    ),
  );
}

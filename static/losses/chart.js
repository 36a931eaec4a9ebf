/** The loss curves, with the board's points on them. */

import { createSvg } from "../ui/dom.js";
import { getClassStyle } from "../ui/theme.js";
import { formatPath } from "../views/svg-chart.js";

/** @import { Plot } from "../views/svg-chart.js" */
/** @import { Loss, LossFamily, LossPoint } from "./losses.js" */

/** An argument with no natural scale has an axis this much wider than its points. */
const RANGE_FACTOR = 1.15;
const SAMPLE_COUNT = 160;
/** Markers of one class that are closer than this are drawn once, which bounds the work for many points. */
const MARKER_SPACING_PX = 2;

/** @type {(family: LossFamily, points: LossPoint[], emphasised: Loss) => number[][]} */
function computeRanges({ minRanges, kinks }, points, emphasised) {
  const values = points.map(({ argument }) => argument);
  if (!minRanges) {
    const limit = RANGE_FACTOR * Math.max(...values.map(Math.abs), ...kinks.map((kink) => 2 * kink)) || 1;
    return [
      [-limit, limit],
      [0, emphasised.evaluate(limit)],
    ];
  }
  const [[low, high], [, top]] = minRanges;
  return [
    [Math.floor(Math.min(low, ...values)), Math.ceil(Math.max(high, ...values))],
    [0, Math.ceil(Math.max(top, ...points.map(({ losses }) => losses[emphasised.name])))],
  ];
}

/**
 * @param {LossFamily} family
 * @param {LossPoint[]} points
 * @param {{emphasised: Loss, selected: LossPoint | undefined, isZoomed: boolean}} options
 * @returns {Plot}
 */
export function buildLossPlot(family, points, { emphasised, selected, isZoomed }) {
  const ranges = (isZoomed && family.minRanges) || computeRanges(family, points, emphasised);
  const [[low, high], [, top]] = ranges;
  const isInRange = (/** @type {LossPoint} */ { argument }) => argument >= low && argument <= high;
  // The kinks are sampled exactly, and the range around them stays smooth on a wide axis.
  const samples = [ranges, family.minRanges ?? ranges]
    .flatMap(([[start, end]]) =>
      Array.from({ length: SAMPLE_COUNT + 1 }, (_, index) => start + ((end - start) * index) / SAMPLE_COUNT),
    )
    .concat(family.kinks)
    .sort((a, b) => a - b);
  return {
    ranges,
    xTitle: family.axis,
    drawMarks(toPixel) {
      /** @param {string} name */
      function drawPoints(name) {
        const placed = points.filter(isInRange).map(({ argument, losses, classId }) => {
          const pixel = toPixel([argument, losses[name]]);
          const key = `${classId} ${pixel.map((value) => Math.round(value / MARKER_SPACING_PX))}`;
          return /** @type {const} */ ([key, { pixel, classId }]);
        });
        const distinct = [...new Map(placed).values()].filter(({ pixel }) => pixel[1] >= 0);
        if (name !== emphasised.name) {
          const d = distinct.map(({ pixel }) => `${formatPath([pixel])}h0`).join("");
          return createSvg("path", { class: `dots ${name}`, d });
        }
        return distinct.map(({ pixel, classId }) => {
          const { path: d, colour: fill } = getClassStyle(classId);
          return createSvg("path", { class: "loss-point", d, fill, transform: `translate(${pixel}) scale(0.55)` });
        });
      }
      const curves = family.losses
        .toSorted((a, b) => Number(a === emphasised) - Number(b === emphasised))
        .map(({ name, evaluate }) => [
          createSvg("path", {
            class: `curve ${name} ${name === emphasised.name ? "emphasised" : ""}`,
            d: formatPath(samples.map((argument) => toPixel([argument, evaluate(argument)]))),
          }),
          drawPoints(name),
        ]);
      if (!selected || !isInRange(selected)) return curves;
      const [cx, cy] = toPixel([selected.argument, selected.losses[emphasised.name]]);
      return [
        createSvg("path", { class: "cursor", d: formatPath([0, top].map((y) => toPixel([selected.argument, y]))) }),
        curves,
        createSvg("circle", { class: "cursor", cx, cy, r: 9 }),
      ];
    },
  };
}

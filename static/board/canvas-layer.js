/**
 * A canvas preview of a scene, used while Plotly loads and while the scene changes faster than Plotly can redraw (most
 * of a frame each time). It must look the same as the figure that replaces it.
 */

import { formatReal } from "../core/i18n.js";
import { roundTo } from "../core/numbers.js";
import { h } from "../ui/dom.js";
import { applyOpacity, getColour } from "../ui/theme.js";
import { getClearedContext } from "./markers.js";
import { getFillStyle, getLineStyle } from "./overlays.js";

/** @import { Polyline } from "../core/fit-response.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Scene } from "./scene.js" */

const MAX_GRIDLINES = 100;

/**
 * Draw the gridlines and tick labels, while the view moves or Plotly has not loaded.
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 */
function drawGrid(context, { visible, steps, labelSteps, margin, sizes, magnification, toPixel }) {
  Object.assign(context, { font: `${12 * magnification}px system-ui, sans-serif`, textBaseline: "middle" });
  visible.forEach(([low, high], axis) => {
    const first = Math.ceil(low / steps[axis]);
    for (let line = 0; line <= Math.min(high / steps[axis] - first, MAX_GRIDLINES); line++) {
      const value = roundTo((first + line) * steps[axis], steps[axis]);
      const [x, y] = toPixel([value, value]);
      context.fillStyle = applyOpacity(getColour("ink"), value ? 0.1 : 0.4);
      if (axis) context.fillRect(margin.l, y - 0.5, sizes[0], 1);
      else context.fillRect(x - 0.5, margin.t, 1, sizes[1]);
      if ((first + line) % labelSteps[axis]) continue;
      Object.assign(context, { fillStyle: getColour("muted"), textAlign: axis ? "right" : "center" });
      context.fillText(formatReal(value), axis ? margin.l - 2 : x, axis ? y : margin.t + sizes[1] + 11 * magnification);
    }
  });
}

/** @param {string} className */
export function createCanvasLayer(className) {
  const element = h("canvas", { class: className });

  /** @type {(scene: Scene, frame: Frame, withGrid: boolean) => void} */
  function draw({ fills, lines }, frame, withGrid) {
    const context = getClearedContext(element, frame);
    /** @param {Polyline[]} polylines */
    const tracePaths = (polylines) => {
      context.beginPath();
      for (const polyline of polylines) {
        polyline.forEach((position, index) => {
          const [x, y] = frame.toPixel(position);
          if (index) context.lineTo(x, y);
          else context.moveTo(x, y);
        });
      }
    };
    context.save();
    context.scale(devicePixelRatio, devicePixelRatio);
    if (withGrid) drawGrid(context, frame);
    context.beginPath();
    context.rect(frame.margin.l, frame.margin.t, frame.sizes[0], frame.sizes[1]);
    context.clip();
    for (const fill of fills) {
      const { token, opacity } = getFillStyle(fill);
      context.fillStyle = applyOpacity(getColour(token), opacity);
      tracePaths(fill.rings);
      context.fill("evenodd");
    }
    for (const line of lines) {
      const { token, width, dashes } = getLineStyle(line, frame.magnification);
      Object.assign(context, { strokeStyle: getColour(token), lineWidth: width, miterLimit: 2 });
      context.setLineDash(dashes);
      tracePaths(line.paths);
      context.stroke();
    }
    context.restore();
  }

  return { element, draw };
}

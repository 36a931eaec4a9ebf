/** Paints a 3-D picture on a canvas, from back to front. Its two planes partition space, which gives the exact order. */

import { computeSpriteSize, createSprite, getClearedContext } from "../board/markers.js";
import { clamp } from "../core/numbers.js";
import { getSession } from "../core/store.js";
import { h } from "../ui/dom.js";
import { getColour } from "../ui/theme.js";
import { clipShapes, computeDot } from "./space-geometry.js";
import { listAxisEdges, paintLabels } from "./space-labels.js";
import { createProjection } from "./space-projection.js";

/** @import { SpriteKey } from "../board/markers.js" */
/** @import { Angles } from "./orbit-controls.js" */
/** @import { Picture } from "./space-figure.js" */
/** @import { Shape } from "./space-geometry.js" */
/** @import { Projection } from "./space-projection.js" */

/** Every marker is painted again at this opacity, so that one behind a plane keeps its colour. */
const HIDDEN_MARKER_OPACITY = 0.55;
/** The outer radius of a support vector's ring, in marker radii. */
const RING_RATIO = 1.9;
/** The space around the box for its labels, in font sizes. */
const PADDING = { left: 2.8, right: 1.4, top: 2, bottom: 2.2 };

/**
 * Return `shapes`, and those in the `dividers`, from back to front.
 * @param {Shape[]} shapes
 * @param {Picture["dividers"]} dividers
 * @param {Projection} projection
 * @param {number} radius Of a marker, in pixels.
 * @returns {Shape[]}
 */
function orderShapes(shapes, [divider, ...others], projection, radius) {
  if (!divider) {
    const getRank = (/** @type {Shape} */ { kind, positions, isOnSurface }) => {
      if (kind === "path" && !isOnSurface) return -Number.MAX_VALUE;
      const nearness =
        positions.reduce((sum, position) => sum + projection.getNearness(position), 0) / positions.length;
      // What lies on the surface must cover the facets around it.
      return nearness + (kind === "facet" ? 0 : 0.04 * projection.scale) + (kind === "marker" ? radius : 0);
    };
    return shapes
      .map((shape) => ({ shape, rank: getRank(shape) }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ shape }) => shape);
  }
  const nearSign = computeDot(divider.normal, projection.eye) < 0 ? -1 : 1;
  const [far, near] = [-nearSign, nearSign].map((sign) => {
    const clip = (/** @type {Shape[]} */ items) => clipShapes(items, divider, sign, sign === nearSign);
    const clippedDividers = others.map((other) => ({ ...other, shapes: clip(other.shapes) }));
    return orderShapes(clip(shapes), clippedDividers, projection, radius);
  });
  return [...far, ...divider.shapes, ...near];
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Shape} shape Of any kind but "marker".
 * @param {Projection} projection
 * @param {number} magnification
 */
function paintShape(
  context,
  { kind, positions, colour = "", width = 1, opacity = 1, dashes = [] },
  projection,
  magnification,
) {
  context.globalAlpha = opacity;
  context.beginPath();
  for (const [x, y] of positions.map(projection.toPixel)) {
    if (kind === "dot") context.arc(x, y, (width * magnification) / 2, 0, 2 * Math.PI);
    else context.lineTo(x, y);
  }
  if (kind !== "path") {
    context.fillStyle = colour;
    context.fill();
  }
  if (kind !== "path" && kind !== "facet") return;
  // A facet's outline closes the seams that antialiasing leaves.
  if (kind === "facet") context.closePath();
  context.strokeStyle = colour;
  context.lineWidth = kind === "facet" ? 1 : width * magnification;
  context.setLineDash(dashes.map((length) => length * magnification));
  context.stroke();
}

/** Create a canvas that follows its CSS size, and paints at most once per frame. */
export function createSpaceCanvas() {
  const element = h("canvas");
  /** @type {{picture: Picture, titles: string[], angles: Angles} | undefined} */
  let content;
  let frameRequest = 0;

  function paint() {
    frameRequest = 0;
    const { clientWidth: width, clientHeight: height } = element;
    if (!content || !width || !height) return;
    const { picture, titles, angles } = content;
    const magnification = clamp(Math.sqrt(width * height) / 520, 0.85, 1.6) * (getSession().projector ? 1.25 : 1);
    const fontSize = 15 * magnification;
    const hasRings = picture.shapes.some(({ sprites = [] }) => sprites.length > 1);
    const radius = magnification * clamp((hasRings ? 22 : 27) / Math.max(picture.points.length, 1) ** 0.32, 2.5, 16);
    const projection = createProjection(picture, angles, {
      left: PADDING.left * fontSize,
      top: PADDING.top * fontSize,
      width: Math.max(width - (PADDING.left + PADDING.right) * fontSize, 1),
      height: Math.max(height - (PADDING.top + PADDING.bottom) * fontSize, 1),
    });
    const context = getClearedContext(element, { width, height });
    const spriteSize = computeSpriteSize(radius);
    /** @type {Map<SpriteKey, HTMLCanvasElement>} */
    const spriteCache = new Map();

    /** @type {(marker: Shape, opacity: number) => void} */
    function paintMarker({ positions: [position], sprites = [] }, opacity) {
      const side = spriteSize / devicePixelRatio;
      const [x, y] = projection.toPixel(position).map((coordinate) => Math.round(coordinate) - side / 2);
      context.globalAlpha = opacity;
      for (const key of sprites) {
        const sprite = spriteCache.get(key) ?? createSprite(key, spriteSize);
        spriteCache.set(key, sprite);
        context.drawImage(sprite, x, y, side, side);
      }
    }

    context.save();
    context.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(context, { lineJoin: "round", lineCap: "round" });
    /** @type {Shape} */
    const verticalAxis = {
      kind: "path",
      positions: listAxisEdges(picture, projection)[2],
      colour: getColour("line-strong"),
      width: 1.5,
    };
    const shapes = orderShapes(
      picture.hasAxis[2] ? [verticalAxis, ...picture.shapes] : picture.shapes,
      picture.dividers,
      projection,
      radius,
    );
    for (const shape of shapes) {
      if (shape.kind === "marker") paintMarker(shape, 1);
      else paintShape(context, shape, projection, magnification);
    }
    const markers = shapes.filter(({ kind }) => kind === "marker");
    for (const marker of markers) paintMarker(marker, HIDDEN_MARKER_OPACITY);
    paintLabels(context, picture, titles, projection, {
      width,
      height,
      fontSize,
      radius: radius * (hasRings ? RING_RATIO : 1.1),
    });
    context.restore();
  }

  const resizeObserver = new ResizeObserver(paint);
  resizeObserver.observe(element);
  return {
    element,
    /** @type {(picture: Picture, titles: string[], angles: Angles) => void} */
    draw(picture, titles, angles) {
      content = { picture, titles, angles };
      frameRequest ||= requestAnimationFrame(paint);
    },
    destroy() {
      cancelAnimationFrame(frameRequest);
      resizeObserver.disconnect();
    },
  };
}

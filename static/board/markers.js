/** The points, drawn as sprites on a canvas: thousands of SVG markers are too slow for a drag. */

import { clamp } from "../core/numbers.js";
import { getProjection } from "../core/slice.js";
import { getTargetScale } from "../core/targets.js";
import { hasTargetColours } from "../core/task.js";
import { h } from "../ui/dom.js";
import { getClassStyle, getColour } from "../ui/theme.js";
import { createPointStyler } from "./point-style.js";

/** @import { Point, State } from "../core/state.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Marks } from "./scene.js" */
/** @typedef {keyof Marks | `${"training" | "test"} ${number}${"" | ` ${string}`}`} SpriteKey With a shape, and a colour's token. */

/** Half a sprite's side, in the units of the outlines, where a marker's radius is 10. */
const EXTENT = 22;

/**
 * The radius decreases as `count` grows.
 * @param {number} count
 * @param {Frame} frame
 */
export const computeMarkerRadius = (count, { sizes, magnification }) =>
  clamp(
    0.85 * ((sizes[0] * sizes[1] * magnification) / Math.max(count, 1)) ** 0.25,
    2.25 * magnification,
    9.5 * magnification,
  );

/**
 * @param {CanvasRenderingContext2D} context
 * @param {SpriteKey} spriteKey
 */
function paintSprite(context, spriteKey) {
  const [kind, id, token = `class-${id}`] = spriteKey.split(" ");
  context.lineJoin = "round";
  if (id) {
    const outline = new Path2D(getClassStyle(Number(id)).path);
    const [fillColour, strokeColour] =
      kind === "test" ? [getColour("board"), getColour(token)] : [getColour(token), getColour("board")];
    Object.assign(context, { fillStyle: fillColour, strokeStyle: strokeColour, lineWidth: kind === "test" ? 4.5 : 3 });
    if (kind === "test") context.scale(0.8, 0.8);
    context.stroke(outline);
    context.fill(outline);
  } else if (kind === "witness") {
    Object.assign(context, { strokeStyle: getColour("danger"), lineWidth: 3 });
    context.strokeRect(-17, -17, 34, 34);
  } else {
    Object.assign(context, { strokeStyle: getColour("ink"), fillStyle: getColour("wrong"), lineWidth: 2.3 });
    if (kind === "touching") Object.assign(context, { strokeStyle: getColour("muted"), lineWidth: 1.1 });
    if (kind === "window") Object.assign(context, { strokeStyle: getColour("graph"), lineWidth: 1.8 });
    context.arc(0, 0, 17.5, 0, 2 * Math.PI);
    if (kind === "bounded") context.setLineDash([6.5, 4.5]);
    if (kind === "wrong") context.fill();
    else context.stroke();
  }
}

/** @param {HTMLCanvasElement} canvas */
const getCanvasContext = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/**
 * The side in device pixels of the sprite of a marker with this `radius`. It is even, so that its centre is a pixel.
 * @param {number} radius
 */
export const computeSpriteSize = (radius) => 2 * Math.round((radius * devicePixelRatio * EXTENT) / 10);

/**
 * @param {SpriteKey} spriteKey
 * @param {number} size From `computeSpriteSize`.
 */
export function createSprite(spriteKey, size) {
  const sprite = h("canvas", { width: size, height: size });
  const context = getCanvasContext(sprite);
  context.setTransform(size / 2 / EXTENT, 0, 0, size / 2 / EXTENT, size / 2, size / 2);
  paintSprite(context, spriteKey);
  return sprite;
}

/**
 * Clear a canvas that covers the board, at the screen's resolution.
 * @param {HTMLCanvasElement} canvas
 * @param {{width: number, height: number}} frame
 */
export function getClearedContext(canvas, frame) {
  const [width, height] = [frame.width, frame.height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = getCanvasContext(canvas);
  context.clearRect(0, 0, width, height);
  return context;
}

/** @typedef {{point: Point, key: SpriteKey, x: number, y: number, marks: number}} PlacedPoint With its sprite's top left pixel. */

const MARK_BITS = { wrong: 1, bounded: 2, free: 4, witness: 8, touching: 16, window: 32 };
const RINGS = /** @type {const} */ (["window", "touching", "bounded", "free", "witness"]);
/** With more changed points than this, a full redraw is faster. */
const MAX_PATCHES = 40;

/** @type {(marks: Marks, count: number) => Uint8Array} */
function encodeMarks(marks, count) {
  const bits = new Uint8Array(count);
  for (const [mark, bit] of Object.entries(MARK_BITS)) {
    for (const index of marks[/** @type {keyof Marks} */ (mark)]) bits[index] |= bit;
  }
  return bits;
}

/** Create two canvases: a small one for the selected point, and one for all the others. */
export function createMarkerLayer() {
  const canvas = h("canvas", { class: "points" });
  const selectedCanvas = h("canvas", { class: "lifted" });
  /** @type {Map<SpriteKey, HTMLCanvasElement>} */
  const spriteCache = new Map();
  /** @type {(PlacedPoint | undefined)[]} What is on the large canvas, by index. */
  let drawnPoints = [];
  /** @type {Frame | undefined} */
  let drawnFrame;
  let [styleKey, selectedStyleKey] = ["", ""];
  let spriteSize = 0;
  /** @type {import("../core/slice.js").Projection} */
  let projection;
  /** @type {ReturnType<typeof createPointStyler>} */
  let getStyle;

  /** @param {SpriteKey} spriteKey */
  function getSprite(spriteKey) {
    let sprite = spriteCache.get(spriteKey);
    if (!sprite) {
      sprite = createSprite(spriteKey, spriteSize);
      spriteCache.set(spriteKey, sprite);
    }
    return sprite;
  }

  /** @type {(context: CanvasRenderingContext2D, placedPoints: PlacedPoint[]) => void} */
  function drawSprites(context, placedPoints) {
    for (const { x, y, marks } of placedPoints)
      if (marks & MARK_BITS.wrong) context.drawImage(getSprite("wrong"), x, y);
    for (const { x, y, key } of placedPoints) context.drawImage(getSprite(key), x, y);
    for (const ring of RINGS) {
      for (const { x, y, marks } of placedPoints) if (marks & MARK_BITS[ring]) context.drawImage(getSprite(ring), x, y);
    }
  }

  /** @type {(point: Point, marks: number, frame: Frame) => PlacedPoint | undefined} */
  function locatePoint(point, marks, frame) {
    const pixel = frame.toPixel(projection.project(point));
    // At integer pixels drawImage is a plain copy, which is several times faster and stays sharp.
    const [x, y] = pixel.map((coordinate) => Math.round(coordinate * devicePixelRatio) - spriteSize / 2);
    const { shape, token } = getStyle(point);
    const key = /** @type {SpriteKey} */ (`${point.test ? "test" : "training"} ${shape} ${token}`);
    return frame.contains(pixel) ? { point, key, x, y, marks } : undefined;
  }

  /** @type {(placed: PlacedPoint, placedPoints: PlacedPoint[]) => void} */
  function redrawAround({ x, y }, placedPoints) {
    const context = getCanvasContext(canvas);
    context.save();
    context.beginPath();
    context.rect(x, y, spriteSize, spriteSize);
    context.clip();
    context.clearRect(x, y, spriteSize, spriteSize);
    drawSprites(
      context,
      placedPoints.filter((other) => Math.abs(other.x - x) < spriteSize && Math.abs(other.y - y) < spriteSize),
    );
    context.restore();
  }

  /** @param {PlacedPoint | undefined} placed */
  function drawSelected(placed) {
    if (selectedCanvas.hidden !== !placed) selectedCanvas.hidden = !placed;
    if (!placed) return;
    // While only its transform changes, the browser has nothing to paint.
    selectedCanvas.style.transform = `translate(${placed.x / devicePixelRatio}px,${placed.y / devicePixelRatio}px)`;
    const nextStyleKey = `${styleKey} ${placed.key} ${placed.marks}`;
    if (selectedStyleKey === nextStyleKey) return;
    selectedStyleKey = nextStyleKey;
    Object.assign(selectedCanvas, { width: spriteSize, height: spriteSize });
    selectedCanvas.style.width = `${spriteSize / devicePixelRatio}px`;
    drawSprites(getCanvasContext(selectedCanvas), [{ ...placed, x: 0, y: 0 }]);
  }

  /** @type {(state: State, marks: Marks, frame: Frame, selected: number | null) => void} */
  function draw(state, marks, frame, selected) {
    const { points } = state;
    const drawnKey = projection?.key;
    projection = getProjection(state);
    getStyle = createPointStyler(state);
    spriteSize = computeSpriteSize(computeMarkerRadius(points.length, frame));
    const nextStyleKey = `${spriteSize} ${devicePixelRatio} ${getColour("ink")} ${state.task} ${hasTargetColours(state) && getTargetScale(state).levels}`;
    if (styleKey !== nextStyleKey) spriteCache.clear();
    const needsRedraw = styleKey !== nextStyleKey || frame !== drawnFrame || projection.key !== drawnKey;
    const previous = needsRedraw ? [] : drawnPoints;
    const bits = encodeMarks(marks, points.length);
    const current = points.map((point, index) => {
      if (index === selected) return undefined;
      const old = previous[index];
      return old?.point === point && old.marks === bits[index] ? old : locatePoint(point, bits[index], frame);
    });
    // In a drag few points change their marks, so only their surroundings are redrawn.
    const changed = [
      ...previous.filter((placed, index) => placed !== current[index]),
      ...current.filter((placed, index) => placed !== previous[index]),
    ].filter((placed) => placed !== undefined);
    const placedPoints = current.filter((placed) => placed !== undefined);
    if (needsRedraw || changed.length > MAX_PATCHES) drawSprites(getClearedContext(canvas, frame), placedPoints);
    else for (const placed of changed) redrawAround(placed, placedPoints);
    [drawnPoints, drawnFrame, styleKey] = [current, frame, nextStyleKey];
    drawSelected(
      selected !== null && points[selected] ? locatePoint(points[selected], bits[selected], frame) : undefined,
    );
  }

  return { elements: [canvas, selectedCanvas], draw };
}

/** A scatter matrix whose cells are buttons. It shows a window of the pairs, so its size is the same for any dimension. */

import { ARROWS } from "../board/keyboard.js";
import { createTranslator } from "../core/i18n.js";
import { clamp } from "../core/numbers.js";
import { computeBoundingBox, getProjection, listShownFeatures } from "../core/slice.js";
import { getAxisNames } from "../core/state.js";
import { getState } from "../core/store.js";
import { createButton } from "../ui/controls.js";
import { h, setText } from "../ui/dom.js";
import { createIcon } from "../ui/icons.js";
import { applyOpacity, getColour } from "../ui/theme.js";

/** @import { State } from "../core/state.js" */

const t = createTranslator("slice");

const THUMBNAIL_PX = 160;
const MAX_THUMBNAIL_POINTS = 600;

/**
 * Draw an evenly spaced sample of the training points as the board would show them with `axes`.
 * @param {HTMLCanvasElement} canvas
 * @param {Partial<State["slice"]>} axes
 */
export function drawThumbnail(canvas, axes) {
  const state = getState();
  const training = state.points.filter(({ test }) => !test);
  const stride = Math.ceil(training.length / MAX_THUMBNAIL_POINTS);
  const points = training.filter((_, index) => index % stride === 0);
  const positions = points.map(getProjection({ ...state, slice: { ...state.slice, ...axes } }).project);
  const [[left, right], [bottom, top]] = computeBoundingBox(positions);
  // Setting the size clears the canvas.
  Object.assign(canvas, { width: THUMBNAIL_PX, height: THUMBNAIL_PX });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const colours = new Map(state.classes.map(({ id }) => [id, applyOpacity(getColour(`class-${id}`), 0.8)]));
  const size = clamp(70 / Math.sqrt(points.length), 3, 9);
  positions.forEach(([u, v], index) => {
    const [x, y] = [(u - left) / (right - left), (top - v) / (top - bottom)];
    context.fillStyle = colours.get(points[index].class) ?? "";
    context.fillRect(x * THUMBNAIL_PX - size / 2, y * THUMBNAIL_PX - size / 2, size, size);
  });
}

/**
 * Columns are the horizontal feature, and rows the vertical one. Arrow keys move the focus, and the window with it.
 * @param {number} maxSize The most rows and columns to show.
 * @param {(features: number[]) => void} onChoose
 */
export function createScatterMatrix(maxSize, onChoose) {
  const names = getAxisNames(getState());
  const size = Math.min(maxSize, names.length);
  const offsets = Array.from({ length: size }, (_, offset) => offset);
  /** The first feature of the columns and of the rows. */
  let starts = [0, 0];
  /** The pair whose cell is the matrix's tab stop. */
  let focusedPair = [0, 1];

  const headers = [0, 1].map((axis) => offsets.map(() => h("th", { scope: axis ? "row" : "col" }, h("span"))));
  const cells = offsets.map((row) =>
    offsets.map((column) => {
      const getPair = () => [starts[0] + column, starts[1] + row];
      const canvas = h("canvas");
      const button = createButton(canvas, () => button.ariaDisabled === "true" || onChoose(getPair()), {
        class: "thumbnail",
        onkeydown: (/** @type {KeyboardEvent} */ event) => moveFocus(event, getPair()),
      });
      return { button, canvas, getPair };
    }),
  );
  const pagers = /** @type {const} */ (["Columns", "Rows"]).map((name, axis) => {
    const range = h("span");
    const buttons = /** @type {const} */ (["previous", "next"]).map((direction, isNext) =>
      createButton(createIcon(direction), () => turnPage(axis, isNext ? size : -size), {
        class: "button quiet icon",
        "aria-label": t(`${direction}${name}`),
      }),
    );
    return { name, range, buttons, element: h("div", { class: "pager" }, range, buttons) };
  });

  const clampStart = (/** @type {number} */ start) => clamp(start, 0, names.length - size);

  function render() {
    const shown = String(listShownFeatures(getState()));
    for (const { button, canvas, getPair } of cells.flat()) {
      const features = getPair();
      const [x, y] = features.map((feature) => names[feature]);
      canvas.hidden = features[0] === features[1];
      Object.assign(button, {
        ariaLabel: t("pair", { x, y }),
        title: t("pair", { x, y }),
        ariaDisabled: String(canvas.hidden),
        ariaPressed: String(String(features) === shown),
        tabIndex: String(features) === String(focusedPair) ? 0 : -1,
      });
      if (!canvas.hidden) drawThumbnail(canvas, { features, components: false });
    }
    pagers.forEach(({ name, range, buttons }, axis) => {
      for (const offset of offsets) setText(headers[axis][offset].children[0], names[starts[axis] + offset]);
      setText(range, t(`shown${name}`, { first: starts[axis] + 1, last: starts[axis] + size, total: names.length }));
      // Not `disabled`, which would drop the keyboard focus at the last page.
      buttons[0].ariaDisabled = String(starts[axis] === 0);
      buttons[1].ariaDisabled = String(starts[axis] + size === names.length);
    });
  }

  /** @type {(axis: number, shift: number) => void} */
  function turnPage(axis, shift) {
    starts = starts.with(axis, clampStart(starts[axis] + shift));
    focusedPair = starts;
    render();
  }

  /**
   * Move the window as little as shows `pair`, and return its cell.
   * @param {number[]} pair
   */
  function revealPair(pair) {
    focusedPair = pair;
    starts = starts.map((start, axis) => clamp(start, pair[axis] - size + 1, pair[axis]));
    render();
    return cells[pair[1] - starts[1]][pair[0] - starts[0]].button;
  }

  /** @type {(event: KeyboardEvent, pair: number[]) => void} */
  function moveFocus(event, [column, row]) {
    const direction = ARROWS[event.key];
    if (!direction) return;
    event.preventDefault();
    const pair = [column + direction[0], row - direction[1]];
    revealPair(pair.map((feature) => clamp(feature, 0, names.length - 1))).focus();
  }

  const table = h(
    "table",
    { id: "scatter-matrix", "aria-label": t("matrix") },
    h("tr", null, h("td"), headers[0]),
    cells.map((row, index) =>
      h(
        "tr",
        null,
        headers[1][index],
        row.map(({ button }) => h("td", null, button)),
      ),
    ),
  );
  const paging =
    size < names.length &&
    h(
      "div",
      { class: "row spread" },
      pagers.map(({ element }) => element),
    );
  return { elements: [table, paging], revealPair };
}

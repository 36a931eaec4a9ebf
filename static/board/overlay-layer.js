/** The layer of the probe and of the overlays' markers and handles. */

import { getState } from "../core/store.js";
import { h, setChildren } from "../ui/dom.js";
import { listMarkers } from "./annotations.js";
import { snapPixel } from "./frame.js";
import { ARROWS } from "./keyboard.js";
import { computeMarkerRadius } from "./markers.js";
import { SNAP_RADIUS_PX } from "./pointer.js";

/** @import { Handle, Marker } from "../core/overlay-types.js" */
/** @import { Snapshot } from "../core/store.js" */
/** @import { Frame } from "./frame.js" */

const KEY_STEP_PX = 6;

/**
 * @param {HTMLElement} board
 * @param {() => Frame} getFrame
 */
export function createOverlayLayer(board, getFrame) {
  const markers = h("div", { class: "pins" });
  const handleLayer = h("div", { class: "pins" });
  /** @type {Handle[]} */
  let handles = [];

  /** @type {(element: HTMLElement, marker: Marker | Handle) => HTMLElement} */
  function positionElement(element, { position, colour = "accent" }) {
    const frame = getFrame();
    const [x, y] = frame.toPixel(position);
    element.hidden = !frame.contains([x, y]);
    element.classList.toggle("leftward", x > frame.width / 2);
    element.classList.toggle("downward", y < frame.height / 4);
    element.style.cssText = `translate:${x}px ${y}px;--pin:var(--${colour})`;
    return element;
  }

  /** Handle elements are reused across overlay updates, to keep their pointer capture and focus. */
  function createHandleButton(/** @type {number} */ index) {
    let gesture = {};
    const element = h("button", { type: "button", class: "handle" });
    element.onpointerdown = (event) => {
      event.stopPropagation();
      gesture = {};
      element.setPointerCapture(event.pointerId);
    };
    element.onpointermove = ({ pointerId, clientX, clientY }) => {
      if (!element.hasPointerCapture(pointerId)) return;
      const { left, top } = board.getBoundingClientRect();
      const snapRadiusPx = getState().display.snap ? SNAP_RADIUS_PX : 0;
      handles[index]?.onMove(snapPixel(getFrame(), [clientX - left, clientY - top], 2, snapRadiusPx), gesture);
    };
    element.onlostpointercapture = () => handles[index]?.onEnd?.();
    element.onkeydown = (event) => {
      const direction = ARROWS[event.key];
      if (!direction) return;
      event.preventDefault();
      const step = KEY_STEP_PX * (event.shiftKey ? 5 : 1);
      const [x, y] = getFrame().toPixel(handles[index].position);
      handles[index].onMove(snapPixel(getFrame(), [x + direction[0] * step, y - direction[1] * step], 2), gesture);
      handles[index]?.onEnd?.();
    };
    return element;
  }

  return {
    elements: [markers, handleLayer],
    /** @param {Snapshot} snapshot */
    draw(snapshot) {
      const { overlays } = snapshot.session;
      const markerList = listMarkers(snapshot);
      if (markerList.length || markers.firstChild) {
        setChildren(
          markers,
          markerList.map((marker) =>
            positionElement(
              h("div", { class: `pin ${marker.className ?? ""}` }, marker.text && h("span", null, marker.text)),
              marker,
            ),
          ),
        );
        markers.style.setProperty("--ring", `${4.6 * computeMarkerRadius(snapshot.state.points.length, getFrame())}px`);
      }
      handles = Object.values(overlays).flatMap((overlay) => overlay.handles ?? []);
      while (handleLayer.children.length > handles.length) handleLayer.lastChild?.remove();
      handles.forEach((handle, index) => {
        const element = /** @type {HTMLElement} */ (
          handleLayer.children[index] ?? handleLayer.appendChild(createHandleButton(index))
        );
        positionElement(element, handle).ariaLabel = handle.label;
      });
    },
  };
}

import { createSvg } from "./dom.js";

const ICON_PATHS = {
  close: "M6 6l12 12M18 6 6 18",
  plus: "M12 5v14M5 12h14",
  more: "M5 12h.1M12 12h.1M19 12h.1",
  minus: "M5 12h14",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  previous: "M15 5l-7 7 7 7",
  next: "M9 5l7 7-7 7",
  first: "M7 5v14M18 5l-7 7 7 7",
  last: "M17 5v14M6 5l7 7-7 7",
  play: "M8 5l11 7-11 7Z",
  pause: "M9 5v14M15 5v14",
  undo: "M8 5 4 9l4 4M4 9h10a5 5 0 0 1 0 10h-4",
  redo: "M16 5l4 4-4 4M20 9H10a5 5 0 0 0 0 10h4",
  select: "M6 3.5v15l4.2-3.8 2.6 5.8 2.7-1.2-2.6-5.6 5.6-.7Z",
  matrix: "M4 4h6.5v6.5H4ZM13.5 4H20v6.5h-6.5ZM4 13.5h6.5V20H4ZM13.5 13.5H20V20h-6.5Z",
  erase: "M3.5 15 14 4.5l6.5 6.5L12 19.5H8ZM8.5 10l6.5 6.5M12 19.5h9",
  spray: "M12 12h.1M7 8h.1M12 5h.1M17 8h.1M19 13h.1M16 17.5h.1M10 19h.1M5 14h.1",
  probe: "M12 2.5V8M12 16v5.5M2.5 12H8M16 12h5.5M5.5 12a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0",
  clear: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  pin: "M8 4h8M10 4v6l-3.5 4h11L14 10V4M12 14v7",
  eye: "M2 12c5-9 15-9 20 0c-5 9-15 9-20 0ZM9 12a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
  moon: "M10 4a8.3 8.3 0 1 0 10 10a7.5 7.5 0 0 1-10-10Z",
  projector: "M2.5 4h19M4.5 4v11h15V4M12 15v3M8 21l4-3 4 3",
};

/** @param {keyof typeof ICON_PATHS} name */
export const createIcon = (name) =>
  createSvg(
    "svg",
    { class: `glyph glyph-${name}`, viewBox: "0 0 24 24", "aria-hidden": true },
    createSvg("path", { d: ICON_PATHS[name] }),
  );

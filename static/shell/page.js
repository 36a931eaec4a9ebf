/** Starts the page on the current state. Each section is `mount(element)`, which returns its cleanup function. */

import { startBoard } from "../board/board.js";
import { startFirstVisitHint } from "../board/first-visit.js";
import { mount as mountInspector } from "../board/inspector.js";
import { mount as mountLegend } from "../board/legend.js";
import { mount as mountNotices } from "../board/notices.js";
import { mountToolbar, mountZoom } from "../board/toolbar.js";
import { mount as mountControls } from "../controls/index.js";
import { isEmbedded, isInNotebook } from "../core/embedding.js";
import { startFitting } from "../core/fitting.js";
import { watch } from "../core/store.js";
import { mount as mountResults } from "../results/index.js";
import { mount as mountReadout } from "../results/readout.js";
import { mount as mountSlice } from "../slice/loader.js";
import { combineCleanups, getById, setChildren } from "../ui/dom.js";
import { mountPageLink } from "./embed.js";
import { mount as mountMenus } from "./menus.js";
import { startPanels } from "./panels.js";
import { mount as mountPreferences } from "./preferences.js";
import { startShortcuts } from "./shortcuts.js";

const MOUNT_FUNCTIONS = {
  menus: mountMenus,
  preferences: mountPreferences,
  toolbar: mountToolbar,
  zoom: mountZoom,
  notices: mountNotices,
  legend: mountLegend,
  inspector: mountInspector,
  slice: mountSlice,
  readout: mountReadout,
  controls: mountControls,
  results: mountResults,
};

/** Only a board that a server serves has a whole page to link to. */
const listEmbeddedSections = () => [
  ...Object.entries(MOUNT_FUNCTIONS).filter(([id]) => !getById(id).closest("#header, #results")),
  ...Object.entries(isInNotebook() ? {} : { "page-link": mountPageLink }),
];

function mountSections() {
  const cleanups = (isEmbedded() ? listEmbeddedSections() : Object.entries(MOUNT_FUNCTIONS)).map(([id, mount]) => {
    setChildren(getById(id));
    return mount(getById(id));
  });
  return combineCleanups(...cleanups);
}

export function startPage() {
  if (!isEmbedded()) startFirstVisitHint();
  let unmount = combineCleanups();
  watch(
    ({ state, session }) => [session.language, state.notation],
    () => {
      unmount();
      unmount = mountSections();
    },
  );
  if (!isEmbedded()) startPanels();
  // The board subscribes first, so that a request for new points or axes has their visible range.
  startBoard(getById("board"));
  startFitting();
  startShortcuts();
}

/** The hosts of the lazily loaded views: one panel at a time beside the board, and the lesson. */

import { createTranslator } from "../core/i18n.js";
import { getPanelTitle, isPanel } from "../core/panels.js";
import { findUnmetRequirement } from "../core/requirements.js";
import { getState, openPanel, watch } from "../core/store.js";
import { createButton } from "../ui/controls.js";
import { combineCleanups, getById, h, setChildren, waitForStyles } from "../ui/dom.js";
import { createIcon } from "../ui/icons.js";

/** @import { PanelName } from "../core/panels.js" */
/** @import { State } from "../core/state.js" */

const t = createTranslator("panelHost");

/** @typedef {{mount: (element: HTMLElement) => () => unknown}} Mountable */

/** @type {Record<PanelName, () => Promise<Mountable>>} */
const PANEL_LOADERS = {
  worked: () => import("../solution/worked.js"),
  check: () => import("../solution/check.js"),
  compare: () => import("../compare/index.js"),
  network: () => import("../views/network.js"),
  space: () => import("../views/space.js"),
  weights: () => import("../views/weights.js"),
  steps: () => import("../steps/index.js"),
  losses: () => import("../losses/index.js"),
  degrees: () => import("../experiments/degrees.js"),
  prior: () => import("../experiments/prior.js"),
  search: () => import("../experiments/search.js"),
  evaluation: () => import("../experiments/evaluation.js"),
  cover: () => import("../experiments/cover.js"),
  bayes: () => import("../experiments/bayes.js"),
  room: () => import("../room/panel.js"),
  exercises: () => import("../exercises/sets.js"),
  practice: () => import("../exercises/practice.js"),
  import: () => import("../transfer/import.js"),
  share: () => import("../transfer/share.js"),
  export: () => import("../transfer/export.js"),
};

const OVERLAY_PANELS = ["check", "weights", "steps", "losses", "cover", "bayes"];

/**
 * Mount a module once it has loaded. The cleanup is safe to call before that.
 * @param {HTMLElement} element
 * @param {() => Promise<Mountable>} load
 */
function mountLazily(element, load) {
  let isActive = true;
  /** @type {(() => unknown) | undefined} */
  let cleanup;
  delete element.dataset.mounted;
  setChildren(element, h("p", { class: "hint" }, t("loading")));
  load().then(
    async ({ mount }) => {
      await waitForStyles();
      if (!isActive) return;
      setChildren(element);
      cleanup = mount(element);
      element.dataset.mounted = "";
    },
    (error) => {
      setChildren(element, h("p", { class: "note error", role: "alert" }, t("unavailable")));
      reportError(error);
    },
  );
  return () => {
    isActive = false;
    cleanup?.();
  };
}

/**
 * @template {string} Name
 * @typedef {object} HostOptions
 * @property {(state: State) => Name | null} pickName The view to show, or null to hide the host.
 * @property {(name: Name) => {content: Node[], unmount: () => void}} mountView
 * @property {(previous: Name, next: Name | null) => boolean} [staysMounted] Whether a view survives being replaced.
 */

/**
 * Show in `host` the view that the state names. A change of language or notation mounts every view again.
 * @template {string} Name
 * @param {HTMLElement} host
 * @param {HostOptions<Name>} options
 */
function startHost(host, { pickName, mountView, staysMounted }) {
  /** @type {Map<Name, ReturnType<typeof mountView>>} */
  const views = new Map();
  let wording = "";
  watch(
    ({ state, session }) => [pickName(state), session.language, state.notation],
    ({ state, session }) => {
      const name = pickName(state);
      const active = [...views.keys()].filter((other) => other !== name && staysMounted?.(other, name));
      if (name !== null) active.push(name);
      const hasWordingChanged = wording !== `${session.language} ${state.notation}`;
      wording = `${session.language} ${state.notation}`;
      for (const [other, { unmount }] of [...views]) {
        if ((hasWordingChanged || !active.includes(other)) && views.delete(other)) unmount();
      }
      host.hidden = name === null;
      getById("workspace").classList.toggle(`with-${host.id}`, name !== null);
      for (const other of active) if (!views.has(other)) views.set(other, mountView(other));
      setChildren(host, name && views.get(name)?.content);
    },
  );
}

function closePanel() {
  const menuButton = getById("menus").querySelector("summary.current");
  openPanel(null);
  if (menuButton instanceof HTMLElement) menuButton.focus();
}

/**
 * Mount a panel, or a notice while the board does not suit it. Each task has its own board, and so its own mount.
 * @type {(body: HTMLElement, name: PanelName) => () => void}
 */
function mountIfSuited(body, name) {
  let unmount = combineCleanups();
  // This listener precedes the panel's own, which therefore never see a state that does not suit them.
  const stop = watch(
    ({ state }) => [state.task, findUnmetRequirement(name, state)],
    ({ state }) => {
      const unmet = findUnmetRequirement(name, state);
      unmount();
      unmount = mountLazily(body, async () => {
        if (!unmet) return PANEL_LOADERS[name]();
        const { mountNotice } = await import("../views/requirement-notice.js");
        return { mount: (element) => mountNotice(element, unmet) };
      });
    },
  );
  return combineCleanups(stop, () => unmount());
}

/** @param {PanelName} name */
function mountPanel(name) {
  const body = h("div", { class: "panel-body", "data-panel": name });
  const title = h("h2", { id: "panel-title", tabindex: -1 }, getPanelTitle(name));
  const close = createButton(createIcon("close"), closePanel, { class: "button quiet icon", "aria-label": t("close") });
  getById("panel").tabIndex = 0;
  return {
    content: [h("div", { class: "panel-head" }, title, close), body],
    unmount: mountIfSuited(body, name),
  };
}

function mountLessons() {
  const body = h("div");
  return { content: [body], unmount: mountLazily(body, () => import("../lessons/index.js")) };
}

function scrollToPanel() {
  const [stage, panel] = [getById("stage"), getById("panel")].map((element) => element.getBoundingClientRect());
  const isSheet = getComputedStyle(getById("stage")).position === "sticky" && panel.left < stage.right - 1;
  if (isSheet) scrollBy(0, panel.top - stage.height);
  else getById("panel").scrollIntoView({ block: "nearest" });
}

export function startPanels() {
  let hasStarted = false;
  new ResizeObserver(([{ borderBoxSize }]) =>
    document.documentElement.style.setProperty("--stage-height", `${borderBoxSize[0].blockSize}px`),
  ).observe(getById("stage"));
  startHost(getById("panel"), {
    pickName: ({ panel }) => (isPanel(panel) ? panel : null),
    mountView: mountPanel,
    // An export includes the overlay of the panel that it replaces.
    staysMounted: (previous, next) => next === "export" && OVERLAY_PANELS.includes(previous),
  });
  // In one column a chosen panel comes up under the board, unless it is part of a lesson that has just opened.
  let previousLesson = getState().lesson;
  watch(
    ({ state }) => [state.panel, state.lesson],
    ({ state: { panel, lesson } }) => {
      const isChosen = isPanel(panel) && lesson === previousLesson && hasStarted;
      previousLesson = lesson;
      getById("workspace").classList.toggle("in-lesson", Boolean(lesson));
      if (isChosen) scrollToPanel();
    },
  );
  hasStarted = true;
  startHost(getById("lesson"), {
    pickName: ({ lesson }) => (lesson === null ? null : "lessons"),
    mountView: mountLessons,
  });
  watch(
    ({ session }) => [session.language],
    () => getById("lesson").setAttribute("aria-label", t("lesson")),
  );
}

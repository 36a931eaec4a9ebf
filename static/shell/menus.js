/** The row of menus that opens panels and lessons. */

import { createTranslator } from "../core/i18n.js";
import { getPanelTitle, isPanel, MENUS } from "../core/panels.js";
import { openPanel, watch } from "../core/store.js";
import { createButton } from "../ui/controls.js";
import { combineCleanups, getById, h, setChildren } from "../ui/dom.js";
import { showErrorToast } from "../ui/toast.js";

/** @import { PanelName } from "../core/panels.js" */

const t = createTranslator("menus");

const openLessons = () =>
  import("../lessons/index.js").then((lessons) => lessons.showLessonList()).catch(showErrorToast);

/** @param {HTMLElement} element */
export function mount(element) {
  const closeMenus = (/** @type {unknown} */ exceptTarget) => {
    for (const menu of menus) if (!(exceptTarget instanceof Node && menu.contains(exceptTarget))) menu.open = false;
  };

  /** @param {PanelName} name */
  function choosePanel(name) {
    closeMenus(null);
    openPanel(name);
    getById("panel-title").focus({ preventScroll: true });
  }

  const menus = MENUS.map(([menu, panels]) =>
    h(
      "details",
      { class: "menu" },
      h("summary", null, t(menu)),
      h(
        "div",
        null,
        panels
          .filter(isPanel)
          .map((name) =>
            createButton(getPanelTitle(name), () => choosePanel(name), { class: null, "data-opens": name }),
          ),
      ),
    ),
  );
  const lessons = createButton(t("lessons"), openLessons, { class: null, id: "open-lessons" });
  setChildren(element, lessons, menus);

  const controller = new AbortController();
  const { signal } = controller;
  for (const type of ["pointerdown", "focusin"]) addEventListener(type, ({ target }) => closeMenus(target), { signal });
  element.addEventListener(
    "keydown",
    (event) => {
      const open = menus.find((menu) => menu.open);
      if (event.key !== "Escape" || !open) return;
      event.preventDefault();
      open.open = false;
      open.querySelector("summary")?.focus();
    },
    { signal },
  );

  return combineCleanups(
    () => controller.abort(),
    watch(
      ({ state }) => [state.panel, state.lesson],
      ({ state }) => {
        lessons.classList.toggle("current", state.lesson !== null);
        MENUS.forEach(([, panels], index) => {
          const current = panels.some((name) => name === state.panel);
          menus[index].firstElementChild?.classList.toggle("current", current);
        });
      },
    ),
  );
}

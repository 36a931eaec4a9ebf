/** User preferences, which are not part of the state: language, theme and projector mode. */

import { hasAction, runAction } from "../core/actions.js";
import { isEmbedded } from "../core/embedding.js";
import { createTranslator, getLanguage, getLocaleSetting, LANGUAGES } from "../core/i18n.js";
import { readStorage, writeStorage } from "../core/storage.js";
import { getSession, getState, setDisplay, setSession, watch } from "../core/store.js";
import { createButton, createDropdown } from "../ui/controls.js";
import { getById, h, setChildren, setText } from "../ui/dom.js";
import { createIcon } from "../ui/icons.js";

const t = createTranslator("preferences");

const root = document.documentElement;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

export const toggleProjector = () => setSession({ projector: !getSession().projector });
const canReveal = () => getState().exercise?.allowsReveal ?? true;

export function toggleSolution() {
  // A live room's question is revealed on every screen at once.
  if (hasAction("revealRoom")) runAction("revealRoom");
  else if (canReveal()) setDisplay({ hidden: !getState().display.hidden });
}

function applyTheme() {
  const dark = readStorage("localStorage", "dark") ?? prefersDark.matches;
  setSession({ theme: dark ? "dark" : "light" });
}

export function startPreferences() {
  const storedLanguage = readStorage("localStorage", "language");
  if (LANGUAGES.includes(storedLanguage)) root.lang = storedLanguage;
  setSession({
    language: getLanguage(),
    projector: !isEmbedded() && readStorage("sessionStorage", "projector") === true,
  });
  applyTheme();
  prefersDark.addEventListener("change", applyTheme);
  watch(
    ({ session }) => [session.theme, session.projector],
    ({ session }) => {
      root.dataset.theme = session.theme;
      root.classList.toggle("projector", session.projector);
      if (!isEmbedded()) writeStorage("sessionStorage", "projector", session.projector);
    },
  );
}

function toggleTheme() {
  const dark = getSession().theme !== "dark";
  writeStorage("localStorage", "dark", dark);
  setSession({ theme: dark ? "dark" : "light" });
}

/** @param {string} language */
function setLanguage(language) {
  root.lang = language;
  writeStorage("localStorage", "language", root.lang);
  setSession({ language: root.lang });
  getById("language").focus();
}

/** Create a button for the other language or, with more than two languages, a select. */
function createLanguageControl() {
  const others = LANGUAGES.filter((language) => language !== getLanguage());
  if (others.length === 1) {
    const [lang] = others;
    return createButton(getLocaleSetting("name", lang), () => setLanguage(lang), {
      class: "button quiet",
      id: "language",
      lang,
    });
  }
  const { element } = createDropdown({
    label: t("language"),
    options: LANGUAGES.map((language) => [language, getLocaleSetting("name", language)]),
    value: getLanguage(),
    onChange: setLanguage,
  });
  for (const option of element.options) option.lang = option.value;
  return Object.assign(element, { id: "language", hidden: !others.length });
}

/** @param {HTMLElement} element */
export function mount(element) {
  const quiet = { class: "button quiet" };
  const solutionText = h("span");
  const solution = createButton([createIcon("eye"), solutionText], toggleSolution, {
    id: "reveal",
    "aria-keyshortcuts": "H",
  });
  const controls = createButton(
    t("controls"),
    () => controls.setAttribute("aria-pressed", String(root.classList.toggle("with-controls"))),
    { ...quiet, id: "show-controls", "aria-pressed": root.classList.contains("with-controls") },
  );
  const projector = createButton([createIcon("projector"), h("span", null, t("projector"))], toggleProjector, {
    ...quiet,
    id: "projector",
    "aria-label": t("projector"),
    "aria-keyshortcuts": "P",
  });
  const theme = createButton(createIcon("moon"), toggleTheme, {
    class: "button quiet icon",
    id: "theme",
    "aria-label": t("dark"),
  });
  setChildren(element, solution, controls, projector, theme, createLanguageControl());

  return watch(
    ({ state, session }) => [state.display.hidden, state.lesson, state.exercise, session.projector, session.theme],
    ({ state: { display, lesson }, session }) => {
      solution.hidden = !canReveal() || (!session.projector && !display.hidden);
      solution.classList.toggle("primary", display.hidden);
      solution.ariaLabel = t(display.hidden ? "reveal" : "hide");
      solution.title = `${solution.ariaLabel} (H)`;
      setText(solutionText, solution.ariaLabel);
      controls.hidden = !session.projector && !lesson;
      projector.ariaPressed = String(session.projector);
      theme.ariaPressed = String(session.theme === "dark");
    },
  );
}

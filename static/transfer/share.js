/** The share panel: a link, a QR code or a saved file. */

import { createTranslator } from "../core/i18n.js";
import { buildLink, findLessonFragment, getLessonBaseline } from "../core/link.js";
import { LIMITS } from "../core/manifest.js";
import { sendWithRetry } from "../core/network.js";
import { getPanelTitle, MENUS } from "../core/panels.js";
import { convertToExercise } from "../core/redaction.js";
import { buildPanelPatch } from "../core/selection.js";
import { getFit, getState, watch } from "../core/store.js";
import { copyText } from "../ui/clipboard.js";
import { createButton, createCheckbox, createDropdown, createLabelledField } from "../ui/controls.js";
import { combineCleanups, h, loadStyles, setChildren, setText } from "../ui/dom.js";
import { showErrorToast, showToast } from "../ui/toast.js";
import { createEmbedSection } from "./embed-code.js";
import { downloadBlob, serialiseState } from "./files.js";
import { isLoopback, renderServingAdvice } from "./serving-advice.js";

loadStyles(new URL("./transfer.css", import.meta.url));

const t = createTranslator("share");

const DENSE_QR_LENGTH = 1200;
const DEBOUNCE_MS = 200;

/** The panel that the shared state opens with, in place of this one. */
let panel = "";
let allowsReveal = false;

function getSharedState() {
  // This panel has replaced the lesson's own, which does not count as an edit.
  const lesson = { ...getState(), panel: getLessonBaseline()?.panel ?? null };
  if (!panel && findLessonFragment(lesson)) return lesson;
  const state = { ...getState(), ...buildPanelPatch(getState(), panel || null) };
  return panel === "check" ? convertToExercise(state, allowsReveal) : state;
}

/** Return why the chosen exercise could not be answered, or "". */
function getExerciseError() {
  if (panel !== "check") return "";
  const { result, status } = getFit();
  if (getState().model.learner !== "svm") return t("needsSvm");
  return status === "current" && result?.response.status !== "ok" ? (result?.response.message ?? "") : "";
}

const save = () => downloadBlob(new Blob([serialiseState(getSharedState())], { type: "application/json" }), "json");

/**
 * @param {string} link
 * @param {HTMLElement} parent
 */
async function showQrCode(link, parent) {
  const src = URL.createObjectURL(await (await sendWithRetry("api/qr", { text: link })).blob());
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    {
      class: "qr",
      "aria-labelledby": "qr-title",
      onclose: combineCleanups(
        () => dialog.remove(),
        () => URL.revokeObjectURL(src),
      ),
    },
    h("img", { src, alt: t("code") }),
    h(
      "div",
      { class: "stack" },
      h("h2", { id: "qr-title" }, t("scan")),
      isLoopback() && renderServingAdvice(t("reopen", { host: location.hostname })),
      link.length > DENSE_QR_LENGTH && h("p", { class: "hint" }, t("dense")),
      h(
        "p",
        null,
        createButton(t("close"), () => dialog.close()),
      ),
    ),
  );
  if (parent.isConnected && !parent.querySelector("dialog")) parent.appendChild(dialog).showModal();
}

/** @param {HTMLElement} element */
export function mount(element) {
  const field = h("input", { type: "text", readonly: true, onfocus: () => field.select() });
  const warning = h("p", { class: "note warning", role: "status", hidden: true });
  const copyButton = createButton(t("copy"), copyLink, { class: "button primary" });
  const codeButton = createButton(t("qr"), async () => {
    const link = await refresh();
    if (link && link.length <= LIMITS.qrBytes) await showQrCode(link, element).catch(showErrorToast);
  });
  const saveButton = createButton(t("save"), save);
  const linkParts = h(
    "div",
    { class: "stack" },
    createLabelledField(t("address"), field),
    h("div", { class: "row" }, copyButton, codeButton),
  );

  const panelNames = MENUS.flatMap(([menu, names]) => (menu === "file" || menu === "classroom" ? [] : names));
  const panelSelect = createDropdown({
    label: t("opens"),
    options: [
      ["", t("alone")],
      ...panelNames.map(
        (name) => /** @type {[string, string]} */ ([name, name === "check" ? t("exercise") : getPanelTitle(name)]),
      ),
    ],
    value: panel,
    onChange: (name) => {
      panel = name;
      if (panel === "check") panelField.after(exerciseOptions);
      else exerciseOptions.remove();
      refresh();
    },
  });

  const panelField = createLabelledField(t("opens"), panelSelect.element);
  const revealCheckbox = createCheckbox({
    label: t("allowReveal"),
    value: allowsReveal,
    onChange: (isChecked) => {
      allowsReveal = isChecked;
      refresh();
    },
  });
  const exerciseOptions = h(
    "div",
    { class: "stack" },
    h("p", { class: "hint" }, t("aboutExercise")),
    revealCheckbox.element,
  );

  const embed = createEmbedSection();
  let timer = 0;
  let latestRefreshId = 0;
  let isLinkCurrent = false;

  async function copyLink() {
    // Encoding is asynchronous, so the link is prepared before the click: see copyText.
    const link = isLinkCurrent ? field.value : await refresh();
    if (link) showToast(t((await copyText(link, () => field)) ? "copied" : "manual"));
  }

  async function refresh() {
    clearTimeout(timer);
    isLinkCurrent = false;
    embed.refresh();
    const refreshId = ++latestRefreshId;
    const exerciseError = getExerciseError();
    saveButton.disabled = Boolean(exerciseError);
    const link = exerciseError ? null : await buildLink(getSharedState());
    if (refreshId !== latestRefreshId) return link;
    isLinkCurrent = true;
    field.value = link ?? "";
    linkParts.hidden = !link;
    codeButton.disabled = !link || link.length > LIMITS.qrBytes;
    warning.hidden = !codeButton.disabled;
    setText(warning, exerciseError || (codeButton.disabled ? t(link ? "noCode" : "noLink") : ""));
    saveButton.classList.toggle("primary", !link && !exerciseError);
    return link;
  }

  setChildren(
    element,
    panelField,
    panel === "check" && exerciseOptions,
    h("h3", null, t("link")),
    linkParts,
    warning,
    h("h3", null, t("file")),
    h("p", null, saveButton),
    h("p", { class: "hint" }, t("keeps")),
    embed.element,
  );
  const stop = watch(
    ({ state }) => [state, getExerciseError()],
    () => {
      clearTimeout(timer);
      isLinkCurrent = false;
      timer = setTimeout(refresh, latestRefreshId++ ? DEBOUNCE_MS : 0);
    },
  );
  return combineCleanups(stop, () => clearTimeout(timer));
}

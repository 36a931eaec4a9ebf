/** The share panel's section that gives the HTML for a live board in another site. */

import { EMBEDDABLE_CONTROLS } from "../core/embedding.js";
import { createTranslator } from "../core/i18n.js";
import { buildLink } from "../core/link.js";
import { getState } from "../core/store.js";
import { copyText } from "../ui/clipboard.js";
import { createButton, createCheckbox } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { showToast } from "../ui/toast.js";

const t = createTranslator("embed");

const SETTING = "MARGINLAB_FRAME_ANCESTORS=https://campus.example";
const FRAME_ATTRIBUTES = { width: 800, height: 500, style: "max-width: 100%; border: 0", title: "MarginLab" };

/** @type {Set<string>} Kept while the page is open. */
const chosenControls = new Set(["tools", "parameters", "readout"]);

async function buildEmbedCode() {
  const link = await buildLink({
    ...getState(),
    panel: null,
    panels: {},
    lesson: null,
    comparison: [],
    otherTasks: {},
  });
  if (!link) return "";
  const url = new URL(link);
  url.search = `embed=${EMBEDDABLE_CONTROLS.filter((name) => chosenControls.has(name))}`;
  return h("iframe", { src: url.href, ...FRAME_ATTRIBUTES }).outerHTML;
}

export function createEmbedSection() {
  let latestRefreshId = 0;
  const field = h("textarea", { readonly: true, rows: 3, "aria-label": t("code"), onfocus: () => field.select() });
  const checkboxes = EMBEDDABLE_CONTROLS.map((name) => {
    const onChange = (/** @type {boolean} */ isChecked) => {
      if (isChecked) chosenControls.add(name);
      else chosenControls.delete(name);
      refresh();
    };
    return createCheckbox({ label: t(name), value: chosenControls.has(name), onChange }).element;
  });
  const copyButton = createButton(t("copy"), async () =>
    showToast(t((await copyText(field.value, () => field)) ? "copied" : "manual")),
  );
  const element = h(
    "details",
    { class: "fold", id: "embed" },
    h("summary", null, t("title")),
    h(
      "div",
      { class: "stack" },
      h("fieldset", { class: "embed-controls" }, h("legend", { class: "hint" }, t("controls")), checkboxes),
      field,
      h("p", null, copyButton),
      h("p", { class: "note" }, t("setting"), " ", h("code", null, SETTING)),
    ),
  );

  /** The code is prepared before the click: see copyText. */
  async function refresh() {
    const refreshId = ++latestRefreshId;
    const code = await buildEmbedCode();
    if (refreshId !== latestRefreshId) return;
    field.value = code;
    element.hidden = !code;
  }

  return { element, refresh };
}

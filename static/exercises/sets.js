/** The lecturer's panel: a different exercise for each student, as links, sheets, an answer key or a Moodle bank. */

import { createTranslator } from "../core/i18n.js";
import { sendWithRetry } from "../core/network.js";
import { getState } from "../core/store.js";
import { downloadBlob } from "../transfer/files.js";
import { isLoopback, renderServingAdvice } from "../transfer/serving-advice.js";
import { copyText } from "../ui/clipboard.js";
import { createButton } from "../ui/controls.js";
import { h, loadStyles, setChildren, setText } from "../ui/dom.js";
import { createDataRow, createDataTable } from "../ui/table.js";
import { showErrorToast, showToast } from "../ui/toast.js";
import { buildExerciseFragment } from "./link.js";
import { createSetForm } from "./set-form.js";
import { getInputs, parseSet } from "./set-inputs.js";

/** @import { ExerciseSet } from "./set-inputs.js" */

loadStyles(new URL("./exercises.css", import.meta.url));

const t = createTranslator("exerciseSet");

const EXTENSIONS = { sheets: "html", key: "html", moodle: "xml", links: "csv" };

/** @typedef {keyof typeof EXTENSIONS} Format */

const getBaseUrl = () => `${location.origin}${location.pathname}`;

/** @param {ExerciseSet} set */
function listLinks({ kind, seed, count, names, allowsReveal }) {
  const options = { allowsReveal, notation: getState().notation };
  return Array.from({ length: count }, (_, index) => ({
    label: names?.[index] ?? String(index + 1),
    url: getBaseUrl() + buildExerciseFragment({ kind, seed, index }, options),
  }));
}

/** A spreadsheet runs a pasted cell that starts like a formula, and a quotation mark joins cells. @param {string} text */
const escapeCell = (text) => (/^[=+\-@"]/.test(text) ? `'${text}` : text);

/**
 * @param {ExerciseSet} set
 * @param {Format} format
 */
async function downloadSet({ kind, seed, count, names, allowsReveal }, format) {
  const response = await sendWithRetry("api/exercises/export", {
    kind,
    seed,
    ...(names ? { names } : { count }),
    format,
    base_url: getBaseUrl(),
    allows_reveal: allowsReveal,
    notation: getState().notation,
  });
  downloadBlob(await response.blob(), EXTENSIONS[format], `marginlab-${kind}-${seed}-${format}`);
}

/**
 * @param {ExerciseSet} set
 * @param {(text: string) => unknown} copy
 */
function renderLinkTable(set, copy) {
  const rows = listLinks(set).map(({ label, url }, index) =>
    createDataRow([
      String(index + 1),
      h("a", { href: url, target: "_blank", rel: "noopener" }, set.names ? label : t("exercise", { number: label })),
      createButton(t("copy"), () => copy(url), { class: "button quiet", "aria-label": t("copyOne", { label }) }),
    ]),
  );
  return createDataTable([t("number"), t("link"), ""], rows, { id: "exercise-links" });
}

/** @param {HTMLElement} element */
export function mount(element) {
  /** @type {ExerciseSet} */
  let set;
  const error = h("p", { class: "note warning", role: "status" });
  const summary = h("h3");
  const table = h("div");
  const copyField = h("textarea", { readonly: true, hidden: true, rows: 4, "aria-label": t("link") });

  /** @param {Format} format */
  function createDownloadButton(format) {
    const button = createButton(t(format), async () => {
      button.disabled = true;
      await downloadSet(set, format).catch(showErrorToast);
      button.disabled = false;
    });
    return button;
  }

  const copyLinks = () =>
    copy(
      listLinks(set)
        .map(({ label, url }) => `${escapeCell(label)}\t${url}`)
        .join("\n"),
    );

  /** @param {string} value */
  async function copy(value) {
    copyField.hidden = await copyText(value, () => Object.assign(copyField, { hidden: false, value }));
    if (!copyField.hidden) copyField.scrollIntoView({ block: "center" });
    showToast(t(copyField.hidden ? "copied" : "uncopied"));
  }

  const downloads = /** @type {const} */ (["sheets", "key", "moodle", "links"]).map((format) => [
    createDownloadButton(format),
    h("span", { class: "hint" }, t(`${format}Help`)),
  ]);
  const results = h(
    "div",
    { class: "stack" },
    summary,
    h("div", { class: "downloads" }, downloads),
    h("div", { class: "row spread" }, h("h3", null, t("linkEach")), createButton(t("copyAll"), copyLinks)),
    copyField,
    isLoopback() && renderServingAdvice(t("reopen", { host: location.hostname })),
    table,
  );

  function refresh() {
    const parsed = parseSet(getInputs());
    results.hidden = typeof parsed === "string";
    error.hidden = !results.hidden;
    copyField.hidden = true;
    if (typeof parsed === "string") return setText(error, parsed);
    set = parsed;
    setText(summary, t("summary", { count: set.count }));
    setChildren(table, renderLinkTable(set, copy));
  }

  setChildren(element, createSetForm(refresh), error, results);
  refresh();
  return () => undefined;
}

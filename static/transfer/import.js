/** The panel that opens a saved file, or previews a table of points before it goes on the board. */

import { buildDatasetPatch } from "../core/dataset.js";
import { getScaleName, getTaskName } from "../core/display-names.js";
import { createTranslator } from "../core/i18n.js";
import { buildLink } from "../core/link.js";
import { LIMITS, TASKS } from "../core/manifest.js";
import { postJson, RequestError } from "../core/network.js";
import { adaptStartingModel } from "../core/starting-boards.js";
import { getState, openPanel, pickCurrentValues, replaceState, setSession, updateState, watch } from "../core/store.js";
import { buildTablePatch, nameColumns } from "../core/table.js";
import { buildTaskPatch } from "../core/task.js";
import { renderKeepingFocus } from "../ui/column-picker.js";
import { createButton, createLabelledField, createSegmentedControl } from "../ui/controls.js";
import { h, loadStyles, setChildren } from "../ui/dom.js";
import { showToast } from "../ui/toast.js";
import { isSavedFile, parseSavedFile } from "./files.js";
import { buildQuery, findBoardLabel, getTask, isTestSet, replaceTask } from "./import-query.js";
import { createEncodingSelect, getOfferedScale, renderChoices, renderSummary } from "./preview.js";
import { previewTestSet } from "./test-import.js";

/** @import { State } from "../core/state.js" */
/** @import { FileMetadata, ImportPreview, Options } from "./preview.js" */
/** @import { TestChoices } from "./test-import.js" */

loadStyles(new URL("./transfer.css", import.meta.url));

const t = createTranslator("import");

/**
 * @typedef {object} Draft A file that is not on the board yet.
 * @property {Blob} blob
 * @property {Options} options
 * @property {AbortController} [controller]
 * @property {FileMetadata} metadata
 * @property {ImportPreview} [preview]
 * @property {string} [errorMessage]
 * @property {boolean} [isTable] Whether it has been sent to the server to read.
 * @property {boolean} [scaled]
 * @property {TestChoices} testChoices
 */

/** @type {Draft | null} */
let draft = null;
let typedText = "";
/** @type {((focus?: boolean) => void) | undefined} */
let render;

/**
 * Take a chosen, dropped or pasted file. Only a valid saved file changes the board at once.
 * @param {Blob} blob
 */
export async function importFile(blob) {
  draft?.controller?.abort();
  /** @type {Draft} */
  const next = { blob, options: {}, metadata: {}, testChoices: { classes: new Map(), previous: "keep" } };
  draft = next;
  try {
    if (blob.size > LIMITS.bodyBytes) throw new Error(t("large", { size: LIMITS.bodyBytes / 2 ** 20 }));
    if (await isSavedFile(blob)) {
      if (isTestSet()) throw new Error(t("savedAsTest"));
      const [saved, before] = [parseSavedFile(await blob.text()), getState()];
      replaceState(saved);
      return finishImport(t("opened"), before);
    }
  } catch (error) {
    next.errorMessage = error instanceof DOMException ? t("unreadable") : /** @type {Error} */ (error).message;
  }
  openPanel("import");
  if (next.errorMessage) render?.(true);
  else await requestPreview(next, {}, true);
}

/**
 * @param {Draft} file
 * @param {Options} options
 * @param {boolean} [focus]
 */
async function requestPreview(file, options, focus = false) {
  file.controller?.abort();
  const controller = new AbortController();
  const wasTestSet = isTestSet();
  Object.assign(file, { options, controller, isTable: true });
  render?.();
  try {
    const preview = await postJson(`api/import?${buildQuery(options)}`, file.blob, {
      signal: controller.signal,
    });
    Object.assign(file, { preview, metadata: preview, errorMessage: undefined, scaled: preview.scale !== "none" });
  } catch (error) {
    if (controller.signal.aborted) return;
    if (!(error instanceof RequestError)) throw error;
    // After a rejected selection the columns are kept, so that the user can make another.
    const metadata = error.body?.columns || error.body?.sheets ? error.body : file.metadata;
    Object.assign(file, { preview: undefined, metadata, errorMessage: error.message });
  }
  file.controller = undefined;
  const label = isTestSet() && !options.label && findBoardLabel(file.metadata);
  const exportedTask = !isTestSet() && !options.task && file.metadata.exported_task;
  if (label) await requestPreview(file, { ...options, label }, focus);
  else if (exportedTask && exportedTask !== getTask(options))
    await requestPreview(file, replaceTask(options, exportedTask), focus);
  else if (wasTestSet !== isTestSet()) await requestPreview(file, options, focus);
  else render?.(focus);
}

/**
 * @param {string} message
 * @param {Partial<State>} replaced The fields as they were before. By now the last undo step may be a later edit.
 */
function finishImport(message, replaced) {
  draft = null;
  typedText = "";
  render?.();
  showToast(message, { action: { label: t("undo"), run: () => updateState(replaced) } });
}

/**
 * @param {Partial<State>} patch
 * @param {string} message
 */
async function applyImport(patch, message) {
  // With every field that depends on the points, since the columns may change before the toast's Undo.
  const replaced = pickCurrentValues({ ...buildDatasetPatch({ points: [] }), ...patch });
  setSession({ selected: null, probe: null });
  updateState(patch);
  openPanel(null);
  document.getElementById("board")?.focus();
  finishImport((await buildLink(getState())) ? message : `${message} ${t("noLink")}`, replaced);
}

/**
 * @param {ImportPreview} preview
 * @param {boolean} scaled
 */
function acceptImport(preview, scaled) {
  const { columns, rows, features, label, test } = preview.table;
  const testRows = new Set(test);
  const named = nameColumns(columns, label).map((column, index) => {
    if (index !== label) return column;
    return {
      ...column,
      classes: [...new Set([...preview.classes, ...(column.classes ?? [])])].slice(0, LIMITS.classes),
    };
  });
  const patch = buildTablePatch({
    task: preview.task,
    columns: named,
    rows: rows.map((cells, row) => ({ cells, test: testRows.has(row) })),
    features,
    label,
    example: null,
  });
  const scale = scaled ? getOfferedScale(preview) : "none";
  const scaling = scaled ? t("scaled", { range: getScaleName({ scale }) }) : "";
  const message = `${t("imported", { count: patch.points.length })} ${scaling}`.trim();
  const changes = { ...buildTaskPatch(getState(), preview.task), ...patch, scale };
  const model = adaptStartingModel({ ...getState(), ...changes });
  return applyImport(model === getState().model ? changes : { ...changes, model }, message);
}

function renderRoleControl() {
  const { element } = createSegmentedControl({
    label: t("role"),
    options: [
      ["board", t("asBoard")],
      ["test", t("asTestSet")],
    ],
    value: isTestSet() ? "test" : "board",
    onChange: (role) => setSession({ importsTestSet: role === "test" }),
  });
  for (const input of element.querySelectorAll("input")) input.dataset.focus = `role-${input.value}`;
  return element;
}

/** @param {Draft} file */
function renderTaskControl(file) {
  const { element } = createSegmentedControl({
    label: t("task"),
    options: TASKS.map((task) => [task, getTaskName(task)]),
    value: getTask(file.options),
    onChange: (task) => requestPreview(file, replaceTask(file.options, task)),
  });
  for (const input of element.querySelectorAll("input")) input.dataset.focus = `task-${input.value}`;
  return element;
}

function renderSources() {
  const picker = h("input", {
    type: "file",
    hidden: true,
    onchange: () => picker.files?.[0] && importFile(picker.files[0]),
  });
  const choose = createButton(t(draft ? "another" : "choose"), () => picker.click(), {
    class: draft ? "button" : "button primary",
    "data-focus": "file",
  });
  if (draft)
    return h("div", { class: "row spread" }, h("h3", { class: "file-name" }, getFileName(draft.blob)), choose, picker);
  const cells = h("textarea", {
    rows: 5,
    spellcheck: "false",
    placeholder: t("example"),
    oninput: () => {
      typedText = cells.value;
    },
    onpaste: () => !cells.value && setTimeout(() => cells.value.includes("\n") && importFile(new Blob([cells.value]))),
  });
  cells.value = typedText;
  return [
    h("div", { class: "drop-zone stack" }, h("p", null, choose, picker), h("p", null, t("drop"))),
    h("p", { class: "hint" }, t("formats")),
    createLabelledField(t("paste"), cells),
    h(
      "p",
      null,
      createButton(t("read"), () => (cells.value.trim() ? importFile(new Blob([cells.value])) : cells.focus())),
    ),
  ];
}

/** @param {Blob} blob */
const getFileName = (blob) => (blob instanceof File ? blob.name : t("pasted"));

/** @param {Draft} file */
function renderDraft(file) {
  const { metadata, options, errorMessage, controller } = file;
  const preview = file.preview?.task === getTask(options) ? file.preview : undefined;
  const cancel = () => {
    controller?.abort();
    draft = null;
    render?.(true);
  };
  const setScaled = (/** @type {boolean} */ scaled) => Object.assign(file, { scaled });
  const testSet = isTestSet() && preview ? previewTestSet(preview, file.testChoices, () => render?.()) : undefined;
  const count = testSet ? testSet.pointCount : preview?.points.length;
  const accept = () =>
    testSet?.patch
      ? applyImport(testSet.patch, t("importedTest", { count: count ?? 0 }))
      : preview && acceptImport(preview, Boolean(file.scaled));
  return [
    !isTestSet() && file.isTable && renderTaskControl(file),
    // Pasted text has no encoding to choose, and nor has a workbook.
    file.blob instanceof File &&
      !metadata.sheets?.length &&
      createEncodingSelect(options, (next) => requestPreview(file, next)),
    renderChoices(metadata, options, !isTestSet(), (next) => requestPreview(file, next)),
    errorMessage && h("p", { class: "note error", role: "alert" }, errorMessage),
    preview
      ? (testSet?.content ?? renderSummary(preview, Boolean(file.scaled), setScaled))
      : controller && h("p", { class: "hint" }, t("reading")),
    h(
      "div",
      { class: "row import-actions" },
      count &&
        createButton(t(isTestSet() ? "acceptTest" : "accept", { count }), accept, {
          class: "button primary",
          disabled: Boolean(controller),
          "data-focus": "accept",
        }),
      createButton(t("cancel"), cancel),
    ),
    preview && h("p", { class: "hint" }, t(isTestSet() ? "adds" : "replaces")),
  ];
}

/** @param {HTMLElement} element */
export function mount(element) {
  render = (focus = false) => {
    const content = [renderRoleControl(), renderSources(), draft && renderDraft(draft)];
    const focusKey = focus ? (draft?.preview ? "accept" : "file") : undefined;
    renderKeepingFocus(element, () => setChildren(element, content), focusKey);
    element.ariaBusy = String(Boolean(draft?.controller));
    // On a phone the panel is below the board, where a drop or a paste would go unseen.
    if (focus) element.scrollIntoView({ block: "nearest" });
    if (!draft?.controller) element.querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" });
  };
  // The role and the board's task decide the query. The server translates its messages, so a change of language needs
  // a new request too.
  const stopRole = watch(
    ({ state, session }) => [session.importsTestSet, state.task],
    () => {
      if (!draft?.metadata.columns) return render?.();
      const { options, metadata } = draft;
      return requestPreview(draft, metadata.task === getTask(options) ? options : replaceTask(options, options.task));
    },
  );
  // A test set's patch holds the board's points, so it is built again after an edit.
  const stopBoard = watch(
    ({ state }) => [state.points, state.classes, state.table],
    () => isTestSet() && draft && render?.(),
  );
  return () => {
    stopRole();
    stopBoard();
    render = undefined;
    if (getState().panel === "import") return;
    draft?.controller?.abort();
    draft = null;
    setSession({ importsTestSet: false });
  };
}

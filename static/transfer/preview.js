/** The import preview: the selected columns, the first rows, the classes and the skipped rows. */

import { buildDatasetPatch } from "../core/dataset.js";
import { getScaleName } from "../core/display-names.js";
import { createTranslator, formatNumber } from "../core/i18n.js";
import { LIMITS } from "../core/manifest.js";
import { toNumber } from "../core/numbers.js";
import { getPosition } from "../core/state.js";
import { renderColumnPicker, renderLabelSelect } from "../ui/column-picker.js";
import { createCheckbox, createDropdown, createLabelledField } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { createDataRow, createDataTable } from "../ui/table.js";
import { createClassIcon } from "../ui/theme.js";
import { renderScatterPlot } from "./scatter.js";

/** @import { Task } from "../core/manifest.js" */
/** @import { Point, PointClass } from "../core/state.js" */
/** @import { FileTable } from "../core/table-matching.js" */
/** @typedef {{features?: string[], label?: string, target?: string}} ChosenColumns */
/**
 * @typedef {object} FileMetadata What /api/import reports even for a file that it rejects.
 * @property {string[]} [columns]
 * @property {string[]} [numeric]
 * @property {string[]} [identifiers]
 * @property {ChosenColumns} [chosen]
 * @property {string[]} [sheets]
 * @property {string | null} [sheet]
 * @property {string} [ambiguous]
 * @property {Task} [task]
 * @property {Task | null} [exported_task]
 */
/**
 * @typedef {object} ImportPreview
 * @property {number[][]} points
 * @property {Task} task
 * @property {number[]} targets
 * @property {string[]} labels
 * @property {string[]} classes
 * @property {string[]} axes
 * @property {string[]} columns
 * @property {FileTable} table
 * @property {ChosenColumns} chosen
 * @property {{row: number, reason: string}[]} skipped
 * @property {string[]} notes
 * @property {number[]} held_out
 * @property {string} scale
 */
/**
 * @typedef {object} Options
 * @property {Task} [task]
 * @property {string[]} [features]
 * @property {string} [label] The column of classes or, in regression, of targets.
 * @property {string} [sheet]
 * @property {string} [decimal]
 * @property {string} [encoding]
 */

const t = createTranslator("importPreview");

const ROWS_SHOWN = 3;
const FEATURES_SHOWN = 3;
const SKIPPED_SHOWN = 500;

/** @type {[string, string][]} Python's codec names, each with the name that users know. */
const ENCODINGS = [
  ["utf_8", "UTF-8"],
  ["cp1252", "Windows-1252"],
  ["mac_roman", "Mac Roman"],
  ["iso8859_15", "ISO-8859-15"],
  ["cp850", "DOS 850"],
  ["cp1250", "Windows-1250"],
  ["cp1251", "Windows-1251"],
  ["cp1253", "Windows-1253"],
  ["shift_jis", "Shift JIS"],
  ["gb18030", "GB 18030"],
];

/**
 * Another encoding changes the columns' names, so it starts the choice of columns again.
 * @param {Options} options
 * @param {(options: Options) => void} onChange
 */
export function createEncodingSelect({ task, encoding = "", decimal }, onChange) {
  const { element } = createDropdown({
    label: t("encoding"),
    options: [["", t("usual")], ...ENCODINGS],
    value: encoding,
    onChange: (chosen) => onChange({ task, ...(chosen && { encoding: chosen }), ...(decimal && { decimal }) }),
  });
  element.dataset.focus = "encoding";
  return createLabelledField(t("encoding"), element);
}

/**
 * The scaling that the preview's checkbox switches on.
 * @param {ImportPreview} found
 */
export const getOfferedScale = ({ scale }) => (scale === "none" ? "symmetric" : scale);

/** @param {ChosenColumns | undefined} chosen */
export const getChosenLabel = (chosen) => chosen?.label ?? chosen?.target;

/** @param {string} name */
const formatColumnName = (name) => (/^\d{1,3}$/.test(name) ? t("column", { name }) : name);

/**
 * Create a labelled dropdown, which prompts for a choice while `value` is none of `items`.
 * @type {(key: string, label: string, items: [string, string][], value: string | undefined, onChange: (value: string) => void) => HTMLElement}
 */
export function createChoiceField(key, label, items, value = "", onChange) {
  /** @type {[string, string][]} */
  const options = items.some(([item]) => item === value) ? items : [["", t("pick")], ...items];
  const { element } = createDropdown({ label, options, value, onChange });
  element.dataset.focus = key;
  return createLabelledField(label, element);
}

/**
 * @param {FileMetadata} metadata
 * @param {Options} options
 * @param {boolean} hasFeatures False for a test set, whose features are the board's.
 * @param {(options: Options) => void} onChange
 */
function renderColumns(metadata, options, hasFeatures, onChange) {
  const { columns = [], numeric = [], identifiers = [], chosen, task = "classification" } = metadata;
  const items = columns.map((name) => ({
    title: formatColumnName(name),
    numeric: numeric.includes(name),
    identifier: identifiers.includes(name),
    canBeLabel: true,
  }));
  const labelIndex = columns.indexOf(options.label ?? getChosenLabel(chosen) ?? "");
  const label = labelIndex < 0 ? null : labelIndex;
  if (!hasFeatures)
    return renderLabelSelect(items, label, task, (index) => onChange({ ...options, label: columns[index] }));
  const names = options.features ?? chosen?.features ?? [];
  const features = names.length > LIMITS.dimension ? [] : names.map((name) => columns.indexOf(name));
  return renderColumnPicker(items, { features, label }, task, (next) => {
    // Until the user ticks a column, the features are all but the label.
    const isDefault = !next.features.length || (!options.features && next.label !== label);
    const nextNames = isDefault ? undefined : next.features.map((index) => columns[index]);
    onChange({ ...options, features: nextNames, label: columns[next.label ?? -1] });
  });
}

/**
 * @param {FileMetadata} metadata
 * @param {Options} options
 * @param {boolean} hasFeatures
 * @param {(options: Options) => void} onChange
 */
export function renderChoices(metadata, options, hasFeatures, onChange) {
  const { columns, sheets = [], sheet, ambiguous } = metadata;
  /** @type {[string, string][]} */
  const marks = [
    ["point", t("point")],
    ["comma", t("comma")],
  ];
  return [
    sheets.length > 1 &&
      createChoiceField(
        "sheet",
        t("sheet"),
        sheets.map((name) => [name, name]),
        options.sheet ?? sheet ?? "",
        (name) => onChange({ task: options.task, sheet: name }),
      ),
    columns && renderColumns(metadata, options, hasFeatures, onChange),
    Boolean(ambiguous || options.decimal) &&
      createChoiceField("decimal", t("decimal"), marks, options.decimal, (decimal) =>
        onChange({ ...options, decimal }),
      ),
  ];
}

/**
 * Render the scatter plot, the count of each class and the first rows.
 * @param {{task: Task, points: Point[], classes: PointClass[]}} board
 * @param {string[]} featureNames
 * @param {string} [labelName] A density has none.
 */
export function renderPoints({ task, points, classes }, featureNames, labelName) {
  const renderClass = (/** @type {number} */ id) => [
    createClassIcon(id),
    " ",
    classes.find((item) => item.id === id)?.name,
  ];
  const renderLabel = (/** @type {Point} */ point) =>
    point.target === undefined ? renderClass(point.class) : formatNumber(toNumber(point.target), 7);
  const [names, labelNames] = [featureNames, labelName ? [labelName] : []].map((list) => list.map(formatColumnName));
  const truncate = (/** @type {string[]} */ cells) =>
    cells.length > FEATURES_SHOWN ? [...cells.slice(0, FEATURES_SHOWN - 1), "…"] : cells;
  const rows = points.slice(0, ROWS_SHOWN).map((point) => {
    const coordinates = truncate(getPosition(point).map((value) => formatNumber(value, 7)));
    return createDataRow([...coordinates, ...labelNames.map(() => renderLabel(point))]);
  });
  const classCounts = classes.map(({ id }) => {
    const count = points.filter((point) => point.class === id).length;
    return h("li", null, renderClass(id), " ", h("span", { class: "badge" }, formatNumber(count)));
  });
  const classIds = points.map((point) => point.class);
  const plot =
    task === "regression"
      ? renderScatterPlot(
          points.map(({ x, target = 0 }) => [x[0], target].map(toNumber)),
          classIds,
          [names[0], ...labelNames],
        )
      : renderScatterPlot(points.map(getPosition), classIds, names);
  return [
    plot,
    task === "classification" && h("ul", { class: "row tally" }, classCounts),
    createDataTable([...truncate(names), ...labelNames], rows, { class: "table first-rows", "aria-label": t("first") }),
  ];
}

/** @type {(notes: string[], skipped: ImportPreview["skipped"]) => import("../ui/dom.js").Child} */
export const renderNotes = (notes, skipped) => [
  notes.map((note) => h("p", { class: "hint" }, note)),
  skipped.length > 0 && renderSkippedRows(skipped),
];

/**
 * @param {ImportPreview} preview
 * @param {boolean} scaled
 * @param {(scaled: boolean) => void} onScale
 */
export function renderSummary(preview, scaled, onScale) {
  const { task, classes, chosen, skipped, notes, held_out: heldOut } = preview;
  const { points } = buildDatasetPatch({ ...preview, targets: task === "regression" ? preview.targets : undefined });
  return [
    renderNotes(heldOut.length ? [t("held", { count: heldOut.length }), ...notes] : notes, skipped),
    renderPoints(
      { task, points, classes: classes.map((name, id) => ({ id, name })) },
      chosen.features ?? [],
      getChosenLabel(chosen),
    ),
    h(
      "div",
      null,
      createCheckbox({
        label: t("scale", { range: getScaleName({ scale: getOfferedScale(preview) }) }),
        value: scaled,
        onChange: onScale,
      }).element,
      preview.scale !== "none" && h("p", { class: "hint" }, t("scalingReason")),
    ),
  ];
}

/** @param {ImportPreview["skipped"]} skipped */
function renderSkippedRows(skipped) {
  const lines = skipped.slice(0, SKIPPED_SHOWN).map(({ row, reason }) => t("line", { row, reason }));
  if (skipped.length > SKIPPED_SHOWN) lines.push(t("more", { count: skipped.length - SKIPPED_SHOWN }));
  return h(
    "details",
    { class: "note warning skipped", open: true },
    h("summary", null, t("skipped", { count: skipped.length })),
    h(
      "ul",
      { class: "scroll", tabindex: 0 },
      lines.map((line) => h("li", null, line)),
    ),
  );
}

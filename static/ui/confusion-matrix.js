/** The counts of points by true class and predicted class, as a table. */

import { createTranslator } from "../core/i18n.js";
import { computeConfusionMatrix } from "../core/point-values.js";
import { h } from "./dom.js";
import { createClassIcon } from "./theme.js";

/** @import { Machine, Result } from "../core/fit-response.js" */

const t = createTranslator("details");

/**
 * @param {Result} result
 * @param {Machine | null} machine One of several, or null for the whole classifier.
 * @param {"training" | "validation" | "test"} role Of the points to count.
 */
export function renderConfusionMatrix(result, machine, role) {
  const part = role === "training" ? role : "test";
  const isMulticlass = result.response.machines.length > 1;
  const counts = computeConfusionMatrix(result, machine, part);
  /** @type {{id?: number, name: string}[]} */
  const classes = machine
    ? [...result.state.classes.filter(({ name }) => name === machine.positive), { name: t("rest") }]
    : result.state.classes;
  const subject = machine ? t("machine", { name: classes[0].name }) : t("whole");
  const isCompact = classes.length > 3;
  /** @type {(index: number, scope: string) => HTMLElement} */
  const renderHeader = (index, scope) =>
    h(
      "th",
      { scope },
      classes[index].id !== undefined && createClassIcon(classes[index].id),
      h("span", { class: isCompact ? "visually-hidden" : null }, classes[index].name),
    );
  /** @type {(count: number, isCorrect: boolean) => HTMLElement} */
  const renderCell = (count, isCorrect) =>
    h("td", { class: count ? (isCorrect ? "right" : "mistaken") : "muted" }, count);
  return h(
    "section",
    null,
    h("h2", { id: "confusion-title" }, t(role)),
    h("p", { class: "hint" }, isMulticlass && `${subject} `, t("corner")),
    h(
      "table",
      { id: "confusion", "aria-labelledby": "confusion-title" },
      h(
        "thead",
        null,
        h(
          "tr",
          null,
          h("td"),
          classes.map((_, index) => renderHeader(index, "col")),
          counts[0].length > classes.length && h("th", { scope: "col" }, t("noClass")),
        ),
      ),
      h(
        "tbody",
        null,
        counts.map((row, trueIndex) =>
          h(
            "tr",
            null,
            renderHeader(trueIndex, "row"),
            row.map((count, predictedIndex) => renderCell(count, predictedIndex === trueIndex)),
          ),
        ),
      ),
    ),
  );
}

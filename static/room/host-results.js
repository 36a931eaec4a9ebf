/** The panel's results of the current round, and its list of participants. */

import { createTranslator, formatPercent } from "../core/i18n.js";
import { createButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { createIcon } from "../ui/icons.js";
import { createDataRow, createDataTable } from "../ui/table.js";
import { showErrorToast } from "../ui/toast.js";
import { askConfirmation } from "./dialogs.js";
import { removeFromRoom } from "./host.js";
import { formatMargin, formatName } from "./snapshot.js";

/** @import { Participant, Results, RoomSnapshot } from "./snapshot.js" */

const t = createTranslator("roomHost");

/** @param {string[]} paths */
const removeAll = (paths) => Promise.all(paths.map(removeFromRoom)).catch(showErrorToast);

/** @param {Results} results */
function renderRanking({ optimum, ranking }) {
  const best = createDataRow(["", t("optimum"), formatMargin(optimum.margin), formatPercent(1)]);
  best.className = "selected";
  const rows = ranking.map(({ participant, name, rank, margin, error_count }) => {
    const marks =
      margin === null
        ? ["–", t("errors", { count: error_count })]
        : [formatMargin(margin), formatPercent(margin / optimum.margin)];
    return createDataRow([String(rank), formatName({ id: participant, name }), ...marks]);
  });
  const headings = ["#", t("name"), t("margin"), "%"];
  return createDataTable(headings, [best, ...rows], { class: "table room-ranking" });
}

/** @param {Results} results */
function renderConditions({ conditions, submission_count }) {
  if (!conditions.length) return null;
  const rows = conditions.map(({ label, count }) =>
    createDataRow([
      [label, h("progress", { max: submission_count, value: count, "aria-hidden": true })],
      String(count),
    ]),
  );
  return createDataTable([t("condition"), t("students")], rows, { class: "table room-conditions" });
}

/** @param {RoomSnapshot} snapshot */
export function renderResults({ activity, points, submissions, results, revealed, participant_count: total }) {
  /** @type {(label: string, value: string | number, name: string) => HTMLElement} */
  const renderMetric = (label, value, name) =>
    h("div", { "data-metric": name }, h("dt", null, label), h("dd", null, value));
  if (activity === "follow") return h("p", { class: "hint" }, t("followHint"));
  if (activity === "points") {
    const metrics = h("dl", { class: "room-metrics" }, renderMetric(t("pointsAdded"), points.length, "points"));
    return [metrics, h("p", { class: "hint" }, t("pointsHint"))];
  }
  if (activity === "margin" && revealed && results) return renderRanking(results);
  const showsCorrect = activity === "solve" || revealed;
  return [
    h(
      "dl",
      { class: "room-metrics" },
      renderMetric(t("answered"), t("fraction", { part: submissions.length, total }), "answered"),
      showsCorrect && results && renderMetric(t("correct"), results.correct_count, "correct"),
    ),
    activity === "solve" && results && renderConditions(results),
    activity === "support" && revealed && h("p", { class: "hint" }, t("countsHint")),
  ];
}

/** @param {RoomSnapshot} snapshot */
export function renderParticipants({ participants, points, submissions }) {
  /** @param {Participant} participant */
  function renderParticipant(participant) {
    const [name, path] = [formatName(participant), `/participants/${participant.id}`];
    const isOwn = (/** @type {{participant: number}} */ item) => item.participant === participant.id;
    const workPaths = [
      ...points.filter(isOwn).map(({ id }) => `${path}/points/${id}`),
      ...submissions.filter(isOwn).map(() => `${path}/submission`),
    ];
    const confirmRemoval = () => askConfirmation(t("confirmRemoval", { name }), t("remove"), () => removeAll([path]));
    const removalLabel = t("removeParticipant", { name });
    return h(
      "li",
      null,
      h("bdi", null, name),
      workPaths.length > 0 &&
        createButton(t("removeWork"), () => removeAll(workPaths), {
          class: "button quiet",
          "aria-label": `${t("removeWork")}: ${name}`,
        }),
      createButton(createIcon("close"), confirmRemoval, {
        class: "button quiet icon",
        "aria-label": removalLabel,
        title: removalLabel,
      }),
    );
  }
  return participants.map(renderParticipant);
}

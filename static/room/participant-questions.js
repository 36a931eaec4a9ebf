/** A participant's view of the activities with an answer: `margin`, `support` and `solve`. */

import { setTapHandler } from "../board/input-mode.js";
import { setOverlay } from "../board/overlays.js";
import { setFittingSuspended } from "../core/fitting.js";
import { createTranslator, formatPercent } from "../core/i18n.js";
import { getPosition } from "../core/state.js";
import { readStorage, writeStorage } from "../core/storage.js";
import { getSession, getState, setFit, updateState, watch } from "../core/store.js";
import { openExercise } from "../exercises/link.js";
import { setAnswerListener } from "../solution/check.js";
import { combineCleanups, h, setText } from "../ui/dom.js";
import { showToast } from "../ui/toast.js";
import { evaluateG, listExamples } from "../views/linear-model.js";
import { createLineHandles, fitLineThrough, interpolate } from "../views/weights-2d.js";
import { buildCountsOverlay, clipLines } from "./overlays.js";
import { createBoardLoader, setLayout } from "./participant-screen.js";
import { formatMargin, isAccepting } from "./snapshot.js";

/** @import { Weights } from "../views/linear-model.js" */
/** @import { ActivityContext, StartActivity } from "./participant-screen.js" */
/** @import { RoomSnapshot } from "./snapshot.js" */

const t = createTranslator("room");

const SUBMISSION_PATH = "/submission";
const UNSCALED = { centre: [0, 0], factor: [1, 1], shift: 0 };

/** @type {(snapshot: RoomSnapshot, context: ActivityContext) => Record<string, any> | null} */
const getSubmission = ({ submission, revealed }, { listPending }) =>
  (!revealed && listPending().find(({ path }) => path === SUBMISSION_PATH)?.body) || submission;

/** @param {RoomSnapshot} snapshot */
function describeRank({ results, participant }) {
  const line = results?.ranking.find((entry) => entry.participant === participant.id);
  if (!results || !line) return t("noAnswer");
  if (line.margin === null) return t("wrongSide", { count: line.error_count });
  const share = formatPercent(line.margin / results.optimum.margin);
  return t("rank", { rank: line.rank, total: results.ranking.length, share });
}

/** @type {StartActivity} */
export function startMargin(context) {
  const loadBoard = createBoardLoader();
  const readout = h("p", { class: "room-readout" });
  /** @type {number[][] | null} The handles' positions, once the student has moved one. */
  let movedEnds = null;

  /** @param {number[][]} ends */
  function moveTo(ends) {
    if (fitLineThrough(ends, UNSCALED)) movedEnds = ends;
    context.render();
  }

  function submit() {
    const line = movedEnds && fitLineThrough(movedEnds, UNSCALED);
    if (line) context.send(SUBMISSION_PATH, line);
  }

  /** Return handle positions on the visible part of `line`, or on a level line without one. @param {Weights | null} line */
  function getEnds(line) {
    const visible = getSession().visible ?? getState().view;
    if (movedEnds?.every((end) => end.every((value, axis) => value >= visible[axis][0] && value <= visible[axis][1])))
      return movedEnds;
    const height = visible[1][0] + 0.15 * (visible[1][1] - visible[1][0]);
    const path = clipLines(line ? [line] : [])[0] ?? visible[0].map((x) => [x, height]);
    return [0.15, 0.85].map((fraction) => interpolate(path, fraction));
  }

  return {
    element: readout,
    update(snapshot) {
      loadBoard(snapshot);
      const isOpen = isAccepting(snapshot);
      if (!isOpen) movedEnds = null;
      const submitted = /** @type {Weights | null} */ (getSubmission(snapshot, context));
      const ends = getEnds((movedEnds && fitLineThrough(movedEnds, UNSCALED)) ?? submitted);
      const line = snapshot.revealed || (submitted && !movedEnds) ? submitted : fitLineThrough(ends, UNSCALED);
      const values = line ? listExamples(getState(), UNSCALED).map(({ x, y }) => y * evaluateG(line, x)) : [];
      const [closest, errorCount] = [Math.min(...values), values.filter((value) => value <= 0).length];
      const band = line && !errorCount ? [closest, -closest].map((level) => ({ w: line.w, w0: line.w0 - level })) : [];
      const handles = createLineHandles(ends, moveTo).map((handle) => ({ ...handle, colour: "graph", onEnd: submit }));
      setOverlay("room", {
        lines: [
          { paths: clipLines(line ? [line] : []), colour: "graph", width: 3, label: t("yourLine") },
          { paths: snapshot.revealed ? [] : clipLines(band), colour: "graph", width: 1.5, dash: "dot" },
        ],
        handles: isOpen ? handles : [],
      });
      const margin = line && !errorCount && t("yourMargin", { margin: formatMargin(closest / Math.hypot(...line.w)) });
      const optimum = snapshot.results && t("optimum", { margin: formatMargin(snapshot.results.optimum.margin) });
      const parts = [margin, optimum].filter(Boolean);
      setText(readout, parts.length ? parts.join("\n") : t("wrongSide", { count: errorCount }));
      return snapshot.revealed ? describeRank(snapshot) : t("dragLine");
    },
  };
}

/** @type {StartActivity} */
export function startSupport(context) {
  const loadBoard = createBoardLoader();
  const readout = h("p", { class: "room-readout" });
  return {
    element: readout,
    update(snapshot) {
      loadBoard(snapshot);
      const { results } = snapshot;
      /** @type {number[]} */
      const indices = getSubmission(snapshot, context)?.indices ?? [];

      /** @type {import("../board/input-mode.js").TapHandler} */
      function togglePoint(_, index) {
        if (index === null || snapshot.revealed) return;
        if (snapshot.paused) return showToast(t("paused"));
        const next = indices.includes(index) ? indices.filter((other) => other !== index) : [...indices, index];
        context.send(SUBMISSION_PATH, { indices: next });
      }

      // Zooming separates close points. After the reveal the fit covers only the question's own view.
      setTapHandler(togglePoint, { locksView: snapshot.revealed });
      if (!results) {
        const markers = indices.map((index) => ({
          position: getPosition(getState().points[index]),
          colour: "graph",
          className: "room-own",
        }));
        setOverlay("room", { markers });
        setText(readout, t("selected", { count: indices.length }));
        return t("tapSupport");
      }
      setOverlay("room", buildCountsOverlay(results));
      setText(readout, t("counts"));
      if (!snapshot.submission) return t("noAnswer");
      const found = indices.filter((index) => results.support.includes(index)).length;
      if (snapshot.submission.correct) return t("supportCorrect");
      return t("supportResult", { found, total: results.support.length, extra: indices.length - found });
    },
  };
}

/** @type {StartActivity} */
export function startSolve({ send }) {
  /** @type {boolean | undefined} */
  let wasRevealed;
  let stopSaving = combineCleanups();
  setLayout("exercise");
  return {
    update({ code, round, exercise, revealed }) {
      if (exercise && revealed !== wasRevealed) {
        wasRevealed = revealed;
        stopSaving();
        const draft = readStorage("localStorage", "draft");
        const key = `${code} ${round}`;
        setFit({ status: "current", message: "", result: null });
        openExercise(exercise, { allowsReveal: revealed });
        updateState({ panels: draft?.key === key ? draft.panels : {} }, { undoable: false });
        stopSaving = watch(
          ({ state }) => [state.panels],
          ({ state: { panels } }) => writeStorage("localStorage", "draft", { key, panels }),
        );
        setFittingSuspended(!revealed);
        setTapHandler(null);
        setAnswerListener((answer) => revealed || send(SUBMISSION_PATH, { answer }));
      }
      return t(revealed ? "solveRevealed" : "solve");
    },
    stop() {
      stopSaving();
      setAnswerListener(null);
    },
  };
}

/**
 * The host's board during a round. In `points` it is the round's own points followed by the contributions, and in a
 * question it is the question. Both are derived from the snapshot, so no undo step can lose or double a contribution.
 */

import { setTapHandler } from "../board/input-mode.js";
import { setOverlay } from "../board/overlays.js";
import { registerAction } from "../core/actions.js";
import { createTranslator } from "../core/i18n.js";
import { LIMITS } from "../core/manifest.js";
import { parseState } from "../core/state.js";
import { canRedo, getState, redo, setDisplay, updateState, watch } from "../core/store.js";
import { buildTaskPatch } from "../core/task.js";
import { combineCleanups } from "../ui/dom.js";
import { showToast } from "../ui/toast.js";
import { buildCountsOverlay, buildLinesOverlay } from "./overlays.js";
import { startPublishing } from "./publisher.js";
import { formatName } from "./snapshot.js";

/** @import { Point, State } from "../core/state.js" */
/** @import { Credentials } from "./client.js" */
/** @import { RoomSnapshot } from "./snapshot.js" */
/**
 * @typedef {object} RoundBoard
 * @property {(snapshot: RoomSnapshot) => void} update
 * @property {() => void} show Put the round's board on the screen.
 * @property {() => boolean} isShown False while another lesson or an exercise has replaced it.
 * @property {() => void} stop
 */
/** @typedef {{credentials: Credentials, reveal: () => unknown, remove: (path: string) => unknown}} HostActions */

const t = createTranslator("roomHost");

/** @type {(first: unknown, second: unknown) => boolean} */
const isEqual = (first, second) => first === second || JSON.stringify(first) === JSON.stringify(second);

/** @param {State} board */
const isInSameLesson = (board) => !getState().exercise && (getState().lesson || null) === (board.lesson || null);

/** Class names are left out, since they follow the notation. @param {State} state */
const describeSpace = ({ task, dimension, classes, table }) => [task, dimension, classes.map(({ id }) => id), table];

/**
 * Parse a round's state, and give it back the unused columns of the host's board, which a room does not store.
 * @param {unknown} saved
 * @returns {State}
 */
function parseRoundBoard(saved) {
  const [board, own] = [parseState(saved), getState()];
  if (!own.table || !isEqual([own.task, own.dimension, own.axes], [board.task, board.dimension, board.axes]))
    return board;
  const getKey = (/** @type {Point} */ point) => JSON.stringify([point.x, point.class, point.test]);
  /** @type {Map<string, Point[]>} */
  const ownPoints = new Map(own.points.map((point) => [getKey(point), []]));
  for (const point of own.points) ownPoints.get(getKey(point))?.push(point);
  const points = board.points.map((point) => ownPoints.get(getKey(point))?.shift() ?? point);
  return { ...board, table: own.table, points };
}

/**
 * Cancel an undo step that would replace the round's board with an earlier lesson. Call before other watchers start.
 * @param {State} board
 * @param {() => boolean} isLocked
 */
function blockUndoOfLesson(board, isLocked) {
  let wasInLesson = false;
  return watch(
    ({ state }) => [state.lesson, state.exercise],
    () => {
      const hasLeft = wasInLesson && !isInSameLesson(board);
      wasInLesson = isInSameLesson(board);
      // Any edit empties the redo stack, so this change was an undo.
      if (hasLeft && isLocked() && canRedo()) redo();
    },
  );
}

/** The fields that give the points their meaning. The host's board of another task is stored. @param {State} board */
function pickSpace({ task, model, classes, dimension, view, axes, slice, table }) {
  const taskPatch = buildTaskPatch(getState(), task);
  return { ...taskPatch, ...(taskPatch.task && { model }), classes, dimension, view, axes, slice, table };
}

/** Load `board`, as one undo step. @param {State} board */
function loadBoard(board) {
  const { points, model, scale, lesson, display } = board;
  updateState({ ...pickSpace(board), points, model, scale, lesson, display, exercise: null });
}

/** @type {(snapshot: RoomSnapshot, actions: HostActions) => RoundBoard} */
function startPointsBoard(initial, { credentials, remove }) {
  let snapshot = initial;
  const board = parseRoundBoard(initial.state);
  const baseCount = Number(board.panels.room?.baseCount ?? board.points.length);
  /** @type {WeakSet<Point[]>} Every list of points derived in this round, which an undo step may restore. */
  const derivedLists = new WeakSet();
  /** @type {Point[]} */
  let points = [];

  function derivePoints() {
    const contributed = snapshot.points.map(({ x, class: classId }) => ({ x, class: classId, test: false }));
    const next = [...board.points.slice(0, baseCount), ...contributed].slice(0, LIMITS.points);
    if (!isEqual(next, points)) points = next;
    derivedLists.add(points);
  }

  /** @type {import("../board/input-mode.js").TapHandler} */
  function offerRemoval(_, pointIndex) {
    const point = pointIndex === null ? undefined : snapshot.points[pointIndex - baseCount];
    const author = snapshot.participants.find(({ id }) => id === point?.participant);
    if (!point || !author) return showToast(t("pointsLocked"));
    const run = () => remove(`/participants/${author.id}/points/${point.id}`);
    showToast(t("pointOf", { name: formatName(author) }), { action: { label: t("remove"), run } });
  }

  const isShown = () => isInSameLesson(board);
  let isRunning = false;

  function enforce() {
    const state = getState();
    setTapHandler(isShown() ? offerRemoval : null);
    const isSameSpace = isEqual(describeSpace(state), describeSpace(board));
    if (!isShown() || (state.points === points && isSameSpace)) return;
    // Any other list is the user's, and stays in the undo history.
    const isDerived = isSameSpace && (derivedLists.has(state.points) || isEqual(state.points, points));
    if (!isDerived && isRunning) showToast(t("pointsLocked"));
    updateState({ ...(!isSameSpace && pickSpace(board)), points }, { undoable: !isDerived });
  }

  derivePoints();
  const stopWatching = combineCleanups(
    blockUndoOfLesson(board, () => true),
    watch(({ state }) => [state], enforce),
  );
  isRunning = true;
  const getSettings = (/** @type {State} */ state) =>
    isShown() && derivedLists.has(state.points) ? { baseCount } : null;
  return {
    update(next) {
      snapshot = next;
      derivePoints();
      enforce();
    },
    show: () => loadBoard({ ...parseState(snapshot.state), table: board.table, points }),
    isShown,
    stop: combineCleanups(stopWatching, startPublishing(credentials, initial.round, getSettings), () =>
      setTapHandler(null),
    ),
  };
}

/** @type {(snapshot: RoomSnapshot, actions: HostActions) => RoundBoard} */
function startQuestionBoard(initial, { reveal }) {
  let snapshot = initial;
  const board = parseRoundBoard(initial.state);
  let [isRunning, unregisterReveal] = [false, combineCleanups()];

  /** @param {State} state */
  const describeProblem = (state) => [state.points, state.model, state.scale, describeSpace(state)];
  const isShown = () => isInSameLesson(board) && (!snapshot.revealed || isEqual(getState().points, board.points));
  const show = () => loadBoard({ ...board, display: { ...board.display, hidden: !snapshot.revealed } });

  function enforce() {
    const isLocked = isShown() && !snapshot.revealed;
    setTapHandler(isLocked ? () => showToast(t("questionLocked")) : null);
    unregisterReveal();
    unregisterReveal = isLocked ? registerAction("revealRoom", reveal) : combineCleanups();
    if (isLocked && !isEqual(describeProblem(getState()), describeProblem(board))) {
      if (isRunning) showToast(t("questionLocked"));
      show();
    } else if (isLocked && !getState().display.hidden) setDisplay({ hidden: true });
    const { activity, revealed, results } = snapshot;
    const showsCounts = revealed && results && !getState().display.hidden;
    const buildOverlay = () =>
      activity === "margin" ? buildLinesOverlay(snapshot) : showsCounts ? buildCountsOverlay(results) : null;
    setOverlay("room", isShown() ? buildOverlay() : null);
  }

  const stopWatching = combineCleanups(
    blockUndoOfLesson(board, () => !snapshot.revealed),
    watch(({ state, session }) => [state, session.visible, session.language], enforce),
  );
  isRunning = true;
  return {
    update(next) {
      const isNewlyRevealed = next.revealed && !snapshot.revealed;
      snapshot = next;
      if (isNewlyRevealed) isShown() ? setDisplay({ hidden: false }) : show();
      enforce();
    },
    show,
    isShown,
    stop() {
      stopWatching();
      unregisterReveal();
      setTapHandler(null);
      setOverlay("room", null);
    },
  };
}

/**
 * @param {RoomSnapshot} snapshot The first that this page has seen of the round.
 * @param {HostActions} actions
 * @param {boolean} loadsBoard False after a reload, which has kept the host's screen.
 * @returns {RoundBoard}
 */
export function startRoundBoard(snapshot, actions, loadsBoard) {
  const { activity, round } = snapshot;
  if (activity === "follow" || activity === "solve") {
    const stop = activity === "follow" ? startPublishing(actions.credentials, round, () => ({})) : combineCleanups();
    return { update() {}, show() {}, isShown: () => true, stop };
  }
  const roundBoard = (activity === "points" ? startPointsBoard : startQuestionBoard)(snapshot, actions);
  if (loadsBoard) roundBoard.show();
  return roundBoard;
}

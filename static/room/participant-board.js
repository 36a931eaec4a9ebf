/** A participant's view of the activities in which the host publishes the board: `follow` and `points`. */

import { setTapHandler } from "../board/input-mode.js";
import { setOverlay } from "../board/overlays.js";
import { buildRectangle } from "../board/scene.js";
import { setFittingSuspended } from "../core/fitting.js";
import { createTranslator } from "../core/i18n.js";
import { isSlice } from "../core/slice.js";
import { parseState, VERSION } from "../core/state.js";
import { getSession, getState, setSession, updateState } from "../core/store.js";
import { isClassification } from "../core/task.js";
import { createButton } from "../ui/controls.js";
import { h, setChildren, setText } from "../ui/dom.js";
import { createClassIcon } from "../ui/theme.js";
import { showToast } from "../ui/toast.js";
import { createLessonText } from "./lesson-text.js";
import { createRandomId } from "./outbox.js";
import { createBoardLoader, setLayout } from "./participant-screen.js";
import { isAccepting } from "./snapshot.js";

/** @import { Write } from "./outbox.js" */
/** @import { StartActivity } from "./participant-screen.js" */
/** @import { RoomSnapshot } from "./snapshot.js" */
/** @typedef {{x: number[], class: number}} OwnPoint */

const t = createTranslator("room");

/** @type {StartActivity} */
export function startFollowing({ render }) {
  const lessonText = createLessonText();
  const toggle = createButton("", toggleExploring, { id: "room-explore" });
  let [isExploring, loadBoard] = [false, createBoardLoader()];
  /** @type {{id: string, panel?: string, panels?: unknown} | null | undefined} */
  let lesson;

  function toggleExploring() {
    isExploring = !isExploring;
    setLayout(isExploring ? "explore" : "board");
    setTapHandler(isExploring ? null : () => {}, { locksView: !isExploring });
    setFittingSuspended(!isExploring);
    setSession({ probe: null, tool: "add" });
    // The lesson's own article follows the student's board, as the host's text would not.
    if (isExploring) {
      const {
        lesson: id,
        panel,
        panels,
      } = parseState({ version: VERSION, lesson: lesson?.id, panel: lesson?.panel, panels: lesson?.panels });
      // The pinned lines are fixed, and hold only on the host's slice.
      updateState({ lesson: id, panel, panels, ...(isSlice(getState()) && { pinned: null }) }, { undoable: false });
    } else loadBoard = createBoardLoader();
    render();
  }

  return {
    element: lessonText.element,
    action: toggle,
    update(snapshot) {
      setText(toggle, t(isExploring ? "snapBack" : "explore"));
      toggle.classList.toggle("primary", isExploring);
      const projected = isExploring ? null : snapshot.state.panels?.room?.lesson;
      if (!isExploring) loadBoard(snapshot);
      lesson = projected;
      lessonText.update(projected);
      return t(isExploring ? "exploring" : "following");
    },
    stop: lessonText.close,
  };
}

/**
 * Return the participant's points by path, with the pending writes applied.
 * @param {RoomSnapshot} snapshot
 * @param {Write[]} pending
 */
function collectOwnPoints({ points, participant }, pending) {
  /** @type {Map<string, OwnPoint>} */
  const own = new Map();
  for (const point of points) if (point.participant === participant.id) own.set(`/points/${point.id}`, point);
  for (const { path, body } of pending) {
    if (body) own.set(path, /** @type {OwnPoint} */ (body));
    else own.delete(path);
  }
  return own;
}

/** @type {(first: {x: unknown[], class: number}, second: OwnPoint) => boolean} */
const isSamePoint = (first, second) => first.class === second.class && String(first.x) === String(second.x);

/** A phone shows more than the view, and the projector may not. @param {number[]} position */
function isInView(position) {
  const { view } = getState();
  return position.every((value, axis) => value >= view[axis][0] && value <= view[axis][1]);
}

/** Build the fill that shades the board outside the view. */
function buildOutsideFill() {
  const { view } = getState();
  const rings = [getSession().visible ?? view, view].map(([xRange, yRange]) => buildRectangle(xRange, yRange));
  return { rings, colour: "muted", opacity: 0.25 };
}

/** @type {StartActivity} */
export function startPoints({ send, listPending, render }) {
  const loadBoard = createBoardLoader();
  const classPicker = h("div", { class: "room-classes", role: "group", "aria-label": t("classPicker") });
  const counter = h("p", { id: "room-quota" });
  const removeLast = createButton(t("removeLast"), () => send([...own.keys()].at(-1) ?? ""));
  /** @type {Map<string, OwnPoint>} */
  let own = new Map();
  let pickerKey = "";

  function renderClassPicker() {
    const { classes } = getState();
    classPicker.hidden = !isClassification(getState());
    if (JSON.stringify(classes) !== pickerKey) {
      pickerKey = JSON.stringify(classes);
      const select = (/** @type {number} */ activeClassId) => {
        setSession({ activeClassId });
        render();
      };
      const buttons = classes.map(({ id, name }) => createButton([createClassIcon(id), name], () => select(id)));
      setChildren(classPicker, buttons);
    }
    for (const [index, { id }] of classes.entries())
      classPicker.children[index].ariaPressed = String(id === getSession().activeClassId);
  }

  /** @type {(snapshot: RoomSnapshot, position: number[], pointIndex: number | null) => void} */
  function handleTap(snapshot, position, pointIndex) {
    const tapped = pointIndex === null ? undefined : getState().points[pointIndex];
    const ownPath = tapped && [...own].find(([, point]) => isSamePoint(tapped, point))?.[0];
    const { quota } = snapshot.options;
    if (!isAccepting(snapshot)) showToast(t("paused"));
    else if (ownPath) send(ownPath);
    else if (own.size >= quota) showToast(t("overQuota", { count: quota }));
    else if (!isInView(position)) showToast(t("outsideView"));
    else send(`/points/${createRandomId()}`, { x: position, class: getSession().activeClassId });
  }

  return {
    element: h("div", { class: "stack" }, classPicker, h("div", { class: "row spread" }, counter, removeLast)),
    update(snapshot) {
      own = collectOwnPoints(snapshot, listPending());
      /** @type {OwnPoint[]} */
      const published = snapshot.state.points ?? [];
      const unpublished = [...own.values()].filter((point) => !published.some((other) => isSamePoint(other, point)));
      loadBoard(
        snapshot,
        unpublished.map(({ x, class: classId }) => ({ x, class: classId, test: false })),
      );
      setOverlay("room", {
        fills: [buildOutsideFill()],
        markers: [...own.values()].map(({ x }) => ({ position: x, colour: "graph", className: "room-own" })),
      });
      setTapHandler((position, pointIndex) => handleTap(snapshot, position, pointIndex), { locksView: true });
      renderClassPicker();
      const { quota } = snapshot.options;
      setText(counter, t("ownPoints", { used: own.size, quota }));
      removeLast.disabled = !own.size || !isAccepting(snapshot);
      return own.size < quota ? t("addPoints") : t("overQuota", { count: quota });
    },
  };
}

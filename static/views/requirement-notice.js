/** The notice in place of a panel that the board does not suit, with the tasks or learners that do. */

import { getLearnerName } from "../core/display-names.js";
import { createTranslator } from "../core/i18n.js";
import { listSuitedLearners } from "../core/requirements.js";
import { getState, setModel, updateState } from "../core/store.js";
import { buildTaskPatch } from "../core/task.js";
import { combineCleanups, getById, setChildren } from "../ui/dom.js";
import { createNotice } from "./preconditions.js";

/** @import { Requirement } from "../core/requirements.js" */
/** @import { Remedy } from "./preconditions.js" */

const t = createTranslator("requirements");

const MAX_OFFERED_LEARNERS = 3;

/**
 * The notice's button is removed by its own action, so the focus moves to the panel's title.
 * @type {(label: string, apply: () => void) => Remedy}
 */
const createRemedy = (label, apply) => [
  label,
  () => {
    getById("panel-title").focus({ preventScroll: true });
    apply();
  },
];

/** @type {(element: HTMLElement, requirement: Requirement) => () => unknown} */
export function mountNotice(element, requirement) {
  const learners = listSuitedLearners(requirement, getState().task).slice(0, MAX_OFFERED_LEARNERS);
  const remedies = [
    ...(requirement.tasks ?? []).map((task) =>
      createRemedy(t(`useTask_${task}`), () => updateState(buildTaskPatch(getState(), task))),
    ),
    ...learners.map((learner) =>
      createRemedy(t("useLearner", { name: getLearnerName(learner) }), () => setModel({ learner })),
    ),
  ];
  const notice = createNotice(t(requirement.reason), ...remedies);
  Object.assign(notice, { role: "status" }).dataset.requirement = requirement.reason;
  setChildren(element, notice);
  return combineCleanups();
}

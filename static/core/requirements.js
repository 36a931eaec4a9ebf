/** What a panel requires of the board's task and learner. The host shows a notice in place of a panel that is unsuited. */

import { listLearners } from "./manifest.js";

/** @import { LEARNERS, Task } from "./manifest.js" */
/** @import { PanelName } from "./panels.js" */
/** @import { State } from "./state.js" */
/**
 * @typedef {object} Requirement
 * @property {"classes" | "labels" | "steps" | "features"} reason The key of its message.
 * @property {("classification" | "regression")[]} [tasks] Those that meet it.
 * @property {(learner: typeof LEARNERS[number]) => boolean} [acceptsLearner]
 */

/** @type {Requirement} */
const CLASSES = { reason: "classes", tasks: ["classification"] };

/** @type {Partial<Record<PanelName, Requirement[]>>} */
const PANEL_REQUIREMENTS = {
  check: [CLASSES],
  space: [CLASSES],
  weights: [CLASSES],
  steps: [{ reason: "steps", acceptsLearner: ({ type, takesKernel }) => takesKernel || type === "perceptron" }],
  losses: [{ reason: "labels", tasks: ["classification", "regression"] }],
  degrees: [
    CLASSES,
    { reason: "features", acceptsLearner: ({ takesKernel, takesFeatures }) => takesKernel || takesFeatures },
  ],
  prior: [CLASSES],
  search: [CLASSES],
  evaluation: [CLASSES],
  cover: [CLASSES],
  bayes: [CLASSES],
};

/**
 * List the types of the learners of `task` that meet `requirement`.
 * @type {(requirement: Requirement, task: Task) => string[]}
 */
export const listSuitedLearners = ({ tasks, acceptsLearner = () => true }, task) =>
  tasks && !tasks.some((item) => item === task)
    ? []
    : listLearners(task)
        .filter(acceptsLearner)
        .map(({ type }) => type);

/** @type {(panel: PanelName, state: State) => Requirement | undefined} */
export const findUnmetRequirement = (panel, { task, model }) =>
  PANEL_REQUIREMENTS[panel]?.find((requirement) => !listSuitedLearners(requirement, task).includes(model.learner));

/** The host's form that starts an activity. */

import { buildSamplePatch } from "../core/dataset.js";
import { applyModelSpec } from "../core/fit-request.js";
import { createTranslator, findMessage } from "../core/i18n.js";
import { EXERCISES, ROOMS } from "../core/manifest.js";
import { postJson, RequestError } from "../core/network.js";
import { getState, updateState } from "../core/store.js";
import { buildTaskPatch } from "../core/task.js";
import { createButton, createCheckbox, createDropdown, createLabelledField, listLinearStops } from "../ui/controls.js";
import { h, setChildren } from "../ui/dom.js";
import { showErrorToast } from "../ui/toast.js";
import { HARD_LINEAR_SVM } from "../views/linear-model.js";
import { createPairRemedy } from "../views/preconditions.js";
import { needsPlane, UnsuitableBoardError } from "./activity-request.js";
import { getHostedRoom, startActivity } from "./host.js";
import { ACTIVITIES } from "./snapshot.js";

/** @import { Activity } from "./snapshot.js" */

const t = createTranslator("roomHost");
const getActivityTitle = createTranslator("roomActivities");

const SEPARABLE_SAMPLE = { shape: "blobs", size: 16, noise: 0.1, seed: 1 };

const options = { quota: ROOMS.defaultQuota, kind: EXERCISES.kinds[0], startsEmpty: false };

/** Load a board that suits both questions. */
async function loadExample() {
  const sample = await postJson("api/generate", SEPARABLE_SAMPLE);
  // A running round would put its own points back.
  if (getHostedRoom()?.snapshot?.activity !== "follow") await startActivity("follow", options);
  const taskPatch = buildTaskPatch(getState(), "classification");
  const { model, display } = { ...getState(), ...taskPatch };
  updateState({
    ...taskPatch,
    ...buildSamplePatch(sample),
    model: applyModelSpec(model, HARD_LINEAR_SVM),
    display: { ...display, hidden: true },
    lesson: null,
    exercise: null,
  });
}

/** @param {Activity} initial */
export function createActivityForm(initial) {
  let activity = initial;
  const activitySelect = createDropdown({
    label: t("activity"),
    options: ACTIVITIES.map((name) => [name, getActivityTitle(name)]),
    value: activity,
    onChange: selectActivity,
  });
  const quota = createDropdown({
    label: t("quota"),
    options: listLinearStops(1, ROOMS.maxQuota).map((count) => [String(count), String(count)]),
    value: String(options.quota),
    onChange: (value) => Object.assign(options, { quota: Number(value) }),
  });
  const empty = createCheckbox({
    label: t("startsEmpty"),
    value: options.startsEmpty,
    onChange: (startsEmpty) => Object.assign(options, { startsEmpty }),
  });
  const kind = createDropdown({
    label: t("kind"),
    options: EXERCISES.kinds.map((name) => [name, findMessage(`exerciseKinds.${name}`) ?? name]),
    value: options.kind,
    onChange: (value) => Object.assign(options, { kind: value }),
  });
  const [fields, message] = [h("div", { class: "row room-options" }), h("div", { role: "alert" })];
  const startButton = createButton(t("start"), () => start(), { id: "start-activity" });

  /** @param {Activity} name */
  function selectActivity(name) {
    activity = name;
    setChildren(message);
    setChildren(
      fields,
      name === "points" && [createLabelledField(t("quota"), quota.element), empty.element],
      name === "solve" && createLabelledField(t("kind"), kind.element),
    );
  }

  /** @param {() => unknown} [prepare] */
  async function start(prepare) {
    if (startButton.ariaDisabled === "true") return;
    startButton.ariaDisabled = "true";
    setChildren(message);
    try {
      await prepare?.();
      await startActivity(activity, options);
    } catch (error) {
      const isRefused = error instanceof RequestError && error.status === 422;
      if (error instanceof UnsuitableBoardError || (isRefused && ["margin", "support"].includes(activity))) {
        const [pairLabel, trainOnPair] = createPairRemedy();
        const usePair = needsPlane(activity, getState()) && createButton(pairLabel, () => start(trainOnPair));
        const useExample = createButton(t("useExample"), () => start(loadExample));
        setChildren(
          message,
          h("div", { class: "note warning stack" }, h("p", null, error.message), usePair, useExample),
        );
      } else showErrorToast(error);
    }
    startButton.ariaDisabled = null;
  }

  selectActivity(activity);
  return h("div", { class: "room-form" }, activitySelect.element, startButton, fields, message);
}

/** The points lifted into feature space with their separating plane, or the surface of g. */

import { registerAction } from "../core/actions.js";
import { getTrainedClasses, pickProblem } from "../core/fit-request.js";
import { formatMonomial } from "../core/formula.js";
import { createTranslator } from "../core/i18n.js";
import { listMonomials } from "../core/monomials.js";
import { clamp } from "../core/numbers.js";
import { buildSliceSpec, describeSlice, isSlice, pickSlice } from "../core/slice.js";
import { getPanelSettings, getState, setPanelSettings, watch } from "../core/store.js";
import { hasDual, usesWindows } from "../core/task.js";
import { buildMachineRequest, createMachinePicker } from "../solution/machine.js";
import { createButton, createCheckbox, createSegmentedControl } from "../ui/controls.js";
import { combineCleanups, h, setChildren, setText } from "../ui/dom.js";
import { addOrbitControls, computeEdgeOnAngles } from "./orbit-controls.js";
import { applyModel, checkSolutionVisible, checkTwoClasses } from "./preconditions.js";
import { createRemoteView } from "./remote-view.js";
import { createSpaceCanvas } from "./space-canvas.js";
import { buildLiftPicture, buildSurfacePicture } from "./space-figure.js";
import { computeBestAngles, DEFAULT_ANGLES, FLAT_TILT, getSceneNormal, listAxisTitles } from "./space-scene.js";

/** @import { State } from "../core/state.js" */
/** @import { Angles } from "./orbit-controls.js" */
/** @import { Picture, PointStyles, SpaceResponse } from "./space-figure.js" */

const t = createTranslator("spaceView");

const LIFT_MS = 1800;
/** The surface is drawn from every other sample until it has been unchanged for this long. */
const REFINE_DELAY_MS = 200;
/** @param {SpaceResponse} response */
const getPlaneKey = ({ lift, features, shown }) => JSON.stringify([lift?.axes, features, shown]);
const getSettings = () =>
  getPanelSettings("space", { kind: "lift", sheet: false, turn: Number.NaN, tilt: DEFAULT_ANGLES.tilt });

/** @param {State} state */
function createLiftOffer({ dimension, model }) {
  if (dimension > 3) return h("p", { class: "hint" }, t("tooMany"));
  const candidates = listMonomials(dimension === 3 ? 1 : 2, dimension);
  const powers = candidates.filter((item) => dimension === 1 || Math.max(...item) === 1);
  const features = { type: "terms", terms: powers.map((item) => ({ powers: item })) };
  const type = model.learner === "manual" || usesWindows(model) ? "least_squares" : model.learner;
  const label = t("useThree", { features: powers.map(formatMonomial).join(", ") });
  return h(
    "div",
    { class: "note unsuited" },
    h("p", null, t("tooMany")),
    createButton(label, () => applyModel({ type, features })),
  );
}

/** @type {(response: SpaceResponse, state: State) => PointStyles} */
function getPointStyles({ support, shown }, state) {
  const classes = getTrainedClasses(state);
  const rest = classes.length === 2 ? `class-${classes[1].id}` : "muted";
  const ids = state.points.filter(({ test }) => !test).map((point) => point.class);
  return { ids, support, sides: [rest, `class-${classes[shown].id}`] };
}

/** @param {HTMLElement} element */
export function mount(element) {
  /** @type {{response: SpaceResponse, state: State} | undefined} */
  let latest;
  /** @type {Picture | undefined} */
  let picture;
  let [animation, refineTimer] = [0, 0];
  /** Undefined until the user rotates the scene, which meanwhile uses `bestAngles`. @type {Angles | undefined} */
  let userAngles;
  let isEdgeOnPending = false;
  let bestAngles = DEFAULT_ANGLES;

  const canvas = createSpaceCanvas();
  const scene = h("div", { class: "scene", tabindex: 0, role: "img", "aria-label": t("scene") }, canvas.element);
  const amount = h("input", { type: "range", max: 1, step: 0.02, value: 1, "aria-label": t("amount") });
  amount.oninput = () => {
    animation += 1;
    rebuild();
  };
  const sheet = createCheckbox({ label: t("sheet"), onChange: (value) => setPanelSettings("space", { sheet: value }) });
  const liftControls = h(
    "div",
    { class: "row lift" },
    createButton(t("play"), playLift),
    amount,
    createButton(t("edge"), viewEdgeOn),
  );
  const kind = createSegmentedControl({
    label: t("picture"),
    options: [
      ["lift", t("lift")],
      ["surface", t("surface")],
    ],
    onChange: (value) => setPanelSettings("space", { kind: value }),
  });
  const choice = createMachinePicker();
  const [description, offer] = [h("p", { class: "hint" }), h("div")];
  addOrbitControls(scene, { getAngles, onTurn: turnTo, onTurnEnd: (rest) => setPanelSettings("space", rest) });

  function getAngles() {
    if (userAngles || !latest?.response.lift) return userAngles ?? DEFAULT_ANGLES;
    return { ...bestAngles, tilt: FLAT_TILT + amount.valueAsNumber * (bestAngles.tilt - FLAT_TILT) };
  }

  /** @param {Angles | undefined} next */
  function turnTo(next) {
    userAngles = next;
    draw();
  }

  function rebuild() {
    if (!latest) return;
    const { response, state } = latest;
    const { lift, surface } = response;
    const pointStyles = getPointStyles(response, state);
    // In 1-D the lifted board is one curve, which hides nothing.
    const withSheet = state.dimension === 1 || getSettings().sheet;
    picture = lift
      ? buildLiftPicture(lift, pointStyles, { amount: amount.valueAsNumber, withSheet })
      : surface && buildSurfacePicture(surface, pointStyles, 2);
    sheet.set(withSheet);
    const hintParts = [
      t(lift ? "aboutLift" : "aboutSurface"),
      surface && isSlice(state) && `${describeSlice(state)} ${t("offSlice")}`,
      lift && lift.planes.boundary.length < 3 && lift.normal.some(Boolean) && t("outside"),
      lift && withSheet && t("aboutSheet"),
      lift && hasDual(state.model) && t("margins"),
      surface && hasDual(state.model) && t("cuts"),
      lift && state.scale !== "none" && t("scaled"),
      t("turn"),
    ];
    setText(description, hintParts.filter(Boolean).join(" "));
    draw();
  }

  function draw() {
    clearTimeout(refineTimer);
    if (!latest || !picture) return;
    const { response, state } = latest;
    const titles = listAxisTitles(response, state, amount.valueAsNumber);
    canvas.draw(picture, titles, getAngles());
    const { surface } = response;
    if (!surface) return;
    refineTimer = setTimeout(
      () => canvas.draw(buildSurfacePicture(surface, getPointStyles(response, state), 1), titles, getAngles()),
      REFINE_DELAY_MS,
    );
  }

  async function playLift() {
    const animationId = ++animation;
    if (latest?.response.lift) bestAngles = computeBestAngles(latest.response.lift);
    const duration = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : LIFT_MS;
    amount.valueAsNumber = 0;
    rebuild();
    const start = performance.now();
    for (let progress = 0; progress < 1;) {
      await new Promise(requestAnimationFrame);
      if (animationId !== animation) return;
      progress = duration ? clamp((performance.now() - start) / duration, 0, 1) : 1;
      amount.valueAsNumber = (1 - Math.cos(Math.PI * progress)) / 2;
      rebuild();
    }
  }

  function viewEdgeOn() {
    // A lesson's button may open the panel, which then has no plane yet.
    isEdgeOnPending = !latest;
    if (!latest) return;
    const { lift } = latest.response;
    // The plane exists only at the end of the lift.
    animation += 1;
    amount.valueAsNumber = 1;
    setPanelSettings("space", computeEdgeOnAngles(lift ? getSceneNormal(lift) : [0, 0, 1], getAngles()));
    rebuild();
  }

  /** @type {(response: SpaceResponse, state: State) => HTMLElement | undefined} */
  function render(response, state) {
    if (!response.kinds.length) return createLiftOffer(state);
    const isNewLift = response.lift && !latest?.response.lift;
    // The camera must not move while a point is dragged.
    if (response.lift && getPlaneKey(response) !== (latest && getPlaneKey(latest.response)))
      bestAngles = computeBestAngles(response.lift);
    latest = { response, state };

    kind.set(response.lift ? "lift" : "surface");
    kind.element.hidden = response.kinds.length < 2;
    liftControls.hidden = !response.lift;
    offer.hidden = response.kinds.includes("lift");
    if (!offer.hidden) setChildren(offer, createLiftOffer(state));
    sheet.element.hidden = !response.lift || state.dimension === 1;
    if (isEdgeOnPending) viewEdgeOn();
    else if (isNewLift) playLift();
    else rebuild();
  }

  const view = createRemoteView(
    "api/views/space",
    [
      choice.element,
      scene,
      h("div", { class: "row scene-controls" }, liftControls, kind.element),
      h("div", { class: "scene-caption" }, description, sheet.element),
      offer,
    ],
    render,
  );
  setChildren(element, view.element);
  return combineCleanups(
    watch(
      () => [`${getSettings().turn} ${getSettings().tilt}`],
      () =>
        turnTo(Number.isNaN(getSettings().turn) ? undefined : { turn: getSettings().turn, tilt: getSettings().tilt }),
    ),
    watch(
      ({ state }) => [
        ...pickProblem({ state }),
        ...pickSlice({ state }),
        state.display.hidden,
        state.display.machine,
        getSettings().kind,
      ],
      () => {
        const state = getState();
        const blockingNotice = checkSolutionVisible(state) ?? checkTwoClasses(state);
        if (blockingNotice) return view.showNotice(blockingNotice);
        const kind = getSettings().kind === "surface" ? "surface" : "lift";
        view.enqueue({ ...buildMachineRequest(state).body, slice: buildSliceSpec(state), kind }, state);
      },
    ),
    watch(({ session }) => [session.theme, session.projector, getSettings().sheet], rebuild),
    registerAction("edge_on", viewEdgeOn),
    view.close,
    choice.stop,
    () => {
      animation += 1;
      latest = undefined;
      clearTimeout(refineTimer);
      canvas.destroy();
    },
  );
}

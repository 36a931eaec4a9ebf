/** The metrics under the board, and the button that pins its boundary. */

import { getCurrentBoundary, togglePin } from "../board/pinned.js";
import { describeModel } from "../core/formula.js";
import { createTranslator } from "../core/i18n.js";
import { getHeldOutRole, isTestErrorWithheld } from "../core/selection.js";
import { watchThrottled } from "../core/store.js";
import { hasBoundary } from "../core/task.js";
import { createButton } from "../ui/controls.js";
import { h, setChildren, setText } from "../ui/dom.js";
import { createIcon } from "../ui/icons.js";
import { describeMetrics, METRICS } from "./metrics.js";

const t = createTranslator("readout");

/** @param {HTMLElement} element */
export function mount(element) {
  const cells = METRICS.map((name) => {
    const [term, value, annotation] = [h("dt"), h("b"), h("small")];
    const cell = h("div", { "data-figure": name }, term, h("dd", { class: "derived" }, value, " ", annotation));
    return { name, cell, parts: [term, value, annotation] };
  });
  const model = h("p", { class: "model" });
  const pinText = h("span");
  const pin = createButton([createIcon("pin"), pinText], togglePin, { class: "tool", id: "pin" });
  setChildren(
    element,
    model,
    h(
      "dl",
      null,
      cells.map(({ cell }) => cell),
    ),
    pin,
  );

  return watchThrottled(
    ({ state, session, fit }) => [
      fit.result,
      state.display,
      state.model,
      state.pinned,
      getHeldOutRole(state),
      isTestErrorWithheld({ state, session }),
    ],
    (snapshot) => {
      const { state } = snapshot;
      const metrics = describeMetrics(snapshot);
      for (const { name, cell, parts } of cells) {
        if (cell.hidden !== !metrics[name]) cell.hidden = !metrics[name];
        for (const [index, part] of parts.entries()) setText(part, metrics[name]?.[index] ?? "");
      }
      setText(model, describeModel(state));
      pin.title = t(hasBoundary(state) ? "pinHelp" : "pinFunctionHelp");
      pin.disabled = !state.pinned && !getCurrentBoundary().length;
      pin.classList.toggle("on", state.pinned !== null);
      setText(pinText, t(state.pinned ? "unpin" : "pin"));
    },
  );
}

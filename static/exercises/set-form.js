/** The form of an exercise set: its kind, size or names, seed and whether it allows Reveal. */

import { createTranslator } from "../core/i18n.js";
import { EXERCISES } from "../core/manifest.js";
import { createButton, createCheckbox, createLabelledField, createSegmentedControl } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { createKindField, createRandomSeed } from "./kinds.js";
import { getInputs, saveInputs } from "./set-inputs.js";

/** @import { SetInputs } from "./set-inputs.js" */

const t = createTranslator("exerciseSet");

/** @param {() => void} onChange */
export function createSetForm(onChange) {
  const initial = getInputs();

  /** @param {Partial<SetInputs>} patch */
  function updateInputs(patch) {
    saveInputs({ ...getInputs(), ...patch });
    showSource();
    onChange();
  }

  function showSource() {
    countField.hidden = getInputs().source !== "count";
    namesField.hidden = !countField.hidden;
  }

  /** @param {"count" | "seed"} name */
  function createIntegerInput(name) {
    /** @type {HTMLInputElement} */
    const input = h("input", {
      type: "text",
      inputmode: "numeric",
      autocomplete: "off",
      value: initial[name],
      oninput: () => updateInputs({ [name]: input.value }),
    });
    return input;
  }

  const source = createSegmentedControl({
    label: t("source"),
    options: [
      ["count", t("byCount")],
      ["names", t("byNames")],
    ],
    value: initial.source,
    onChange: (value) => updateInputs({ source: value }),
  });
  /** @type {HTMLTextAreaElement} */
  const names = h(
    "textarea",
    { rows: 5, spellcheck: "false", autocomplete: "off", oninput: () => updateInputs({ names: names.value }) },
    initial.names,
  );
  const countField = createLabelledField(t("count", { limit: EXERCISES.maxCount }), createIntegerInput("count"));
  const namesField = createLabelledField(t("names"), names);
  const seed = createIntegerInput("seed");
  const newSeedButton = createButton(t("newSeed"), () => {
    seed.value = String(createRandomSeed());
    updateInputs({ seed: seed.value });
  });
  const reveal = createCheckbox({
    label: t("allowReveal"),
    value: initial.allowsReveal,
    onChange: (allowsReveal) => updateInputs({ allowsReveal }),
  });
  showSource();
  return [
    createKindField(initial.kind, (kind) => updateInputs({ kind })),
    source.element,
    countField,
    namesField,
    h("div", { class: "seed-row" }, createLabelledField(t("seed"), seed), newSeedButton),
    reveal.element,
  ];
}

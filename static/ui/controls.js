/** Reusable controls. Each returns its `element`, and `set` to show a value without firing. */

import { createTranslator, formatNumber, formatReal } from "../core/i18n.js";
import { LIMITS } from "../core/manifest.js";
import { parseReal, toNumber } from "../core/numbers.js";
import { h } from "./dom.js";

/** @import { Real } from "../core/numbers.js" */
/** @import { Attributes, Child } from "./dom.js" */

const t = createTranslator("numberField");

/**
 * @param {Child} label
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {Attributes} [attributes]
 */
export const createButton = (label, onclick, attributes) =>
  h("button", { type: "button", class: "button", onclick, ...attributes }, label);

/**
 * A control with its caption above it.
 * @param {Child} label
 * @param {Element} control
 */
export const createLabelledField = (label, control) => h("label", { class: "field" }, h("span", null, label), control);

/**
 * Show the validation `message` of `input`, or clear it with "".
 * @param {HTMLInputElement} input
 * @param {string} message
 */
export function setValidationError(input, message) {
  input.setCustomValidity(message);
  input.ariaInvalid = message ? "true" : null;
  if (message) input.reportValidity();
}

/**
 * @typedef {object} NumberOptions
 * @property {string} label The accessible name.
 * @property {Real} [value]
 * @property {number} [min]
 * @property {number} [max]
 * @property {boolean} [integer]
 */

/**
 * A field that takes "-1/3", "0,5" or "√2". It keeps the full keyboard: phones' number pads lack
 * the minus sign or the slash.
 * @param {NumberOptions & {onChange: (value: Real) => void, onEmpty?: () => void}} options
 */
export function createNumberField(options) {
  const { label, min = -LIMITS.magnitude, max = LIMITS.magnitude, integer, onChange, onEmpty } = options;
  let shownText = "";
  const element = h("input", {
    type: "text",
    class: "number",
    inputmode: integer && min >= 0 ? "numeric" : "text",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    enterkeyhint: "done",
    "aria-label": label,
    oninput: () => setValidationError(element, ""),
    onchange: commit,
    onkeydown: (/** @type {KeyboardEvent} */ event) => event.key === "Escape" && showText(shownText),
  });

  function commit() {
    if (onEmpty && !element.value.trim()) return onEmpty();
    const real = parseReal(element.value);
    if (real === null) return setValidationError(element, t("unreadable"));
    const value = toNumber(real);
    if (value < min || value > max || (integer && !Number.isInteger(value))) {
      const limits = { min: formatNumber(min), max: formatNumber(max) };
      return setValidationError(element, t(integer ? "whole" : "range", limits));
    }
    shownText = element.value;
    onChange(integer ? value : real);
  }

  /** @param {string} text */
  function showText(text) {
    shownText = text;
    element.value = text;
    if (element.ariaInvalid) setValidationError(element, "");
  }

  /** @param {Real | null} value */
  function set(value) {
    const text = value === null ? "" : formatReal(value);
    // An unchanged value must not wipe what is being typed.
    if (text !== shownText) showText(text);
  }

  set(options.value ?? null);
  return { element, set };
}

/**
 * Round values from `low` to `high`: 1, 2, 5, 10, 20, …
 * @param {number} low
 * @param {number} high
 */
export function listLogStops(low, high) {
  const stops = [];
  for (let power = Math.floor(Math.log10(low)); 10 ** power <= high * 2; power++) {
    stops.push(...[1, 2, 5].map((digit) => Number(`${digit}e${power}`)));
  }
  return stops.filter((stop) => stop >= low && stop <= high);
}

/**
 * @param {number} low
 * @param {number} high
 * @param {number} [step]
 */
export const listLinearStops = (low, high, step = 1) =>
  Array.from({ length: Math.round((high - low) / step) + 1 }, (_, index) => Number((low + index * step).toFixed(10)));

/**
 * Create a slider over `stops`, with a field for any other value from `min` to `max`. `gesture` is constant during one
 * drag: pass it to `updateState` for a single undo step.
 * @param {NumberOptions & {
 *   symbol?: string, stops: number[], onChange: (value: Real, gesture: object) => void,
 *   onEmpty?: () => void,
 * }} options
 */
export function createSlider({ symbol, stops, onChange, ...options }) {
  const name = symbol ? `${symbol}, ${options.label}` : options.label;
  let gesture = {};
  const field = createNumberField({
    min: stops[0],
    max: stops.at(-1),
    ...options,
    label: name,
    onChange: (value) => selectValue(value, {}),
  });
  const range = h("input", {
    type: "range",
    max: stops.length - 1,
    "aria-label": name,
    oninput: () => selectValue(stops[range.valueAsNumber], gesture),
    onchange: () => {
      gesture = {};
    },
  });

  /** @type {(value: Real, gesture: object) => void} */
  function selectValue(value, activeGesture) {
    set(value);
    onChange(value, activeGesture);
  }

  /** @param {Real | null} value */
  function set(value) {
    field.set(value);
    if (value === null) return;
    const distances = stops.map((stop) => Math.abs(stop - toNumber(value)));
    range.valueAsNumber = distances.indexOf(Math.min(...distances));
    range.ariaValueText = formatReal(value);
  }

  set(options.value ?? null);
  const caption = h("span", { class: "caption" }, symbol && h("var", null, symbol), options.label);
  return { element: h("div", { class: "slider" }, caption, range, field.element), set };
}

/**
 * @param {{label: Child, value?: boolean, onChange: (checked: boolean) => void}} options
 */
export function createCheckbox({ label, value = false, onChange }) {
  const input = h("input", { type: "checkbox", onchange: () => onChange(input.checked) });
  const set = (/** @type {boolean} */ checked) => {
    input.checked = checked;
  };
  set(value);
  return { element: h("label", { class: "check" }, input, h("span", null, label)), set };
}

/**
 * @template {string} Value
 * @typedef {object} ChoiceOptions
 * @property {string} label The accessible name.
 * @property {[Value, string][]} options Each value with its text.
 * @property {Value} [value]
 * @property {(value: Value) => void} onChange
 */

/**
 * @template {string} Value
 * @param {ChoiceOptions<Value>} options
 */
export function createDropdown({ label, options, value, onChange }) {
  const element = h(
    "select",
    { "aria-label": label, onchange: () => onChange(options[element.selectedIndex][0]) },
    options.map(([option, text]) => h("option", { value: option }, text)),
  );
  const set = (/** @type {Value} */ selected) => {
    element.value = selected;
  };
  if (value !== undefined) set(value);
  return { element, set };
}

/** A key press changes a closed list's selection within this time. */
const KEY_EFFECT_MS = 300;

/**
 * A list of actions under a prompt. The keyboard moves through it without acting, until Enter.
 * @template {string} Value
 * @param {Omit<ChoiceOptions<Value>, "value">} options
 */
export function createActionList({ label, options, onChange }) {
  let [isBrowsing, timer] = [false, 0];
  /** @type {[string, string][]} */
  const items = [["", label], ...options];
  const { element, set } = createDropdown({ label, options: items, onChange: () => isBrowsing || runAction() });

  function runAction() {
    const selected = options[element.selectedIndex - 1];
    set("");
    if (selected) onChange(selected[0]);
  }

  function stopBrowsing() {
    clearTimeout(timer);
    isBrowsing = false;
  }

  element.addEventListener("keydown", (event) => {
    stopBrowsing();
    if (event.key === "Enter" && element.value) {
      event.preventDefault();
      return runAction();
    }
    // An open list consumes the keyup event, so the timer resets `isBrowsing` instead.
    isBrowsing = event.key !== "Enter";
    timer = setTimeout(stopBrowsing, KEY_EFFECT_MS);
  });
  element.addEventListener("keyup", stopBrowsing);
  for (const type of ["pointerdown", "blur"]) element.addEventListener(type, () => set(""));
  return element;
}

let groupCount = 0;

/**
 * Create a radio group styled as adjacent buttons.
 * @template {string} Value
 * @param {ChoiceOptions<Value>} options
 */
export function createSegmentedControl({ label, options, value, onChange }) {
  const name = `choice-${groupCount++}`;
  const inputs = options.map(([option]) =>
    h("input", { type: "radio", name, value: option, onchange: () => onChange(option) }),
  );
  const element = h(
    "div",
    { class: "segmented", role: "radiogroup", "aria-label": label },
    options.map(([, text], index) => h("label", null, inputs[index], h("span", null, text))),
  );
  const set = (/** @type {Value | undefined} */ selected) => {
    for (const input of inputs) input.checked = input.value === selected;
  };
  set(value);
  return { element, set };
}

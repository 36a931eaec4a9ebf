/** Controls bound to the state, which are rebuilt only when the set of controls changes. */

import { getState, updateState, watch } from "../core/store.js";
import { createCheckbox, createSlider } from "../ui/controls.js";
import { combineCleanups, h, setChildren, setText, waitForStyles } from "../ui/dom.js";
import { showErrorToast } from "../ui/toast.js";

/** @import { State } from "../core/state.js" */
/** @import { Snapshot } from "../core/store.js" */
/** @import { Child } from "../ui/dom.js" */
/** @typedef {ReturnType<typeof createBinder>} Binder */
/** @typedef {(binder: Binder, state: State) => Child} ControlBuilder */

/** @type {(path: string) => any} */
export const getAtPath = (path) => path.split(".").reduce((/** @type {any} */ node, key) => node?.[key], getState());

/** @type {(node: any, keys: string[], value: unknown) => any} */
function replaceAtPath(node, [key, ...rest], value) {
  const child = rest.length ? replaceAtPath(node[key], rest, value) : value;
  return Array.isArray(node) ? node.with(Number(key), child) : { ...node, [key]: child };
}

/**
 * Set the value at a path in the state, such as "model.svm.C".
 * @param {string} path
 * @param {unknown} value
 * @param {unknown} [gesture]
 */
export function setAtPath(path, value, gesture) {
  const keys = path.split(".");
  const patch = { [keys[0]]: replaceAtPath(getState(), keys, value)[keys[0]] };
  updateState(patch, { gesture, undoable: keys[0] !== "display" });
}

/** @param {(() => void)[]} cleanups Collects the functions that unbind the controls. */
function createBinder(cleanups) {
  /**
   * Call `render` now and whenever the result of `read` changes.
   * @template Value
   * @param {(snapshot: Snapshot) => Value} read
   * @param {(value: Value) => unknown} render
   */
  const watchValue = (read, render) => {
    cleanups.push(
      watch(
        (snapshot) => [read(snapshot)],
        (snapshot) => render(read(snapshot)),
      ),
    );
  };

  /**
   * @template {Element} E
   * @param {string} path
   * @param {{element: E, set: (value: any) => void}} control
   */
  function bindControl(path, control) {
    watchValue(
      () => getAtPath(path),
      (value) => value !== undefined && control.set(value),
    );
    return control.element;
  }

  return {
    watchValue,
    bindControl,
    /** @type {(path: string, options: Omit<Parameters<typeof createSlider>[0], "onChange">) => HTMLElement} */
    createSlider: (path, options) =>
      bindControl(path, createSlider({ ...options, onChange: (value, gesture) => setAtPath(path, value, gesture) })),
    /** @type {(path: string, label: Child) => HTMLElement} */
    createCheckbox: (path, label) =>
      bindControl(path, createCheckbox({ label, onChange: (checked) => setAtPath(path, checked) })),
    /** @type {(className: string, read: (snapshot: Snapshot) => string) => HTMLElement} */
    createText(className, read) {
      const element = h("p", { class: className });
      watchValue(read, (text) => setText(element, text));
      return element;
    },
    /** @type {(pickStructure: (state: State) => unknown[], build: (binder: any, state: State) => Child) => HTMLElement} */
    createSection(pickStructure, build) {
      const element = h("div", { class: "part" });
      cleanups.push(mountForm(element, pickStructure, build));
      return element;
    },
    /** A section whose code is loaded on demand. @param {() => Promise<ControlBuilder>} load */
    createLazySection(load) {
      const element = h("div", { class: "part" });
      let isBound = true;
      cleanups.push(() => {
        isBound = false;
      });
      const mountLoaded = async () => {
        const build = await load();
        await waitForStyles();
        if (isBound) cleanups.push(mountForm(element, () => [true], build));
      };
      mountLoaded().catch(showErrorToast);
      return element;
    },
  };
}

/**
 * Fill `element` with the result of `build`, and again whenever the values of `pickStructure` change.
 * @param {HTMLElement} element
 * @param {(state: State) => unknown[]} pickStructure
 * @param {(binder: Binder, state: State) => Child} build
 * @returns {() => void}
 */
export function mountForm(element, pickStructure, build) {
  /** @type {(() => void)[]} */
  const cleanups = [];
  const unbind = () => combineCleanups(...cleanups.splice(0))();
  const listFocusable = () => /** @type {HTMLElement[]} */ ([...element.querySelectorAll("input, select, button")]);
  const rebuild = (/** @type {Snapshot} */ { state }) => {
    const focusedIndex = listFocusable().indexOf(/** @type {HTMLElement} */ (document.activeElement));
    const focusedLabel = document.activeElement?.ariaLabel;
    unbind();
    setChildren(element, build(createBinder(cleanups), state));
    const controls = listFocusable();
    // Restore the keyboard focus.
    if (focusedIndex >= 0)
      (
        controls.find(({ ariaLabel }) => focusedLabel && ariaLabel === focusedLabel) ??
        controls[focusedIndex] ??
        controls.at(-1)
      )?.focus();
  };
  return combineCleanups(
    watch(({ state }) => pickStructure(state), rebuild),
    unbind,
  );
}

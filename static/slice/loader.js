/** Loads the slice bar once a board has more than two features, or can return to more. */

import { isSlice } from "../core/slice.js";
import { watch } from "../core/store.js";
import { canRestoreFeatures } from "../core/table.js";
import { combineCleanups, waitForStyles } from "../ui/dom.js";
import { showErrorToast } from "../ui/toast.js";

/** @param {HTMLElement} element */
export function mount(element) {
  let [isRequested, isMounted] = [false, true];
  let unmountBar = combineCleanups();

  async function loadBar() {
    const bar = await import("./bar.js");
    await waitForStyles();
    if (isMounted) unmountBar = bar.mount(element);
  }

  const stop = watch(
    ({ state }) => [state.dimension, state.table],
    ({ state }) => {
      if (isRequested || !(isSlice(state) || canRestoreFeatures(state))) return;
      isRequested = true;
      loadBar().catch(showErrorToast);
    },
  );
  return combineCleanups(stop, () => {
    isMounted = false;
    unmountBar();
  });
}

/** Writing to the clipboard. */

/**
 * Copy `text`, and resolve to whether that succeeded. Call it before the event handler's first `await`: WebKit refuses
 * a later write.
 * @param {string} text
 * @param {() => HTMLInputElement | HTMLTextAreaElement} showField Returns a visible field that holds `text`. Over plain
 *   HTTP there is no `navigator.clipboard`, so the field's selection is copied instead.
 */
export async function copyText(text, showField) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    const field = showField();
    field.focus({ preventScroll: true });
    field.select();
    return document.execCommand("copy");
  }
}

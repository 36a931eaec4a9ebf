/** The saved-file format, and file downloads. */

import { createTranslator } from "../core/i18n.js";
import { StateError } from "../core/schema.js";
import { parseState } from "../core/state.js";
import { h } from "../ui/dom.js";

/** @import { State } from "../core/state.js" */

const t = createTranslator("files");

// Long enough for a browser that first asks where to save.
const REVOKE_DELAY_MS = 60_000;

/**
 * Serialise `state` as JSON with one line per field and per point, so that it can be read and diffed.
 * @param {State} state
 */
export function serialiseState(state) {
  const lines = Object.entries(state).map(([field, value]) => {
    const rows = field === "points" && state.points.map((point) => `\n    ${JSON.stringify(point)}`).join(",");
    return `  ${JSON.stringify(field)}: ${rows ? `[${rows}\n  ]` : JSON.stringify(value)}`;
  });
  return `{\n${lines.join(",\n")}\n}\n`;
}

/** @param {Blob} blob */
export const isSavedFile = async (blob) => /^\s*(\{\s*"|\[\s*\{)/.test(await blob.slice(0, 200).text());

/**
 * @param {string} text
 * @throws {StateError}
 */
export function parseSavedFile(text) {
  let json;
  try {
    json = JSON.parse(text);
  } catch {
    throw new StateError(t("damaged"));
  }
  if (json?.version === undefined) throw new StateError(t("notSavedFile"));
  return parseState(json);
}

/**
 * @param {Blob} content
 * @param {string} extension
 * @param {string} [stem] The file's name, without `extension`.
 */
export function downloadBlob(content, extension, stem = "marginlab") {
  const href = URL.createObjectURL(content);
  h("a", { href, download: `${stem}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), REVOKE_DELAY_MS);
}

/** Joining a room. The credentials are stored for the browser, so scanning the code again finds the same participant. */

import { createTranslator } from "../core/i18n.js";
import { ROOMS } from "../core/manifest.js";
import { postJson } from "../core/network.js";
import { readStorage, writeStorage } from "../core/storage.js";
import { createLabelledField } from "../ui/controls.js";
import { h, setText } from "../ui/dom.js";
import { getRoomPath } from "./client.js";
import { createRandomId } from "./outbox.js";
import { formatCode } from "./snapshot.js";

/** @import { Credentials } from "./client.js" */

const t = createTranslator("room");

/** @param {string} text */
export const normaliseCode = (text) => text.toUpperCase().replace(/[\s-]/g, "");

/**
 * @param {string} code
 * @returns {Credentials | null}
 */
export function readMembership(code) {
  const stored = readStorage("localStorage", "participant");
  return stored?.code === code ? stored : null;
}

export const clearMembership = () => writeStorage("localStorage", "participant", null);

/**
 * @param {string} code
 * @param {string} name
 * @returns {Promise<Credentials>}
 */
async function joinRoom(code, name) {
  const membership = readMembership(code);
  if (membership) return membership;
  // The same key makes a repeated request return the same participant.
  const key = readStorage("sessionStorage", "joinKey") ?? createRandomId();
  writeStorage("sessionStorage", "joinKey", key);
  const { token } = await postJson(getRoomPath(code, "/participants"), { name, key });
  writeStorage("localStorage", "participant", { code, token });
  writeStorage("sessionStorage", "joinKey", null);
  return { code, token };
}

/**
 * @param {string} initialCode
 * @param {(credentials: Credentials) => unknown} onJoin
 */
export function createJoinForm(initialCode, onJoin) {
  const code = h("input", {
    type: "text",
    name: "code",
    value: formatCode(initialCode),
    maxlength: 2 * ROOMS.codeLength,
    autocomplete: "off",
    autocapitalize: "characters",
    spellcheck: "false",
  });
  const name = h("input", { type: "text", name: "name", maxlength: ROOMS.nameLength, autocomplete: "off" });
  const message = h("p", { class: "note error", role: "alert", hidden: true });
  const submitButton = h("button", { class: "button primary" }, t("join"));

  /** @param {Event} event */
  async function submit(event) {
    event.preventDefault();
    [submitButton.disabled, message.hidden] = [true, true];
    try {
      const typedCode = normaliseCode(code.value);
      if (typedCode.length !== ROOMS.codeLength || /[^A-Z\d]/.test(typedCode))
        throw new RangeError(t("invalidCode", { length: ROOMS.codeLength }));
      await onJoin(await joinRoom(typedCode, name.value.trim()));
    } catch (error) {
      message.hidden = false;
      setText(message, /** @type {Error} */ (error).message);
    }
    submitButton.disabled = false;
  }

  return h(
    "form",
    { class: "stack room-join", onsubmit: submit },
    createLabelledField(t("code"), code),
    createLabelledField(t("name"), name),
    h("p", { class: "hint" }, t("nameHint")),
    message,
    submitButton,
  );
}

/** What the audience needs to join: the code, the address and a QR code. */

import { createTranslator } from "../core/i18n.js";
import { sendWithRetry } from "../core/network.js";
import { isLoopback, renderServingAdvice } from "../transfer/serving-advice.js";
import { createButton } from "../ui/controls.js";
import { showDialog } from "../ui/dialog.js";
import { h, setText } from "../ui/dom.js";
import { showErrorToast } from "../ui/toast.js";
import { formatCode } from "./snapshot.js";

const t = createTranslator("roomHost");

/** @param {string} code */
export function createInvitation(code) {
  const pageUrl = new URL(location.pathname, location.href).href;
  let qrUrl = "";

  function createCard() {
    const image = h("img", { alt: t("qr"), src: qrUrl || null });
    const count = h("p", { class: "room-count" });
    const text = h(
      "div",
      { class: "room-address" },
      h("a", { href: `${pageUrl}#room=${code}`, target: "_blank" }, `${pageUrl.replace(/^https?:\/\//, "")}#room`),
      h("p", { class: "room-code" }, formatCode(code)),
      count,
    );
    return { image, count, text };
  }

  const [small, large] = [createCard(), createCard()];
  const enlarge = () =>
    showDialog({ class: "room-invitation large", "aria-label": t("qr") }, (close) => [
      large.image,
      h(
        "div",
        { class: "stack" },
        large.text,
        isLoopback() && renderServingAdvice(t("reopen")),
        createButton(t("close"), close),
      ),
    ]);
  sendWithRetry("api/qr", { text: `${pageUrl}#room=${code}` })
    .then(async (response) => {
      qrUrl = URL.createObjectURL(await response.blob());
      for (const { image } of [small, large]) image.src = qrUrl;
    })
    .catch(showErrorToast);

  return {
    element: h(
      "div",
      { class: "room-invitation" },
      createButton(small.image, enlarge, { class: null, "aria-label": t("enlarge"), title: t("enlarge") }),
      small.text,
    ),
    /** @param {number} participantCount */
    update(participantCount) {
      for (const { count } of [small, large]) setText(count, t("participants", { count: participantCount }));
    },
    close: () => URL.revokeObjectURL(qrUrl),
  };
}

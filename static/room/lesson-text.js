/** The host's lesson on a participant's screen. Its text comes with the board, so it costs no request. */

import { createTranslator } from "../core/i18n.js";
import { createProse } from "../lessons/prose.js";
import { h, loadStyles, setText } from "../ui/dom.js";

/** @import { ProjectedLesson } from "../lessons/projection.js" */
/** @import { Paragraph } from "../lessons/prose.js" */

loadStyles(new URL("../lessons/lessons.css", import.meta.url));

const t = createTranslator("lessons");

const MATHML_TAG =
  /^m(ath|[ino]|text|space|row|frac|sqrt|root|style|padded|phantom|su[bp]|subsup|under|over|underover|table|t[rd])$/;
const MATHML_ATTRIBUTE =
  /^(class|display(style)?|mathvariant|stretchy|fence|separator|form|accent|symmetric|largeop|movablelimits|[lr]space|width|linethickness|scriptlevel|columnalign|(min|max)size)$/;

/**
 * Return `mathml` with only MathML's presentation elements and attributes. Anyone can host a room, so it is untrusted.
 * @param {string} mathml
 */
function sanitiseMathml(mathml) {
  const { body } = new DOMParser().parseFromString(mathml, "text/html");
  for (const element of body.querySelectorAll("*")) {
    if (!MATHML_TAG.test(element.localName)) element.replaceWith(element.textContent ?? "");
    for (const name of element.getAttributeNames()) if (!MATHML_ATTRIBUTE.test(name)) element.removeAttribute(name);
  }
  return body.innerHTML;
}

/** @param {Paragraph[]} paragraphs */
const sanitiseParagraphs = (paragraphs) =>
  paragraphs.map(({ runs }) => ({
    runs: runs.map((run) => (run.mathml ? { ...run, mathml: sanitiseMathml(run.mathml) } : run)),
  }));

export function createLessonText() {
  const title = h("h2");
  const parts = {
    text: createProse(h("div", { class: "lesson-text" }), "p"),
    tasks: createProse(h("ul"), "li"),
    answer: createProse(h("div"), "p"),
  };
  const taskBox = h("div", { class: "note" }, h("h3", null, t("tasks")), parts.tasks.element);
  const answerBox = h("div", { class: "note good" }, h("h3", null, t("answer")), parts.answer.element);
  // The lesson's controls show the host's values.
  const words = h(
    "fieldset",
    { class: "lesson-words typeset", disabled: true },
    parts.text.element,
    taskBox,
    answerBox,
  );
  const element = h("div", { class: "lessons", id: "room-lesson" }, h("article", null, title, words));
  let renderedKey = "";

  return {
    element,
    /** @param {ProjectedLesson | null | undefined} lesson */
    update(lesson) {
      element.hidden = !lesson;
      const key = JSON.stringify(lesson);
      if (!lesson || key === renderedKey) return;
      renderedKey = key;
      setText(title, lesson.title);
      for (const name of /** @type {const} */ (["text", "tasks", "answer"]))
        parts[name].render(sanitiseParagraphs(lesson[name]));
      [taskBox.hidden, answerBox.hidden] = [!lesson.tasks.length, !lesson.answer.length];
    },
    close() {
      for (const part of Object.values(parts)) part.close();
    },
  };
}

/** A lesson's paragraphs. Their numbers are replaced as the board changes, while their controls stay in the DOM. */

import { mountForm } from "../controls/form.js";
import { findInlineControl } from "../controls/inline.js";
import { renderRuns } from "../solution/typeset.js";
import { combineCleanups, h, setChildren } from "../ui/dom.js";

/** @import { ControlSpec } from "../controls/inline.js" */
/** @import { Run } from "../solution/typeset.js" */
/** @typedef {Run & {control?: ControlSpec}} LessonRun */
/** @typedef {{runs: LessonRun[]}} Paragraph */

const LEADING_PUNCTUATION = /^[.,:;?!)»”]+/;

/** @param {LessonRun} run */
export const isControl = ({ control }) => Boolean(control && findInlineControl(control));

/**
 * Split `runs` at the controls. The punctuation after a control goes with it, so that no line starts with that.
 * @param {LessonRun[]} runs
 */
function splitAtControls(runs) {
  /** @type {{runs: Run[], control?: ControlSpec, punctuation?: string}[]} */
  const segments = [{ runs: [] }];
  for (const run of runs) {
    const [current, previous] = [segments[segments.length - 1], segments.at(-2)];
    const punctuation = previous && !current.runs.length && run.text?.match(LEADING_PUNCTUATION)?.[0];
    if (isControl(run)) {
      current.control = run.control;
      segments.push({ runs: [] });
    } else if (previous && punctuation) {
      previous.punctuation = punctuation;
      current.runs.push({ text: run.text?.slice(punctuation.length) });
    } else current.runs.push(run);
  }
  return segments;
}

/**
 * @param {"p" | "li"} tag
 * @param {Paragraph} paragraph
 */
function createParagraph(tag, paragraph) {
  const element = h(tag);
  /** @type {(() => void)[]} */
  const cleanups = [];
  const texts = splitAtControls(paragraph.runs).map(({ control, punctuation }) => {
    const text = element.appendChild(h("span", { class: "lesson-run" }));
    const build = control && findInlineControl(control);
    if (build) {
      const host = h("span", { "data-control": control.name });
      cleanups.push(mountForm(host, () => [true], build));
      element.append(h("span", { class: "inline-control" }, host, punctuation));
    }
    return { element: text, renderedKey: "" };
  });

  /** @param {Paragraph} next Differs from `paragraph` only in its numbers. */
  function update(next) {
    for (const [index, { runs }] of splitAtControls(next.runs).entries()) {
      const [text, key] = [texts[index], JSON.stringify(runs)];
      if (text && text.renderedKey !== key)
        setChildren(Object.assign(text, { renderedKey: key }).element, renderRuns(runs));
    }
  }

  update(paragraph);
  return { element, update, close: combineCleanups(...cleanups) };
}

/**
 * Show paragraphs in `element`, each as a `tag`.
 * @param {HTMLElement} element
 * @param {"p" | "li"} tag
 */
export function createProse(element, tag) {
  /** @type {ReturnType<typeof createParagraph>[]} */
  let paragraphs = [];
  let structureKey = "";

  function close() {
    for (const paragraph of paragraphs) paragraph.close();
  }

  /** @param {Paragraph[]} content */
  function render(content) {
    const key = JSON.stringify(content.map(({ runs }) => runs.filter(isControl)));
    if (key === structureKey) {
      for (const [index, paragraph] of paragraphs.entries()) paragraph.update(content[index]);
      return;
    }
    close();
    [structureKey, paragraphs] = [key, content.map((paragraph) => createParagraph(tag, paragraph))];
    setChildren(
      element,
      paragraphs.map((paragraph) => paragraph.element),
    );
  }

  return { element, render, close };
}

// Replaces the content of an editable element.
import type { Routine } from "../act/routine.js";
import type { Target } from "../act/target.js";
import { keptText } from "../dom/editor-text.js";
import { styleOf } from "../dom/layout.js";
import { attr, closest, tagOf, within } from "../dom/nodes.js";
import { isInline } from "../dom/walk.js";
import { insertion, selectContent, sendTo } from "./focus.js";
import { textsIn } from "./texts.js";

export const COMMAND = navigator.platform.startsWith("Mac") ? "Meta" : "Control";

/** The marks that editors toggle with Control and a letter, and how each is drawn. */
const MARKS: [letter: string, isOn: (style: CSSStyleDeclaration) => boolean][] = [
  ["b", ({ fontWeight }) => Number(fontWeight) >= 600],
  ["i", ({ fontStyle }) => fontStyle === "italic"],
  ["u", ({ textDecorationLine }) => textDecorationLine.includes("underline")],
];

/** New text takes the marks of the text that it replaces. Those that the old text began with are toggled off again. */
async function* dropMarks(target: Target, marks: string[]): Routine {
  const left = marksOf(target.element).filter((letter) => marks.includes(letter));
  if (left.length === 0) return;
  selectContent(target.element);
  await target.action.frames(1);
  yield* sendTo(target.action, target.element, { press: left.map((letter) => `${COMMAND}+${letter}`) });
  await target.action.frames(1);
  getSelection()?.collapseToEnd();
}

/** The marks on an editor's first words. A heading's own weight is none, nor is a code editor's highlighting. */
function marksOf(editor: Element): string[] {
  const inlines: Element[] = [];
  const block = closest(textsIn(editor).own[0]?.holder, (each) => each === editor || !isInline(each) || !inlines.push(each));
  const marked = inlines.filter((each) => /^(b|strong|i|em|u)$/.test(tagOf(each)) || attr(each, "style") !== null);
  return MARKS.filter(([, isOn]) => block && !isOn(styleOf(block)) && marked.some((each) => isOn(styleOf(each)))).map(
    ([letter]) => letter,
  );
}

/**
 * An editor with a model of its own follows the selection through an event that comes later, and deletes it on a key.
 * Text that is merely inserted over the selection would change its DOM and not its model.
 */
export async function* replaceContent(target: Target, text: string): Routine {
  const { action } = target;
  const marks = marksOf(target.element);
  // In an empty block, the key would remove the block.
  const hasContent = keptText(target.element).trim() !== "" || within(target.element, "img, table, hr").length > 0;
  selectContent(target.element);
  await action.frames(1);
  if (hasContent) {
    yield* sendTo(action, target.element, { press: ["Delete"], partial: text !== "" });
    await action.frames(1);
    if (keptText(target.element).trim() !== "") selectContent(target.element);
  }
  if (text === "") return;
  yield* sendTo(action, target.element, insertion(text));
  await action.frames(1);
  yield* dropMarks(target, marks);
}

// Editors keep their text in a model of their own, and indent or complete what is typed. They take a paste as it is,
// and answer a copy with the whole text, even where they draw only a part.
import { proven, readBack, unproven } from "../act/proof.js";
import type { Routine } from "../act/routine.js";
import type { Target } from "../act/target.js";
import { drawnText, drawsOnlyPart, keptText } from "../dom/editor-text.js";
import { editContextOf, editorAround } from "../dom/layout.js";
import { is, squash, within } from "../dom/nodes.js";
import { endPass } from "../dom/pass.js";
import { focusWasStolen, hasFocus, insertion, sendTo } from "./focus.js";
import { COMMAND, replaceContent } from "./rich-text.js";
import { type Filled, invalidValue, leftChanged } from "./values.js";

const REDRAW_MS = 100;

/** Returns the event's data where the editor took the event for itself. No clipboard is touched. */
export function dispatchClipboard(field: Element, type: "copy" | "paste", text?: string): DataTransfer | undefined {
  const clipboardData = new DataTransfer();
  if (text) clipboardData.setData("text/plain", text);
  const isIgnored = field.dispatchEvent(
    new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true }),
  );
  endPass();
  return isIgnored ? undefined : clipboardData;
}

async function* selectAll(target: Target, partial: boolean): Routine {
  if (!hasFocus(target.element)) throw focusWasStolen(target.element);
  yield { press: [`${COMMAND}+a`], partial };
  // An editor learns of the browser's own selection from an event that comes later.
  await target.action.frames(1);
}

/** The whole text, where the editor gives it. All of it is left selected. */
export async function* copyAll(target: Target, partial = false): Routine<string | undefined> {
  yield* selectAll(target, partial);
  const copied = dispatchClipboard(target.element, "copy")?.getData("text/plain").replaceAll("\r\n", "\n");
  // With nothing to select, editors copy the empty line.
  return copied === "\n" ? "" : copied;
}

/** Replaces what is selected. */
async function* paste(target: Target, text: string): Routine {
  const { action, element } = target;
  if (text === "" || !dispatchClipboard(element, "paste", text)) yield* sendTo(action, element, insertion(text));
  await action.frames(2);
}

async function* refuse(
  target: Target,
  actual: string,
  before: string | undefined,
  read: () => Routine<string | undefined>,
): Routine<never> {
  const reason = "it changed or dropped some of the text";
  if (before !== undefined && actual !== before) {
    yield* selectAll(target, true);
    yield* paste(target, before);
  }
  if (before !== undefined && (yield* read()) === before) throw invalidValue(target.element, reason, actual);
  throw leftChanged(target.element, reason, actual);
}

/** An editor whose field only collects the keys. */
export async function* fillDrawnEditor(target: Target, wanted: string): Routine<Filled> {
  const drawn = (): string => drawnText(editorAround(target.element) ?? target.element, target.element);
  const drawnBefore = drawn();
  const uncopied = (): string => {
    const { element } = target;
    const own = is(element, "textarea") ? element.value : editContextOf(element)?.text;
    // The field's own text is the editor's only if the editor has drawn it, or draws on a canvas.
    return own === wanted && (drawn() !== drawnBefore || drawn() === "") ? own : drawn();
  };
  const before = yield* copyAll(target, true);
  yield* paste(target, wanted);
  await target.action.until(REDRAW_MS, () => drawn() !== drawnBefore);
  const actual = (yield* copyAll(target)) ?? uncopied();
  if (actual !== wanted) return yield* refuse(target, actual, before, () => copyAll(target));
  yield { press: ["ArrowRight"] };
  return readBack(target.action, 0, () => proven({ value: actual }));
}

const withoutBlankLines = (text: string): string => text.replace(/\n\s*\n/g, "\n");

function showsEndOf(editor: Element, wanted: string): boolean {
  const [all = [], drawn = []] = [wanted, keptText(editor)].map((text) => text.split("\n").filter(squash));
  const known = new Set(all);
  return drawn.length < all.length && drawn.at(-1) === all.at(-1) && drawn.every((line) => known.has(line));
}

/** An editable element that keeps its spaces: a code editor, or a rich-text one. */
export async function* fillTextEditor(target: Target, wanted: string): Routine<Filled> {
  const shown = (): string => keptText(target.element);
  const isWanted = (text: string): boolean => {
    const [a, b] = [text, wanted].map((each) => each.replaceAll("\u00a0", " ").replace(/\n+$/, "")) as [string, string];
    // Paragraphs stand apart by themselves, so a blank line between them is no content.
    return a === b || (within(target.element, "p").length > 0 && withoutBlankLines(a) === withoutBlankLines(b));
  };
  async function* read(): Routine<string | undefined> {
    return drawsOnlyPart(target.element) ? yield* copyAll(target) : shown();
  }
  const before = yield* read();
  let actual = "";
  for (const isRetry of [false, true]) {
    const shownBefore = shown();
    if (isRetry) yield* selectAll(target, true);
    if (isRetry) yield* paste(target, wanted);
    else if (drawsOnlyPart(target.element)) yield* sendTo(target.action, target.element, insertion(wanted));
    else yield* replaceContent(target, wanted);
    // The editor reads the change from its DOM, and may then redraw it.
    await target.action.frames(1);
    await target.action.until(REDRAW_MS, () => shown() !== shownBefore || isWanted(shown()));
    const isPartial = drawsOnlyPart(target.element);
    const whole = yield* read();
    actual = whole ?? shown();
    if (!isWanted(actual) && !(whole === undefined && showsEndOf(target.element, wanted))) continue;
    if (isPartial) yield { press: ["ArrowRight"] };
    // An editor that neither draws nor copies its whole text shows only that the end is right.
    return readBack(target.action, 0, () => (whole === undefined ? unproven : proven)({ value: whole }));
  }
  return yield* refuse(target, actual, before, read);
}

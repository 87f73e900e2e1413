// Replaces the text of a plain field, which may be masked, spread over boxes, or turned into chips.
import { proven, type Reading, readBack } from "../act/proof.js";
import { isContentEditable } from "../act/readiness.js";
import type { Routine } from "../act/routine.js";
import type { Target } from "../act/target.js";
import { isPassword } from "../aria/password.js";
import { roleOf } from "../aria/roles.js";
import { keptText } from "../dom/editor-text.js";
import { fold, inputType, is, isElement, isLive, rootOf, squash } from "../dom/nodes.js";
import { codeBoxes, holdsCode, isCode, readCode, typeCode } from "./code.js";
import { hasFocus, insertion, isTextControl, selectContent, sendTo } from "./focus.js";
import { replaceContent } from "./rich-text.js";
import { hasWords, textsIn } from "./texts.js";
import { type Filled, invalidValue, isReformatting, leftChanged } from "./values.js";

/** A longer text is not for a mask. */
const MAX_MASKED = 40;
const MAX_CHIPS = 1000;
const REDRAW_MS = 70;

export const contentOf = (element: Element): string => (isTextControl(element) ? element.value : keptText(element));

/** An email field keeps its domain in punycode. */
function asKept(field: Element, text: string): string {
  const [, name, domain] = /^(.*@)([^@\s/:?#]+)$/.exec(text) ?? [];
  return inputType(field) === "email" && URL.canParse(`http://${domain}`) && name
    ? name + new URL(`http://${domain}`).hostname
    : text;
}

function holds(field: Element, wanted: string, before: string): boolean {
  const actual = contentOf(field);
  if (isTextControl(field) ? actual === wanted || actual === asKept(field, wanted) : squash(actual) === squash(wanted))
    return true;
  if (wanted.includes("\n") && !is(field, "input")) return actual.trimEnd() === wanted.trimEnd();
  // Outside a field for numbers, a leading zero is part of a code.
  const hasLostZero = /^0\d+$/.test(wanted) && roleOf(field) !== "spinbutton" && !actual.replace(/\D/g, "").includes(wanted);
  return !isPassword(field) && !hasLostZero && isReformatting(wanted, actual, before);
}

/** Follows the texts that the page adds from now on. A field of tags makes a chip of each piece, and keeps only the last. */
function watchChips(target: Target, wanted: string): () => boolean {
  const added: Node[] = [];
  const observer = new MutationObserver((records) => {
    for (const { addedNodes } of records) if (added.length < MAX_CHIPS) added.push(...addedNodes);
  });
  observer.observe(rootOf(target.element), { subtree: true, childList: true });
  target.action.signal.addEventListener("abort", () => observer.disconnect());
  return () => {
    const shown = added
      .filter(isLive)
      .flatMap((node) => (isElement(node) ? textsIn(node).own.map(({ text }) => text) : [node.nodeValue ?? ""]))
      .map(fold);
    const rest = fold(contentOf(target.element));
    const isChipped = (pieces: string[]): boolean => {
      const chips = rest !== "" && pieces.at(-1) === rest ? pieces.slice(0, -1) : rest === "" ? pieces : [];
      return chips.length > 0 && chips.every((piece) => shown.includes(piece));
    };
    return [/[,;\n]/, /[,;\s]/].some((separator) => isChipped(wanted.split(separator).map(fold).filter(Boolean)));
  };
}

async function* restore(target: Target, before: string): Routine<boolean> {
  const { action } = target;
  // An empty mask shows its pattern while it has the focus.
  const isRestored = (): boolean => contentOf(target.element) === before || (!before && !hasWords(contentOf(target.element)));
  if (isRestored() || !hasFocus(target.element)) return isRestored();
  selectContent(target.element);
  // Put back from within the page, since an earlier password may not leave it.
  if (before) document.execCommand("insertText", false, before);
  else yield* sendTo(action, target.element, { press: ["Backspace"] });
  return action.until(REDRAW_MS, isRestored);
}

export async function* fillField(target: Target, wanted: string, before: string): Routine<Filled> {
  const { action, element } = target;
  const boxes = codeBoxes(element, wanted);
  const madeChips = /[,;\s]/.test(wanted) && !isPassword(element) ? watchChips(target, wanted) : (): boolean => false;
  const isFilled = (): boolean => holds(target.element, wanted, before) || madeChips();
  const isCodeByKeys = !!boxes && (boxes[0]?.maxLength === 1 || isCode(boxes));
  if (!isCodeByKeys) {
    if (isContentEditable(element) && roleOf(element) !== "spinbutton") yield* replaceContent(target, wanted);
    else {
      selectContent(element);
      yield* sendTo(action, element, insertion(wanted));
    }
    // Some fields cancel the input, and draw it themselves a frame or two later.
    await action.until(REDRAW_MS, () => contentOf(target.element) !== before || isFilled());
  }
  if (boxes && (isCodeByKeys || (!isFilled() && contentOf(target.element).length <= 1))) {
    if (isCodeByKeys || !holdsCode(boxes, wanted)) yield* typeCode(action, boxes, wanted);
    return readBack(action, 0, () => readCode(boxes, wanted), { target, state: () => boxes.map(contentOf).join(""), before: "" });
  }
  // The chips may be drawn a moment after the field has let go of their text.
  if (contentOf(target.element).length < wanted.length) await action.until(REDRAW_MS, isFilled);
  const actual = contentOf(target.element);
  // Some masks take keys only.
  const mayBeMask =
    is(target.element, "input") && /^[^\n\t]+$/.test(wanted) && wanted.length <= MAX_MASKED && !action.entersSecret;
  if (!isFilled() && mayBeMask && hasFocus(target.element)) {
    selectContent(target.element);
    yield* sendTo(action, target.element, { type: wanted });
  }
  const isRefused = !isFilled();
  const isRestored = isRefused && (yield* restore(target, before));
  const read = (): Reading<{ value?: string }> => {
    const [field, reason] = [target.element, "it dropped or rejected some of the text"];
    if (!isRefused && isFilled()) return proven({ value: isPassword(field) ? undefined : contentOf(field) });
    return isRestored ? invalidValue(field, reason, actual) : leftChanged(field, reason, contentOf(field));
  };
  return readBack(action, 0, read, { target, state: () => contentOf(target.element), before: hasWords(before) ? before : "" });
}

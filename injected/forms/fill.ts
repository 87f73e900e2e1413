// Replaces what a field holds, and reads it back.
import { isContentEditable, isStepped } from "../act/readiness.js";
import type { Routine } from "../act/routine.js";
import type { Target } from "../act/target.js";
import { isPassword } from "../aria/password.js";
import { compoundOf, isDateControl } from "../compound.js";
import { keepsSpaces, keptText } from "../dom/editor-text.js";
import { editorAround } from "../dom/layout.js";
import { inputType, is, squash } from "../dom/nodes.js";
import { codeBoxes, codeIn, isCode, typeCode } from "./code.js";
import { normaliseDate } from "./dates.js";
import { fillDrawnEditor, fillTextEditor } from "./editor.js";
import { hasFocus, insertion, isTextControl, selectContent, sendTo, takeFocus } from "./focus.js";
import { chooseNative } from "./options.js";
import { stepTo } from "./slider.js";
import { invalidValue, isReformatting, leftChanged, setInPage } from "./values.js";

/** A longer text is not for a mask. */
const MAX_MASKED = 40;
const REDRAW_MS = 70;

const contentOf = (element: Element): string => (isTextControl(element) ? element.value : keptText(element));

function colourOf(written: string): string | undefined {
  const text = /^([\da-f]{3}){1,2}$/i.test(written) ? `#${written}` : written;
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  if (!pen || !CSS.supports("color", text)) return undefined;
  pen.fillStyle = text;
  return /^#/.test(pen.fillStyle) ? pen.fillStyle : undefined;
}

/** The value in the control's own form, tried on a detached copy so that a refusal leaves the field untouched. */
function acceptedValue(input: HTMLInputElement, written: string): string {
  const { type } = input;
  const text = written.trim();
  if (text === "" && type !== "range" && type !== "color") return "";
  const wanted = isDateControl(type) ? normaliseDate(type, text) : type === "color" ? colourOf(text) : text.replace(/^\+/, "");
  const copy = input.cloneNode() as HTMLInputElement;
  copy.value = wanted ?? "";
  const { rangeOverflow, rangeUnderflow } = copy.validity;
  const format = compoundOf(input)?.format;
  if (!wanted || copy.value === "") {
    throw invalidValue(
      input,
      format
        ? `that is no real ${type}, or has more than one reading; write it as ${format}`
        : `it takes a ${type === "color" ? "colour such as #336699" : "number"}`,
    );
  }
  if (rangeOverflow || rangeUnderflow || (type === "range" && Number(copy.value) !== Number(wanted))) {
    throw invalidValue(input, "the value is outside its min, max or step");
  }
  return type === "number" ? wanted : copy.value;
}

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
  return !isPassword(field) && isReformatting(wanted, actual, before);
}

async function* fillField(target: Target, wanted: string, before: string): Routine<{ value?: string }> {
  const { action } = target;
  const boxes = codeBoxes(target.element, wanted);
  const isFilled = (): boolean => holds(target.element, wanted, before);
  const shown = (value: string): { value?: string } => ({ value: isPassword(target.element) ? undefined : value });
  if (boxes?.[0]?.maxLength === 1 || (boxes && isCode(boxes))) return shown(yield* typeCode(action, boxes, wanted));
  selectContent(target.element);
  yield* sendTo(action, target.element, insertion(wanted));
  // Some fields cancel the input, and draw it themselves a frame or two later.
  await action.until(REDRAW_MS, () => contentOf(target.element) !== before || before === wanted);
  if (isFilled()) return shown(contentOf(target.element));
  if (boxes && contentOf(target.element).length <= 1)
    return shown(codeIn(boxes, wanted) ?? (yield* typeCode(action, boxes, wanted)));
  const actual = contentOf(target.element);
  // Some masks take keys only.
  if (
    is(target.element, "input") &&
    hasFocus(target.element) &&
    /^[^\n\t]+$/.test(wanted) &&
    wanted.length <= MAX_MASKED &&
    !action.entersSecret
  ) {
    selectContent(target.element);
    yield* sendTo(action, target.element, { type: wanted });
    if (isFilled()) return shown(contentOf(target.element));
  }
  // An empty mask shows its pattern while it has the focus.
  const isRestored = (): boolean =>
    contentOf(target.element) === before || (!before && !/[\p{L}\p{N}]/u.test(contentOf(target.element)));
  if (!isRestored() && hasFocus(target.element)) {
    selectContent(target.element);
    // Put back from within the page, since an earlier password may not leave it.
    if (before) document.execCommand("insertText", false, before);
    else yield* sendTo(action, target.element, { press: ["Backspace"] });
    await action.until(REDRAW_MS, isRestored);
  }
  const reason = "it dropped or rejected some of the text";
  throw isRestored()
    ? invalidValue(target.element, reason, actual)
    : leftChanged(target.element, reason, contentOf(target.element));
}

export async function* fill(target: Target, written: string): Routine<{ value?: string }> {
  const { element } = target;
  if (is(element, "select")) return { value: (await chooseNative(target, [written])).join(", ") };
  if (isStepped(element)) return { value: yield* stepTo(target, written) };
  let text = written;
  if (is(element, "input") && compoundOf(element)) {
    text = acceptedValue(element, written);
    if (element.type !== "number") return { value: await setInPage(target, text) };
  } else if (isTextControl(element) && element.maxLength >= 0 && text.length > element.maxLength && !codeBoxes(element, text)) {
    throw invalidValue(element, `it takes at most ${element.maxLength} characters`);
  }
  const [before, type] = [contentOf(element), inputType(element)];
  takeFocus(element);
  // To show a placeholder, some date fields are text fields until they get the focus.
  if (inputType(element) !== type) return yield* fill(target, written);
  target.willEdit();
  if (editorAround(element)) return yield* fillDrawnEditor(target, text);
  return yield* isContentEditable(element) && keepsSpaces(element)
    ? fillTextEditor(target, text)
    : fillField(target, text, before);
}

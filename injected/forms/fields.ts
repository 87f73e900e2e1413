import { type PageAction, StepState } from "../act/action.js";
import { isContentEditable, notReady, requireWritable } from "../act/readiness.js";
import type { Target } from "../act/target.js";
import { isPassword } from "../aria/states.js";
import { compoundOf, isDateControl } from "../compound.js";
import { rectOf } from "../dom/layout.js";
import { contains, focusedElement, inputType, is, squash, within } from "../dom/nodes.js";
import { shortSelector } from "../dom/selector.js";
import { visibleText } from "../dom/walk.js";
import { normaliseDate } from "./dates.js";
import { chooseNative } from "./options.js";
import { invalidValue, isReformatting, setInPage } from "./values.js";

const isTextControl = (element: Element): element is HTMLInputElement | HTMLTextAreaElement =>
  is(element, "input") || is(element, "textarea");
const contentOf = (element: Element): string => (isTextControl(element) ? element.value : visibleText(element));

function hasFocus(element: Element): boolean {
  const focused = focusedElement();
  return !!focused && (contains(element, focused) || (isContentEditable(focused) && contains(focused, element)));
}

function takeFocus(element: Element): void {
  let host = element;
  while (host !== document.body && isContentEditable(host) && host.parentElement && isContentEditable(host.parentElement))
    host = host.parentElement;
  if (window !== top) window.focus();
  if (element === document.body && !isContentEditable(element)) (focusedElement() as HTMLElement | undefined)?.blur();
  else (host as HTMLElement).focus({ preventScroll: true });
  if (hasFocus(element)) return;
  const thief = focusedElement();
  const reason = thief && thief !== document.body ? `the focus stays on ${shortSelector(thief)}` : "it does not take the focus";
  throw notReady("NOT_EDITABLE", element, "cannot take keys", reason).withHint("Click it, then type with no target.");
}

/** Focuses the element for keys. A field that did not have the focus gets the caret at its end. */
export function focus(target: Target, forText: boolean): void {
  if (forText) requireWritable(target.element);
  placeCaret(target.element);
  target.willEdit(forText);
}

export function beforeKeys(action: PageAction, client: string): void {
  const focused = focusedElement() ?? document.documentElement;
  if (focused) action.willInput(focused, client, isTextControl(focused) || isContentEditable(focused));
}

function placeCaret(element: Element): void {
  if (hasFocus(element) && (element !== document.body || isContentEditable(element))) return;
  takeFocus(element);
  if (!isContentEditable(element) && !isTextControl(element)) return;
  selectContent(element);
  // Unlike setSelectionRange, this also works in email and number inputs.
  getSelection()?.modify("move", "forward", "documentboundary");
}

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

/** Text on its way into a field. It is cancelled if the page moves the focus first, so that it never lands in another field. */
export class Filling extends StepState {
  readonly kind = "filling";
  stolen = false;
  readonly #stop = new AbortController();

  constructor(
    readonly target: Target,
    readonly wanted: string,
    readonly before: string,
  ) {
    super(target.action);
    const signal = AbortSignal.any([this.#stop.signal, this.action.signal]);
    addEventListener("beforeinput", (event) => this.#check(event), { capture: true, once: true, signal });
  }

  #check(event: Event): void {
    const field = this.target.node;
    if (!event.isTrusted) return;
    if (hasFocus(field)) {
      // The page may have moved the caret since.
      if (isTextControl(field)) field.select();
      return;
    }
    this.stolen = true;
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  end(): void {
    this.#stop.abort();
  }
}

function selectContent(element: Element): void {
  if (isTextControl(element)) element.select();
  else getSelection()?.selectAllChildren(element);
}

export async function beginFill(target: Target, written: string): Promise<{ value: string; filling?: Filling }> {
  const { element } = target;
  if (is(element, "select")) return { value: (await chooseNative(target, [written])).join(", ") };
  let text = written;
  if (is(element, "input") && compoundOf(element)) {
    text = acceptedValue(element, written);
    if (element.type !== "number") return { value: await setInPage(target, text) };
  } else if (isTextControl(element) && element.maxLength >= 0 && text.length > element.maxLength) {
    throw invalidValue(element, `it takes at most ${element.maxLength} characters`);
  }
  const before = contentOf(element);
  const type = inputType(element);
  takeFocus(element);
  // To show a placeholder, some date fields are text fields until they get the focus.
  if (inputType(element) !== type) return beginFill(target, written);
  target.willEdit();
  selectContent(element);
  return { value: text, filling: new Filling(target, text, before) };
}

/** An email field keeps its domain in punycode. */
function asKept(field: Element, text: string): string {
  const [, name, domain] = /^(.*@)([^@\s/:?#]+)$/.exec(text) ?? [];
  return inputType(field) === "email" && URL.canParse(`http://${domain}`) && name
    ? name + new URL(`http://${domain}`).hostname
    : text;
}

/** A code editor draws only some lines of a long text, with a spacer for the rest, so all of it cannot be read back. */
function showsEndOf(editor: Element, wanted: string, actual: string): boolean {
  if (!within(editor, ":scope > div:empty").some((spacer) => rectOf(spacer).h > 100)) return false;
  const [all = [], drawn = []] = [wanted, actual].map((text) => text.split("\n").map(squash).filter(Boolean));
  const known = new Set(all);
  return drawn.length < all.length && drawn.at(-1) === all.at(-1) && drawn.every((line) => known.has(line));
}

export async function confirmFill(filling: Filling): Promise<{ value?: string }> {
  const { action, target, wanted, before, stolen } = filling;
  filling.end();
  await action.task();
  let element = target.element;
  if (stolen) throw notReady("NOT_EDITABLE", element, "got no text", "the page moved the focus away");
  let actual = contentOf(element);
  // Some editors cancel the input, and draw it themselves a frame or two later.
  for (let frames = 0; actual === before && actual !== wanted && frames < 4; frames++) {
    await action.frames(1);
    element = target.element;
    actual = contentOf(element);
  }
  if (showsEndOf(element, wanted, actual)) return { value: undefined };
  const secret = isPassword(element);
  const isSame = isTextControl(element)
    ? actual === wanted || actual === asKept(element, wanted)
    : squash(actual) === squash(wanted);
  if (isSame || (!secret && isReformatting(wanted, actual, before))) return { value: secret ? undefined : actual };
  if (actual !== before && hasFocus(element)) {
    // Put back from within the page, since an earlier password may not leave it.
    selectContent(element);
    document.execCommand(before ? "insertText" : "delete", false, before);
  }
  throw invalidValue(element, "it dropped or rejected some of the text", actual);
}

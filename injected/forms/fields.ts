import type { Point } from "../../rpc/shapes.js";
import { heldElement, heldWasRecycled } from "../act/held.js";
import { centreOf } from "../act/reach.js";
import { isContentEditable, requireWritable, titleOf, unfit } from "../act/readiness.js";
import { roleOf } from "../aria/roles.js";
import { checkedState, isPassword } from "../aria/states.js";
import { compoundOf, isDateControl } from "../compound.js";
import { elementAt, rectOf, surfaceOf } from "../dom/layout.js";
import { closest, contains, focusedElement, inputType, is, isLive, squash, within } from "../dom/nodes.js";
import { nextFrames, nextTask } from "../dom/pass.js";
import { sketch } from "../dom/selector.js";
import { visibleText } from "../dom/walk.js";
import { Obstacle } from "../obstacle.js";
import type { FillPlan, PageApi } from "../wire.js";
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
  const reason = thief && thief !== document.body ? `the focus stays on ${sketch(thief)}` : "it does not take the focus";
  throw unfit("NOT_EDITABLE", element, "cannot take keys", reason).advise("Click it, then type with no target.");
}

/** Focuses the held element for keys. A field that did not have the focus gets the caret at its end. */
export function focus(forText: boolean): void {
  const element = heldElement();
  if (forText) requireWritable(element);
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

interface Filling {
  before: string;
  stolen: boolean;
  stop: AbortController;
}

let filling: Filling | undefined;

/** Cancels the text if the page moves the focus before it arrives, so that it never lands in another field. */
function guardInput(element: Element, state: Filling): void {
  const field = new WeakRef(element);
  const check = (event: Event): void => {
    const target = field.deref();
    if (!event.isTrusted) return;
    if (target && hasFocus(target)) {
      // The page may have moved the caret since.
      if (isTextControl(target)) target.select();
      return;
    }
    state.stolen = true;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  addEventListener("beforeinput", check, { capture: true, once: true, signal: state.stop.signal });
}

function selectContent(element: Element): void {
  if (isTextControl(element)) element.select();
  else getSelection()?.selectAllChildren(element);
}

export async function beginFill(written: string): Promise<FillPlan> {
  const element = heldElement();
  if (is(element, "select")) return { method: "done", value: (await chooseNative(element, [written])).join(", ") };
  let text = written;
  if (is(element, "input") && compoundOf(element)) {
    text = acceptedValue(element, written);
    if (element.type !== "number") return { method: "done", value: await setInPage(element, text) };
  } else if (isTextControl(element) && element.maxLength >= 0 && text.length > element.maxLength) {
    throw invalidValue(element, `it takes at most ${element.maxLength} characters`);
  }
  endFill();
  const before = contentOf(element);
  const type = inputType(element);
  takeFocus(element);
  // To show a placeholder, some date fields are text fields until they get the focus.
  if (inputType(element) !== type) return beginFill(written);
  selectContent(element);
  filling = { before, stolen: false, stop: new AbortController() };
  guardInput(element, filling);
  return { method: "insert", value: text };
}

export function endFill(): void {
  filling?.stop.abort();
  filling = undefined;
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

export const confirmFill: PageApi["confirmFill"] = async (wanted) => {
  const { before = "", stolen = false } = filling ?? {};
  endFill();
  await nextTask();
  let element = heldElement();
  if (stolen) throw unfit("NOT_EDITABLE", element, "got no text", "the page moved the focus away");
  let actual = contentOf(element);
  // Some editors cancel the input, and draw it themselves a frame or two later.
  for (let frames = 0; actual === before && actual !== wanted && frames < 4; frames++) {
    await nextFrames(1);
    element = heldElement();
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
};

let toggledAt: Point | undefined;

export const isChecked: PageApi["isChecked"] = () => checkedState(heldElement());

export const beginCheck: PageApi["beginCheck"] = (checked) => {
  const element = heldElement();
  const state = checkedState(element);
  toggledAt = centreOf(rectOf(surfaceOf(element)));
  if (state !== checked && !checked && roleOf(element).endsWith("radio")) {
    throw invalidValue(element, "a radio button cannot be unchecked").advise("Check another button of its group.");
  }
  return state;
};

export function confirmChecked(checked: boolean): void {
  const element = heldElement();
  const actual = checkedState(element);
  // A switch that is redrawn with a new label is no copy of its old self, but it is in its place.
  const successor =
    isLive(element) || !toggledAt ? undefined : closest(elementAt(toggledAt), (each) => roleOf(each) === roleOf(element));
  // A done task often leaves its list, and its nodes go on to show the next one.
  if (actual === checked || heldWasRecycled() || (successor && checkedState(successor) === checked)) return;
  const message = `${titleOf(element)} was clicked, but the page left it ${actual ? "checked" : "unchecked"}.`;
  throw new Obstacle("INVALID_VALUE", message, () => ({ actual }))
    .advise("Take a snapshot to see why the page refused.")
    .mayPass();
}

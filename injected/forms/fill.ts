// Replaces what a field holds: finds out what kind of field it is, and hands it to the code for that kind.
import { isContentEditable, isFillable, isPlaceholder, isStepped, notReady } from "../act/readiness.js";
import type { Routine } from "../act/routine.js";
import { Target } from "../act/target.js";
import { roleOf } from "../aria/roles.js";
import { compoundOf, isDateControl } from "../compound.js";
import { keepsSpaces } from "../dom/editor-text.js";
import { area, editorAround, intersect, isVisible, rectOf } from "../dom/layout.js";
import { focusedElement, inputType, is, isLive } from "../dom/nodes.js";
import { endPass } from "../dom/pass.js";
import { Obstacle } from "../obstacle.js";
import { refOf } from "../refs/table.js";
import { codeBoxes } from "./code.js";
import { colourOf } from "./colours.js";
import { fillDate } from "./date-mask.js";
import { normaliseDate } from "./dates.js";
import { fillDrawnEditor, fillTextEditor } from "./editor.js";
import { isTextControl, takeFocus } from "./focus.js";
import { chooseNative } from "./options.js";
import { takesFromPicker } from "./pickable.js";
import { fillByPicker, looksLikeDate, Picker } from "./picker.js";
import { onlySearches } from "./search-box.js";
import { requireInRange, stepTo } from "./slider.js";
import { contentOf, fillField } from "./text-field.js";
import { type Filled, invalidValue, setInPage } from "./values.js";

/** How long a placeholder may take to make way for its field. */
const SWAP_MS = 300;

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

/** Gives the field the focus. A placeholder makes way for the real field then, which is returned. */
async function focusField(target: Target): Promise<Element> {
  const { element, action } = target;
  const successor = (): Element | undefined => {
    const focused = focusedElement();
    const hasGone = !isLive(element) || !isVisible(element);
    return hasGone && focused && isFillable(focused) && area(intersect(rectOf(focused), target.rect)) > 0 ? focused : undefined;
  };
  try {
    takeFocus(element);
    if (!isPlaceholder(element)) return element;
  } catch (error) {
    endPass();
    if (isLive(element) && isVisible(element)) throw error;
  }
  await action.until(SWAP_MS, () => successor() ?? (isLive(element) && isFillable(element)));
  const field = successor() ?? element;
  if (!isLive(field) || !isFillable(field))
    throw notReady("NOT_EDITABLE", element, "cannot take text", "no field took its place when it got the focus").withHint(
      "Click it, and look at what appears.",
    );
  return field;
}

async function* setNative(target: Target, value: string): Routine<Filled> {
  try {
    return await setInPage(target, value);
  } catch (error) {
    // A slider with uneven stops goes to the next one, whatever it is set to.
    if (!(error instanceof Obstacle) || error.kind !== "INVALID_VALUE" || inputType(target.element) !== "range") throw error;
    return yield* stepTo(target, value);
  }
}

export async function* fill(target: Target, written: string): Routine<Filled> {
  const { element, action } = target;
  if (is(element, "select")) {
    const { facts, isProven } = await chooseNative(target, [written]);
    return { facts: { value: facts.selected.join(", ") }, isProven };
  }
  if (!action.entersSecret && takesFromPicker(element, written)) return yield* fillByPicker(target, written);
  if (isStepped(element)) return yield* stepTo(target, written);
  // A spin button keeps a number that is out of its range only until it is left.
  if (roleOf(element) === "spinbutton" && written.trim() !== "") requireInRange(element, Number(written));
  let text = written;
  if (is(element, "input") && compoundOf(element)) {
    text = acceptedValue(element, written);
    if (element.type !== "number") return yield* setNative(target, text);
  } else if (isTextControl(element) && element.maxLength >= 0 && text.length > element.maxLength && !codeBoxes(element, text)) {
    throw invalidValue(element, `it takes at most ${element.maxLength} characters`);
  }
  const [before, type] = [contentOf(element), inputType(element)];
  const picker = type === "text" && !action.entersSecret && looksLikeDate(text) ? new Picker(target, text) : undefined;
  // Asked first, since a dropdown may hide its choice while it is typed in.
  const isSearch = !picker && onlySearches(target, text);
  const field = await focusField(target);
  if (field !== element) return yield* fill(new Target(action, field, refOf(field), { client: target.written.client }), written);
  // To show a placeholder, some date fields are text fields until they get the focus.
  if (inputType(element) !== type) return yield* fill(target, written);
  target.willEdit();
  if (editorAround(element)) return yield* fillDrawnEditor(target, text);
  if (isContentEditable(element) && keepsSpaces(element) && roleOf(element) !== "spinbutton")
    return yield* fillTextEditor(target, text);
  if (picker) return yield* picker.afterTyping(fillDate(target, text, before));
  const filled = yield* fillField(target, text, before);
  return isSearch ? { ...filled, isProven: false } : filled;
}

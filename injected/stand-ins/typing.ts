// Lightpanda edits a field's value, where a browser edits its text. So it loses each state on the way that is no valid value:
// "3." empties a number field, and "3.5" ends as "5". It also types past `maxlength`.

type Field = HTMLInputElement | HTMLTextAreaElement;

/** The types whose value is not always their text. */
const CLEANED_TYPES = /^(email|number|url)$/;

export const isTextField = (element: unknown): element is Field =>
  element instanceof HTMLTextAreaElement ||
  (element instanceof HTMLInputElement && /^(email|number|password|search|tel|text|url)$/.test(element.type));

/** An email or number field has a selection, but gives access to it only under another type. */
export function asText<T>(field: Field, use: () => T): T {
  if (field.selectionStart !== null || !(field instanceof HTMLInputElement)) return use();
  const { type } = field;
  field.type = "text";
  const result = use();
  field.type = type;
  return result;
}

/** The text of a field, on either side of the caret, without what is selected. */
interface Draft {
  field: Field;
  before: string;
  after: string;
  isRange: boolean;
}

function draftOf(field: Field): Draft {
  const { value } = field;
  const [start, end] = asText(field, () => [field.selectionStart ?? 0, field.selectionEnd ?? 0]);
  return { field, before: value.slice(0, start), after: value.slice(end), isRange: start !== end };
}

function edited(draft: Draft, { inputType, data }: InputEvent): Draft {
  const { before, after, isRange } = draft;
  const next = { ...draft, isRange: false };
  if (inputType === "deleteContentBackward" && !isRange) return { ...next, before: [...before].slice(0, -1).join("") };
  if (inputType === "deleteContentForward" && !isRange) return { ...next, after: [...after].slice(1).join("") };
  return { ...next, before: before + (data ?? "") };
}

function isRefused({ field, before, after }: Draft, { inputType, data }: InputEvent): boolean {
  if (field.type === "number") return !!data && !/[\d.eE+-]/.test(data);
  const adds = !!data || (inputType.startsWith("insert") && field instanceof HTMLTextAreaElement);
  return adds && field.maxLength >= 0 && before.length + after.length >= field.maxLength;
}

/** Lightpanda leaves the caret at a field's start, however the field got the focus. */
export function standInForCaret(): void {
  function selectIn(event: Event, from: "start" | "end"): void {
    const [field] = event.composedPath();
    if (!event.isTrusted || !isTextField(field) || !field.value) return;
    const { length } = field.value;
    if (from === "end" || field instanceof HTMLInputElement)
      asText(field, () => field.setSelectionRange(from === "end" ? length : 0, length));
  }
  let isTabbing = false;
  const noteKey = ({ type, key }: KeyboardEvent): void => {
    isTabbing = type === "keydown" && key === "Tab";
  };
  addEventListener("keydown", noteKey, true);
  addEventListener("keyup", noteKey, true);
  addEventListener("focus", (event) => isTabbing && selectIn(event, "start"), true);
  addEventListener("mousedown", (event) => selectIn(event, "end"), true);
}

/** Returns a function to call when a field's whole text is selected. */
export function standInForTyping(): () => void {
  /** The text of the field last typed in, while that differs from its value. It holds until the page sets another value. */
  let kept: (Draft & { value: string }) | undefined;
  let coming: Draft | undefined;
  const drop = (): void => {
    kept = undefined;
  };

  function beforeEdit(event: InputEvent): void {
    const [field] = event.composedPath();
    coming = undefined;
    if (!isTextField(field) || !event.isTrusted) return;
    const isCleaned = CLEANED_TYPES.test(field.type);
    if (!isCleaned && field.maxLength < 0) return;
    const draft = kept?.field === field && kept.value === field.value ? kept : draftOf(field);
    if (isRefused(draft, event)) event.preventDefault();
    else if (isCleaned) coming = edited(draft, event);
  }

  function afterEdit(event: Event): void {
    const draft = coming;
    coming = undefined;
    if (!draft || !event.isTrusted || event.composedPath()[0] !== draft.field) return;
    const { field, before, after } = draft;
    const text = before + after;
    if (field.value !== text) {
      field.value = field.type === "number" ? text.replace(/\.$/, "") : text;
      asText(field, () => field.setSelectionRange(before.length, before.length));
    }
    kept = field.value === text ? undefined : { ...draft, value: field.value };
  }

  function beforeKey({ key, ctrlKey, metaKey }: KeyboardEvent): void {
    if (/^(Arrow|Home|End)/.test(key) || ((ctrlKey || metaKey) && key === "a")) drop();
  }

  addEventListener("beforeinput", beforeEdit, true);
  addEventListener("input", afterEdit, true);
  addEventListener("keydown", beforeKey, true);
  addEventListener("mousedown", drop, true);
  return drop;
}

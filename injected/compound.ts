import type { Compound } from "../rpc/shapes.js";
import { attr, cut, is, matches } from "./dom/nodes.js";

const LISTED_OPTIONS = 50;
const MAX_TEXT = 500;

const short = (text: string): string => cut(text, MAX_TEXT);

const DATE_FORMATS = {
  date: "YYYY-MM-DD",
  time: "HH:MM",
  "datetime-local": "YYYY-MM-DDTHH:MM",
  month: "YYYY-MM",
  week: "YYYY-W##",
} as const;
export type DateControl = keyof typeof DATE_FORMATS;

export const isDateControl = (type: string): type is DateControl => Object.hasOwn(DATE_FORMATS, type);

/** What an agent needs to set a control whose parts the page does not show. */
export function compoundOf(element: Element, maxOptions: number = LISTED_OPTIONS): Compound | undefined {
  if (is(element, "select")) return selectCompound(element, maxOptions);
  if (!is(element, "input")) return undefined;
  const { type: control, value: current } = element;
  if (isDateControl(control)) return { control, format: dateFormat(element, control), current, ...given(element, "min", "max") };
  if (control === "file") {
    const names = [...(element.files ?? [])].map((file) => file.name);
    return { control, multiple: element.multiple, ...given(element, "accept"), current: names };
  }
  if (control === "range" || control === "number" || control === "color") {
    return { control, current, ...given(element, "min", "max", "step") };
  }
  return undefined;
}

function given(element: Element, ...names: string[]): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, short(attr(element, name) ?? "")]).filter(([, value]) => value));
}

function dateFormat(input: HTMLInputElement, control: DateControl): string {
  const hasSeconds = control.includes("time") && (input.step === "any" || Number(input.step) % 60 > 0);
  return DATE_FORMATS[control] + (hasSeconds ? ":SS" : "");
}

export function groupOf(option: HTMLOptionElement): string | undefined {
  return short(option.closest("optgroup")?.label ?? "") || undefined;
}

function selectCompound(select: HTMLSelectElement, maxOptions: number): Compound {
  const chosen = [...select.selectedOptions].map((option) => short(option.label));
  const listed = Array.prototype.slice.call(select.options, 0, maxOptions) as HTMLOptionElement[];
  return {
    control: "select",
    multiple: select.multiple,
    current: select.multiple ? chosen : (chosen[0] ?? ""),
    options: listed.map((option) => ({
      label: short(option.label),
      value: short(option.value),
      selected: option.selected,
      disabled: matches(option, "[disabled], optgroup[disabled] *") || undefined,
      group: groupOf(option),
    })),
    optionsTotal: select.options.length,
  };
}

// Choosing options, in a native select and in ARIA comboboxes and listboxes.
import { nameOf } from "../aria/names.js";
import { roleOf } from "../aria/roles.js";
import { fieldValue, isDisabled, isReadOnly } from "../aria/states.js";
import { groupOf } from "../compound.js";
import { isVisible } from "../dom/layout.js";
import { attr, closest, contains, fold, is, matches, referencedBy, within } from "../dom/nodes.js";
import { everywhere } from "../dom/query.js";
import { visibleText } from "../dom/walk.js";
import { Obstacle } from "../obstacle.js";
import { similarity } from "../refs/describe.js";
import { refOf } from "../refs/table.js";
import type { PageApi } from "../wire.js";
import { heldElement, keepHeld } from "./held.js";
import { titleOf, unfit } from "./readiness.js";
import { announceChange, invalidValue } from "./values.js";

interface Choice {
  element: Element;
  label: string;
  value: string;
  group?: string;
}

const shown = ({ label, value, group }: Choice): Omit<Choice, "element"> => ({ label, value, group });

function matchesOf(choices: Choice[], wanted: string): Choice[] {
  const folded = fold(wanted);
  const tiers = [
    (choice: Choice) => choice.label === wanted,
    (choice: Choice) => choice.value === wanted,
    (choice: Choice) => fold(choice.label) === folded,
    (choice: Choice) => fold(choice.value) === folded,
  ];
  const found = tiers.map((tier) => choices.filter(tier)).find((list) => list.length > 0) ?? [];
  // The same option listed twice, as a "frequently used" section does, is one choice.
  const [first] = found;
  const repeated =
    first && is(first.element, "option") && found.every(({ value, label }) => value === first.value && label === first.label);
  return repeated ? [first] : found;
}

function pick(control: Element, choices: Choice[], wanted: string): Choice {
  const found = matchesOf(choices, wanted);
  const [choice] = found;
  const quoted = JSON.stringify(wanted.slice(0, 100));
  if (!choice) {
    throw new Obstacle("OPTION_NOT_FOUND", `${titleOf(control)} has no option ${quoted}.`, () => ({
      available: choices
        .map((each) => ({ each, score: similarity(wanted, each.label) }))
        .sort((a, b) => b.score - a.score)
        .slice(0, 20)
        .map(({ each }) => shown(each)),
    })).mayPass();
  }
  if (found.length > 1) {
    throw new Obstacle("AMBIGUOUS_TARGET", `${found.length} options match ${quoted}.`, () => ({
      candidates: found
        .slice(0, 20)
        .map((each) => ({ ...shown(each), ref: is(each.element, "option") ? undefined : refOf(each.element) })),
    })).advise("Pass the value of the one you mean, or click it by its ref.");
  }
  if (isDisabled(choice.element)) throw unfit("ELEMENT_DISABLED", choice.element, "cannot be chosen", "it is disabled");
  return choice;
}

export function chooseNative(select: HTMLSelectElement, wanted: string[]): string[] {
  if (!select.multiple && wanted.length !== 1) throw invalidValue(select, "it takes exactly one option");
  const options = [...select.options];
  const choices = options.map((option) => ({
    element: option,
    label: option.label,
    value: option.value,
    group: groupOf(option),
  }));
  const picked = wanted.map((text) => pick(select, choices, text));
  const before = [...select.selectedOptions];
  const apply = (chosen: Element[]): void => {
    select.selectedIndex = -1;
    for (const option of chosen) (option as HTMLOptionElement).selected = true;
    announceChange(select);
  };
  select.focus({ preventScroll: true });
  apply(picked.map((choice) => choice.element));
  const now = [...select.selectedOptions];
  const values = new Set(picked.map((choice) => choice.value));
  if (now.length === values.size && now.every((option) => values.has(option.value))) return now.map((option) => option.label);
  if (now.length !== before.length || now.some((option, index) => option !== before[index])) apply(before);
  throw invalidValue(select, "the page rejected the choice", now.map((option) => option.label).join(", "));
}

/** Clicking an option makes that the held element, so the control is kept apart. */
let chooser = heldElement;

export const selectNative: PageApi["selectNative"] = (wanted) => {
  const element = heldElement();
  chooser = keepHeld();
  return is(element, "select") ? chooseNative(element, wanted) : undefined;
};

const OPTIONS = "[role=option], [role=menuitemradio], [role=menuitemcheckbox], [role=menuitem], [role=treeitem]";
const LISTS = "[role=listbox], [role=menu], [role=tree]";

let listsBeforeOpening = new WeakSet<Element>();

/** The control's own lists. One that it does not name counts only if opening the control made it appear. */
function listsOf(control: Element, opened: boolean): Element[] {
  if (roleOf(control) === "listbox") return [control];
  const owners = [
    control,
    ...within(control, "input"),
    ...[closest(control, (each) => roleOf(each) === "combobox") ?? []].flat(),
  ];
  const named = owners.flatMap((owner) => [...referencedBy(owner, "aria-controls"), ...referencedBy(owner, "aria-owns")]);
  const own = [...named, ...within(control, LISTS)];
  if (own.length > 0) return own;
  const visible = everywhere(LISTS).filter(isVisible);
  if (opened) return visible.filter((list) => !listsBeforeOpening.has(list));
  if (attr(control, "aria-expanded") === "true" && visible.length === 1) return visible;
  listsBeforeOpening = new WeakSet(visible);
  return [];
}

function choicesIn(lists: Element[]): Choice[] {
  const options = everywhere(OPTIONS).filter((option) => lists.some((list) => contains(list, option)));
  return options.map((element) => {
    const label = nameOf(element);
    return { element, label, value: attr(element, "data-value") ?? attr(element, "value") ?? label };
  });
}

const isChosen = (choice: Choice): boolean => matches(choice.element, "[aria-selected=true], [aria-checked=true]");

export const listboxStep: PageApi["listboxStep"] = (wanted, { opened, filtered, clicked }) => {
  const control = chooser();
  const lists = listsOf(control, opened);
  const choices = choicesIn(lists).filter((choice) => isVisible(choice.element));
  const additive = lists.some((list) => attr(list, "aria-multiselectable") === "true");
  const isListbox = roleOf(control) === "listbox";
  const isDone = (text: string): boolean =>
    clicked.some((label) => fold(label) === fold(text)) ||
    matchesOf(choicesIn(lists), text).some((choice) => clicked.includes(choice.label));
  const next = wanted.find((text) => !isDone(text));
  if (!additive && clicked.length >= wanted.length) return "done";
  if (choices.length === 0 && !isListbox) {
    if (next === undefined) return "done";
    if (!opened) return "open";
  }
  const canType = is(control, "input") && !isReadOnly(control);
  if (next !== undefined && canType && !filtered && matchesOf(choices, next).length === 0) return { filter: next };
  if (!additive && wanted.length !== 1 && choices.length > 0) throw invalidValue(control, "it takes exactly one option");
  const picked = wanted.filter((text) => !isDone(text)).map((text) => pick(control, choices, text));
  const isWanted = (choice: Choice): boolean => wanted.some((text) => matchesOf(choices, text).includes(choice));
  const todo = additive
    ? choices.filter((choice) => isChosen(choice) !== isWanted(choice) && !clicked.includes(choice.label))
    : picked;
  const [choice] = todo;
  return choice ? { option: { ref: refOf(choice.element) }, label: choice.label, additive } : "done";
};

/** Reads the choice back: from the options' states, or from what the control now shows. */
export const confirmListbox: PageApi["confirmListbox"] = (wanted, clicked) => {
  const control = chooser();
  const choices = choicesIn(listsOf(control, true));
  const chosen = choices.filter(isChosen);
  const isListbox = roleOf(control) === "listbox";
  // A combobox may show its choice beside an input that it has emptied again.
  const face = is(control, "input") && !control.value ? (control.parentElement?.parentElement ?? control) : control;
  const stillOpen = choices.some((choice) => isVisible(choice.element) && contains(face, choice.element));
  const display = isListbox || stillOpen ? (fieldValue(control) ?? "") : `${fieldValue(control) ?? ""} ${visibleText(face)}`;
  const labels = wanted.map((text, index) => matchesOf(choices, text)[0]?.label ?? clicked[index] ?? text);
  const isShown = (label: string): boolean =>
    chosen.some((choice) => choice.label === label) || fold(display).includes(fold(label));
  if (labels.every(isShown) && (!isListbox || chosen.length === new Set(labels).size)) return labels;
  const actual = chosen.map((choice) => choice.label).join(", ") || display.trim();
  throw new Obstacle("INVALID_VALUE", `${titleOf(control)} does not show the option after it was clicked.`, () => ({ actual }))
    .advise("Take a snapshot to see what the page did.")
    .mayPass();
};

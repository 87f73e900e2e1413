// Matching what was asked for to an option, and choosing in native controls.

import { runningAction } from "../act/action.js";
import { proven, type Reading, readBack } from "../act/proof.js";
import { notReady, subjectOf } from "../act/readiness.js";
import type { Target } from "../act/target.js";
import { roleOf } from "../aria/roles.js";
import { isDisabled } from "../aria/states.js";
import { groupOf } from "../compound.js";
import { contains, fold, is } from "../dom/nodes.js";
import { Obstacle } from "../obstacle.js";
import { similarity } from "../refs/describe.js";
import { refOf } from "../refs/table.js";
import type { Conclusion, SelectOptions } from "../wire.js";
import { bare } from "./texts.js";
import { announceChange, invalidValue, setInPage } from "./values.js";

export interface Choice {
  element: Element;
  label: string;
  value: string;
  group?: string;
  /** What a person would call it: the words that are drawn, or the first of them where a description follows. */
  titles?: string[];
}

const shown = ({ label, value, group }: Omit<Choice, "element">): Omit<Choice, "element"> => ({ label, value, group });

export function matchesOf(choices: Choice[], wanted: string): Choice[] {
  const folded = fold(wanted);
  const byValue = !runningAction()?.choosesByLabel;
  const tiers = [
    (choice: Choice) => choice.label === wanted,
    (choice: Choice) => byValue && choice.value === wanted,
    (choice: Choice) => fold(choice.label) === folded,
    (choice: Choice) => byValue && fold(choice.value) === folded,
    (choice: Choice) => bare(choice.label) === bare(wanted),
    (choice: Choice) => !!choice.group && bare(`${choice.group} / ${choice.label}`) === bare(wanted),
    (choice: Choice) => !!choice.titles?.some((title) => bare(title) === bare(wanted)),
  ];
  const all = tiers.map((tier) => choices.filter(tier)).find((list) => list.length > 0) ?? [];
  // A tree's item may wrap an option that is all of it.
  const isWrapperOf = (outer: Choice, inner: Choice): boolean =>
    outer !== inner && contains(outer.element, inner.element) && roleOf(outer.element) !== roleOf(inner.element);
  const found = all.filter((outer) => !all.some((inner) => isWrapperOf(outer, inner)));
  // The same option listed twice, as a "frequently used" section does, is one choice.
  const [first] = found;
  const repeated =
    first && is(first.element, "option") && found.every(({ value, label }) => value === first.value && label === first.label);
  return repeated ? [first] : found;
}

export function pick(control: Element, choices: Choice[], wanted: string, others: Omit<Choice, "element">[] = []): Choice {
  const found = matchesOf(choices, wanted);
  const [choice] = found;
  const quoted = JSON.stringify(wanted.slice(0, 100));
  if (!choice) {
    throw new Obstacle("OPTION_NOT_FOUND", `${subjectOf(control)} has no option ${quoted}.`, () => ({
      available: [...choices, ...others]
        .map((each) => ({ each, score: similarity(wanted, each.label) }))
        .sort((a, b) => b.score - a.score)
        .slice(0, 20)
        .map(({ each }) => shown(each)),
    })).transient();
  }
  if (found.length > 1) {
    throw new Obstacle("AMBIGUOUS_TARGET", `${found.length} options match ${quoted}.`, () => ({
      candidates: found
        .slice(0, 20)
        .map((each) => ({ ...shown(each), ref: is(each.element, "option") ? undefined : refOf(each.element) })),
    })).withHint("Pass the value of the one you mean, or click it by its ref.");
  }
  if (isDisabled(choice.element)) throw notReady("ELEMENT_DISABLED", choice.element, "cannot be chosen", "it is disabled");
  return choice;
}

const nativeChoice = (option: HTMLOptionElement): Choice => ({
  element: option,
  label: option.label || option.value,
  value: option.value,
  group: groupOf(option),
});

export async function chooseNative(target: Target, wanted: string[]): Promise<Conclusion<{ selected: string[] }>> {
  const select = target.element as HTMLSelectElement;
  if (!select.multiple && wanted.length !== 1)
    throw invalidValue(select, "it takes exactly one option").withHint("Give one option; a label with spaces is one string.");
  const choices = [...select.options].map(nativeChoice);
  const picked = wanted.map((text) => pick(select, choices, text));
  const before = [...select.selectedOptions];
  const apply = (chosen: Element[]): void => {
    select.selectedIndex = -1;
    for (const option of chosen) (option as HTMLOptionElement).selected = true;
    announceChange(select);
  };
  select.focus({ preventScroll: true });
  target.willEdit();
  apply(picked.map((choice) => choice.element));
  await target.action.task();
  // The page may have redrawn it.
  const held = (): HTMLOptionElement[] => [...((target.element as HTMLSelectElement).selectedOptions ?? [])];
  const stateOf = (options: HTMLOptionElement[]): string => options.map(({ value }) => value).join("\n");
  const read = (): Reading<{ selected: string[] }> => {
    const now = held();
    const selected = now.map((option) => option.label);
    const values = new Set(picked.map((choice) => choice.value));
    if (now.length === values.size && now.every((option) => values.has(option.value))) return proven({ selected });
    return invalidValue(select, "the page rejected the choice", selected.join(", ")).withHint(
      "The page saw the choice, and a menu that resets itself may have acted on it. Look before you try again.",
    );
  };
  try {
    return await readBack(target.action, 0, read, { target, state: () => stateOf(held()), before: stateOf(before) });
  } catch (error) {
    if (held().length !== before.length || stateOf(held()) !== stateOf(before)) apply(before);
    throw error;
  }
}

export async function chooseSuggestion(
  target: Target,
  list: HTMLDataListElement,
  { options: wanted, create }: SelectOptions,
): Promise<Conclusion<{ selected: string[] }>> {
  const input = target.element;
  if (wanted.length !== 1) throw invalidValue(input, "it takes exactly one option");
  const [choices, text] = [[...list.options].map(nativeChoice), wanted[0] as string];
  const { label, value } =
    create && matchesOf(choices, text).length === 0 ? { label: text, value: text } : pick(input, choices, text);
  return { ...(await setInPage(target, value)), facts: { selected: [label] } };
}

// ARIA comboboxes and listboxes. The page script decides each step, and the gateway takes it with real input.

import { StepState } from "../act/action.js";
import { subjectOf } from "../act/readiness.js";
import type { Target } from "../act/target.js";
import { nameOf } from "../aria/names.js";
import { roleOf } from "../aria/roles.js";
import { fieldValue, isReadOnly } from "../aria/states.js";
import { area, clips, isVisible, metric, rectOf } from "../dom/layout.js";
import { attr, closest, contains, focusedElement, fold, is, matches, parentOf, referencedBy, within } from "../dom/nodes.js";
import { everywhere } from "../dom/query.js";
import { visibleText } from "../dom/walk.js";
import { Obstacle } from "../obstacle.js";
import { refOf } from "../refs/table.js";
import type { ListboxProgress, ListboxStep } from "../wire.js";
import { type Choice, chooseNative, chooseSuggestion, matchesOf, pick } from "./options.js";
import { invalidValue } from "./values.js";

const OPTIONS = "[role=option], [role=menuitemradio], [role=menuitemcheckbox], [role=menuitem], [role=treeitem]";
const LISTS = "[role=listbox], [role=menu], [role=tree]";
const MAX_SCROLLS = 200;

export class Listbox extends StepState {
  readonly kind = "listbox";
  readonly shownBefore: string[];
  listsBeforeOpening = new Set<Element>();
  /** The options on offer before a filter narrowed them, for the error if none fits. */
  unfiltered: Omit<Choice, "element">[] = [];
  scrolledThrough = false;

  constructor(readonly target: Target) {
    super(target.action);
    this.shownBefore = shownBy(target.element, []);
  }
}

export async function beginSelect(target: Target, wanted: string[]): Promise<{ selected: string[] } | { listbox: Listbox }> {
  const { element } = target;
  if (is(element, "select")) return { selected: await chooseNative(target, wanted) };
  if (is(element, "input") && element.list) return { selected: await chooseSuggestion(target, element.list, wanted) };
  return { listbox: new Listbox(target) };
}

/** The control's own lists. One that it does not name counts only if opening the control made it appear. */
function listsOf(state: Listbox, opened: boolean): Element[] {
  const control = state.target.element;
  if (roleOf(control) === "listbox") return [control];
  const owners = [control, ...within(control, "input"), closest(control, (each) => roleOf(each) === "combobox") ?? control];
  const named = owners.flatMap((owner) => [...referencedBy(owner, "aria-controls"), ...referencedBy(owner, "aria-owns")]);
  const own = [...named, ...within(control, LISTS)];
  if (own.length > 0) return own;
  const visible = everywhere(LISTS).filter(isVisible);
  if (opened) return visible.filter((list) => !state.listsBeforeOpening.has(list));
  if (attr(control, "aria-expanded") === "true" && visible.length === 1) return visible;
  state.listsBeforeOpening = new Set(visible);
  return [];
}

/** A list with no size is only for screen readers, and the options that a person clicks stand beside it with no role. */
function optionsIn(list: Element): Element[] {
  const popup = clips(list) && area(rectOf(list)) === 0 && isVisible(parentOf(list) ?? list) ? parentOf(list) : undefined;
  const standIns = popup ? within(popup, "[aria-selected]:not([role]), [aria-disabled]:not([role])") : [];
  return standIns.length > 0 ? standIns : everywhere(OPTIONS).filter((option) => contains(list, option));
}

const takesSeveral = (control: Element, lists: Element[]): boolean =>
  lists.some((list) => attr(list, "aria-multiselectable") === "true") || matches(control, "[class*=select-multiple] *");

function choicesIn(lists: Element[]): Choice[] {
  const options = [...new Set(lists.flatMap(optionsIn))];
  return options.map((element) => {
    const label = nameOf(element);
    const value = attr(element, "data-value") ?? attr(element, "value") ?? label;
    return { element, label, value, title: visibleText(element).split("\n")[0] };
  });
}

const visibleChoices = (lists: Element[]): Choice[] => choicesIn(lists).filter((choice) => isVisible(choice.element));

/** Some comboboxes put aria-selected on the option that is only highlighted. They show what is really chosen. */
function isChosen(control: Element, { element, label }: Choice): boolean {
  if (!matches(element, "[aria-selected=true], [aria-checked=true], [class*=option-selected]")) return false;
  if (roleOf(control) === "listbox" || !matches(element, "[class*=highlighted]")) return true;
  const mentions = visibleText(control).split(label).length - 1;
  return mentions > (contains(control, element) && isVisible(element) ? 1 : 0);
}

/** A long list may draw only the options that are in view. */
async function scrollToOption(state: Listbox, lists: Element[], wanted: string): Promise<void> {
  const holdsMore = (box: Element): boolean =>
    clips(box) && metric(box, "clientHeight") > 0 && metric(box, "scrollHeight") > metric(box, "clientHeight") + 1;
  const scroller = closest(visibleChoices(lists)[0]?.element, holdsMore);
  const isDrawn = (): boolean => matchesOf(visibleChoices(lists), wanted).length > 0;
  const drawnHeight = visibleChoices(lists).reduce((sum, { element }) => sum + metric(element, "clientHeight"), 0);
  if (!scroller || state.scrolledThrough || isDrawn() || drawnHeight > metric(scroller, "scrollHeight") * 0.7) return;
  state.scrolledThrough = true;
  for (let page = 0; page < MAX_SCROLLS && !isDrawn(); page++) {
    const top = page * scroller.clientHeight;
    if (top > scroller.scrollHeight) return;
    scroller.scrollTo({ top, behavior: "instant" });
    await state.action.frames(2);
  }
}

/** The control itself, or the search box that opening it gave the focus to. */
function filterField(control: Element, opened: boolean): HTMLInputElement | undefined {
  const field = is(control, "input") ? control : opened ? focusedElement() : undefined;
  const takesText = field && is(field, "input") && /^(text|search)$/.test(field.type) && !isReadOnly(field);
  return takesText && (field === control || field.value === "") ? field : undefined;
}

export async function listboxStep(
  state: Listbox,
  wanted: string[],
  { opened, filtered, clicked }: ListboxProgress,
): Promise<ListboxStep> {
  const control = state.target.element;
  const lists = listsOf(state, opened);
  const additive = takesSeveral(control, lists);
  const isListbox = roleOf(control) === "listbox";
  const isDone = (text: string): boolean =>
    clicked.some((label) => fold(label) === fold(text)) ||
    matchesOf(choicesIn(lists), text).some((choice) => clicked.includes(choice.label));
  const next = wanted.find((text) => !isDone(text));
  if (!additive && clicked.length >= wanted.length) return "done";
  const saysClosed = !opened && !filtered && !is(control, "input") && attr(control, "aria-expanded") === "false";
  if ((visibleChoices(lists).length === 0 || saysClosed) && !isListbox) {
    // Clicking the option that is already chosen would clear it in some controls.
    const isShown = !is(control, "input") && wanted.length === 1 && state.shownBefore[0] === fold(next ?? "");
    if (next === undefined || isShown) return "done";
    if (!opened) return "open";
  }
  const field = filtered ? undefined : filterField(control, opened);
  if (next !== undefined && field && matchesOf(visibleChoices(lists), next).length === 0) {
    state.unfiltered = visibleChoices(lists).map(({ label, value }) => ({ label, value }));
    return { filter: next, field: { ref: refOf(field) }, before: field.value };
  }
  if (next !== undefined) await scrollToOption(state, lists, next);
  const choices = visibleChoices(lists);
  if (!additive && wanted.length !== 1 && choices.length > 0) throw invalidValue(control, "it takes exactly one option");
  const stale = state.unfiltered.filter(({ label }) => !choices.some((choice) => choice.label === label));
  // All must be on offer before the first is clicked, unless a filter is hiding the others.
  const due = wanted.filter((text) => !isDone(text)).slice(0, filtered ? 1 : undefined);
  const picked = due.map((text) => pick(control, choices, text, stale));
  const isWanted = (choice: Choice): boolean => wanted.some((text) => matchesOf(choices, text).includes(choice));
  const [choice] = additive
    ? choices.filter((each) => isChosen(control, each) !== isWanted(each) && !clicked.includes(each.label))
    : picked.filter((each) => !(isListbox && isChosen(control, each)));
  return choice ? { option: { ref: refOf(choice.element) }, label: choice.label, additive } : "done";
}

/** The texts that the control shows for its choice. One that has emptied its input shows it beside that. */
function shownBy(control: Element, open: Choice[]): string[] {
  const face = is(control, "input") && !control.value ? (parentOf(parentOf(control) ?? control) ?? control) : control;
  // While the list is open, an input holds only what was typed to filter it.
  if (roleOf(control) === "listbox" || (open.length > 0 && is(control, "input") && control.value)) return [];
  const showsList = open.some((choice) => contains(face, choice.element));
  return [fieldValue(control) ?? "", ...(showsList ? [] : visibleText(face).split("\n"))].map(fold).filter(Boolean);
}

const wordsOf = (text: string): string => ` ${text.replace(/[^\p{L}\p{N}]+/gu, " ").trim()} `;

/** Reads the choice back: from the options' states, or from what the control now shows. */
export function confirmListbox(state: Listbox, wanted: string[], clicked: string[]): string[] {
  const control = state.target.element;
  const lists = listsOf(state, true);
  const choices = choicesIn(lists);
  const chosen = choices.filter((each) => isChosen(control, each));
  const shown = shownBy(control, visibleChoices(lists));
  const labels = wanted.map((text, index) => matchesOf(choices, text)[0]?.label ?? clicked[index] ?? text);
  // A text that has just changed may be a longer or shorter form of the label; one that has not must be the label.
  const standsFor = (text: string, label: string): boolean =>
    text === label ||
    (!state.shownBefore.includes(text) && (wordsOf(text).includes(wordsOf(label)) || wordsOf(label).includes(wordsOf(text))));
  // In an open combobox aria-selected marks the option under the pointer.
  const trustsStates = !is(control, "input") || takesSeveral(control, lists);
  const isShown = (label: string): boolean =>
    (trustsStates && chosen.some((choice) => choice.label === label)) || shown.some((text) => standsFor(text, fold(label)));
  if (labels.every(isShown) && (roleOf(control) !== "listbox" || chosen.length === new Set(labels).size)) return labels;
  const actual = chosen.map((choice) => choice.label).join(", ") || fieldValue(control);
  throw new Obstacle("INVALID_VALUE", `${subjectOf(control)} does not show the option after it was clicked.`, () => ({ actual }))
    .withHint("Take a snapshot to see what the page did.")
    .transient();
}

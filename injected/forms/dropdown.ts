// What an ARIA combobox or listbox offers and shows. Its parts are found anew each time, since the page redraws them.
import type { Target } from "../act/target.js";
import { nameOf } from "../aria/names.js";
import { roleOf } from "../aria/roles.js";
import { fieldValue } from "../aria/values.js";
import { area, clips, isVisible, rectOf, styleOf } from "../dom/layout.js";
import { attr, closest, contains, fold, is, matches, parentNodeOf, parentOf, referencedBy, within } from "../dom/nodes.js";
import { everywhere } from "../dom/query.js";
import { visibleText, walk } from "../dom/walk.js";
import { actionableItems, outline } from "../read/outline.js";
import type { Choice } from "./options.js";

const OPTIONS = "[role=option], [role=menuitemradio], [role=menuitemcheckbox], [role=menuitem], [role=treeitem]";
const LISTS = "[role=listbox], [role=menu], [role=tree]";
const FIELDS = "input:not([type=hidden]), textarea, [role=combobox]";
const MAX_HOPS = 5;

function optionsIn(list: Element): Element[] {
  // A list with no size is only for screen readers, and the options that a person clicks stand beside it with no role.
  const popup = clips(list) && area(rectOf(list)) === 0 && isVisible(parentOf(list) ?? list) ? parentOf(list) : undefined;
  const standIns = popup ? within(popup, "[aria-selected]:not([role]), [aria-disabled]:not([role])") : [];
  const options = standIns.length > 0 ? standIns : everywhere(OPTIONS).filter((option) => contains(list, option));
  if (options.some(isVisible) || !isVisible(list)) return options;
  const items = actionableItems(outline(list)).filter(({ role, element }) => /^(link|clickable)$/.test(role) && element !== list);
  return [...options, ...items.map((item) => item.element)];
}

function drawsBox(element: Element): boolean {
  const { borderBottomWidth, boxShadow } = styleOf(element);
  return Number.parseFloat(borderBottomWidth) > 0 || boxShadow !== "none";
}

/** A text that a dropdown shows, and the element that holds it. */
export interface Shown {
  text: string;
  holder: Element;
}

export class Dropdown {
  #listsBeforeOpening: Set<Element> | undefined;

  constructor(private readonly target: Target) {}

  get control(): Element {
    return this.target.element;
  }

  get isListbox(): boolean {
    return roleOf(this.control) === "listbox" && attr(this.control, "aria-haspopup") === null;
  }

  get #owners(): Element[] {
    const { control } = this;
    return [control, ...within(control, "input"), closest(parentOf(control), (each) => roleOf(each) === "combobox") ?? control];
  }

  willOpen(): void {
    this.#listsBeforeOpening ??= new Set(everywhere(LISTS).filter(isVisible));
  }

  floats(list: Element): boolean {
    const layer = closest(list, (each) => contains(each, this.control) || /absolute|fixed/.test(styleOf(each).position));
    return !!layer && !contains(layer, this.control);
  }

  /** The control's own lists. One that it does not name counts only if opening the control made it appear. */
  get lists(): Element[] {
    const { control } = this;
    if (this.isListbox) return [control];
    const named = this.#owners.flatMap((owner) => [...referencedBy(owner, "aria-controls"), ...referencedBy(owner, "aria-owns")]);
    const own = [...named, ...within(control, LISTS)];
    // Beside a list that drops down, one that lies in the control holds its chips.
    const floating = own.filter((list) => this.floats(list));
    if (own.length > 0) return floating.length > 0 ? floating : own;
    if (roleOf(control) === "listbox") return [control];
    const visible = everywhere(LISTS).filter(isVisible);
    const before = this.#listsBeforeOpening;
    if (before) return visible.filter((list) => !before.has(list));
    return this.saysOpen && visible.length === 1 ? visible : [];
  }

  get choices(): Choice[] {
    return [...new Set(this.lists.flatMap(optionsIn))].map((element) => {
      const label = nameOf(element);
      const value = attr(element, "data-value") ?? attr(element, "value") ?? label;
      return { element, label, value, title: visibleText(element).split("\n")[0] };
    });
  }

  get visibleChoices(): Choice[] {
    return this.choices.filter((choice) => isVisible(choice.element));
  }

  /** Undefined where it does not say. */
  get saysOpen(): boolean | undefined {
    const state = this.#owners.map((owner) => attr(owner, "aria-expanded")).find((each) => each !== null);
    return state === undefined ? undefined : state === "true";
  }

  /** Undefined where it does not say. */
  get saysSeveral(): boolean | undefined {
    const states = this.lists.map((list) => attr(list, "aria-multiselectable"));
    const [backing] = within(this.control, "select");
    if (states.includes("true") || (backing && matches(backing, "[multiple]"))) return true;
    return this.isListbox || backing ? false : undefined;
  }

  /** Some comboboxes put aria-selected on the option that is only highlighted, so that one's mark proves nothing. */
  isMarked({ element }: Choice): boolean {
    if (matches(element, "[aria-checked=true]")) return true;
    if (!matches(element, "[aria-selected=true]")) return false;
    if (this.isListbox || this.choices.filter((each) => matches(each.element, "[aria-selected=true]")).length > 1) return true;
    const pointers = everywhere("[aria-activedescendant]").flatMap((each) => referencedBy(each, "aria-activedescendant"));
    return !pointers.includes(element) && (!is(this.control, "input") || this.saysSeveral === true);
  }

  /** The control's ancestors, as far as they hold no other field. */
  get #surroundings(): Element[] {
    const { control } = this;
    const isOther = (field: Element): boolean =>
      !contains(control, field) &&
      !contains(field, control) &&
      isVisible(field) &&
      !this.lists.some((list) => contains(list, field));
    const boxes = [control];
    for (let box = parentOf(control); box && box !== document.body && boxes.length <= MAX_HOPS; box = parentOf(box)) {
      if (within(box, FIELDS).some(isOther)) break;
      boxes.push(box);
    }
    return boxes;
  }

  #textsIn(root: Element): Shown[] {
    const { lists, control } = this;
    const shown: Shown[] = [];
    const lines = new Map<Element, string>();
    walk(root, root, {
      enter(element, block) {
        const isList =
          element !== control && (lists.includes(element) || matches(element, "[aria-live], [role=log], [role=status]"));
        if (isList || (is(element, "label") && element.control === control)) return undefined;
        return styleOf(element).display === "inline" ? block : element;
      },
      text(node, block) {
        shown.push({ text: fold(node.data), holder: parentNodeOf(node) as Element });
        lines.set(block, (lines.get(block) ?? "") + node.data);
      },
    });
    for (const [holder, line] of lines) shown.push({ text: fold(line), holder });
    return shown.filter(({ text }) => text.replaceAll("\u200b", "") !== "");
  }

  /** What the control shows as its choice. One that is an input shows it beside itself, within the box that is drawn round it. */
  get face(): Shown[] {
    const { control } = this;
    if (this.isListbox) return [];
    if (!/^(input|textarea)$/.test(control.localName)) {
      const texts = this.#textsIn(control);
      return texts.length > 0 ? texts : [{ text: fold(fieldValue(control) ?? ""), holder: control }];
    }
    const boxes = this.#surroundings.slice(1);
    const box = boxes.find(drawsBox) ?? boxes[1] ?? boxes[0];
    return box ? this.#textsIn(box) : [];
  }

  /** What is shown near the control, where some pages list the choices. */
  get nearby(): string[] {
    return this.isListbox ? [] : this.#textsIn(this.#surroundings.at(-1) as Element).map(({ text }) => text);
  }
}

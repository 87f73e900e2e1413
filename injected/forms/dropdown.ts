// What a dropdown or listbox offers. Its parts are found anew each time, since the page redraws them.
import type { Target } from "../act/target.js";
import { nameOf } from "../aria/names.js";
import { roleOf } from "../aria/roles.js";
import { isReadOnly } from "../aria/states.js";
import { checkedState } from "../aria/values.js";
import { frameOf } from "../dom/field-box.js";
import { area, clips, isVisible, rectOf } from "../dom/layout.js";
import { attr, closest, contains, focusedElement, is, matches, parentOf, referencedBy, within } from "../dom/nodes.js";
import { perPass } from "../dom/pass.js";
import { everywhere } from "../dom/query.js";
import { actionableItems, outline } from "../read/outline.js";
import { Display } from "./display.js";
import { isTextControl } from "./focus.js";
import type { Choice } from "./options.js";
import { Popup } from "./popup.js";
import { bare, hasWords, isForScreenReaders, textsIn } from "./texts.js";

const OPTIONS = "[role=option], [role=menuitemradio], [role=menuitemcheckbox], [role=menuitem], [role=treeitem]";
const LISTS = "[role=listbox], [role=menu], [role=tree]";
/** How far from its control a list with no roles may be. */
const MAX_GAP = 80;

function optionsIn(list: Element, control: Element): Element[] {
  // A list with no size is only for screen readers, and the options that a person clicks stand beside it with no role.
  const popup = clips(list) && area(rectOf(list)) === 0 && isVisible(parentOf(list) ?? list) ? parentOf(list) : undefined;
  const rowsIn = (root: Element): Element[] =>
    textsIn(root, (each) => each === list).lines.flatMap(({ text, holder }) => (hasWords(text) ? [holder] : []));
  const marked = popup ? within(popup, "[aria-selected]:not([role]), [aria-disabled]:not([role])") : [];
  const options = everywhere(OPTIONS).filter((option) => contains(list, option));
  const standIns = popup && marked.length === 0 && options.length > 0 && !contains(popup, control) ? rowsIn(popup) : marked;
  if (standIns.length > 0) return standIns;
  if (options.some(isVisible) || !isVisible(list)) return options;
  if (!matches(list, LISTS)) return rowsIn(list);
  const items = actionableItems(outline(list)).filter(({ role, element }) => /^(link|clickable)$/.test(role) && element !== list);
  return [...options, ...items.map((item) => item.element)];
}

function choiceOf(element: Element): Choice {
  const isNested = (each: Element): boolean => matches(each, `${OPTIONS}, [role=group]`);
  const { own, lines } = textsIn(element, isNested);
  const seen = lines.map(({ text }) => text).join(" ");
  // "Not selected, Red" tells a screen reader the state, and changes with it.
  const hasUnseenWords =
    attr(element, "aria-label") === null && within(element, "*").some((each) => isNested(each) || isForScreenReaders(each));
  const label = (hasUnseenWords && seen) || nameOf(element) || seen;
  const group = closest(parentOf(element), (each) => matches(each, `[role=group], ${LISTS}`));
  const titles = [seen, lines.find(({ text }) => hasWords(text))?.text, own.find(({ text }) => hasWords(text))?.text];
  return {
    element,
    label,
    value: attr(element, "data-value") ?? attr(element, "value") ?? label,
    group: (group && roleOf(group) === "group" && nameOf(group)) || undefined,
    titles: titles.filter((title) => title !== undefined),
  };
}

export class Dropdown {
  readonly popup: Popup;
  /** A list of several levels may open each in a popup of its own. */
  hasLevels = false;
  readonly #choices = perPass((_: Dropdown): Choice[] =>
    [...new Set(this.lists.flatMap((list) => optionsIn(list, this.control)))].map(choiceOf),
  );
  readonly #display = perPass(
    (_: Dropdown): Display => new Display(this.control, this.isListbox ? [] : [...this.lists, ...this.#popups]),
  );

  readonly #wasCollapsed: boolean;

  constructor(private readonly target: Target) {
    this.#wasCollapsed = attr(target.element, "aria-expanded") === "false";
    this.popup = new Popup(target);
  }

  get control(): Element {
    return this.target.element;
  }

  get isListbox(): boolean {
    return roleOf(this.control) === "listbox" && !matches(this.control, "[aria-haspopup]") && !this.#wasCollapsed;
  }

  get #owners(): Element[] {
    const { control } = this;
    return [control, ...within(control, "input"), closest(parentOf(control), (each) => roleOf(each) === "combobox") ?? control];
  }

  /** What opening the control made appear: all that has options, or else a box of several lines that hangs from it. */
  get #popups(): Element[] {
    const frame = (isTextControl(this.control) && frameOf(this.control)) || this.control;
    // What appears in the flow of the control itself is a chip.
    const appeared = this.popup.appeared.filter((root) => this.popup.floats(root) || !contains(frame, root));
    const withRoles = appeared.filter((root) => matches(root, `${LISTS}, :has(${LISTS}, ${OPTIONS})`));
    if (withRoles.length > 0) return withRoles;
    const box = rectOf(this.control);
    return appeared.filter((root) => {
      const { x, y, w, h } = rectOf(root);
      const isClose =
        y < box.y + box.h + MAX_GAP && y + h > box.y - MAX_GAP && x < box.x + box.w + MAX_GAP && x + w > box.x - MAX_GAP;
      const isBelow = y >= box.y + box.h - 1;
      if (!isClose || matches(root, "[role=tooltip], [role=alert], [role=status]")) return false;
      return this.popup.floats(root)
        ? h > box.h / 2 && !(y >= box.y && y + h <= box.y + box.h + 1)
        : isBelow && textsIn(root).lines.length > 1;
    });
  }

  /** The control's own lists. One that it does not name counts only if opening the control made it appear. */
  get lists(): Element[] {
    const { control } = this;
    if (this.isListbox) return [control];
    const named = this.#owners.flatMap((owner) => [...referencedBy(owner, "aria-controls"), ...referencedBy(owner, "aria-owns")]);
    const all = [...named, ...within(control, LISTS)];
    // Beside a list that drops down, one that lies in the control holds its chips.
    const floating = all.filter((list) => this.popup.floats(list));
    const own = floating.length > 0 ? floating : all;
    if (own.length > 0 && !this.hasLevels) return own;
    const appeared = this.#popups.flatMap((root) => {
      const inner = matches(root, LISTS) ? [] : within(root, LISTS);
      return inner.length > 0 ? inner : [root];
    });
    if (own.length + appeared.length > 0) return [...own, ...appeared];
    if (roleOf(control) === "listbox") return [control];
    const visible = this.saysOpen ? everywhere(LISTS).filter((list) => isVisible(list) && this.popup.floats(list)) : [];
    return visible.length === 1 ? visible : [];
  }

  get choices(): Choice[] {
    return this.#choices(this);
  }

  get visibleChoices(): Choice[] {
    return this.choices.filter((choice) => isVisible(choice.element));
  }

  get display(): Display {
    return this.#display(this);
  }

  /** Undefined where it does not say. */
  get saysOpen(): boolean | undefined {
    const state = this.#owners.map((owner) => attr(owner, "aria-expanded")).find((each) => each !== null);
    return state === undefined ? undefined : state === "true";
  }

  get isOpen(): boolean {
    return this.isListbox || (this.saysOpen !== false && (this.lists.some(isVisible) || this.visibleChoices.length > 0));
  }

  /** Undefined where it does not say. */
  get saysSeveral(): boolean | undefined {
    const states = this.lists.map((list) => attr(list, "aria-multiselectable"));
    const [backing] = within(this.control, "select");
    if (states.includes("true") || (backing && matches(backing, "[multiple]"))) return true;
    return this.isListbox || backing ? false : undefined;
  }

  /** The field that filters the list: the control itself, or a search box in it or in its popup. */
  get searchField(): HTMLInputElement | HTMLTextAreaElement | undefined {
    const { control } = this;
    const popups = isTextControl(control) ? [] : [control, ...this.popup.appeared, ...this.lists];
    const fields = [control, ...popups.flatMap((root) => (is(root, "input") ? [root] : within(root, "input")))]
      .filter(isTextControl)
      .filter(
        (field) =>
          /^(text|search|textarea)$/.test(field.type) &&
          !isReadOnly(field) &&
          field.checkVisibility({ visibilityProperty: true }),
      );
    return fields.find((field) => field === focusedElement()) ?? fields[0];
  }

  /** True or false where the option's mark can be trusted. Many lists put aria-selected on one that is only highlighted. */
  markOf({ element }: Choice): boolean | undefined {
    const [box] = within(element, "input[type=checkbox], [role=checkbox]");
    const checked = matches(element, "[aria-checked]") ? checkedState(element) : box && checkedState(box);
    if (checked !== undefined) return checked === true;
    const isTrusted = this.isListbox || this.choices.filter((each) => saysSelected(each)).length > 1;
    return isTrusted ? saysSelected({ element }) : undefined;
  }

  /** Whether the keyboard's highlight is on it. */
  isActive({ element }: Choice): boolean {
    return everywhere("[aria-activedescendant]").some((each) => referencedBy(each, "aria-activedescendant").includes(element));
  }

  /** The option with this label, as the list is now. */
  choiceLike({ label, element }: Choice): Choice | undefined {
    const alike = this.choices.filter((each) => bare(each.label) === bare(label));
    return alike.find((each) => each.element === element) ?? (alike.length === 1 ? alike[0] : undefined);
  }
}

export const saysSelected = ({ element }: Pick<Choice, "element">): boolean => attr(element, "aria-selected") === "true";

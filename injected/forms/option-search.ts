// Brings an option into a dropdown's list: by opening it, typing, scrolling, or going down its levels.
import type { Routine } from "../act/routine.js";
import { pageThrough } from "../act/scroll-to-text.js";
import type { Target } from "../act/target.js";
import { isInteractive } from "../aria/clickable.js";
import { roleOf } from "../aria/roles.js";
import { findText } from "../dom/find-text.js";
import { clips, isVisible, metric, rectOf } from "../dom/layout.js";
import { attr, closest, contains, matches, tagOf, within } from "../dom/nodes.js";
import { refOf } from "../refs/table.js";
import type { SelectOptions } from "../wire.js";
import type { Dropdown } from "./dropdown.js";
import { pressEnter } from "./enter.js";
import { insertion, isTextControl, selectContent, sendTo, takeFocus } from "./focus.js";
import { type Choice, matchesOf, pick } from "./options.js";
import { bare, textsIn } from "./texts.js";

const MAX_SCROLL_MS = 15_000;
const MAX_BRANCHES = 50;
/** No real option ends in this, so a list that offers it offers whatever is typed. */
const NONSENSE = "zqx";

export const levelsOf = (text: string): string[] => text.split(/\s+[/>›»]\s+/);

/** In a tree a click on the label would choose the branch. What opens it is the arrow before the label. */
function openerOf(branch: Element): Element | undefined {
  const [label] = findText(branch, /[\p{L}\p{N}]/gu);
  const isBefore = (part: Element): boolean => !!label && !label.intersectsNode(part) && label.comparePoint(part, 0) < 0;
  const isTick = (part: Element): boolean =>
    !!closest(part, (each) => contains(branch, each) && matches(each, "label, input, [role=checkbox]"));
  const parts = within(branch, "*").filter((part) => isBefore(part) && isVisible(part) && !isTick(part));
  return parts.find((part) => isInteractive(part) || /^(svg|i|img)$/.test(tagOf(part)));
}

export class OptionSearch {
  /** Every option that the list has shown, by its label as it is compared. */
  readonly seen = new Map<string, Choice>();
  filter: { field: HTMLInputElement | HTMLTextAreaElement; before: string; typed: string } | undefined;
  hasOpened = false;

  constructor(
    private readonly target: Target,
    private readonly box: Dropdown,
    private readonly request: SelectOptions,
  ) {}

  #remember(): void {
    if (!this.isFiltering) for (const choice of this.box.visibleChoices) this.seen.set(bare(choice.label), choice);
  }

  get #offered(): Choice[] {
    this.#remember();
    return this.box.visibleChoices;
  }

  get isFiltering(): boolean {
    return !!this.filter?.typed && this.filter.field.value === this.filter.typed;
  }

  async *open(): Routine {
    const { box, request } = this;
    const { action } = this.target;
    const isOurs = (layer: Element): boolean =>
      box.saysOpen ?? textsIn(layer).lines.some(({ text }) => request.options.some((option) => bare(option) === bare(text)));
    if (!box.isListbox) box.popup.willOpen(isOurs);
    // A list that is fading out cannot be clicked, and some inputs never say that theirs is open.
    if (this.hasOpened && !box.isOpen && !box.saysOpen) await box.popup.until(() => box.visibleChoices.length === 0);
    // One that says it is open may not be laid out yet, and another click would close it.
    if (this.hasOpened && box.saysOpen) await box.popup.until(() => box.isOpen || this.filter);
    else if (!box.isOpen && !(isTextControl(box.control) && box.visibleChoices.length > 0 && box.saysOpen !== false)) {
      this.hasOpened = true;
      yield* box.popup.clickControl(true);
      await box.popup.until(() => this.#offered.length > 0);
      await action.until(request.waitMs, () => this.#offered.length > 0 || box.searchField);
      await box.popup.whenStill(() => box.lists);
    }
    this.#remember();
  }

  async *#type(field: HTMLInputElement | HTMLTextAreaElement, text: string): Routine {
    this.filter = { field, before: this.filter?.before ?? field.value, typed: text };
    takeFocus(field);
    this.target.action.willInput(field, this.target.written.client, true);
    // Typing the text that is there already would be no change, and open nothing.
    for (const each of field.value === text && text ? ["", text] : [text]) {
      selectContent(field);
      yield* sendTo(this.target.action, field, insertion(each, true));
    }
  }

  /** Takes back what was typed. A field of tags would make one of it on losing the focus. */
  async *clearFilter(): Routine {
    const { filter } = this;
    if (!filter || !this.isFiltering || !isVisible(filter.field)) return;
    yield* this.#type(filter.field, "");
    await this.target.action.frames(2);
  }

  /** Puts back what the field held before it was typed in. */
  async *restoreFilter(): Routine {
    const { filter } = this;
    if (filter && isVisible(filter.field) && filter.field.value === filter.typed && filter.typed !== filter.before)
      yield* this.#type(filter.field, filter.before);
  }

  /** False where the list has no such option, or would only make one of what was typed. */
  async *#searchFor(field: HTMLInputElement | HTMLTextAreaElement, text: string): Routine<boolean> {
    const { action } = this.target;
    const { create, waitMs } = this.request;
    const offers = (label: string) => (): boolean => matchesOf(this.box.visibleChoices, label).length > 0;
    // A comma would end a tag.
    const typed = create ? text : text.split(/[,;]/)[0] || text;
    yield* this.#type(field, typed);
    const start = performance.now();
    if (!(await (create ? this.box.popup.until(offers(text)) : action.until(waitMs, offers(text))))) return false;
    const answerMs = performance.now() - start;
    if (!create && matchesOf(this.box.visibleChoices, text).some(({ label }) => label === typed)) {
      yield* this.#type(field, typed + NONSENSE);
      await action.frames(2);
      if (await action.until(answerMs * 1.5, offers(typed + NONSENSE))) return false;
      yield* this.#type(field, typed);
      await action.frames(2);
      await action.until(waitMs, offers(text));
    }
    // A list that loads late is drawn again as its answers come.
    await action.frames(2);
    return true;
  }

  /** The box that scrolls a list which draws only the options in view, or loads more at its end. */
  get scroller(): Element | undefined {
    const holdsMore = (each: Element): boolean =>
      clips(each) && metric(each, "clientHeight") > 0 && metric(each, "scrollHeight") > metric(each, "clientHeight") + 1;
    const choices = this.box.visibleChoices;
    const scroller = closest(choices.at(-1)?.element, holdsMore);
    if (!scroller || (contains(scroller, this.box.control) && !this.box.isListbox)) return undefined;
    const drawnHeight = choices.reduce((sum, { element }) => sum + rectOf(element).h, 0);
    return drawnHeight < metric(scroller, "scrollHeight") * 0.9 ? scroller : undefined;
  }

  async #scrollUntil(isOffered: () => boolean): Promise<void> {
    const { scroller } = this;
    if (scroller && !isOffered()) await pageThrough(this.target.action, scroller, isOffered, performance.now() + MAX_SCROLL_MS);
  }

  async *#expand({ element }: Choice): Routine {
    const { box } = this;
    if (attr(element, "aria-expanded") === "true") return;
    const labels = (): string => box.visibleChoices.map(({ label }) => label).join();
    const before = labels();
    const opener = roleOf(element) === "treeitem" ? openerOf(element) : undefined;
    yield { click: { ref: refOf(opener ?? element) }, partial: true, mayMiss: true };
    await box.popup.until(() => labels() !== before);
    await box.popup.whenStill(() => box.lists);
  }

  async *#descend(levels: string[]): Routine<Choice> {
    const { box } = this;
    box.hasLevels = true;
    let parent: Choice | undefined;
    for (const [depth, level] of levels.entries()) {
      const below = (): Choice[] => {
        const all = this.#offered;
        const above = parent && box.choiceLike(parent)?.element;
        if (!above) return all;
        const after = all.slice(all.findIndex(({ element }) => element === above) + 1);
        // Its own level goes on in the same column. What it opened stands further in, or in another column.
        const startOf = (element: Element): number => rectOf(textsIn(element).own[0]?.holder ?? element).x;
        const isDeeper = ({ element }: Choice): boolean => Math.abs(startOf(element) - startOf(above)) > 2;
        const end = roleOf(above) === "treeitem" ? after.findIndex((each) => !isDeeper(each)) : -1;
        return end > 0 ? after.slice(0, end) : after.filter(isDeeper);
      };
      const isOffered = (): boolean => matchesOf(below(), level).length > 0;
      await this.#scrollUntil(isOffered);
      await this.target.action.until(this.request.waitMs, isOffered);
      // Where deeper levels are open too and repeat the label, the first is the one on this level.
      const [first] = matchesOf(below(), level);
      parent = pick(box.control, first && depth + 1 < levels.length ? [first] : below(), level);
      if (depth + 1 < levels.length) yield* this.#expand(parent);
    }
    return parent as Choice;
  }

  /** Undefined where it is not offered and the client lets it be made. */
  async *find(text: string): Routine<Choice | undefined> {
    const { box, request } = this;
    const isOffered = (): boolean => matchesOf(this.#offered, text).length > 0;
    yield* this.open();
    if (!isOffered() && this.isFiltering) {
      yield* this.clearFilter();
      yield* this.open();
    }
    const levels = levelsOf(text);
    if (!isOffered() && levels.length > 1 && matchesOf(this.#offered, levels[0] as string).length > 0)
      return yield* this.#descend(levels);
    const field = box.searchField;
    if (field && !isOffered()) {
      if (yield* this.#searchFor(field, text)) return pick(box.control, box.visibleChoices, text);
      if (request.create) return undefined;
      yield* this.clearFilter();
    }
    await this.#scrollUntil(isOffered);
    for (let count = 0; count < MAX_BRANCHES && !isOffered(); count++) {
      const branch = this.#offered.find(
        ({ element }) => matches(element, "[role=treeitem][aria-expanded=false]") && openerOf(element),
      );
      if (!branch) break;
      yield* this.#expand(branch);
      if (attr(box.choiceLike(branch)?.element ?? branch.element, "aria-expanded") !== "true") break;
    }
    if (!field) await this.target.action.until(request.waitMs, isOffered);
    const offered = this.#offered;
    const others = [...this.seen.values()].filter(({ label }) => !offered.some((choice) => choice.label === label));
    return pick(box.control, offered, text, others);
  }

  /** Makes an option of the text that `find` has typed. */
  async *create(text: string, partial: boolean): Routine {
    const { box, filter } = this;
    if (!filter) return;
    const choices = box.visibleChoices;
    const offer = choices.find(
      ({ label }) =>
        !this.seen.has(bare(label)) &&
        label
          .split(/["“”„'‘’«»]/)
          .slice(1, -1)
          .includes(text),
    );
    if (offer) yield { click: { ref: refOf(offer.element) }, partial };
    // Enter would take the option that is highlighted.
    else if (choices.some((choice) => box.isActive(choice)))
      yield* sendTo(this.target.action, filter.field, { type: ",", partial });
    else yield* pressEnter(this.target.action, filter.field, partial);
  }
}

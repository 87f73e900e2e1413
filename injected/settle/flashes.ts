// Notices texts that appear while an action settles, in case they are gone again before it ends.
import { roleOf } from "../aria/roles.js";
import { isVisible, rectOf } from "../dom/layout.js";
import { attr, closest, isElement, isLive, isText, parentNodeOf, parentOf, squash, tagOf, textContentOf } from "../dom/nodes.js";
import { endPass } from "../dom/pass.js";
import { seenText } from "../sight/reader.js";
import type { Findings } from "../wire.js";

const MAX_TEXT = 300;
const MAX_NOTED = 5000;
const MAX_PER_FRAME = 40;
const MAX_KEPT = 120;
/** Elements that change together with more of their kind than this are a list being drawn. They get half of the room. */
const CROWD = 5;

/** A list that opens and closes, or a field's own text, is no message. */
const isNoMessage = (element: Element): boolean =>
  attr(element, "aria-hidden") === "true" || /^(listbox|option|menu|tooltip|textbox|combobox|row)$/.test(roleOf(element));

function textNodesIn(element: Element): string[] {
  const texts: string[] = [];
  for (const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT); walker.nextNode(); )
    texts.push(squash(textContentOf(walker.currentNode)));
  return texts.filter(Boolean);
}

/** A toast is still faded out or off the screen in the first frame of its way in. */
function textComingIn(element: Element): string {
  const moves =
    element.getAnimations({ subtree: true }).length > 0 || closest(element, (each) => each.getAnimations().length > 0);
  return seenText(element, (sight) => sight === "seen" || !!moves);
}

const markupOf = (element: Element | undefined): string =>
  element ? `${tagOf(element)} ${attr(element, "role")} ${attr(element, "class")}` : "";

/** A message stands alone, so the rarest kinds of element come first. */
function byKind(elements: Set<Element>): Element[][] {
  const kinds = new Map<string, Element[]>();
  for (const element of elements) {
    const key = `${markupOf(parentOf(element))} ${markupOf(element)}`;
    const kind = kinds.get(key) ?? [];
    kinds.set(key, kind);
    kind.push(element);
  }
  return [...kinds.values()].sort((a, b) => a.length - b.length);
}

export class Flashes {
  readonly #touched = new Set<Element>();
  readonly #seen = new Map<string, { element: Element; parts: string[] }>();

  note(mutations: MutationRecord[]): void {
    const wasIdle = this.#touched.size === 0;
    for (const { type, target, addedNodes } of mutations) {
      for (const node of type === "childList" ? addedNodes : [target]) {
        const holder = isText(node) ? parentNodeOf(node) : node;
        if (!holder || !isElement(holder)) continue;
        if (this.#touched.size < MAX_NOTED || attr(holder, "role") === "alert") this.#touched.add(holder);
      }
    }
    // What is gone before the next frame was never seen.
    if (wasIdle && this.#touched.size > 0) requestAnimationFrame(() => this.#look());
  }

  #look(): void {
    const chosen = byKind(this.#touched).flatMap((kind) =>
      kind.slice(0, MAX_PER_FRAME).map((element) => ({ element, room: kind.length > CROWD ? MAX_KEPT / 2 : MAX_KEPT })),
    );
    for (const { element, room } of chosen.slice(0, MAX_PER_FRAME)) {
      if (this.#seen.size >= room || !isLive(element) || squash(textContentOf(element).slice(0, MAX_TEXT * 10)).length > MAX_TEXT)
        continue;
      const text = isVisible(element) && rectOf(element).h > 1 && !closest(element, isNoMessage) ? textComingIn(element) : "";
      if (text && !element.querySelector("[role=option]"))
        this.#seen.set(text, { element, parts: textNodesIn(element).filter((part) => text.includes(part)) });
    }
    this.#touched.clear();
    endPass();
  }

  gone(): Findings["flashes"] {
    const stillShows = (element: Element, text: string): boolean =>
      isLive(element) && isVisible(element) && textComingIn(element).includes(text);
    return [...this.#seen]
      .filter(([text, { element }]) => !stillShows(element, text))
      .map(([text, { parts }]) => ({ text, parts }));
  }
}

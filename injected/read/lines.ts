// Gathers the text of a walk into lines, and gives each to the item that it is in.
import { squash } from "../dom/nodes.js";
import { hasInk } from "../sight/sight.js";
import type { States } from "../wire.js";
import { type Item, textItem } from "./item.js";

export class Lines {
  #run = "";
  #item: Item | undefined;
  /** Cells begun since the last text. Empty ones keep their place, or the columns would shift. */
  #cells = 0;
  #keepsSpaces = false;
  #isUnseen = false;

  flush(): void {
    const holder = this.#item;
    if (holder && hasInk(this.#run)) {
      const text = this.#keepsSpaces ? this.#run.replace(/[^\S\t]|\u0085/g, " ").trimEnd() : squash(this.#run);
      const states: States = {};
      if (this.#keepsSpaces) states.preformatted = true;
      if (this.#isUnseen) states.unseen = true;
      holder.children.push(this.#keepsSpaces || this.#isUnseen ? textItem(holder, text, states) : text);
    }
    this.#run = "";
    this.#item = undefined;
    this.#cells = 0;
    this.#keepsSpaces = this.#isUnseen = false;
  }

  #enter(item: Item): void {
    if (this.#item !== item) this.flush();
    this.#item = item;
  }

  /** Unseen text gets a line of its own, so that its mark is on nothing else. */
  append(text: string, item: Item, isUnseen = false, keepsSpaces = false): void {
    this.#enter(item);
    if ((this.#cells > 0 || isUnseen !== this.#isUnseen) && hasInk(text)) {
      if (isUnseen !== this.#isUnseen && hasInk(this.#run)) this.flush();
      const startsRow = item.role === "row" && item.children.length === 0;
      this.#run += " | ".repeat(hasInk(this.#run) ? this.#cells : startsRow ? Math.max(0, this.#cells - 1) : 0);
      this.#cells = 0;
      this.#isUnseen = isUnseen;
      this.#item = item;
    }
    this.#run += text;
    this.#keepsSpaces ||= keepsSpaces;
  }

  space(): void {
    this.#run += " ";
  }

  addCells(count: number, item: Item): void {
    this.#enter(item);
    this.#cells += count;
  }
}

// Tells text that is being written, as an answer or a percentage is, from a clock and from a redraw of the same.
import { textContentOf } from "../dom/nodes.js";

const MAX_RECORDS = 50;
/** Digits that change more slowly than this are a clock's. */
const COUNTING_MS = 500;

const textOf = (nodes: Iterable<Node>): string => [...nodes].map(textContentOf).join("");
const withoutDigits = (text: string): string => text.replace(/\p{Nd}+/gu, "");

export class Writing {
  #countedAt = Number.NEGATIVE_INFINITY;

  goesOn(mutations: MutationRecord[], now: number): boolean {
    let [before, after] = ["", ""];
    for (const { type, target, oldValue, addedNodes, removedNodes } of mutations.slice(0, MAX_RECORDS)) {
      before += type === "characterData" ? oldValue : textOf(removedNodes);
      after += textOf(type === "characterData" ? [target] : addedNodes);
    }
    if (before === after) return false;
    if (withoutDigits(before) !== withoutDigits(after)) return true;
    const isCounting = now - this.#countedAt < COUNTING_MS;
    this.#countedAt = now;
    return isCounting;
  }
}

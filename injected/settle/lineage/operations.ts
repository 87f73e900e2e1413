// Tells apart the operations that share one address, as GraphQL's do, by their bodies. It touches no DOM.
import { keep } from "../../../lib/keep.js";

const MAX_ADDRESSES = 100;
const MAX_SHAPES = 50;
const MAX_TEXT = 500;

/** One round of a poll differs from the next only in its numbers and ids. */
const shapeOf = (text: string): string => text.slice(0, MAX_TEXT).replace(/[\w-]+/g, (word) => (/\d/.test(word) ? "0" : word));

interface Operation {
  inputAt: number;
  /** It was sent twice with no input in between. */
  repeats: boolean;
}

export class Operations {
  readonly #atAddress = new Map<string, Map<string, Operation>>();

  /** Notes a request. True where its address is polled, but not with a body like this one. */
  standsOut(url: string, body: string, inputAt: number): boolean {
    const [address, shape] = [shapeOf(url.split("?")[0] as string), shapeOf(body)];
    const known = keep(this.#atAddress, address, this.#atAddress.get(address) ?? new Map<string, Operation>(), MAX_ADDRESSES);
    const last = known.get(shape);
    const repeats = !!last && (last.repeats || last.inputAt === inputAt);
    keep(known, shape, { inputAt, repeats }, MAX_SHAPES);
    return !repeats && [...known.values()].some((each) => each.repeats);
  }
}

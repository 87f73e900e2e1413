// Sorts a tab's requests: one is background only where it is shown to be, and the rest are the action's.

import type { Protocol } from "devtools-protocol";
import type { RequestMark } from "../../injected/wire.js";
import { keep } from "../../lib/keep.js";
import { clipped } from "../../lib/ring.js";

const MAX_REMEMBERED = 500;
/** A request that begins this soon after its like has ended takes over from it. */
const AT_ONCE_MS = 50;
/** One that stayed open for this long before it was taken over from was a long poll. */
const LONG_POLL_MS = 1000;
const MARKS: RequestMark[] = ["sentByInput", "sentByEarlierWork"];

export interface Sending {
  method: string;
  url: string;
  stack: Pick<Protocol.Runtime.CallFrame, "functionName" | "lineNumber" | "columnNumber">[];
}

export interface Sorted {
  /** How many inputs had come before it. */
  readonly input: number;
  readonly isBackground: boolean;
  /** Its address is asked for again and again. */
  readonly repeats: boolean;
  readonly tookOver: boolean;
  readonly startedAt: number;
  endedAt?: number;
}

export class RequestSorter {
  inputs = 0;
  /** The last request to each address, and the last from each place in the code. */
  readonly #toAddress = new Map<string, Sorted>();
  readonly #fromCode = new Map<string, Sorted>();
  #inputAt = 0;

  noteInput(now: number): void {
    this.inputs++;
    this.#inputAt = now;
  }

  sort({ method, url, stack }: Sending, now: number): Sorted {
    const address = clipped(`${method} ${url.slice(0, 300).split("?")[0]?.replace(/\d+/g, "")}`, 300);
    const code = `${address} ${stack.slice(0, 12).map(({ lineNumber, columnNumber }) => `${lineNumber}:${columnNumber}`)}`;
    const mark = MARKS.find((each) => stack.some(({ functionName }) => functionName === each));
    const [last, like] = [this.#toAddress.get(address), this.#fromCode.get(code)];
    const repeats = !!last && (last.repeats || last.input === this.inputs || (last.endedAt ?? now) > this.#inputAt);
    const tookOver = like?.endedAt !== undefined && now - like.endedAt < AT_ONCE_MS;
    // Descent from earlier work is not enough, since an old timer may flush a queue that the action filled.
    const isBackground = mark ? mark === "sentByEarlierWork" && repeats : tookOver && this.#neverRested(like, now);
    const request = { input: this.inputs, isBackground, repeats, tookOver, startedAt: now };
    keep(this.#toAddress, address, request, MAX_REMEMBERED);
    keep(this.#fromCode, code, request, MAX_REMEMBERED);
    return request;
  }

  /** Of unknown descent, as in a worker, only a loop with no pause is let pass. Any other poll costs one request's time. */
  #neverRested(like: Sorted, now: number): boolean {
    const wasGoingOn = like.isBackground || (like.input < this.inputs && (like.endedAt ?? now) > this.#inputAt);
    return wasGoingOn && (like.tookOver || now - like.startedAt > LONG_POLL_MS);
  }
}

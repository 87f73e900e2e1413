// Channels that stay open: WebSockets, and event streams from before the input. Nothing marks the end of an answer on one.

/** An answer is over once the channel has been quiet for twice its longest pause, within these bounds. */
const QUIET_MS = { least: 400, most: 1000 };
const MAX_SHAPES = 50;

/** One heartbeat differs from the next only in its numbers. */
export const shapeOf = (text: string, isBinary = false): string =>
  isBinary ? `${text.length} bytes` : text.slice(0, 200).replace(/\d+/g, "0");

/** What has passed on a channel since an action's input. */
interface Turn {
  /** When it was opened or first sent on. */
  sentAt?: number;
  /** The page says that the action's work sent on it. */
  isAsked?: boolean;
  /** It was opened, or a worker sent on it, and by whose doing is not known. */
  isInDoubt?: boolean;
  /** When the last message came that was no heartbeat. */
  newsAt?: number;
  longestPause: number;
}

export interface Circumstances {
  isNewDocument: boolean;
  /** The action has made a request, whose outcome may be pushed. */
  hasRequested: boolean;
}

export class Channel {
  /** The shapes of the messages that pass with no action. */
  readonly #habits = new Set<string>();
  #turn: Turn | undefined;
  #lastNewsAt = Number.NEGATIVE_INFINITY;
  #wasQuiet = true;
  /** It has let a whole action go by unanswered, so its silence means nothing. */
  #isMute = false;

  /** The address is not known of one that opened while the network was not watched. */
  constructor(readonly url: string | undefined) {}

  beginTurn(now: number): void {
    this.#turn = { longestPause: 0 };
    this.#wasQuiet = now - this.#lastNewsAt > QUIET_MS.most;
  }

  endTurn(): void {
    if (this.isAsked) this.#isMute = this.#turn?.newsAt === undefined;
    this.#turn = undefined;
  }

  get isAsked(): boolean {
    return !!this.#turn?.isAsked;
  }

  #learn(shape: string): void {
    if (this.#habits.add(shape).size > MAX_SHAPES) this.#habits.delete(this.#habits.values().next().value as string);
  }

  opened(now: number): void {
    if (this.#turn) Object.assign(this.#turn, { sentAt: now, isInDoubt: true });
  }

  sent(now: number): void {
    if (this.#turn) this.#turn.sentAt ??= now;
  }

  sentByWorker(shape: string, now: number): void {
    if (!this.#turn) this.#learn(`sent ${shape}`);
    else if (!this.#habits.has(`sent ${shape}`)) this.#turn.isInDoubt = true;
    this.sent(now);
  }

  asked(): void {
    if (this.#turn?.sentAt !== undefined) this.#turn.isAsked = true;
  }

  received(shape: string, now: number): void {
    const turn = this.#turn;
    if (this.#habits.has(shape)) return;
    if (turn?.sentAt === undefined) this.#lastNewsAt = now;
    if (!turn) this.#learn(shape);
    else {
      turn.longestPause = Math.max(turn.longestPause, now - (turn.newsAt ?? turn.sentAt ?? now));
      turn.newsAt = now;
    }
  }

  /** For how much longer the action's answer may be coming. */
  busyMs(now: number, { isNewDocument, hasRequested }: Circumstances): number {
    if (!this.#turn) return 0;
    const { sentAt, newsAt, isAsked, isInDoubt, longestPause } = this.#turn;
    const left = (from: number | undefined, ms: number): number => (from === undefined ? 0 : Math.max(0, from + ms - now));
    // A new page's channels are its own life. It gets the time for a first answer.
    if (isNewDocument) return newsAt === undefined ? left(sentAt, QUIET_MS.least) : 0;
    if (isAsked && newsAt === undefined && !this.#isMute) return Number.POSITIVE_INFINITY;
    if (!isAsked && !isInDoubt && !(hasRequested && this.#wasQuiet && newsAt !== undefined)) return 0;
    return left(newsAt ?? sentAt, Math.min(QUIET_MS.most, Math.max(QUIET_MS.least, 2 * longestPause)));
  }
}

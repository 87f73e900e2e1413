import { type Hint, type HintPart, hintText } from "./hint.js";

const WAIT_LONGER = { raise: "waitMs" };

/** Programs rely on these codes, so none ever changes. A new kind takes the next free one. */
export const ERROR_KINDS = {
  ELEMENT_NOT_FOUND: [1001, true, "Use a ref from similarElements, or take a snapshot to see what is on the page."],
  AMBIGUOUS_TARGET: [1002, false, ["Pick one of the candidates by its ref, or ", { give: "nth" }, "."]],
  STALE_REF: [1003, false, "Take a new snapshot and use a ref from it."],
  ELEMENT_OBSCURED: [1004, true, "Close what covers the element or wait for it to go, then try again."],
  CLICK_MISSED: [1005, true, "The page changed under the pointer. Take a snapshot, then try again."],
  ELEMENT_HIDDEN: [1006, true, ["Reveal the element first (open its menu or section), or ", WAIT_LONGER, "."]],
  ELEMENT_DISABLED: [1007, true, ["Do what enables the element, such as filling required fields, or ", WAIT_LONGER, "."]],
  ELEMENT_MOVING: [1008, true, [WAIT_LONGER, " to let the animation end, or click at x and y."]],
  NOT_EDITABLE: [1009, false, "Pick an element that takes this kind of input."],
  OUTSIDE_VIEWPORT: [1010, false, "Scroll first, or use a ref or selector, which scrolls by itself."],
  OPTION_NOT_FOUND: [1011, false, "Pick one of the available options."],
  INVALID_VALUE: [1012, false, "Send a value that the field accepts."],
  INVALID_SELECTOR: [1013, false, ["Selectors are plain CSS. To look for text, use ", { method: "page.find" }, " with text."]],
  DIALOG_OPEN: [1014, true, ["Answer the dialog with ", { method: "dialog.answer" }, ", then go on."]],
  NAVIGATION_FAILED: [1015, true, "Check the URL and that its server is up."],
  URL_BLOCKED: [1016, false, "The gateway's operator decides this with --allow-domain, --block-domain and --allow-scheme."],
  EVALUATION_FAILED: [1017, false, "Fix the expression. Its result must be something that JSON can hold."],
  TAB_LEASED: [1018, true, ["Use another tab, or wait for the lease to end: ", { give: "waitMs", to: "tab.lease" }, "."]],
  TAB_NOT_FOUND: [
    1019,
    false,
    ["List the open tabs with ", { method: "tab.list" }, ", or get one with ", { method: "session.open" }, "."],
  ],
  TAB_CRASHED: [1020, false, "Navigate or reload to revive the tab."],
  SESSION_NOT_FOUND: [1021, false, ["Create the session with ", { method: "session.open" }, "."]],
  BROWSER_LOST: [1022, true, "The gateway is reconnecting. Look at the page before repeating input that may have arrived."],
  TIMEOUT: [
    1023,
    true,
    [{ raise: "timeoutMs" }, ", or look at the page. If it no longer answers, close the tab and open another."],
  ],
  CANCELLED: [1024, true, "Send the call again if it is still wanted."],
  FORBIDDEN: [1025, false, "Connect with a token that allows this."],
  LIMIT_EXCEEDED: [1026, false, ["Send less, or raise the limit. ", { method: "gateway.status" }, " lists the limits."]],
  UNSUPPORTED: [1027, false, "Use a browser that supports this, such as Chromium."],
  CDP_ERROR: [1028, false, "The browser refused the command; its reason is in the message."],
  NO_DIALOG: [1029, false, "There is nothing to answer. Go on."],
  NOT_FOUND: [1030, false, "It is unknown or has expired. Ask again for a current one."],
  PAGE_NAVIGATED: [1031, true, "Look at the page that is there now. If it keeps reloading itself, go to another."],
  PROFILE_IN_USE: [1032, true, "Join the session that holds the profile, or close it first."],
  EFFECT_MISSING: [1033, false, "The step's input was sent. Look at the page to see why it did something else."],
  APPROVAL_PENDING: [1034, true, ["Do not repeat the action. Wait for the answer with ", { method: "approval.wait" }, "."]],
  WRITE_DENIED: [1035, false, "The input was sent, but not its write. Do not try another way: tell the user."],
  SCRIPT_FAILED: [1036, false, "Fix the script at that line. The steps that ran are not undone."],
} as const satisfies Record<string, readonly [code: number, retryable: boolean, hint: Hint]>;

/** The JSON-RPC specification's own errors, and the client's one, named so that callers can treat all failures alike. */
const STANDARD_KINDS = {
  PARSE_ERROR: [-32700, "Send valid JSON."],
  INVALID_REQUEST: [-32600, 'Send {"jsonrpc": "2.0", "id": 1, "method": "...", "params": {...}}.'],
  METHOD_NOT_FOUND: [-32601, [{ method: "rpc.discover" }, " lists the methods."]],
  INVALID_PARAMS: [-32602, ["For the params, see ", { method: "rpc.discover" }, "."]],
  INTERNAL_ERROR: [-32603, "This is a fault in the gateway; its log has the details."],
  DISCONNECTED: [-32000, 'Start a gateway with "tabwire serve", or set TABWIRE_URL and TABWIRE_TOKEN.'],
} as const;

export type ProtocolErrorKind = keyof typeof ERROR_KINDS;
export type ErrorKind = ProtocolErrorKind | keyof typeof STANDARD_KINDS;
export type InputSent = "no" | "maybe" | "yes";

/** What an action that settles tells of the page. */
export interface Happenings {
  changes?: string;
  meanwhile?: string;
  flashed?: string[];
  visual?: true;
  settled?: false;
  pending?: { request?: string; method: string; url: string }[];
}

/** A failed action with `settle`, whose input was or may have been sent, also tells what happened. */
export interface ErrorData extends Happenings {
  kind: ErrorKind;
  retryable: boolean;
  hint: string;
  /** The hint as data, where it names a method or a param. */
  hintParts?: readonly HintPart[];
  inputSent?: InputSent;
  /** For a call made of steps: whether one pressed a button or Enter. With "no", running it again is safe. */
  committed?: InputSent;
  diagnostics?: Record<string, unknown>;
  /** Set by `tab.run`: the step that failed, and the results of those before it. */
  step?: number;
  results?: unknown[];
  /** Set by `tab.replay`: what the step's target may have meant, and whether that step itself sent input. */
  candidates?: unknown[];
  stepInputSent?: InputSent;
  /** Set by `tab.script`: the line of its source, from 1, and what it had logged. */
  line?: number;
  logs?: string[];
  /** With `summary`: how each step ended. */
  steps?: object[];
}

export interface WireError {
  code: number;
  message: string;
  data: ErrorData;
}

type KindFacts = { code: number; retryable: boolean; hint: Hint };

export const KIND_FACTS = Object.fromEntries([
  ...Object.entries(ERROR_KINDS).map(([kind, [code, retryable, hint]]) => [kind, { code, retryable, hint }]),
  ...Object.entries(STANDARD_KINDS).map(([kind, [code, hint]]) => [kind, { code, retryable: false, hint }]),
]) as Record<ErrorKind, KindFacts>;

type GivenData = Partial<Omit<ErrorData, "hint">> & { hint?: Hint };

export class TabwireError extends Error {
  override readonly name = "TabwireError";
  readonly kind: ErrorKind;
  readonly code: number;
  readonly data: ErrorData;

  constructor(kind: ErrorKind, message: string, data: GivenData = {}) {
    super(message);
    // A newer gateway may send a client a kind that it does not know.
    const facts = KIND_FACTS[kind] ?? KIND_FACTS.INTERNAL_ERROR;
    this.kind = kind;
    this.code = facts.code;
    const hint = data.hintParts ?? data.hint ?? facts.hint;
    const hintParts = typeof hint !== "string" && hint.some((part) => typeof part !== "string") ? hint : undefined;
    this.data = { ...data, kind, retryable: data.retryable ?? facts.retryable, hint: hintText(hint), hintParts };
  }

  get hintParts(): readonly HintPart[] {
    return this.data.hintParts ?? [this.data.hint];
  }

  with(data: GivenData): TabwireError {
    return new TabwireError(this.kind, this.message, { ...this.data, ...("hint" in data && { hintParts: undefined }), ...data });
  }

  toJSON(): WireError {
    return { code: this.code, message: this.message, data: this.data };
  }
}

export function isKind(error: unknown, ...kinds: ErrorKind[]): error is TabwireError {
  return error instanceof TabwireError && kinds.includes(error.kind);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A URL without the user name and password that it may carry. */
export const withoutLogin = (url: string): string =>
  url.includes("@") ? url.replace(/^(\s*\w+:\/\/)[^/?#]*@|^[^\s/?#@:]+:[^\s/?#@]+@(?<!^mailto:.*)/, "$1") : url;

/** Quotes a caller's text in a message, cut short so that a huge input does not come back whole. */
export function quoted(written: string): string {
  const text = withoutLogin(written);
  return JSON.stringify(text.length > 120 ? `${text.slice(0, 120)}…` : text);
}

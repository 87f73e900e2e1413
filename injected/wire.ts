// The types that cross between the gateway and the page. Free of DOM types, so that both sides can import them.
// A numeric `ref` here is local to one document; the gateway translates it.
import type { ProtocolErrorKind } from "../rpc/errors.js";
import type { Locator } from "../rpc/flow/format.js";
import type { Compound, Hit, Match, MatchLevel, Picker, Point, Rect, RefMatch, Suggestion, Upload } from "../rpc/shapes.js";

export interface PageTarget {
  ref?: number;
  selector?: string;
  nth?: number;
  minMatch?: MatchLevel;
  client?: string;
}

export interface ObstacleReport {
  kind: ProtocolErrorKind;
  message: string;
  /** It may clear if the caller waits. Its diagnostics are then worked out only on request. */
  transient: boolean;
  hint?: string;
  inputSent?: "yes";
  diagnostics?: Record<string, unknown>;
}

export interface PageRequest {
  method: string;
  /** Where the gateway can take the reply through the binding. */
  id?: number;
  args: unknown[];
  /** Without it, a transient obstacle comes with no diagnostics, which are costly. */
  explain: boolean;
  /** For a step: the id of its action. */
  action?: number;
  /** The page takes it for a person's doing, which copying needs. */
  userGesture?: boolean;
}

export type Reply<T> = { value: T } | { obstacle: ObstacleReport };
export type Matched<T> = T & { match?: RefMatch };

/** Where a child frame's text goes. */
export interface FrameSlot {
  frame: string | undefined;
  label: string;
  depth: number;
  clip?: Rect;
}

export interface SnapshotOptions {
  target?: PageTarget;
  interactive?: boolean;
  viewport?: boolean;
  clip?: Rect;
  client?: string;
  /** Only its difference from another will be shown. */
  forChanges?: boolean;
  depth: number;
}

export interface SnapshotPart {
  title: string;
  stamp: string;
  parts: (string | FrameSlot)[];
  compounds: { ref: number; compound: Compound }[];
}

export type Gesture = "click" | "tap" | "hover" | "grab";
export type Alignment = "center" | "end" | "start";
/** What the element must be able to take. Checked before anything is scrolled or sent. */
export type Purpose = "pointer" | "look" | "fill" | "keys" | "select" | "check";

export interface AimOptions {
  purpose: Purpose;
  /** In a child frame the parents have a say, so several points are offered and the gateway picks the scrolling. */
  inFrame?: boolean;
  align?: Alignment;
  /** The point is given, and the target must be there. */
  at?: Point;
  guard?: GuardOptions;
}

export interface Aim {
  points: Point[];
  hit: Hit;
  match: RefMatch;
  scrolled: boolean;
  /** A javascript: link, which runs in a later task than its click. */
  runsLater: boolean;
}

export interface GuardOptions {
  id: number;
  gesture: Gesture;
  presses: number;
  /**
   * Where it can, the guard reports a click only once the page has handled it, so that any navigation which it began is
   * known first. With "end", the action ends there too. Either saves a round trip.
   */
  whenHandled?: "report" | "end";
}

export interface Verdict {
  id: number;
  outcome: "unseen" | "pressed" | "hit" | "missed";
  /** With a hit that has been handled: whether the window is closing. */
  isClosing?: boolean;
}

export type Report = Verdict | "download" | "filePicker";

export type Box = { ref: number; rect: Rect };

/** Real input that a routine asks for. With `partial`, more must follow before the action has done its job. */
export type InputRequest = { partial?: boolean } & (
  | { insert: string }
  | { type: string }
  | { press: string[] }
  | { click: { ref: number }; isControl?: boolean; additive?: boolean; mayGo?: boolean }
);

/** With `failed`, the routine has cleaned up after input that could not be sent. */
export type Progress<Routine, T> = { result: T } | { routine: Routine; input: InputRequest } | { failed: true };

export interface ClipboardContent {
  text: string;
  html?: string;
}

/** With `spoiled`, something else was copied in between, and the paste was cancelled. */
export type PasteOutcome = "pasted" | "spoiled" | "unseen";

export interface TableOptions {
  maxRows: number;
  /** How long it may scroll for more rows. */
  scrollMs?: number;
}

export interface Table {
  columns: string[];
  rows: string[][];
  total?: number;
  complete: boolean;
}

export interface ScrollState {
  position: Point;
  atEnd: boolean;
}

/** How a document came to rest: with nothing to wait for, after some work, or not at all. */
export type Rest = "calm" | "stirred" | "restless";

export interface RestOptions {
  capMs: number;
  /** Wait only if something has already happened in the document. */
  ifStirred: boolean;
  /** How long ago the input was handled, where nothing has come from the network since. That time counts as calm. */
  sinceInputMs: number;
}

export interface Findings {
  /** Texts that were shown and no longer are, each with the text nodes that it was made of. */
  flashes: { text: string; parts: string[] }[];
  visual: boolean;
}

/** What the page script can ask the timers' watcher in the page's own world. */
export type TimerQuestion = "installed" | "input" | "pending" | "inOldLoop" | "inNewLoop";

/** What an action is aimed at: an element, a point, or whatever has the focus. */
export type Subject = PageTarget | Point | "focus";

export interface Identified {
  /** With no record, which is made from `records`. */
  locator: Locator;
  /** The names of its records, innermost first. One that is not `needed` is still of use where a variable is in it. */
  records: { kind: string; texts: string[]; needed: boolean }[];
  /** The same for the same node. */
  node: number;
  rowTexts: string[];
  ambiguous: boolean;
  /** A click anywhere on it does the same. */
  isControl: boolean;
  offset?: Point;
  isPassword: boolean;
  /** Its document has a password field. */
  hasPasswords: boolean;
}

/** The calls that keep nothing between one and the next. */
export interface PageApi {
  countNodes(): number;
  snapshot(options: SnapshotOptions): Matched<SnapshotPart>;
  /** The same as a snapshot's while the page cannot have changed. */
  stamp(): string;
  markdown(target?: PageTarget): Matched<{ parts: (string | FrameSlot)[] }>;
  find(query: { selector?: string; text?: string; role?: string; limit: number; client?: string }): {
    total: number;
    matches: Match[];
  };
  get(target: PageTarget, what: string, budget: { maxDepth: number; maxNodes: number }): Matched<{ value: unknown }>;
  shows(query: { selector?: string; text?: string }): boolean;
  box(target: PageTarget): Matched<{ rect: Rect }>;
  scrollBack(): void;
  boxes(onScreenOnly: boolean): Box[];
  annotate(image: string, mimeType: string, boxes: { label: string; rect: Rect }[]): Promise<string>;
  thumbnail(jpeg: string, width: number): Promise<string>;
  /** All that a picture of the document could show as text. */
  legibleText(): string;
  /** What its password fields hold, and whether one shows that in clear. Only to keep it out of a trace. */
  passwords(): { values: string[]; isRevealed: boolean };
  identify(subject: Subject): Identified | undefined;
  fitting(locator: Locator): { total: number; fitting: (Suggestion & { focused: boolean })[] };
  nearlyFitting(locator: Locator): Suggestion[];
  /** Undefined where the element does not show at that point. */
  pointOn(target: PageTarget, offset: Point): Point | undefined;
  /** What a press at a point, or a key on the focused control, would open. */
  takePicker(input: Point | string): Picker | undefined;
  frameTraits(frame: string): { title: string; record: string[] };
  /** Throws the obstacle with this page's viewport and scroll position. */
  refuse(kind: ProtocolErrorKind, message: string, diagnostics: Record<string, unknown>): never;
  /** The viewport, placed in the document. */
  view(): Rect & { pixelRatio: number };
  showsFrame(frame: string): boolean;
  frames(count: number): Promise<void>;
  hasFocus(): boolean;
  describePoint(point: Point): { hit?: Hit; frame?: string; inner?: Point };
  pointsOutOfFrame(frame: string, points: Point[]): Point[];
  pointIntoFrame(frame: string, point: Point): Point;
  /** Returns whether the window is closing. */
  endAction(action: number, succeeded?: boolean): boolean;
}

/** What the steps of an action keep in the page. There each is an object, and the gateway gets a handle to it. */
export type StateKind = "action" | "target" | "guard" | "routine" | "toggle" | "paste" | "fileInput" | "drag" | "scroller";
export type Handle<Kind extends StateKind> = { handle: number; kind: Kind };

/** The steps of an action. Each takes what an earlier one returned, so they cannot be called out of order. */
export interface Steps<S extends Record<StateKind, unknown>> {
  /** Starts following what the document does. The channel is the way to its timers. */
  watch(action: S["action"], channel: string): void;
  rest(action: S["action"], channel: string, options: RestOptions): Promise<Rest>;
  findings(action: S["action"]): Findings;

  aim(action: S["action"], target: PageTarget, options: AimOptions): Promise<Aim & { target: S["target"]; guard?: S["guard"] }>;
  /** A point on what holds a hidden element, since the pointer there may bring it out. */
  pointToReveal(action: S["action"], target: PageTarget): Point | undefined;
  /** Carries a child frame's points into this document, keeping those where the frame is on top. */
  reachFrame(action: S["action"], frame: string, points: Point[]): Point[];
  arm(target: S["target"], options: GuardOptions): S["guard"];
  shield(action: S["action"], options: GuardOptions): S["guard"];
  disarm(guard: S["guard"]): Promise<Verdict["outcome"]>;
  refuseUnseen(target: S["target"], message: string, diagnostics: { targetSelector?: string; clickedPoint: Point }): never;

  watchDrag(action: S["action"]): S["drag"];
  requirePressHeld(drag: S["drag"]): void;
  aimDrop(drag: S["drag"], target: PageTarget): { target: S["target"]; point: Point; scrolled: boolean };
  /** How far the pointer must move on for the drop target's list to take the item. */
  dropShift(drag: S["drag"]): Promise<Point>;
  confirmDrop(drag: S["drag"], target: S["target"], isHtml5: boolean): Promise<void>;

  /** For keys with no target, which go to whatever has the focus. */
  beforeKeys(action: S["action"], client: string): void;
  focus(target: S["target"], forText: boolean): Promise<void>;
  /** Readies the target, or else what has the focus, for a secret. Returns the origin of its document. */
  guardSecret(action: S["action"], target?: S["target"]): string;
  /** Throws unless keys would still go to that field or its document. */
  requireFocus(action: S["action"]): void;
  fill(target: S["target"], value: string): Promise<Progress<S["routine"], { value?: string }>>;
  select(target: S["target"], options: string[], waitMs: number): Promise<Progress<S["routine"], string[]>>;
  resume(routine: S["routine"], inputFailed: boolean): Promise<Progress<S["routine"], unknown>>;
  beginCheck(target: S["target"], checked: boolean): { toggle: S["toggle"]; state: boolean | "mixed" | undefined };
  isChecked(toggle: S["toggle"]): boolean | "mixed" | undefined;
  confirmChecked(toggle: S["toggle"], checked: boolean): void;
  /** Leaves `input` out where the target is no file input. */
  findFileInput(action: S["action"], target: PageTarget): Matched<{ input?: S["fileInput"] }>;
  /** The input whose chooser a click opened, which the gateway has handed over. */
  chooserInput(action: S["action"]): S["fileInput"];
  setFiles(input: S["fileInput"], files: Upload[]): string[];
  /** Stands in for showOpenFilePicker until the action ends. */
  watchFilePicker(action: S["action"], channel: string): void;
  pickFiles(target: S["target"], channel: string, files: Upload[]): string[];
  dropFiles(target: S["target"], files: Upload[]): Promise<string[]>;

  /** Puts the content on the browser's clipboard. Undefined where the browser does not let it, as in a password field. */
  loadClipboard(action: S["action"], channel: string, content: ClipboardContent): S["paste"] | undefined;
  pasteOutcome(paste: S["paste"]): PasteOutcome;

  table(action: S["action"], target: PageTarget | undefined, options: TableOptions): Promise<Matched<Table>>;

  scroll(
    action: S["action"],
    target: PageTarget | undefined,
    dx?: number,
    dy?: number,
  ): Matched<{ scroller?: S["scroller"]; frame?: string }>;
  beforeWheel(action: S["action"], over: Point | S["target"]): S["scroller"];
  afterWheel(scroller: S["scroller"]): Promise<void>;
  scrollState(scroller: S["scroller"], dx: number, dy: number): ScrollState;
}

export type ActionSteps = Steps<{ [Kind in StateKind]: Handle<Kind> }>;

/** Whether an element listens for the click itself, or only for the press or release. */
export type Listening = "click" | "press";

/** Nodes that only CDP can find, handed to the page's isolated world. */
export type Adoption = { listening: Listening | null } | "closedRoots" | { chooserOf: number } | { frame: string };

import type { Hint } from "../../rpc/hint.js";
import type { DropPosition, Hit, Point, RefMatch, Upload } from "../../rpc/shapes.js";
import type { Table, TableOptions } from "./reading.js";
import type { Matched, PageTarget } from "./request.js";
import type { Findings, Rest, RestOptions } from "./settling.js";

export type Gesture = "click" | "tap" | "hover" | "grab";
export type Alignment = "center" | "end" | "start";
/** What the element must be able to take. Checked before anything is scrolled or sent. */
export type Purpose = "pointer" | "look" | "fill" | "keys" | "select" | "open" | "check";

export interface AimOptions {
  purpose: Purpose;
  /** In a child frame the parents have a say, so several points are offered and the gateway picks the scrolling. */
  inFrame?: boolean;
  align?: Alignment;
  /** The point is given, and the target must be there. */
  at?: Point;
  guard?: GuardOptions;
  /** What `fill` is to set. A date or a colour may be for a control that takes no text. */
  value?: string;
}

export interface Aim {
  points: Point[];
  hit: Hit;
  match: RefMatch;
  scrolled: boolean;
  /** A javascript: link, which runs in a later task than its click. */
  runsLater: boolean;
  /** A press there takes the focus from a field, which may then grow or shrink and move the element. */
  leavesField: boolean;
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

export interface GuardReport {
  id: number;
  outcome: "unseen" | "pressed" | "hit" | "missed";
  /** With a hit that has been handled: whether the window is closing. */
  isClosing?: boolean;
}

/** What an engine cannot do or has left undone, as a sentence, and what to do instead. */
export interface Lacked {
  message: string;
  hint: Hint;
}

/** What happened on a WebSocket, for an engine that does not say. */
export interface SocketNews {
  event: "FrameSent" | "FrameReceived" | "Closed";
  id: string;
  text: string;
}

export type Report = GuardReport | "download" | "filePicker" | { lacked: Lacked };

/** Real input that a routine asks for. With `partial`, more must follow before the action has done its job. */
export type InputRequest = { partial?: boolean } & (
  | { insert: string }
  | { type: string }
  | { press: string[] }
  | { drag: { ref: number }; offset: Point }
  /** With `mayMiss`, a miss is no failure: the routine is told, and sees for itself what the page did. */
  | { click: { ref: number }; purpose?: Purpose; additive?: boolean; mayMiss?: boolean }
);

export type InputOutcome = "sent" | "missed" | "failed";

/** What a verb read back from its control, and whether that proves the outcome. */
export interface Conclusion<Facts = object> {
  facts: Facts;
  isProven: boolean;
}

export interface SelectOptions {
  options: string[];
  create?: boolean;
  byLabel?: boolean;
  waitMs: number;
}

/** With `failed`, the routine has cleaned up after input that could not be sent. */
export type Progress<Routine, T> = { result: T } | { routine: Routine; input: InputRequest } | { failed: true };

export interface ClipboardContent {
  text: string;
  html?: string;
}

/** With `spoiled`, something else was copied in between, and the paste was cancelled. */
export type PasteOutcome = "pasted" | "spoiled" | "unseen";

export interface ScrollState {
  position: Point;
  atEnd: boolean;
}

/** What the steps of an action keep in the page. There each is an object, and the gateway gets a handle to it. */
export type StateKind = "action" | "target" | "guard" | "routine" | "paste" | "fileInput" | "drag" | "scroller";
export type Handle<Kind extends StateKind> = { handle: number; kind: Kind };

/** The steps of an action. Each takes what an earlier one returned, so they cannot be called out of order. */
export interface Steps<S extends Record<StateKind, unknown>> {
  /** Starts following what the document does. The channel is the way to its timers. */
  watch(action: S["action"], channel: string): void;
  rest(action: S["action"], channel: string, options: RestOptions): Promise<Rest>;
  findings(action: S["action"]): Findings;
  /** Reads the control once more, after the page has settled. Undefined where the first reading stands. */
  readAgain(action: S["action"]): Conclusion | undefined;

  aim(action: S["action"], target: PageTarget, options: AimOptions): Promise<Aim & { target: S["target"]; guard?: S["guard"] }>;
  /** A point on what holds a hidden element, since the pointer there may bring it out. */
  pointToReveal(action: S["action"], target: PageTarget): Point | undefined;
  /** Carries a child frame's points into this document, keeping those where the frame is on top. */
  reachFrame(action: S["action"], frame: string, points: Point[]): Point[];
  arm(target: S["target"], options: GuardOptions): S["guard"];
  shield(action: S["action"], options: GuardOptions): S["guard"];
  /** How far the pressed element has moved since it was aimed at, where the pointer is no longer on it. */
  shiftSincePress(guard: S["guard"]): Point;
  disarm(guard: S["guard"]): Promise<GuardReport["outcome"]>;
  refuseUnseen(target: S["target"], message: string, diagnostics: { targetSelector?: string; clickedPoint: Point }): never;

  watchDrag(action: S["action"], source?: PageTarget, goal?: S["target"]): S["drag"];
  requirePressHeld(drag: S["drag"]): void;
  aimDrop(
    drag: S["drag"],
    target: S["target"] | PageTarget,
    position: DropPosition | undefined,
    isHtml5: boolean,
  ): { target: S["target"]; point: Point; scrolled: boolean };
  /** How far the pointer must move on for the drop target's list to take the item. */
  dropShift(drag: S["drag"]): Promise<Point>;
  confirmDrop(drag: S["drag"], target: S["target"], isHtml5: boolean, waitMs: number): Promise<Conclusion>;
  /** For a drag that ends at a point. */
  confirmMove(drag: S["drag"], by: Point): Promise<Conclusion>;

  /** For keys with no target, which go to whatever has the focus. */
  beforeKeys(action: S["action"], client: string): void;
  focus(target: S["target"], forText: boolean): Promise<void>;
  /** Readies the target, or else what has the focus, for a secret. Returns the origin of its document. */
  guardSecret(action: S["action"], target?: S["target"]): string;
  /** Throws unless keys would still go to that field or its document. */
  requireFocus(action: S["action"]): void;
  fill(target: S["target"], value: string): Promise<Progress<S["routine"], Conclusion<{ value?: string }>>>;
  select(target: S["target"], options: SelectOptions): Promise<Progress<S["routine"], Conclusion<{ selected?: string[] }>>>;
  selectText(target: S["target"], text: string, nth?: number): Promise<Progress<S["routine"], Conclusion<{ selected?: string }>>>;
  check(
    target: S["target"],
    checked: boolean,
    how: { waitMs: number; byKey: boolean },
  ): Promise<Progress<S["routine"], Conclusion<{ checked?: boolean }>>>;
  /** The control, if it is one that no pointer could reach and the keyboard can. */
  keyboardOnly(action: S["action"], target: PageTarget, purpose: Purpose): Matched<{ target?: S["target"]; hit?: Hit }>;
  activate(target: S["target"]): Promise<Progress<S["routine"], void>>;
  resume(routine: S["routine"], outcome: InputOutcome): Promise<Progress<S["routine"], unknown>>;
  /** Leaves `input` out where the target is no file input. */
  findFileInput(action: S["action"], target: PageTarget): Matched<{ input?: S["fileInput"] }>;
  /** The input whose chooser a click opened, which the gateway has handed over. */
  chooserInput(action: S["action"]): S["fileInput"];
  setFiles(input: S["fileInput"], channel: string, files: Upload[]): Promise<Conclusion<{ files: string[] }>>;
  /** Stands in for showOpenFilePicker until the action ends. */
  watchFilePicker(action: S["action"], channel: string): void;
  pickFiles(target: S["target"], channel: string, files: Upload[]): Promise<Conclusion<{ files: string[] }>>;
  dropFiles(target: S["target"], files: Upload[]): Promise<Conclusion<{ files: string[] }>>;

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
  scrollToText(
    action: S["action"],
    target: PageTarget | undefined,
    text: string,
    limitMs: number,
  ): Promise<Matched<Conclusion<ScrollState>>>;
  beforeWheel(action: S["action"], over: Point | S["target"]): S["scroller"];
  afterWheel(scroller: S["scroller"]): Promise<void>;
  scrollState(scroller: S["scroller"], dx: number, dy: number): ScrollState;
}

export type ActionSteps = Steps<{ [Kind in StateKind]: Handle<Kind> }>;

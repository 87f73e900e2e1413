// The types that cross between the gateway and the page. Free of DOM types, so that both sides can import them.
// A numeric `ref` here is local to one document; the gateway translates it.
import type { ProtocolErrorKind } from "../rpc/errors.js";
import type { Compound, Hit, Match, MatchLevel, Point, Rect, Upload } from "../rpc/shapes.js";

export interface PageTarget {
  ref?: number;
  selector?: string;
  nth?: number;
  minMatch?: MatchLevel;
}

export interface ObstacleReport {
  kind: ProtocolErrorKind;
  message: string;
  /** It may clear if the caller waits. Its diagnostics are then worked out only on request. */
  passing: boolean;
  hint?: string;
  inputSent?: "yes";
  diagnostics?: Record<string, unknown>;
}

export type Reply<T> = { value: T } | { obstacle: ObstacleReport };
export type Matched<T> = T & { matchLevel?: MatchLevel };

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
  hideFocus?: boolean;
  depth: number;
}

export interface SnapshotPart {
  title: string;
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
  matchLevel?: MatchLevel;
  scrolled: boolean;
  /** A javascript: link, which runs in a later task than its click. */
  runsLater: boolean;
}

export interface GuardOptions {
  id: number;
  gesture: Gesture;
  presses: number;
}

export interface Verdict {
  id: number;
  outcome: "unseen" | "pressed" | "hit" | "missed";
}

export type Report = Verdict | "download";

/** Either the page has set the value, or the gateway must now insert it as real input. */
export type FillPlan = { method: "insert" | "done"; value: string };
export type Box = { ref: number; rect: Rect };

export interface ListboxProgress {
  opened: boolean;
  filtered: boolean;
  /** Options clicked so far, by label. */
  clicked: string[];
}

/** Click the control to open it, type to narrow it, click an option, or stop. */
export type ListboxStep =
  | "open"
  | "done"
  | { filter: string; field: { ref: number }; before: string }
  | { option: { ref: number }; label: string; additive: boolean };

export interface ScrollState {
  position: Point;
  atEnd: boolean;
}

export interface PageApi {
  countNodes(): number;
  snapshot(options: SnapshotOptions): Matched<SnapshotPart>;
  markdown(target?: PageTarget): Matched<{ parts: (string | FrameSlot)[] }>;
  find(query: { selector?: string; text?: string; role?: string; limit: number }): { total: number; matches: Match[] };
  get(target: PageTarget, what: string, budget: { maxDepth: number; maxNodes: number }): Matched<{ value: unknown }>;
  shows(query: { selector?: string; text?: string }): boolean;
  box(target: PageTarget): Matched<{ rect: Rect }>;
  scrollBack(): void;
  boxes(onScreenOnly: boolean): Box[];
  annotate(image: string, mimeType: string, boxes: { label: string; rect: Rect }[]): Promise<string>;
  /** Throws the obstacle with this page's viewport and scroll position. */
  refuse(kind: ProtocolErrorKind, message: string, diagnostics: Record<string, unknown>): never;
  /** The viewport, placed in the document. */
  view(): Rect & { pixelRatio: number };
  showsFrame(frame: string): boolean;
  frames(count: number): Promise<void>;

  aim(target: PageTarget, options: AimOptions): Promise<Aim>;
  aimDrop(target: PageTarget): { point: Point; scrolled: boolean };
  confirmDrop(): void;
  refuseUnseen(message: string, diagnostics: { targetSelector?: string; clickedPoint: Point }): never;
  describePoint(point: Point): { hit?: Hit; frame?: string; inner?: Point };
  pointsThroughFrame(frame: string, points: Point[], hitTest: boolean): Point[];
  pointIntoFrame(frame: string, point: Point): Point;
  arm(options: GuardOptions): void;
  shield(options: GuardOptions): void;
  disarm(id: number): Promise<Verdict["outcome"]>;
  watchDrag(): void;
  dragState(): { started: boolean };

  focus(forText: boolean): void;
  beginFill(value: string): Promise<FillPlan>;
  confirmFill(value: string): Promise<{ value?: string }>;
  endFill(): void;
  /** Undefined for an ARIA control, which is then worked step by step. */
  selectNative(options: string[]): Promise<string[] | undefined>;
  listboxStep(options: string[], progress: ListboxProgress): Promise<ListboxStep>;
  confirmListbox(options: string[], clicked: string[]): string[];
  beginCheck(checked: boolean): boolean | "mixed" | undefined;
  isChecked(): boolean | "mixed" | undefined;
  confirmChecked(checked: boolean): void;
  holdFileInput(target: PageTarget): Matched<{ direct: boolean }>;
  setFiles(files: Upload[]): string[];
  scroll(target: PageTarget | undefined, dx?: number, dy?: number): Matched<{ state?: ScrollState; frame?: string }>;
  beforeWheel(point: Point | undefined): void;
  afterWheel(dx: number, dy: number): Promise<ScrollState>;
  quiet(capMs: number): Promise<boolean>;
}

/** Whether an element listens for the click itself, or only for the press or release. */
export type Listening = "click" | "press";

/** Nodes that only CDP can find, handed to the page's isolated world. */
export type Adoption = { listening: Listening | null } | "closedRoots" | "fileInput" | { frame: string };

import type { HiddenText } from "../../lib/redaction/hidden-text.js";
import type { ProtocolErrorKind } from "../../rpc/errors.js";
import type { Locator } from "../../rpc/flow.js";
import type { FindTarget, Hit, Picker, Point, Rect, RefMatch, Suggestion } from "../../rpc/shapes.js";
import type { Identified, Subject } from "./identity.js";
import type { Box, ReadingApi, SnapshotOptions, SnapshotPart } from "./reading.js";
import type { Matched, PageTarget, Watched } from "./request.js";

export interface KnownSecret {
  value: string;
  /** It was typed into a password field, and not entered by name. */
  isPassword: boolean;
}

export interface SecretEdit {
  origin: string;
  value: string;
  /** The field's last value, where that was only on the way to this one, as "hunte" is to "hunter". */
  supersedes?: string;
  /** It is a one-time code, and no password. */
  isCode?: boolean;
}

/** The calls that keep nothing between one and the next. */
export interface PageApi extends ReadingApi {
  /** Takes in the listeners and shadow roots that the page has made since the last time. */
  catchUp(): Watched;
  countNodes(): number;
  snapshot(options: SnapshotOptions): Matched<SnapshotPart>;
  /** The same as a snapshot's while the page cannot have changed. */
  stamp(): string;
  get(target: PageTarget, what: string, budget: { maxDepth: number; maxNodes: number }): Matched<{ value: unknown }>;
  box(target: PageTarget, mayScroll: boolean): Matched<{ rect: Rect }>;
  /** The text of its row or card. */
  recordOf(target: PageTarget): string | undefined;
  scrollBack(): void;
  boxes(onScreenOnly: boolean): Box[];
  annotate(image: string, mimeType: string, boxes: { label: string; rect: Rect }[]): Promise<string>;
  thumbnail(jpeg: string, width: number): Promise<string>;
  /** All that a picture of the document could show as text. */
  legibleText(): string;
  /** Does nothing in a document of another origin. */
  knowSecrets(origin: string, secrets: KnownSecret[]): void;
  /** The document's texts and attributes: all, or those that it did not have when last asked. */
  newTexts(all: boolean): { origin: string; texts: string[] };
  /** From now on a caller's text is compared with the document's as redacted. Does nothing in a document of another origin. */
  hide(origin: string, secrets: HiddenText[]): void;
  /** Makes sure that no field draws a password or a secret. */
  maskFields(): void;
  /** What its password fields hold, and whether one shows that in clear. Only to keep it out of a trace. */
  passwords(): { values: string[]; isRevealed: boolean };
  identify(subject: Subject): Identified | undefined;
  fitting(locator: Locator, limit: number): { total: number; fitting: (Suggestion & { focused: boolean; texts: string[] })[] };
  /** With the verdict on the nearest. */
  nearlyFitting(locator: Locator): { candidates: Suggestion[] } & Pick<RefMatch, "rule" | "drift">;
  /** Undefined where the element does not show at that point. */
  described(find: FindTarget, limit: number): { total: number; candidates: Suggestion[] };
  pointOn(target: PageTarget, offset: Point): Point | undefined;
  /** What a press at a point, or a key on the focused control, would open. */
  takePicker(input: Point | string): Picker | undefined;
  describeFrame(frame: string): { title: string; record: string[] };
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

import * as v from "valibot";
import { coordinate, described, integer, name, optional } from "./define.js";
import { heldWrite, write } from "./writes.js";

export const tab = described(v.string(), "The tab's id.");
export const session = described(name, "The session's name.");
export const frame = optional(v.string(), "A frame from page.frames. Default: the top one.");
export const ref = integer(1, Number.MAX_SAFE_INTEGER);

export const point = v.strictObject({ x: coordinate, y: coordinate });
export type Point = v.InferOutput<typeof point>;

export const rect = v.object({ x: v.number(), y: v.number(), w: v.number(), h: v.number() });
export type Rect = v.InferOutput<typeof rect>;

const matchLevel = v.picklist(["exact", "stable", "reidentified"]);
export type MatchLevel = v.InferOutput<typeof matchLevel>;

const drift = v.object({ from: v.string(), to: v.string() });
export type Drift = v.InferOutput<typeof drift>;

/** How well a ref fitted, in the result of any call that took one. */
/** docs/identity.md has each. The first six explain a change, and the others are what a stale ref has broken. */
const identityRule = v.picklist([
  "applicationSaysSo",
  "numberTicked",
  "textCameOrWent",
  "ownDoing",
  "newRouteProvesNothing",
  "translation",
  "sameName",
  "sameDetails",
  "sameLabel",
  "sameKind",
]);
export type IdentityRule = v.InferOutput<typeof identityRule>;

export const refMatch = {
  matchLevel: v.optional(matchLevel),
  drift: optional(drift, "The text that changed since the ref was issued."),
  rule: optional(identityRule, "The rule that explains the drift."),
};
export type RefMatch = v.InferOutput<v.ObjectSchema<typeof refMatch, undefined>>;

export const loadState = v.picklist(["commit", "domcontentloaded", "load"]);
export type LoadState = v.InferOutput<typeof loadState>;

export const mouseButton = v.picklist(["left", "middle", "right"]);
export type MouseButton = v.InferOutput<typeof mouseButton>;

const words = v.pipe(v.string(), v.regex(/\S/, "It must not be blank."), v.maxLength(1000));
const findTarget = v.strictObject({
  role: v.optional(words),
  name: v.optional(v.pipe(v.string(), v.maxLength(1000))),
  record: v.optional(v.union([words, v.pipe(v.array(words), v.minLength(1), v.maxLength(20))])),
});
export type FindTarget = v.InferOutput<typeof findTarget>;

export const elementTarget = {
  ref: optional(ref, "A ref from a snapshot or page.find."),
  selector: optional(v.string(), "CSS, through open shadow roots."),
  find: optional(
    findTarget,
    "The one visible element with this role and whole name, whose row or dialog shows the words in record.",
  ),
  nth: optional(integer(0), "Which of the selector's visible matches, from 0."),
  frame,
  minMatch: optional(matchLevel, "The weakest match level to accept for a ref."),
};
export const pointerTarget = {
  ...elementTarget,
  x: optional(coordinate, "CSS pixels in the top viewport."),
  y: optional(coordinate, "CSS pixels in the top viewport."),
};
export type Target = v.InferOutput<v.ObjectSchema<typeof pointerTarget, undefined>>;

export const hasElement = (target: Target): boolean => (target.ref ?? target.selector ?? target.find) !== undefined;

export function checkOptionalTarget(target: Target): string | undefined {
  if ((target.x === undefined) !== (target.y === undefined)) return '"x" and "y" go together.';
  const given = (["ref", "selector", "find", "x"] as const).filter((key) => target[key] !== undefined);
  if (given.length > 1) return `Give one target, not both "${given[0]}" and "${given[1]}".`;
  if (target.find && (target.find.role ?? target.find.name) === undefined) return '"find" needs a "role" or a "name".';
  if (target.selector === undefined && target.nth !== undefined) return '"nth" goes with "selector".';
  // A match from page.find has both a ref and a frame, and may be passed on as it is.
  if (!hasElement(target) && target.frame !== undefined) return '"frame" goes with "selector" or "find".';
  return undefined;
}

export function checkTarget(target: Target): string | undefined {
  const missing = !hasElement(target) && target.x === undefined && target.y === undefined;
  return missing ? 'Give a target: "ref", "selector", "find" or, for pointer actions, "x" and "y".' : checkOptionalTarget(target);
}

const bound = v.optional(v.union([v.string(), v.number()]));
export const compound = v.object({
  control: v.picklist(["date", "time", "datetime-local", "month", "week", "select", "file", "range", "number", "color"]),
  current: v.union([v.string(), v.array(v.string())]),
  format: v.optional(v.string()),
  min: bound,
  max: bound,
  step: bound,
  multiple: v.optional(v.boolean()),
  accept: v.optional(v.string()),
  options: v.optional(
    v.array(
      v.object({
        label: v.string(),
        value: v.string(),
        selected: v.boolean(),
        disabled: v.optional(v.boolean()),
        group: v.optional(v.string()),
      }),
    ),
  ),
  optionsTotal: v.optional(v.number()),
});
export type Compound = v.InferOutput<typeof compound>;

export const challenge = v.object({
  origin: v.string(),
  realm: described(v.string(), "The server's own words for what it guards."),
});
export type Challenge = v.InferOutput<typeof challenge>;

export const hit = v.object({
  ref,
  role: v.string(),
  name: v.string(),
  selector: v.optional(v.string()),
  frame: v.optional(v.string()),
});
export type Hit = v.InferOutput<typeof hit>;

export const hitInRecord = v.object({ ...hit.entries, record: optional(v.string(), "The text of its row or card.") });
export type HitInRecord = v.InferOutput<typeof hitInRecord>;

export const match = v.object({
  ...hit.entries,
  href: v.optional(v.string()),
  rect,
  visible: v.boolean(),
  compound: v.optional(compound),
  record: v.optional(v.string()),
});
export type Match = v.InferOutput<typeof match>;

/** An element that an error proposes instead. */
export interface Suggestion extends Hit {
  text: string;
  rect: Rect;
  /** The text of its row or card, which tells look-alikes apart. */
  record?: string;
}

export const dialog = v.object({ dialog: v.string(), type: v.string(), message: v.string() });
export type Dialog = v.InferOutput<typeof dialog>;

const download = v.object({ download: v.string(), filename: v.string() });
export type Download = v.InferOutput<typeof download>;

export const effects = v.object({
  navigated: v.optional(v.object({ url: v.string(), error: v.optional(v.string()) })),
  dialog: v.optional(dialog),
  popup: v.optional(v.object({ tab: v.string() })),
  download: v.optional(download),
  downloads: optional(v.array(download), "Every download that the action began. download is the last of them."),
  closed: v.optional(v.literal(true)),
  approvals: optional(v.array(heldWrite), "Writes that were held for an admin's answer. Do not repeat the action."),
  deniedWrites: optional(v.array(write), "Writes that were not sent."),
});
export type Effects = v.InferOutput<typeof effects>;

export const leaseId = optional(v.string(), "From tab.lease. The call is refused if that lease has ended by its turn.");

/** What a browser would open in a window of its own, which no picture shows. */
export const picker = v.object({ ...hit.entries, compound });
export type Picker = v.InferOutput<typeof picker>;

export const brief = optional(v.boolean(), "Shorten the diff: one line for what went, and a rewritten part once.");

export const dispatch = v.picklist(["live", "reattached", "reconnected"]);
export type Dispatch = v.InferOutput<typeof dispatch>;

export const consoleEntry = v.object({
  seq: v.number(),
  time: v.number(),
  level: v.string(),
  text: v.string(),
  url: v.optional(v.string()),
});
export type ConsoleEntry = v.InferOutput<typeof consoleEntry>;

export const networkEntry = v.object({
  seq: v.number(),
  time: v.number(),
  request: v.string(),
  method: v.string(),
  url: v.string(),
  type: v.string(),
  status: v.optional(v.number()),
  error: v.optional(v.string()),
});
export type NetworkEntry = v.InferOutput<typeof networkEntry>;

export const viewport = v.strictObject({
  width: integer(1, 10_000),
  height: integer(1, 10_000),
  scale: v.optional(v.pipe(v.number(), v.minValue(0.1), v.maxValue(8))),
  touch: v.optional(v.boolean()),
});
export type Viewport = v.InferOutput<typeof viewport>;

export const clipboardText = v.pipe(v.string(), v.maxLength(5_000_000));

export const dropPosition = v.picklist(["before", "after", "inside"]);
export type DropPosition = v.InferOutput<typeof dropPosition>;

export const MAX_UPLOAD_FILES = 1000;

export const upload = v.strictObject({
  name: v.pipe(v.string(), v.minLength(1), v.maxLength(1000)),
  mimeType: v.optional(v.string()),
  data: v.string(),
});
export type Upload = v.InferOutput<typeof upload>;

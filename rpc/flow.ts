// A flow: the stored form of a recorded job. docs/flows.md describes it.
import * as v from "valibot";
import { integer, jsonObject, optional } from "./define.js";
import { point, upload } from "./shapes.js";

export const FLOW_VERSION = 2;
export const MAX_STEPS = 1000;

const text = v.pipe(v.string(), v.maxLength(10_000));
const texts = v.pipe(v.array(text), v.maxLength(1000));

const locator = {
  role: text,
  name: text,
  record: optional(texts, "The names of the row, card or dialog that it is in, innermost first."),
  details: optional(texts, "Texts that those records show too, in any order."),
  columns: optional(
    v.record(v.pipe(v.string(), v.digits()), text),
    "What its row shows in a table's columns, by their numbers from 1.",
  ),
  shows: optional(texts, "All their other texts, in order. They may show no more."),
  icon: v.optional(text),
  id: v.optional(text),
  href: v.optional(text),
  value: v.optional(text),
  tag: v.optional(text),
  classes: v.optional(texts),
  hidden: optional(v.boolean(), "It is not shown, as a file input often is not."),
};
/** An element, by what a person would know it by. */
export type Locator = v.InferOutput<v.ObjectSchema<typeof locator, undefined>>;

const flowTarget = v.strictObject({
  ...locator,
  pickedBy: optional(texts, "The variables that pick its row. Where one is not at its default, shows is not compared."),
  mayBecome: optional(v.record(text, text), "What stands in for a text of shows where any variable is not at its default."),
  frame: optional(
    v.strictObject({ title: v.optional(text), path: v.optional(text), record: v.optional(texts) }),
    "It is in a frame.",
  ),
  offset: optional(point, "Act at this point, from its top left corner."),
  focused: optional(v.boolean(), "It must have the focus already."),
  ambiguous: optional(v.boolean(), "Nothing told it from another when it was recorded, so a replay stops here."),
});
export type FlowTarget = v.InferOutput<typeof flowTarget>;

export const EFFECTS = ["navigated", "popup", "download", "dialog"] as const;
export type Effect = (typeof EFFECTS)[number];

const proof = v.strictObject({
  texts: optional(texts, "Lines that the page must show, one of them anew. {{*#}} is any number, id or date."),
  row: optional(texts, "Cells that one row must show together, with their variables' numbers."),
  gone: optional(texts, "Lines that it must have lost."),
  path: optional(text, "The path of the address that the tab must be at."),
  quiet: optional(v.boolean(), "No other message may have come."),
});
export type Proof = v.InferOutput<typeof proof>;

const step = v.strictObject({
  method: v.string(),
  target: v.optional(flowTarget),
  to: optional(flowTarget, "Where a drag ends."),
  params: v.optional(jsonObject),
  dialog: optional(v.strictObject({ type: text, message: v.string() }), "The dialog that it answers."),
  popup: optional(integer(1), "It runs in a popup: 1 is the newest that is open."),
  effects: optional(v.array(v.picklist(EFFECTS)), "What must follow from it."),
  selected: optional(texts, "The labels that options, given by value, must turn out to have."),
  commits: optional(v.boolean(), "Once this step's input is sent, the job may be done. Default: the first press."),
  sendsNothing: optional(v.boolean(), "This press sent nothing when it was recorded. If it does in a replay, it commits."),
  proof: optional(proof, "What the page must show after this step, as against before the last action."),
  note: v.optional(v.string()),
});
export type Step = v.InferOutput<typeof step>;

const variable = v.strictObject({
  type: v.optional(v.picklist(["text", "password", "files"])),
  default: optional(v.string(), "With none, it must be given."),
});
export type Variable = v.InferOutput<typeof variable>;

export const variableName = v.pipe(v.string(), v.regex(/^[^\s{}*=](?:[^{}=]{0,98}[^\s{}=])?$/));

export const flow = v.strictObject({
  version: v.literal(FLOW_VERSION),
  note: v.optional(v.string()),
  startUrl: optional(v.string(), "Where the tab was. A replay in a blank tab goes there first."),
  variables: v.optional(v.record(variableName, variable)),
  steps: v.pipe(v.array(step), v.maxLength(MAX_STEPS)),
});
export type Flow = v.InferOutput<typeof flow>;

export const variableValues = v.record(v.string(), v.union([v.string(), v.number(), v.array(upload), upload]));
export type VariableValues = v.InferOutput<typeof variableValues>;

import * as v from "valibot";
import { ACT, coordinate, defaulted, described, integer, method, milliseconds, optional, READ } from "../define.js";
import {
  brief,
  checkOptionalTarget,
  checkTarget,
  clipboardText,
  dispatch,
  dropPosition,
  effects,
  elementTarget,
  hasElement,
  hit,
  leaseId,
  loadState,
  MAX_UPLOAD_FILES,
  mouseButton,
  picker,
  point,
  pointerTarget,
  refMatch,
  tab,
  upload,
} from "../shapes.js";
import { TARGET_ERRORS } from "./reading.js";

const afterInput = {
  waitUntil: defaulted(
    v.picklist(["none", ...loadState.options]),
    "domcontentloaded",
    "How far a navigation that the input began must load. With none, return at the input's ack.",
  ),
  settle: optional(v.boolean(), "Also wait for the requests, short timers and DOM changes that follow, and return changes."),
  brief,
  leaseId,
};
const actionOptions = {
  waitMs: defaulted(milliseconds(), 1000, "How long the element may take to be there, visible, enabled, still and uncovered."),
  ...afterInput,
};
export type ActionOptions = v.InferOutput<v.ObjectSchema<typeof afterInput, undefined>>;

export const actionResult = {
  ...refMatch,
  point: v.optional(point),
  hit: v.optional(hit),
  dispatch,
  effects,
  unconfirmed: optional(v.literal(true), "Present where the input arrived, but the page shows no proof of the outcome."),
  changes: optional(v.string(), "With settle: the snapshot diff. Empty means that the text did not change."),
  meanwhile: optional(v.string(), "The diff from what this client was last shown to the page just before the action."),
  flashed: optional(v.array(v.string()), "Texts that appeared and went again while it settled."),
  visual: optional(v.literal(true), "Present where changes is empty, but a class, a style or a drawing changed."),
  settled: optional(v.literal(false), "Present where the action's work may still be going on."),
  pending: optional(
    v.array(v.object({ request: v.optional(v.string()), method: v.string(), url: v.string() })),
    "With settled false: the requests and sockets that may yet answer. Do not repeat the action.",
  ),
};
export type ActionResult = v.InferOutput<v.ObjectSchema<typeof actionResult, undefined>>;

const ELEMENT_ERRORS = [
  ...TARGET_ERRORS,
  "ELEMENT_OBSCURED",
  "CLICK_MISSED",
  "ELEMENT_HIDDEN",
  "ELEMENT_DISABLED",
  "ELEMENT_MOVING",
  "OUTSIDE_VIEWPORT",
] as const;
const onElement = { result: actionResult, policy: ACT, errors: ELEMENT_ERRORS, check: checkTarget };
const onField = { ...onElement, errors: [...ELEMENT_ERRORS, "NOT_EDITABLE", "INVALID_VALUE"] } as const;
const key = described(v.pipe(v.string(), v.minLength(1), v.maxLength(100)), "A key or chord, such as Enter, Esc or ctrl+a.");
const secret = optional(v.pipe(v.string(), v.maxLength(200)), "In place of the text: the name of one of the gateway's secrets.");

const soughtText = v.pipe(v.string(), v.regex(/\S/, "It must not be blank."), v.maxLength(10_000));

const modifiers = optional(v.pipe(v.array(v.string()), v.maxLength(4)), "Keys to hold: Alt, Control, Meta, Shift.");
const pickers = optional(v.boolean(), "Where this would open a native list, date picker or file chooser, return that instead.");
const withPicker = { ...actionResult, picker: optional(picker, "Set it with input.select, input.fill or input.upload.") };

function oneOf(param: string, text: string | undefined, secretName: string | undefined): string | undefined {
  if (text === undefined) return secretName === undefined ? `Missing param "${param}".` : undefined;
  return secretName === undefined ? undefined : `Give "${param}" or "secret", not both.`;
}

const prefixed = (param: string, problem: string | undefined): string | undefined => problem && `In "${param}": ${problem}`;

export const actingMethods = {
  "input.click": method({
    description: "Click an element, checking that the click reaches it; or click whatever is at x, y.",
    params: {
      tab,
      ...pointerTarget,
      button: defaulted(mouseButton, "left", "The mouse button."),
      count: defaulted(integer(1, 10), 1, "2 for a double click."),
      modifiers,
      expect: optional(v.strictObject(elementTarget), "With x and y: the {ref}, {selector} or {find} that must be there."),
      ...actionOptions,
    },
    ...onElement,
    check: (params) =>
      checkTarget(params) ??
      (params.expect &&
        (params.x === undefined ? '"expect" goes with "x" and "y".' : prefixed("expect", checkTarget(params.expect)))),
  }),
  "input.tap": method({
    description: "Touch an element or a point.",
    params: { tab, ...pointerTarget, ...actionOptions },
    ...onElement,
  }),
  "input.hover": method({
    description: "Move the pointer onto an element or a point.",
    params: { tab, ...pointerTarget, ...actionOptions },
    ...onElement,
  }),
  "input.fill": method({
    description: "Replace a field's or editor's content and read it back. Also sets dates, times, sliders and colours.",
    params: { tab, ...elementTarget, value: optional(v.string(), "The new content."), secret, ...actionOptions },
    ...onField,
    check: (params) => oneOf("value", params.value, params.secret) ?? checkTarget(params),
    result: { ...actionResult, value: optional(v.string(), "What the field now holds. Left out for a password.") },
  }),
  "input.type": method({
    description: "Type with real key events, which follow the focus. With a target, focus it first.",
    params: {
      tab,
      ...elementTarget,
      text: optional(v.pipe(v.string(), v.maxLength(100_000)), "Any Unicode text."),
      secret,
      delayMs: optional(milliseconds(), "A pause after each key, for pages that move the focus on a timer."),
      ...actionOptions,
    },
    ...onField,
    check: (params) => oneOf("text", params.text, params.secret) ?? checkOptionalTarget(params),
  }),
  "input.paste": method({
    description: "Paste at the caret, which editors take without indenting. With a target, focus it first.",
    params: {
      tab,
      ...elementTarget,
      text: described(clipboardText, "The plain text."),
      html: optional(clipboardText, "The same as HTML, for a rich-text editor."),
      ...actionOptions,
    },
    ...onField,
    check: checkOptionalTarget,
  }),
  "input.press": method({
    description: "Press a key or chord. With a target, focus it first.",
    params: { tab, ...elementTarget, key, pickers, ...actionOptions },
    ...onField,
    result: withPicker,
    check: checkOptionalTarget,
  }),
  "input.select": method({
    description: "Choose options of a dropdown or list, and read them back.",
    params: {
      tab,
      ...elementTarget,
      options: described(v.pipe(v.array(v.string()), v.maxLength(1000)), 'Labels, values, or paths such as "Fiction / Crime".'),
      create: optional(v.boolean(), "Make an option that is not offered."),
      byLabel: optional(v.boolean(), "Go by labels alone, and never by an option's hidden value."),
      ...actionOptions,
    },
    ...onField,
    result: { ...actionResult, selected: optional(v.array(v.string()), "The labels now chosen.") },
    errors: [...onField.errors, "OPTION_NOT_FOUND"],
  }),
  "input.selectText": method({
    description: "Select a text in an editor or field.",
    params: {
      tab,
      ...elementTarget,
      text: described(soughtText, "The text to select."),
      nth: optional(integer(0), "Which occurrence, from 0."),
      ...actionOptions,
    },
    ...onField,
    check: (params) => checkTarget({ ...params, nth: undefined }),
    result: { ...actionResult, selected: optional(v.string(), "The text now selected.") },
  }),
  "input.check": method({
    description: "Set a checkbox, radio button or switch with a real click, and read it back.",
    params: { tab, ...elementTarget, checked: described(v.boolean(), "The state wanted."), ...actionOptions },
    ...onField,
    result: { ...actionResult, checked: v.optional(v.boolean()) },
  }),
  "input.upload": method({
    description: "Give files to a file input, which may be hidden, a button that opens the file chooser, or a drop zone.",
    params: {
      tab,
      ...elementTarget,
      files: described(
        v.pipe(v.array(upload), v.maxLength(MAX_UPLOAD_FILES)),
        "Each with its data in base64. For a folder field, a name may hold folders.",
      ),
      ...actionOptions,
    },
    ...onField,
    result: { ...actionResult, files: optional(v.array(v.string()), "The names that the input took.") },
  }),
  "input.scroll": method({
    description: "Scroll the page or a target's region, by an amount or until a text shows. A target alone is brought into view.",
    params: {
      tab,
      ...pointerTarget,
      dx: optional(coordinate, "Pixels to the right."),
      dy: optional(coordinate, "Pixels down. With no target and no dx, the default is one screen."),
      text: optional(soughtText, "Scroll until this text shows, also in a list that draws only the rows in view."),
      ...actionOptions,
    },
    ...onElement,
    result: { ...actionResult, position: v.optional(point), atEnd: v.optional(v.boolean()) },
    check: (params) =>
      params.text !== undefined && (params.dx ?? params.dy ?? params.x) !== undefined
        ? '"text" does not go with "dx", "dy" or a point.'
        : checkOptionalTarget(params),
  }),
  "input.drag": method({
    description: "Drag from one target to another, for pointer-driven and HTML5 drag and drop alike.",
    params: {
      tab,
      from: described(v.strictObject(pointerTarget), "A target: {ref}, {selector}, {find} or {x, y}."),
      to: optional(v.strictObject(pointerTarget), "A target: {ref}, {selector}, {find} or {x, y}."),
      position: optional(dropPosition, "Where to drop, by the element in to. Default: in its place."),
      offset: optional(point, "In place of to: how far to drag, as {x, y}."),
      path: optional(v.pipe(v.array(point), v.maxLength(1000)), "Points to pass through."),
      ...actionOptions,
    },
    ...onElement,
    check({ from, to, position, offset }) {
      if (!to === !offset) return 'Give one of "to" and "offset".';
      if (position && !(to && hasElement(to))) return '"position" goes with an element in "to".';
      return prefixed("from", checkTarget(from)) ?? (to && prefixed("to", checkTarget(to)));
    },
  }),
  "input.pointer": method({
    description: "Send raw, pipelined mouse events, for strokes and long presses.",
    params: {
      tab,
      events: described(
        v.pipe(
          v.array(
            v.strictObject({
              type: v.picklist(["move", "down", "up", "wheel"]),
              ...point.entries,
              button: v.optional(mouseButton),
              count: v.optional(integer(1, 10)),
              dx: v.optional(coordinate),
              dy: v.optional(coordinate),
              delayMs: v.optional(milliseconds()),
            }),
          ),
          v.maxLength(10_000),
        ),
        "delayMs is a pause before its event; count is 2 in the second half of a double click.",
      ),
      modifiers,
      pickers,
      ...afterInput,
    },
    result: withPicker,
    policy: ACT,
  }),
  "input.key": method({
    description: "Hold or release a key. What a client holds is released when it disconnects or its lease ends.",
    params: { tab, key, action: described(v.picklist(["down", "up"]), "Hold or release."), ...afterInput },
    result: actionResult,
    policy: ACT,
  }),
  "dialog.answer": method({
    description: "Accept or dismiss the open alert, confirm, prompt or beforeunload dialog.",
    params: {
      tab,
      dialog: optional(v.string(), "The dialog's id. With it, no other dialog can get the answer."),
      accept: described(v.boolean(), "True for OK, false for Cancel."),
      text: optional(v.string(), "The answer to a prompt. Default: the prompt's own."),
      ...afterInput,
    },
    result: actionResult,
    policy: { ...ACT, pageless: true },
    errors: ["NO_DIALOG"],
  }),
  "download.read": method({
    description: "Read a download in base64 chunks, waiting for its last byte.",
    params: {
      tab: optional(v.string(), "Any tab of the download's session. Not needed."),
      download: described(v.string(), "The id from effects.download or a download event."),
      offset: defaulted(integer(0, Number.MAX_SAFE_INTEGER), 0, "The nextOffset of the chunk before."),
    },
    result: { data: v.string(), size: v.number(), filename: v.string(), nextOffset: v.optional(v.number()) },
    policy: { ...READ, pageless: true, waits: true, exposes: true },
    errors: ["NOT_FOUND", "UNSUPPORTED"],
  }),
};

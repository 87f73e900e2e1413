import type { Tab } from "../browser/tab/tab.js";
import type { Call } from "../rpc/call.js";
import { DEFAULT_TIMEOUT_MS } from "../rpc/define.js";
import { isKind } from "../rpc/errors.js";
import type { EventBody } from "../rpc/events.js";
import { EFFECTS, MAX_STEPS } from "../rpc/flow.js";
import type { ActionResult } from "../rpc/methods/acting.js";
import type { ParsedParams, Result } from "../rpc/methods/index.js";
import { hasElement, type Target } from "../rpc/shapes.js";
import type { Request } from "../rpc/validate.js";
import { composeFlow } from "./compose.js";
import { type Described, identify } from "./describe-target.js";
import { popupsOf } from "./popups.js";
import { Outcomes } from "./proof/outcomes.js";
import { type Gesture, keyGesture, PointerGestures } from "./raw-input.js";
import { keepSecretsByName } from "./secrets.js";
import { KEY_METHODS, STEP_PARAMS, type Taken } from "./steps.js";

const MAX_CHARS = 10_000_000;
/** A replay gives a wait only `waitMs`, so one that took longer than this keeps a time of its own. */
const SLOW_WAIT_MS = 1500;
const DEFAULTS: Record<string, unknown> = { button: "left", count: 1, timeoutMs: DEFAULT_TIMEOUT_MS };

/** Stands for an element that could not be described, so that a replay stops there. */
const UNKNOWN: Described = {
  locator: { role: "unknown", name: "" },
  records: [],
  node: Number.NaN,
  ambiguous: true,
  isControl: true,
  isPassword: true,
  hasPasswords: true,
};

/** A character that is pressed as a key in a password field is a part of the password, and a space in any field a part of its text. */
function asText(step: Taken): Taken {
  const character = /^(?:shift\+)?(.)$/iu.exec(String(step.params.key).replace(/space$/i, " "))?.[1];
  const isText =
    step.target?.isPassword ||
    (character === " " && step.target?.focused && /^(textbox|searchbox)$/.test(step.target.locator.role));
  return character && isText ? { ...step, method: "input.type", params: { text: character } } : step;
}

const lettersOf = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, "").toLowerCase();

/**
 * Room 103 was chosen by its label, so a replay for room 104 must not take an option whose hidden value is 104. Where a
 * value was given, the replay checks that it still has the same label.
 */
function withLabelsPinned(step: Gesture, { selected }: Partial<Result<"input.select">>): Gesture & Pick<Taken, "selected"> {
  const { options } = step.params;
  if (!Array.isArray(options) || !selected) return step;
  const isLabel = (option: string): boolean => selected.some((label) => lettersOf(label) === lettersOf(option));
  return options.every(isLabel) ? { ...step, params: { ...step.params, byLabel: true } } : { ...step, selected };
}

/** What clients have done in one tab and its popups, since `recording.start`. */
export class Recording {
  readonly #steps: Taken[] = [];
  readonly #warnings = new Set<string>();
  readonly #pointer = new PointerGestures();
  readonly #startUrl: string;
  readonly #outcomes: Outcomes;
  #chars = 0;
  #isFull = false;
  #running = 0;

  constructor(readonly root: Tab) {
    this.#startUrl = root.url;
    this.#outcomes = new Outcomes(root);
  }

  covers(tab: Tab): boolean {
    return tab === this.root || popupsOf(this.root).includes(tab);
  }

  /** A download or a popup may start well after the click that asked for it. */
  heard({ type, tab, data }: EventBody): void {
    if (type !== "download" && type !== "tab.opened") return;
    const last = this.#running === 0 ? this.#steps.findLast(({ method }) => method !== "page.wait") : undefined;
    if (!last || ![this.root, ...popupsOf(this.root)].some(({ id }) => id === tab)) return;
    if (type === "download" && data.state === "started") last.effects.add("download");
    if (type === "tab.opened") last.effects.add("popup");
  }

  async #gesturesOf(tab: Tab, call: Call, { name, params: given }: Request): Promise<Gesture[]> {
    const params = given as unknown as Target & Record<string, unknown>;
    const describe = (target: Target): Promise<Described | undefined> =>
      identify(tab, call, target, Number(params.waitMs ?? 0)).catch((error: unknown) => {
        // Where there is no such element, the action would only wait as long again to say so.
        if (call.reason || isKind(error, "ELEMENT_NOT_FOUND", "STALE_REF", "AMBIGUOUS_TARGET")) throw error;
        return UNKNOWN;
      });
    if (name === "input.pointer") return this.#pointer.read(given as ParsedParams<typeof name>, tab.keyboard.modifiers, describe);
    if (name === "input.key") {
      const gesture = keyGesture(given as ParsedParams<typeof name>, tab.keyboard.modifiers);
      return gesture ? [{ ...gesture, target: await describe({}) }] : [];
    }
    const kept = STEP_PARAMS[name]?.filter((param) => params[param] !== undefined && params[param] !== DEFAULTS[param]);
    if (name === "page.evaluate") this.#warnings.add("page.evaluate was called. Scripts are not recorded.");
    if (name === "page.authenticate")
      this.#warnings.add("An HTTP login was given, and is not recorded. Replay with httpCredentials.");
    if (!kept || (name === "tab.close" && tab === this.root)) return [];
    const gesture = { method: name, params: Object.fromEntries(kept.map((param) => [param, params[param]])) };
    if (name === "page.wait" && params.frame !== undefined && params.text === undefined) {
      this.#warnings.add("A wait in a frame was left out. Only waits for text can be recorded there.");
      return [];
    }
    // Only the fact of an upload is kept.
    if (name === "input.upload") gesture.params.files = [];
    if (name === "input.drag")
      return [
        {
          ...gesture,
          target: await describe(params.from as Target),
          to: params.to ? await describe(params.to as Target) : undefined,
        },
      ];
    // The `nth` of selectText counts its text, and not the selector's matches.
    const target = name === "input.selectText" ? { ...params, nth: undefined } : params;
    const isAimed = name.startsWith("input.") && (hasElement(params) || params.x !== undefined || KEY_METHODS.test(name));
    return [{ ...gesture, target: isAimed ? await describe(target) : undefined }];
  }

  /** Runs a call, and keeps it if it succeeds. Its target is described first, since it may be gone afterwards. */
  async record(tab: Tab, call: Call, request: Request, run: () => Promise<unknown>): Promise<unknown> {
    const [dialog, popup] = [tab.dialog, popupsOf(this.root).indexOf(tab) + 1 || undefined];
    const gestures = await this.#gesturesOf(tab, call, request);
    const isAction = request.policy.action ? 1 : 0;
    const kept = await this.#outcomes.before(tab, call, request, gestures.length > 0);
    const began = performance.now();
    this.#running += isAction;
    try {
      const result = await run();
      const { effects = {}, download } = result as Partial<ActionResult> & Pick<Result<"page.navigate">, "download">;
      const answered = request.name === "dialog.answer" && dialog ? { type: dialog.type, message: dialog.message } : undefined;
      // What the person then picks is the step.
      const opensPicker = !!(result as Result<"input.pointer">).picker;
      const tookMs = performance.now() - began;
      if (request.name === "page.wait" && tookMs > SLOW_WAIT_MS)
        for (const { params } of gestures) params.timeoutMs ??= Math.ceil(tookMs / 1000) * 3000;
      if (opensPicker) this.#pointer.cancel();
      for (const gesture of call.reason || opensPicker ? [] : gestures)
        this.#add({ ...withLabelsPinned(gesture, result as object), popup, dialog: answered, effects: new Set() });
      const seen = EFFECTS.filter((effect) => (effect === "download" && download) || effects[effect]);
      for (const effect of this.#isFull ? [] : seen) this.#steps.at(-1)?.effects.add(effect);
      if (!call.reason && !opensPicker && !this.#isFull) await kept?.(this.#steps.at(-1));
      return result;
    } finally {
      this.#running -= isAction;
    }
  }

  /** Keys that follow each other in one field make one step, and a double click takes the place of its first half. */
  #add(given: Taken): void {
    const step = asText(given);
    const last = this.#steps.at(-1);
    const isSameNode = !!step.target && step.target.node === last?.target?.node;
    const typed = last?.method === "input.type" && last.effects.size === 0 ? last.params.text : undefined;
    const goesOn =
      typeof typed === "string" && !/[\t\n]/.test(typed) && (step.target?.focused || step.target?.isPassword) && isSameNode;
    this.#chars += JSON.stringify(step.params).length;
    this.#isFull ||= this.#steps.length >= MAX_STEPS || this.#chars > MAX_CHARS;
    if (this.#isFull) this.#warnings.add(`The flow is cut short: it may hold ${MAX_STEPS} steps and ${MAX_CHARS} characters.`);
    else if (last && goesOn && step.method === "input.type" && step.params.text !== undefined)
      last.params.text = typed + step.params.text;
    else if (last && goesOn && step.params.key === "Backspace" && typed) last.params.text = [...typed].slice(0, -1).join("");
    else if (
      last?.method === "input.click" &&
      isSameNode &&
      step.target?.offset &&
      step.params.count === Number(last.params.count ?? 1) + 1
    )
      last.params.count = step.params.count;
    else this.#steps.push(step);
  }

  /** Call before `finish`, to see what the last action led to. */
  conclude(call: Call): Promise<void> {
    return this.#isFull ? Promise.resolve() : this.#outcomes.conclude(call);
  }

  finish(variables: Record<string, string>): Result<"recording.stop"> {
    const { flow, warnings } = composeFlow(this.#steps, this.#startUrl, variables);
    this.#outcomes.end();
    const all = [...this.#warnings, ...warnings, ...keepSecretsByName(flow, this.root.settings.secrets.redact)];
    return { flow, warnings: all.length > 0 ? all : undefined };
  }
}

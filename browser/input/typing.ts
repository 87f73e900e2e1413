import { isKind, TabwireError } from "../../rpc/errors.js";
import type { ParsedParams } from "../../rpc/methods/index.js";
import { hasElement, type Target } from "../../rpc/shapes.js";
import { inEachFrame } from "../frames/discover.js";
import type { Frame } from "../frames/frame.js";
import { type PageSteps, SELF } from "../frames/steps.js";
import { retrying } from "../tab/target.js";
import type { Action } from "./action.js";
import { aimAt } from "./aim.js";
import { isPasteKey } from "./devices/keyboard.js";
import { type Key, keyForCharacter, MODIFIER_BITS, parseChord } from "./devices/keys.js";
import { pasteWith } from "./paste.js";

/** Keys in one burst. Between bursts a cancel, a dialog or a navigation can stop the rest. */
const BURST_KEYS = 32;
const FRAME_ANSWER_MS = 200;

/** Returns the document that takes the keys. They still go to a page that cannot run the page script. */
async function focusOn(action: Action, written: Target, forText: boolean): Promise<PageSteps | undefined> {
  if (!hasElement(written)) {
    const page = action.in(((await focusedFrames(action)).at(-1) as Frame).world);
    return page.run("beforeKeys", SELF, action.client).then(
      () => page,
      (error: unknown) => {
        if (!isKind(error, "UNSUPPORTED")) throw error;
        return undefined;
      },
    );
  }
  const { page, target } = await aimAt(action, written, { purpose: "keys" });
  await retrying(action.call, forText ? action.waitMs : 0, (explain) => page.attempt(explain, "focus", target, forText));
  return page;
}

function pastes({ tab }: Action, chord: Key[]): boolean {
  const modifiers = chord.reduce((bits, { key }) => bits | (MODIFIER_BITS[key] ?? 0), tab.keyboard.modifiers);
  return chord.some((key) => isPasteKey(key, modifiers));
}

/** Sends keys that paste what the session last copied. In the user's own tabs, that is what the system's clipboard holds. */
function sendPaste(action: Action, page: PageSteps | undefined, keys: () => Promise<unknown>[]): Promise<unknown> {
  const content = action.tab.clipboard.forPasteKey;
  if (!content) return action.send(() => action.tab.keyboard.pasting(keys));
  return page ? pasteWith(action, page, content, keys) : action.send(keys);
}

/** Enter often submits, so it ends its burst. */
function burstsOf(keys: Key[], size: number): Key[][] {
  const bursts: Key[][] = [];
  for (const key of keys) {
    const last = bursts.at(-1);
    if (last && last.length < size && last.at(-1)?.key !== "Enter") last.push(key);
    else bursts.push([key]);
  }
  return bursts;
}

/** The frame that keys go to, and its ancestors. */
export async function focusedFrames({ tab, call }: Pick<Action, "tab" | "call">): Promise<Frame[]> {
  const children = await inEachFrame(tab.frames.all().slice(1), async (frame) =>
    (await call.within(FRAME_ANSWER_MS, frame.world.call(call, "hasFocus"))) ? [frame] : [],
  );
  return [tab.frames.main, ...children.flat()];
}

export async function type(action: Action, params: ParsedParams<"input.type">): Promise<undefined> {
  const { tab, call, client } = action;
  const page = await focusOn(action, params, true);
  const { secret } = params;
  if (secret !== undefined && !page)
    throw new TabwireError("UNSUPPORTED", "The page script cannot run here, so no secret can be typed.");
  const text =
    page && secret !== undefined ? tab.settings.secrets.reveal(secret, await page.run("guardSecret", SELF)) : (params.text ?? "");
  const keys = [...text.toWellFormed().replaceAll("\r\n", "\n")].map(keyForCharacter);
  const goesSingly = params.delayMs || secret !== undefined || pastes(action, keys);
  const bursts = burstsOf(keys, goesSingly ? 1 : BURST_KEYS);
  const documents = bursts.length > 1 ? (await focusedFrames(action)).map((frame) => frame.world) : [];
  const hasGone = (): boolean => documents.some((world) => world.ended);
  let sent = 0;
  for (const burst of bursts) {
    if (sent > 0) {
      if (params.delayMs) await call.sleep(params.delayMs);
      if (keys[sent - 1]?.key === "Enter") await action.watch.roundTrip(call, action.frame);
      // A navigation that is under way may yet come to nothing, as a download does.
      await tab.changed.until(call, () => hasGone() || documents.every(({ frame }) => !frame.navigation));
    }
    if (hasGone()) {
      throw new TabwireError(
        "PAGE_NAVIGATED",
        `The page navigated after ${sent} of ${keys.length} keys. The rest were not sent.`,
        {
          retryable: false,
        },
      );
    }
    if (secret !== undefined) await page?.run("requireFocus", SELF);
    sent += burst.length;
    const send = (): Promise<unknown>[] => burst.flatMap((key) => tab.keyboard.holding([key], client));
    await (pastes(action, burst) ? sendPaste(action, page, send) : action.send(send, { partial: sent < keys.length }));
  }
}

export async function press(action: Action, params: ParsedParams<"input.press">): Promise<undefined> {
  const chord = parseChord(params.key);
  const keys = (): Promise<unknown>[] => action.tab.keyboard.holding(chord, action.client);
  const page = await focusOn(action, params, false);
  await (pastes(action, chord) ? sendPaste(action, page, keys) : action.send(keys));
}

export async function paste(action: Action, params: ParsedParams<"input.paste">): Promise<undefined> {
  const page = await focusOn(action, params, true);
  if (!page) throw new TabwireError("UNSUPPORTED", "The page script cannot run here, so nothing can be pasted.");
  const keys = (): Promise<unknown>[] => action.tab.keyboard.holding(parseChord("Control+v"), action.client);
  if (await pasteWith(action, page, { text: params.text.toWellFormed(), html: params.html }, keys)) return;
  const reason = "the page cancelled the paste key";
  throw new TabwireError("NOT_EDITABLE", `Nothing was pasted: ${reason}.`, {
    hint: ["Use ", { method: "input.fill" }, " or ", { method: "input.type" }, "."],
    diagnostics: { reason },
  });
}

export async function rawKey(action: Action, params: ParsedParams<"input.key">): Promise<undefined> {
  const { tab, client } = action;
  const chord = parseChord(params.key);
  const isDown = params.action === "down";
  const keys = (): Promise<unknown>[] =>
    isDown ? chord.map((key) => tab.keyboard.down(key, client)) : chord.toReversed().map((key) => tab.keyboard.up(key));
  action.onFailure(() => tab.keyboard.release((holder) => holder === client));
  // The page script must be there to tell of a password, whichever frame takes the key.
  for (const frame of tab.frames.all()) frame.world.prepare();
  await (isDown && pastes(action, chord) ? sendPaste(action, await focusOn(action, {}, false), keys) : action.send(keys));
}

import type { ParsedParams } from "../../rpc/methods/index.js";
import { hasElement, type Target } from "../../rpc/shapes.js";
import { patiently } from "../tab/target.js";
import type { Action } from "./action.js";
import { aimAt } from "./aim.js";
import { keyForCharacter, parseChord } from "./devices/keys.js";

/** Keys in one burst. Between bursts a cancel or a dialog can stop the rest. */
const BURST_KEYS = 128;

async function focusOn(action: Action, target: Target, forText: boolean): Promise<void> {
  if (!hasElement(target)) return;
  const { world } = await aimAt(action, target, { purpose: "keys" });
  await patiently(action.call, forText ? action.waitMs : 0, (explain) => world.attempt(action.call, explain, "focus", forText));
}

export async function type(action: Action, params: ParsedParams<"input.type">): Promise<undefined> {
  const { tab, call, client } = action;
  const keys = [...params.text.toWellFormed().replaceAll("\r\n", "\n")].map(keyForCharacter);
  await focusOn(action, params, true);
  const size = params.delayMs ? 1 : BURST_KEYS;
  for (let start = 0; start < keys.length; start += size) {
    if (start > 0 && params.delayMs) await call.sleep(params.delayMs);
    action.accomplished = () => start + size >= keys.length;
    await action.send(() => keys.slice(start, start + size).flatMap((key) => tab.keyboard.holding([key], client)));
  }
}

export async function press(action: Action, params: ParsedParams<"input.press">): Promise<undefined> {
  const chord = parseChord(params.key);
  await focusOn(action, params, false);
  await action.send(() => action.tab.keyboard.holding(chord, action.client));
}

export async function rawKey(action: Action, params: ParsedParams<"input.key">): Promise<undefined> {
  const { tab, call, client } = action;
  const chord = parseChord(params.key);
  call.onAbort(() => tab.keyboard.release((holder) => holder === client));
  await action.send(() =>
    params.action === "down"
      ? chord.map((key) => tab.keyboard.down(key, client))
      : chord.toReversed().map((key) => tab.keyboard.up(key)),
  );
}

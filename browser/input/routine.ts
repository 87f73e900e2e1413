// Sends the input that a routine in the page asks for, until it has a result.
import type { Handle, InputOutcome, InputRequest, Progress } from "../../injected/wire.js";
import { isKind, TabwireError } from "../../rpc/errors.js";
import type { Target } from "../../rpc/shapes.js";
import { CdpError, hasFault } from "../cdp/errors.js";
import type { PageSteps } from "../frames/steps.js";
import type { Action } from "./action.js";
import { keyForCharacter, parseChord, parseModifier } from "./devices/keys.js";
import { drag } from "./drag.js";
import { sendGesture } from "./gesture.js";
import { clickInput } from "./pointer.js";

function send(action: Action, input: InputRequest, written: Target | undefined): Promise<unknown> {
  const { tab, client } = action;
  const { partial } = input;
  if ("insert" in input) return action.send(() => [tab.cdp.send("Input.insertText", { text: input.insert })], { partial });
  if ("drag" in input) return drag(action, { from: { ...input.drag, isOwn: true }, offset: input.offset });
  if ("click" in input) {
    const { purpose } = input;
    // The first click on the control is the one that the client's minMatch is about.
    const isNamed = purpose !== undefined && written?.ref !== undefined;
    const click = clickInput(action, "left", 1, input.additive ? [parseModifier("Control")] : []);
    const { hit, point } = action.result;
    const clicking = sendGesture(action, isNamed ? written : { ...input.click, isOwn: true }, click, { partial, purpose });
    // The result names the control, and not a button of its popup.
    return purpose ? clicking : clicking.finally(() => Object.assign(action.result, { hit, point }));
  }
  const chords =
    "press" in input ? input.press.map(parseChord) : [...input.type].map((character) => [keyForCharacter(character)]);
  return action.send(() => chords.flatMap((chord) => tab.keyboard.holding(chord, client)), { partial });
}

/** Undefined where the last input that it needed made the page navigate: nothing is left to read, and nothing was refused. */
export async function runRoutine<T>(
  action: Action,
  page: PageSteps,
  written: Target,
  begun: Progress<Handle<"routine">, T>,
): Promise<T | undefined> {
  let failure: unknown;
  let progress = begun;
  try {
    while ("input" in progress) {
      const { input } = progress;
      const outcome = await send(action, input, progress === begun ? written : undefined).then(
        (): InputOutcome => "sent",
        (error: unknown): InputOutcome => {
          if (action.call.reason || error instanceof CdpError || !(error instanceof TabwireError)) throw error;
          if ("click" in input && input.mayMiss && isKind(error, "CLICK_MISSED", "STALE_REF")) return "missed";
          failure = error;
          return "failed";
        },
      );
      progress = (await page.run("resume", progress.routine, outcome)) as typeof progress;
    }
  } catch (error) {
    if (hasFault(error, "context-gone") && action.accomplished) return undefined;
    throw error;
  }
  if ("failed" in progress) throw failure;
  return progress.result;
}

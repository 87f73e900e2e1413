// Actions that set a value, each confirmed by reading it back.
import type { ListboxProgress } from "../../injected/wire.js";
import { TabwireError } from "../../rpc/errors.js";
import type { ParsedParams } from "../../rpc/methods/index.js";
import type { Target } from "../../rpc/shapes.js";
import { ignore } from "../cdp/errors.js";
import { patiently } from "../tab/target.js";
import type { World } from "../tab/world.js";
import type { Action } from "./action.js";
import { aimAt } from "./aim.js";
import { parseChord, parseModifier } from "./devices/keys.js";
import { clickStroke, strike } from "./pointer.js";

/** A page that is going to accept a change shows it within this, even when the caller would not wait for the element. */
const MIN_CONFIRM_MS = 200;
const MAX_LISTBOX_STEPS = 2000;

const confirmed = <T>(action: Action, read: (explain: boolean) => Promise<T>): Promise<T | undefined> =>
  action.confirm(() => patiently(action.call, Math.max(action.waitMs, MIN_CONFIRM_MS), read));

/** Replaces the held field's content with real input, or lets the page script set a control that takes no text. */
async function replaceContent(action: Action, world: World, text: string): Promise<{ value: string; inserted: boolean }> {
  const { tab, call, client } = action;
  const before = call.progress.inputSent;
  const plan = await action.change(() => world.call(call, "beginFill", text));
  if (plan.method === "done") return { value: plan.value, inserted: false };
  call.progress.inputSent = before;
  const insert = (): Promise<unknown>[] =>
    plan.value ? [tab.cdp.send("Input.insertText", { text: plan.value })] : tab.keyboard.holding(parseChord("Delete"), client);
  await action.send(insert).catch((error: unknown) => {
    world.tell("endFill");
    throw error;
  });
  return { value: plan.value, inserted: true };
}

export async function fill(action: Action, params: ParsedParams<"input.fill">): Promise<{ value?: string } | undefined> {
  const { world } = await aimAt(action, params, { purpose: "fill" });
  const { value, inserted } = await replaceContent(action, world, params.value.toWellFormed().replace(/\r\n?/g, "\n"));
  const result = inserted ? await action.confirm(() => world.call(action.call, "confirmFill", value)) : { value };
  action.handled = world.frame.cdp === action.tab.cdp;
  return result;
}

export async function check(action: Action, params: ParsedParams<"input.check">): Promise<{ checked: boolean }> {
  const { call } = action;
  const { checked } = params;
  const { world, hit } = await aimAt(action, params, { purpose: "check" });
  const before = await world.call(call, "beginCheck", checked);
  if (before === checked) return { checked };
  await strike(action, { ref: hit.ref }, clickStroke(action), "check");
  // A box that was mixed may need a second click to come round.
  if (before === "mixed" && (await action.confirm(() => world.call(call, "isChecked"))) === !checked)
    await strike(action, { ref: hit.ref }, clickStroke(action), "check");
  await confirmed(action, (explain) => world.attempt(call, explain, "confirmChecked", checked));
  return { checked };
}

async function chooseInListbox(action: Action, world: World, control: Target, options: string[]): Promise<string[] | undefined> {
  const { call } = action;
  const progress: ListboxProgress = { opened: false, filtered: false, clicked: [] };
  let undoFilter: (() => Promise<void>) | undefined;
  const typeInto = async (field: Target, text: string): Promise<void> => {
    await aimAt(action, field, { purpose: "fill" });
    await replaceContent(action, world, text);
    world.tell("endFill");
  };
  try {
    for (let steps = 0; steps < MAX_LISTBOX_STEPS; steps++) {
      const step = await confirmed(action, (explain) => world.attempt(call, explain, "listboxStep", options, progress));
      if (step === undefined || step === "done") break;
      if (step === "open") {
        await strike(action, control, clickStroke(action));
        progress.opened = true;
      } else if ("filter" in step) {
        undoFilter = () => typeInto(step.field, step.before);
        await typeInto(step.field, step.filter);
        progress.filtered = true;
      } else {
        // Control adds to the choice where a plain click would replace it, and is ignored elsewhere.
        await strike(action, step.option, clickStroke(action, "left", 1, step.additive ? [parseModifier("Control")] : []));
        Object.assign(progress, { opened: false, filtered: false, clicked: [...progress.clicked, step.label] });
      }
    }
    return await confirmed(action, (explain) => world.attempt(call, explain, "confirmListbox", options, progress.clicked));
  } catch (error) {
    await undoFilter?.().catch(ignore);
    throw error;
  }
}

export async function select(action: Action, params: ParsedParams<"input.select">): Promise<{ selected?: string[] }> {
  const { call } = action;
  const { world, hit } = await aimAt(action, params, { purpose: "select" });
  const before = call.progress.inputSent;
  // Options are often loaded a moment after the select itself.
  const native = await patiently(call, action.waitMs, (explain) =>
    action.change(() => world.attempt(call, explain, "selectNative", params.options)),
  );
  if (native) return { selected: native };
  call.progress.inputSent = before;
  return { selected: await chooseInListbox(action, world, { ref: hit.ref }, params.options) };
}

export async function answerDialog(action: Action, { accept, text }: ParsedParams<"dialog.answer">): Promise<undefined> {
  const { tab, call } = action;
  const { dialog } = tab;
  if (!dialog) throw new TabwireError("NO_DIALOG", "No dialog is open in this tab.");
  await action.send(() => [tab.cdp.send("Page.handleJavaScriptDialog", { accept, promptText: text ?? dialog.defaultPrompt })]);
  await tab.changed.until(call, () => tab.dialog !== dialog);
}

// Actions that set a value, each confirmed by reading it back.
import type { Handle, ListboxProgress } from "../../injected/wire.js";
import { quoted, TabwireError } from "../../rpc/errors.js";
import type { ParsedParams } from "../../rpc/methods/index.js";
import type { Target } from "../../rpc/shapes.js";
import { ignore, unlessNavigated } from "../cdp/errors.js";
import { retrying } from "../tab/target.js";
import type { Action } from "./action.js";
import { type Aimed, type AimedAt, aimAt } from "./aim.js";
import { parseChord, parseModifier } from "./devices/keys.js";
import { sendGesture } from "./gesture.js";
import { clickInput } from "./pointer.js";

/** A page that is going to accept a change shows it within this, even when the caller would not wait for the element. */
const MIN_CONFIRM_MS = 200;
const MAX_LISTBOX_STEPS = 2000;

/** Reads back. Where the input made the page navigate there is nothing left to read, and nothing was refused. */
const confirmed = <T>(action: Action, read: (explain: boolean) => Promise<T>): Promise<T | undefined> =>
  retrying(action.call, Math.max(action.waitMs, MIN_CONFIRM_MS), read).catch(unlessNavigated);

/** Replaces a field's content with real input, or lets the page script set a control that takes no text. */
async function replaceContent(
  action: Action,
  { page, target }: Aimed,
  text: string,
  partial = false,
): Promise<{ value: string; filling?: Handle<"filling"> }> {
  const { tab, client } = action;
  const plan = await action.change(
    () => page.run("beginFill", target, text),
    ({ filling }) => !filling,
  );
  const insert = (): Promise<unknown>[] =>
    plan.value ? [tab.cdp.send("Input.insertText", { text: plan.value })] : tab.keyboard.holding(parseChord("Delete"), client);
  if (plan.filling) await action.send(insert, { partial });
  return plan;
}

export async function fill(action: Action, params: ParsedParams<"input.fill">): Promise<{ value?: string } | undefined> {
  const aimed = await aimAt(action, params, { purpose: "fill" });
  const { page } = aimed;
  const { value, filling } = await replaceContent(action, aimed, params.value.toWellFormed().replace(/\r\n?/g, "\n"));
  const result = filling ? await page.run("confirmFill", filling).catch(unlessNavigated) : { value };
  if (page.world.frame.cdp === action.tab.cdp) action.pageAnswered();
  return result;
}

export async function check(action: Action, params: ParsedParams<"input.check">): Promise<{ checked: boolean }> {
  const { checked } = params;
  const { page, target, hit } = await aimAt(action, params, { purpose: "check" });
  const { toggle, state } = await page.run("beginCheck", target, checked);
  if (state === checked) return { checked };
  const click = (on: AimedAt): Promise<unknown> => sendGesture(action, on, clickInput(action), { purpose: "check" });
  await click(params.ref === undefined ? { ref: hit.ref, isOwn: true } : params);
  // A box that was mixed may need a second click to come round.
  if (state === "mixed" && (await page.run("isChecked", toggle).catch(unlessNavigated)) === !checked)
    await click({ ref: hit.ref, isOwn: true });
  await confirmed(action, (explain) => page.attempt(explain, "confirmChecked", toggle, checked));
  return { checked };
}

async function chooseInListbox(
  action: Action,
  { page, hit }: Aimed,
  listbox: Handle<"listbox">,
  written: ParsedParams<"input.select">,
): Promise<string[] | undefined> {
  const { options } = written;
  const progress: ListboxProgress = { opened: false, filtered: false, clicked: [] };
  let undoFilter: (() => Promise<void>) | undefined;
  const typeInto = async (field: Target, text: string): Promise<void> => {
    const { filling } = await replaceContent(
      action,
      await aimAt(action, { ...field, isOwn: true }, { purpose: "fill" }),
      text,
      true,
    );
    if (filling) await page.run("endFill", filling);
  };
  try {
    for (let steps = 0; steps < MAX_LISTBOX_STEPS; steps++) {
      const step = await confirmed(action, (explain) => page.attempt(explain, "listboxStep", listbox, options, progress));
      if (step === undefined || step === "done") break;
      if (step === "open") {
        // The first click is the one that the client's minMatch is about.
        const control = steps === 0 && written.ref !== undefined ? written : { ref: hit.ref, isOwn: true };
        await sendGesture(action, control, clickInput(action), { partial: true, purpose: "select" });
        progress.opened = true;
      } else if ("filter" in step) {
        undoFilter = () => typeInto(step.field, step.before);
        await typeInto(step.field, step.filter);
        progress.filtered = true;
      } else {
        // Control adds to the choice where a plain click would replace it, and is ignored elsewhere.
        const click = clickInput(action, "left", 1, step.additive ? [parseModifier("Control")] : []);
        await sendGesture(action, { ...step.option, isOwn: true }, click, {
          partial: progress.clicked.length + 1 < options.length,
        });
        Object.assign(progress, { opened: false, filtered: false, clicked: [...progress.clicked, step.label] });
      }
    }
    return await confirmed(action, (explain) => page.attempt(explain, "confirmListbox", listbox, options, progress.clicked));
  } catch (error) {
    await undoFilter?.().catch(ignore);
    throw error;
  }
}

export async function select(action: Action, params: ParsedParams<"input.select">): Promise<{ selected?: string[] }> {
  const aimed = await aimAt(action, params, { purpose: "select" });
  // Options are often loaded a moment after the select itself.
  const begun = await retrying(action.call, action.waitMs, (explain) =>
    action.change(
      () => aimed.page.attempt(explain, "beginSelect", aimed.target, params.options),
      (outcome) => "selected" in outcome,
    ),
  );
  return "selected" in begun ? begun : { selected: await chooseInListbox(action, aimed, begun.listbox, params) };
}

export async function answerDialog(
  action: Action,
  { dialog: id, accept, text }: ParsedParams<"dialog.answer">,
): Promise<undefined> {
  const { tab, call } = action;
  const { dialog } = tab;
  if (!dialog) throw new TabwireError("NO_DIALOG", "No dialog is open in this tab.");
  if (id !== undefined && id !== dialog.dialog) {
    throw new TabwireError(
      "NO_DIALOG",
      `The dialog ${quoted(id)} is not open. Another one is (${dialog.type}): ${quoted(dialog.message)}`,
      {
        hint: `Read that one, and answer it by its id, ${dialog.dialog}.`,
        diagnostics: { dialog },
      },
    );
  }
  const promptText = text ?? tab.dialogs.defaultPrompt;
  await action.send(() => [tab.cdp.send("Page.handleJavaScriptDialog", { accept, promptText })]);
  await tab.changed.until(call, () => tab.dialog !== dialog);
}

// Actions that set a value, each confirmed by reading it back.
import { quoted, TabwireError } from "../../rpc/errors.js";
import type { ParsedParams } from "../../rpc/methods/index.js";
import { unlessNavigated } from "../cdp/errors.js";
import { SELF } from "../frames/steps.js";
import { retrying } from "../tab/target.js";
import type { Action } from "./action.js";
import { type AimedAt, aimAt } from "./aim.js";
import { sendGesture } from "./gesture.js";
import { clickInput } from "./pointer.js";
import { runRoutine } from "./routine.js";

/** A page that is going to accept a change shows it within this, even when the caller would not wait for the element. */
const MIN_CONFIRM_MS = 200;

const confirmMs = ({ waitMs, call }: Action): number => Math.min(Math.max(waitMs, MIN_CONFIRM_MS), call.remainingMs * 0.6);

export async function fill(action: Action, params: ParsedParams<"input.fill">): Promise<{ value?: string } | undefined> {
  const { page, target } = await aimAt(action, params, { purpose: "fill" });
  const { secret, value = "" } = params;
  const text =
    secret === undefined ? value : action.tab.settings.secrets.reveal(secret, await page.run("guardSecret", SELF, target));
  const begun = await action.change(
    () => page.run("fill", target, text.toWellFormed().replace(/\r\n?/g, "\n")),
    (progress) => "result" in progress,
  );
  const result = await runRoutine(action, page, params, begun);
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
  await retrying(action.call, confirmMs(action), (explain) => page.attempt(explain, "confirmChecked", toggle, checked)).catch(
    unlessNavigated,
  );
  return { checked };
}

export async function select(action: Action, params: ParsedParams<"input.select">): Promise<{ selected?: string[] }> {
  const { page, target } = await aimAt(action, params, { purpose: "select" });
  // Options are often loaded a moment after the select itself.
  const begun = await retrying(action.call, action.waitMs, (explain) =>
    action.change(
      () => page.attempt(explain, "select", target, params.options, confirmMs(action)),
      (progress) => "result" in progress,
    ),
  );
  return { selected: await runRoutine(action, page, params, begun) };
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

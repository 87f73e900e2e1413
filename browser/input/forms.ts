// Actions that set a value, each confirmed by reading it back.

import type { Conclusion } from "../../injected/wire.js";
import { quoted, TabwireError } from "../../rpc/errors.js";
import type { ParsedParams } from "../../rpc/methods/index.js";
import { SELF } from "../frames/steps.js";
import { retrying } from "../tab/target.js";
import type { Action } from "./action.js";
import { aimAt } from "./aim.js";
import { keyboardOnly } from "./click.js";
import { confirmMs } from "./proof.js";
import { runRoutine } from "./routine.js";

type Concluded<T> = Promise<Conclusion<T> | undefined>;

export async function fill(action: Action, params: ParsedParams<"input.fill">): Concluded<{ value?: string }> {
  const { secret, value = "" } = params;
  const { page, target } = await aimAt(action, params, { purpose: "fill", value: value.slice(0, 200) });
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

export async function check(action: Action, params: ParsedParams<"input.check">): Concluded<{ checked?: boolean }> {
  let byKey = false;
  const { page, target } = await aimAt(action, params, { purpose: "check" }).catch((error: unknown) => {
    byKey = true;
    return keyboardOnly(action, params, "check", error);
  });
  return runRoutine(action, page, params, await page.run("check", target, params.checked, { waitMs: confirmMs(action), byKey }));
}

export async function select(action: Action, params: ParsedParams<"input.select">): Concluded<{ selected?: string[] }> {
  const { options, create, byLabel } = params;
  const { page, target } = await aimAt(action, params, { purpose: "select" });
  // Options are often loaded a moment after the select itself.
  const begun = await retrying(action.call, action.waitMs, (explain) =>
    action.change(
      () => page.attempt(explain, "select", target, { options, create, byLabel, waitMs: confirmMs(action) }),
      (progress) => "result" in progress,
    ),
  );
  return runRoutine(action, page, params, begun);
}

export async function selectText(
  action: Action,
  { nth, ...params }: ParsedParams<"input.selectText">,
): Concluded<{ selected?: string }> {
  const { page, target } = await aimAt(action, params, { purpose: "keys" });
  return runRoutine(action, page, params, await page.run("selectText", target, params.text, nth));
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

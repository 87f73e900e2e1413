// Carries a driver's command to its page, frame or worker, as soon as the session's other clients let it.
import type { CdpSession } from "../../browser/cdp/connection.js";
import { ignore } from "../../browser/cdp/errors.js";
import { TabwireError } from "../../rpc/errors.js";
import type { View } from "./browser-commands.js";
import type { Channel } from "./channels.js";
import { type Answer, type Command, errorFrom, NO_SESSION, refusal } from "./message.js";
import { checked, type Kind, pastedText } from "./page-commands.js";
import { restoreViewport } from "./restore.js";

const MAX_DEFERRED = 100;
const DONE: Answer = { result: {} };

export interface PageCommand extends Pick<Command, "method" | "params"> {
  channel: Channel;
  cdp: CdpSession;
  kind: Kind;
  answer(answer: Answer): void;
}

function noteViewport({ tab, targetId, cdp }: Channel, method: string): void {
  if (tab?.targetId === targetId && method.endsWith("DeviceMetricsOverride"))
    tab.viewportFrom = method.includes(".set") ? cdp : undefined;
}

/** Resolves once the command has been answered. */
function send({ channel, cdp, method, params, answer }: PageCommand): Promise<void> {
  noteViewport(channel, method);
  return new Promise((done) =>
    cdp.relay(
      method,
      params,
      (result) => done(answer({ result })),
      (error, raw) => {
        // A driver that hears of the detach first says that its page has closed, and not that the protocol failed.
        if (cdp.ended) queueMicrotask(() => done(answer({ error: NO_SESSION })));
        else done(answer({ error: raw ?? errorFrom(error) }));
      },
    ),
  );
}

function defer({ channel: { deferred }, method, params }: PageCommand): void {
  deferred.delete(method);
  if (deferred.size >= MAX_DEFERRED)
    throw new TabwireError("LIMIT_EXCEEDED", "Too many settings wait for the tab's lease to end.");
  deferred.set(method, params);
}

export function followLeases({ channels, turns }: View): void {
  for (const channel of channels.all) {
    const { deferred, held, cdp, tab } = channel;
    if (turns.isFree(tab)) {
      for (const [method, params] of deferred) {
        noteViewport(channel, method);
        cdp?.sendRaw(method, params).catch(ignore);
      }
      deferred.clear();
    } else if (tab) held.release(tab);
  }
}

/**
 * Playwright and Puppeteer put their helpers into a document by evaluating for a handle. They do that once, and keep a failure
 * for as long as the document lasts, so a refusal would outlast the lease.
 */
const installsHelper = ({ method, params }: PageCommand): boolean =>
  method === "Runtime.evaluate" && params.contextId !== undefined && !params.returnByValue;

/** Those drivers put words of their own in the place of a script's protocol error, but pass on what the script threw. */
const thrown = ({ message }: TabwireError): Answer => {
  const exception = { type: "object", subtype: "error", className: "Error", description: `Error: ${message}` };
  const exceptionDetails = { exceptionId: 0, text: "Uncaught", lineNumber: 0, columnNumber: 0, exception };
  return { result: { result: exception, exceptionDetails } };
};

export const answerFor = (method: string, error: unknown): Answer =>
  method === "Runtime.callFunctionOn" && error instanceof TabwireError ? thrown(error) : { error: errorFrom(error) };

export async function relayToPage({ session, turns, channels }: View, asked: PageCommand): Promise<void> {
  const { channel, kind, method, answer } = asked;
  const { tab } = channel;
  const command = { ...asked, params: checked(method, asked.params, session.context.settings) };
  if (method.endsWith(".disable")) channel.deferred.delete(method.replace(/disable$/, "enable"));
  if (tab && method.endsWith("DeviceMetricsOverride")) channels.resized.add(tab);

  switch (method) {
    case "Runtime.runIfWaitingForDebugger":
      channel.resume?.();
      channel.resume = undefined;
      return send(command);
    case "Page.addScriptToEvaluateOnNewDocument":
      // A new frame gets the scripts that its driver had already. It needs no turn: the call that has one waits for that frame.
      if (kind === "action" && !channel.resume) turns.requireFree(tab);
      return send(command);
    case "Emulation.setFocusEmulationEnabled":
      // Every tab has it already. One that a driver had set too would lose the focus when that driver left.
      if (command.params.enabled) return answer(DONE);
      throw refusal(method, "without it, a tab that is not in front stops drawing.");
    case "Page.disable":
      if (tab?.dialog && !turns.ownsDialog(tab)) throw refusal(method, "it would dismiss another client's dialog.");
      return send(command);
    case "Page.handleJavaScriptDialog":
      if (tab?.dialog && !turns.ownsDialog(tab)) throw refusal(method, "the dialog did not follow from what this driver did.");
      turns.requireFree(tab);
      // It needs no turn: the call that has one may be waiting for this dialog to close.
      return send(command);
    case "Page.captureScreenshot":
      // After a picture, Chromium goes back to the viewport of the CDP session that took it.
      if (tab?.viewportFrom && tab.targetId === channel.targetId) return send({ ...command, cdp: tab.viewportFrom });
      return send({
        ...command,
        answer(given) {
          if (tab && !tab.viewportFrom && (command.params.clip || command.params.captureBeyondViewport))
            restoreViewport(tab, true);
          answer(given);
        },
      });
  }

  if (kind === "shared") turns.requireFree(undefined);
  if (kind === "setting" && !turns.isFree(tab)) {
    defer(command);
    return answer(DONE);
  }
  if (kind !== "script" && kind !== "action") return send(command);
  for (;;) {
    try {
      return await turns.inTurn(tab, kind, () => {
        channel.held.note(method, command.params);
        const text = pastedText(method, command.params, tab);
        return send(text === undefined ? command : { ...command, method: "Input.insertText", params: { text } });
      });
    } catch (error) {
      if (!installsHelper(command) || !(error instanceof TabwireError) || !/^(TAB_LEASED|TIMEOUT)$/.test(error.kind)) throw error;
      await turns.untilFree(tab);
    }
  }
}

import { randomUUID } from "node:crypto";
import type { Protocol } from "devtools-protocol";
import type { Call } from "../../rpc/call.js";
import { messageOf, TabwireError } from "../../rpc/errors.js";
import type { CdpSession } from "../cdp/connection.js";
import { deliverOne } from "../cdp/deliver.js";
import { hasFault, ignore } from "../cdp/errors.js";
import { probe } from "../cdp/probe.js";
import type { Frame } from "../frames/frame.js";
import { exceptionText } from "../frames/world.js";
import type { Tab } from "./tab.js";

type Evaluated = Protocol.Runtime.EvaluateResponse;

const BY_VALUE = { returnByValue: true, awaitPromise: true, userGesture: true };
const SPINNING_MS = 500;
const APPLY = "function (json) { return this(...json) }";

function resultOf({ result, exceptionDetails }: Evaluated): Protocol.Runtime.RemoteObject {
  if (exceptionDetails) throw new TabwireError("EVALUATION_FAILED", exceptionText(exceptionDetails));
  return result;
}

/** Where an expression runs. `timeout` ends a loop that the expression itself spins in, just after the call gives up. */
export function inPageWorld(frame: Frame, call: Call): { uniqueContextId?: string; timeout: number } {
  if (frame.parent && !frame.pageContext) throw new TabwireError("NOT_FOUND", "The frame has no script context yet.");
  return { uniqueContextId: frame.parent ? frame.pageContext : undefined, timeout: call.remainingMs + 50 };
}

/** Runtime.callFunctionOn has no timeout of its own. The page is probed first: on an idle page, terminateExecution would end its next script. */
function endIfSpinning(cdp: CdpSession): void {
  probe(cdp, SPINNING_MS, () => cdp.send("Runtime.terminateExecution").catch(ignore));
}

async function callFunction(frame: Frame, call: Call, expression: string, args: unknown[]): Promise<Evaluated> {
  const { cdp } = frame;
  const objectGroup = randomUUID();
  try {
    // In parentheses, `function () {}` is an expression and not a nameless declaration.
    const source = { expression: `(${expression.replace(/;\s*$/, "")}\n)`, objectGroup, ...inPageWorld(frame, call) };
    const { type, objectId } = resultOf(await deliverOne(call, () => cdp.send("Runtime.evaluate", source)));
    if (type !== "function")
      throw new TabwireError("EVALUATION_FAILED", `With args, the expression must be a function, not ${type}.`);
    call.throwIfAborted();
    return await cdp.send("Runtime.callFunctionOn", {
      objectId,
      functionDeclaration: APPLY,
      arguments: [{ value: args }],
      ...BY_VALUE,
    });
  } finally {
    cdp.send("Runtime.releaseObjectGroup", { objectGroup }).catch(ignore);
  }
}

export async function evaluate(frame: Frame, call: Call, expression: string, args?: unknown[]): Promise<unknown> {
  call.progress.waitingFor = "the expression to finish";
  const stopListening = call.onAbort(
    ({ kind }) => (kind === "CANCELLED" || (kind === "TIMEOUT" && args)) && endIfSpinning(frame.cdp),
  );
  try {
    const plain = (): Promise<Evaluated> =>
      frame.cdp.send("Runtime.evaluate", { expression, ...BY_VALUE, ...inPageWorld(frame, call) });
    const { value, unserializableValue } = resultOf(
      args ? await callFunction(frame, call, expression, args) : await deliverOne(call, plain),
    );
    return value ?? (unserializableValue === "-0" ? 0 : unserializableValue) ?? null;
  } catch (error) {
    if (hasFault(error, "context-gone"))
      throw new TabwireError("EVALUATION_FAILED", "The page navigated before the expression finished.");
    throw hasFault(error, "refused") ? new TabwireError("EVALUATION_FAILED", messageOf(error)) : error;
  } finally {
    stopListening();
  }
}

/** Whether an expression is truthy, even where its value could not be sent. */
export async function holdsTrue(frame: Frame, call: Call, expression: string): Promise<boolean> {
  const objectGroup = randomUUID();
  const evaluating = frame.cdp.send("Runtime.evaluate", {
    expression,
    awaitPromise: true,
    objectGroup,
    ...inPageWorld(frame, call),
  });
  const { objectId, value, unserializableValue } = resultOf(await call.race(evaluating));
  if (objectId) frame.cdp.send("Runtime.releaseObjectGroup", { objectGroup }).catch(ignore);
  return !!objectId || !!value || /^-?(Infinity|[1-9])/.test(unserializableValue ?? "");
}

export function sendRaw(tab: Tab, call: Call, method: string, params: object | undefined): Promise<Record<string, unknown>> {
  return deliverOne(call, () => tab.cdp.sendRaw(method, params)) as Promise<Record<string, unknown>>;
}

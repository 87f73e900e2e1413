import { randomUUID } from "node:crypto";
import type { Protocol } from "devtools-protocol";
import type { Call } from "../../rpc/call.js";
import { messageOf, TabwireError } from "../../rpc/errors.js";
import type { CdpConnection, CdpSession } from "../cdp/connection.js";
import { deliverOne } from "../cdp/deliver.js";
import { hasFault, ignore } from "../cdp/errors.js";
import { probe } from "../cdp/probe.js";
import type { Frame } from "../frames/frame.js";
import { scriptContextOf } from "../frames/script-context.js";
import { exceptionText } from "../frames/world.js";
import type { Tab } from "./tab.js";
import { TO_JSON } from "./to-json.js";

type Evaluated = Protocol.Runtime.EvaluateResponse;

const BY_VALUE = { returnByValue: true, awaitPromise: true, userGesture: true };
const SPINNING_MS = 500;
/** The answer is shared by all of a browser's tabs, so one that hangs must not hold it up for long. */
const ASK_MS = 200;
const FINISH = `async function (args) { "use strict"; return (${TO_JSON})(await (args ? this(...args) : this)) }`;
const STARTS_AS_FUNCTION = /^\s*(async\s*)?(function\s*\(|\([^()]*\)\s*=>|[\w$]+\s*=>)/;

function resultOf({ result, exceptionDetails }: Evaluated): Protocol.Runtime.RemoteObject {
  if (exceptionDetails) throw new TabwireError("EVALUATION_FAILED", exceptionText(exceptionDetails));
  return result;
}

/** Where an expression runs. `timeout` ends a loop that the expression itself spins in, just after the call gives up. */
export function inPageWorld(frame: Frame, call: Call): { uniqueContextId?: string; timeout: number } {
  return { uniqueContextId: scriptContextOf(frame, call), timeout: call.remainingMs + 50 };
}

/** Runtime.callFunctionOn has no timeout of its own. The page is probed first: on an idle page, terminateExecution would end its next script. */
function endIfSpinning(cdp: CdpSession): void {
  probe(cdp, SPINNING_MS, () => cdp.send("Runtime.terminateExecution").catch(ignore));
}

/** In parentheses, `function () {}` and `{a: 1}` are expressions, and not a declaration and a block. */
const asExpression = (source: string): string => `(${source.replace(/;\s*$/, "")}\n)`;

/** The ways to read a script, the likeliest first. The next is tried only where one does not compile, so nothing runs twice. */
function readingsOf(source: string, isFunction: boolean): string[] {
  const first = isFunction || /^\s*\{.*\}\s*$/s.test(source) ? [asExpression(source)] : [];
  // In a block, a `const` may have the name of one of the page's. In a function, there may be a `return`.
  return [...first, source, `{${source}\n}`, `(async () => {${source}\n})()`];
}

/** An error from a script that ran has a stack; or, where the browser rejected a promise with it, no script. */
const didNotCompile = ({ exceptionDetails: details }: Evaluated): boolean =>
  details?.exception?.className === "SyntaxError" && !!details.scriptId && !details.stackTrace;

const callsFunctions = new WeakMap<CdpConnection, Promise<boolean>>();

/** A light browser cannot convert a result afterwards, so it must be asked for it by value. Any other refuses this empty call. */
function canConvert(cdp: CdpSession, call: Call): Promise<boolean> {
  const known =
    callsFunctions.get(cdp.connection) ??
    call
      .within(
        ASK_MS,
        cdp.send("Runtime.callFunctionOn", { functionDeclaration: "" }).then(
          () => true,
          (error) => !hasFault(error, "unsupported"),
        ),
      )
      .then(
        (answer) => answer ?? true,
        () => true,
      );
  callsFunctions.set(cdp.connection, known);
  return known;
}

async function run(frame: Frame, call: Call, readings: string[], objectGroup: string): Promise<Protocol.Runtime.RemoteObject> {
  let evaluated: Evaluated | undefined;
  const returnByValue = !(await call.race(canConvert(frame.cdp, call)));
  for (const expression of readings) {
    // As in the console, replMode allows `await` at the top, and a `const` that an earlier call declared.
    const options = { expression, objectGroup, replMode: true, awaitPromise: true, userGesture: true, returnByValue };
    evaluated = await deliverOne(call, () => frame.cdp.send("Runtime.evaluate", { ...options, ...inPageWorld(frame, call) }));
    if (!didNotCompile(evaluated)) break;
  }
  return resultOf(evaluated as Evaluated);
}

async function jsonOf(frame: Frame, call: Call, source: string, given?: unknown[]): Promise<Protocol.Runtime.RemoteObject> {
  const { cdp } = frame;
  const objectGroup = randomUUID();
  const isFunction = !!given || STARTS_AS_FUNCTION.test(source);
  let result: Protocol.Runtime.RemoteObject | undefined;
  try {
    result = await run(frame, call, readingsOf(source, isFunction), objectGroup);
    const { type, objectId, description } = result;
    if (given && type !== "function")
      throw new TabwireError("EVALUATION_FAILED", `With args, the expression must be a function, not ${type}.`);
    if (!objectId || type === "symbol") return objectId ? { type, value: description } : result;
    call.throwIfAborted();
    const args = isFunction && type === "function" ? (given ?? []) : undefined;
    const finish = { objectId, functionDeclaration: FINISH, arguments: [{ value: args }], ...BY_VALUE };
    return resultOf(await cdp.send("Runtime.callFunctionOn", finish));
  } finally {
    if (!result || result.objectId) cdp.send("Runtime.releaseObjectGroup", { objectGroup }).catch(ignore);
  }
}

export async function evaluate(frame: Frame, call: Call, expression: string, args?: unknown[]): Promise<unknown> {
  call.progress.waitingFor = "the expression to finish";
  const stopListening = call.onAbort(({ kind }) => (kind === "CANCELLED" || kind === "TIMEOUT") && endIfSpinning(frame.cdp));
  try {
    const { value, unserializableValue } = await jsonOf(frame, call, expression, args);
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

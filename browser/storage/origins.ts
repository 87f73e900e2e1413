// Local storage and IndexedDB can only be reached from a page of their origin.
import type { Call } from "../../rpc/call.js";
import { quoted, TabwireError } from "../../rpc/errors.js";
import type { OriginState, Reading } from "../../rpc/storage-state.js";
import { invalidParams } from "../../rpc/validate.js";
import { closeTarget } from "../cdp/attachment.js";
import type { BrowserContext } from "../context.js";
import type { Frame } from "../frames/frame.js";
import { exceptionText } from "../frames/world.js";
import { Interceptor } from "../network/interceptor.js";
import { STORAGE_WORLD } from "./session-storage.js";

/** Filled in by the build: an expression that evaluates to the exports of injected/storage/index.ts. */
declare const STORAGE_BUNDLE: string;

const RUN = `function (name, argument) { return ${STORAGE_BUNDLE}[name](argument) }`;

export type Part = "localStorage" | "indexedDB";
/** A document, in a tab or in the hidden one. */
export type FrameHandle = Pick<Frame, "cdp" | "id">;

async function run({ cdp, id }: FrameHandle, name: `${Part}Of` | "write", argument: unknown): Promise<Reading> {
  const { executionContextId } = await cdp.send("Page.createIsolatedWorld", { frameId: id, worldName: STORAGE_WORLD });
  const { result, exceptionDetails } = await cdp.send("Runtime.callFunctionOn", {
    executionContextId,
    functionDeclaration: RUN,
    arguments: [{ value: name }, { value: argument }],
    awaitPromise: true,
    returnByValue: true,
  });
  if (exceptionDetails) throw new TabwireError("CDP_ERROR", exceptionText(exceptionDetails));
  return result.value;
}

export const readPart = (place: FrameHandle, part: Part, maxChars: number): Promise<Reading> => run(place, `${part}Of`, maxChars);

/** A hidden tab visits each origin, and is served an empty page there. */
export async function visiting<T extends { origin: string; rawHeaders?: Buffer }, R>(
  context: BrowserContext,
  call: Call,
  visits: T[],
  work: (place: FrameHandle, visit: T) => Promise<R>,
): Promise<R[]> {
  if (visits.length === 0) return [];
  const { session, targetId } = await context.createPage((session, targetId) => ({ session, targetId }));
  let rawHeaders: Buffer | undefined;
  const emptyPages = new Interceptor(session, {
    answer: () => ({ fulfill: { headers: { "content-type": "text/html" }, rawHeaders, body: "" } }),
  });
  const visitAll = async (): Promise<R[]> => {
    await Promise.all([
      emptyPages.switchTo(true),
      session.send("Network.enable", {}),
      session.send("Network.setBypassServiceWorker", { bypass: true }),
      session.send("Runtime.runIfWaitingForDebugger"),
    ]);
    const found: R[] = [];
    for (const visit of visits) {
      ({ rawHeaders } = visit);
      const { frameId } = await session.send("Page.navigate", { url: visit.origin });
      // This is held back until the page is there.
      await session.send("Runtime.evaluate", { expression: "0" });
      found.push(await work({ cdp: session, id: frameId }, visit));
    }
    return found;
  };
  try {
    return await call.race(visitAll());
  } finally {
    await closeTarget(session, targetId);
  }
}

export async function writeOrigins(context: BrowserContext, call: Call, origins: OriginState[]): Promise<void> {
  await visiting(context, call, origins.filter(holdsAnything), (place, state) =>
    run(place, "write", JSON.stringify(state)).catch((error: TabwireError) => {
      if (error.kind !== "CDP_ERROR") throw error;
      throw invalidParams(
        `The storage of ${quoted(state.origin)} could not be set. Is it over the quota, or is a record malformed?`,
      );
    }),
  );
}

export const holdsAnything = ({ localStorage, indexedDB = [] }: OriginState): boolean =>
  localStorage.length + indexedDB.length > 0;

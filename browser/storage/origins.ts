// Local storage and IndexedDB can only be reached from a page of their origin.
import type { Call } from "../../rpc/call.js";
import { quoted, TabwireError } from "../../rpc/errors.js";
import type { OriginState } from "../../rpc/shapes.js";
import { invalidParams } from "../../rpc/validate.js";
import { closeTarget } from "../cdp/attachment.js";
import type { CdpSession } from "../cdp/connection.js";
import type { BrowserContext } from "../context.js";
import type { Frame } from "../frames/frame.js";
import { exceptionText } from "../frames/world.js";
import { Interceptor } from "../network/interceptor.js";

/** Filled in by the build: an expression that evaluates to the exports of injected/storage/index.ts. */
declare const STORAGE_BUNDLE: string;

const RUN = `function (name, argument) { return ${STORAGE_BUNDLE}[name](argument) }`;

async function run(cdp: CdpSession, frameId: string, name: "read" | "write", argument: unknown): Promise<string> {
  const { executionContextId } = await cdp.send("Page.createIsolatedWorld", { frameId, worldName: "tabwire-storage" });
  const { result, exceptionDetails } = await cdp.send("Runtime.callFunctionOn", {
    executionContextId,
    functionDeclaration: RUN,
    arguments: [{ value: name }, { value: argument }],
    awaitPromise: true,
  });
  if (exceptionDetails) throw new TabwireError("CDP_ERROR", exceptionText(exceptionDetails));
  return result.value;
}

/** A hidden tab visits each origin, and is served an empty page there. */
async function visiting<T extends { origin: string }, R>(
  context: BrowserContext,
  call: Call,
  places: T[],
  work: (cdp: CdpSession, frameId: string, place: T) => Promise<R>,
): Promise<R[]> {
  if (places.length === 0) return [];
  const { session, targetId } = await context.createPage((session, targetId) => ({ session, targetId }));
  const emptyPages = new Interceptor(session, {
    answer: () => ({ fulfill: { headers: { "content-type": "text/html" }, body: "" } }),
  });
  const visitAll = async (): Promise<R[]> => {
    await Promise.all([
      emptyPages.switchTo(true),
      session.send("Network.enable", {}),
      session.send("Network.setBypassServiceWorker", { bypass: true }),
      session.send("Runtime.runIfWaitingForDebugger"),
    ]);
    const found: R[] = [];
    for (const place of places) {
      const { frameId } = await session.send("Page.navigate", { url: place.origin });
      // This is held back until the page is there.
      await session.send("Runtime.evaluate", { expression: "0" });
      found.push(await work(session, frameId, place));
    }
    return found;
  };
  try {
    return await call.race(visitAll());
  } finally {
    await closeTarget(session, targetId);
  }
}

export const readInFrame = async ({ cdp, id }: Frame): Promise<OriginState> => JSON.parse(await run(cdp, id, "read", true));

export function readOrigins(
  context: BrowserContext,
  call: Call,
  origins: string[],
  withDatabases: boolean,
): Promise<OriginState[]> {
  return visiting(
    context,
    call,
    origins.filter((origin) => context.settings.policy.permits(origin)).map((origin) => ({ origin })),
    async (cdp, frameId) => JSON.parse(await run(cdp, frameId, "read", withDatabases)),
  );
}

export async function writeOrigins(context: BrowserContext, call: Call, origins: OriginState[]): Promise<void> {
  await visiting(context, call, origins, (cdp, frameId, state) =>
    run(cdp, frameId, "write", JSON.stringify(state)).catch((error: TabwireError) => {
      if (error.kind !== "CDP_ERROR") throw error;
      throw invalidParams(
        `The storage of ${quoted(state.origin)} could not be set. Is it over the quota, or is a record malformed?`,
      );
    }),
  );
}

export const holdsAnything = ({ localStorage, indexedDB = [] }: OriginState): boolean =>
  localStorage.length + indexedDB.length > 0;

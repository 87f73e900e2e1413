import type { Protocol } from "devtools-protocol";
import type { Call } from "../rpc/call.js";
import { messageOf, quoted } from "../rpc/errors.js";
import type { StorageState } from "../rpc/shapes.js";
import { invalidParams } from "../rpc/validate.js";
import { hasFault, ignore } from "./cdp/errors.js";
import type { BrowserContext } from "./context.js";
import { discard } from "./targets.js";

type Cookie = StorageState["cookies"][number];
type Items = StorageState["origins"][number]["localStorage"];

const EXCHANGE = `function (items) {
  if (items) for (const { name, value } of items) Storage.prototype.setItem.call(localStorage, name, value);
  else return Array.from({ length: localStorage.length }, (_, index) => {
    const name = Storage.prototype.key.call(localStorage, index);
    return { name, value: Storage.prototype.getItem.call(localStorage, name) };
  });
}`;

/** Local storage can only be reached from a page of its origin, so a hidden tab visits each, served an empty page. */
async function exchange(context: BrowserContext, call: Call, origins: { origin: string; items?: Items }[]): Promise<Items[]> {
  if (origins.length === 0) return [];
  const { session, targetId } = await context.upstream.targets.create(context, (session, targetId) => ({ session, targetId }));
  session.on("Fetch.requestPaused", ({ requestId }) => {
    const responseHeaders = [{ name: "content-type", value: "text/html" }];
    session.send("Fetch.fulfillRequest", { requestId, responseCode: 200, responseHeaders, body: btoa("<html>") }).catch(ignore);
  });
  const visitAll = async (): Promise<Items[]> => {
    await Promise.all([
      session.send("Fetch.enable", {}),
      session.send("Network.enable", {}),
      session.send("Network.setBypassServiceWorker", { bypass: true }),
      session.send("Runtime.runIfWaitingForDebugger"),
    ]);
    const found: Items[] = [];
    for (const { origin, items } of origins) {
      await session.send("Page.navigate", { url: origin });
      const { result: page } = await session.send("Runtime.evaluate", { expression: "globalThis" });
      const { result, exceptionDetails } = await session.send("Runtime.callFunctionOn", {
        objectId: page.objectId,
        functionDeclaration: EXCHANGE,
        arguments: [{ value: items }],
        returnByValue: true,
      });
      if (exceptionDetails && items)
        throw invalidParams(`The local storage of ${quoted(origin)} could not be set. Is it over the quota?`);
      found.push(result.value ?? []);
    }
    return found;
  };
  try {
    return await call.race(visitAll());
  } finally {
    await discard(session, targetId);
  }
}

function toPlaywright({
  name,
  value,
  domain,
  path,
  expires,
  httpOnly,
  secure,
  sameSite,
  partitionKey,
}: Protocol.Network.Cookie): Cookie {
  const partition = partitionKey && {
    partitionKey: partitionKey.topLevelSite,
    _crHasCrossSiteAncestor: partitionKey.hasCrossSiteAncestor,
  };
  return { name, value, domain, path, expires, httpOnly, secure, sameSite: sameSite ?? "Lax", ...partition };
}

function toChromium({ partitionKey, _crHasCrossSiteAncestor = true, expires, ...cookie }: Cookie): Protocol.Network.CookieParam {
  return {
    ...cookie,
    expires: expires === -1 ? undefined : expires,
    partitionKey: partitionKey ? { topLevelSite: partitionKey, hasCrossSiteAncestor: _crHasCrossSiteAncestor } : undefined,
  };
}

export async function saveStorage(context: BrowserContext, call: Call): Promise<StorageState> {
  const root = await context.upstream.root();
  const { cookies } = await root.send("Storage.getCookies", { browserContextId: context.id });
  const visited = [...context.origins].map((origin) => ({ origin }));
  const stored = await exchange(context, call, visited);
  const origins = visited.map(({ origin }, index) => ({ origin, localStorage: stored[index] ?? [] }));
  return { cookies: cookies.map(toPlaywright), origins: origins.filter((entry) => entry.localStorage.length > 0) };
}

export async function loadStorage(context: BrowserContext, call: Call, { cookies, origins }: StorageState): Promise<void> {
  for (const { origin } of origins) {
    if (!/^https?:/.test(origin) || !URL.canParse(origin))
      throw invalidParams(`In "storageState", ${quoted(origin)} is no http or https origin.`);
    context.visited(origin);
  }
  const root = await context.upstream.root();
  if (cookies.length > 0) {
    await root
      .send("Storage.setCookies", { browserContextId: context.id, cookies: cookies.map(toChromium) })
      .catch((error: unknown) => {
        throw hasFault(error, "refused")
          ? invalidParams(`The browser refused the cookies in "storageState". ${messageOf(error)}`)
          : error;
      });
  }
  await exchange(
    context,
    call,
    origins.map(({ origin, localStorage }) => ({ origin, items: localStorage })),
  );
}

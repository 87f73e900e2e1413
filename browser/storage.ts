import { domainToASCII } from "node:url";
import type { Protocol } from "devtools-protocol";
import type { Call } from "../rpc/call.js";
import { quoted } from "../rpc/errors.js";
import type { StorageState } from "../rpc/shapes.js";
import { invalidParams } from "../rpc/validate.js";
import { closeTarget } from "./cdp/attachment.js";
import { hasFault, ignore } from "./cdp/errors.js";
import type { BrowserContext } from "./context.js";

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
  const { session, targetId } = await context.createPage((session, targetId) => ({ session, targetId }));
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
    await closeTarget(session, targetId);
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
  const root = await context.root();
  const { cookies } = await root.send("Storage.getCookies", { browserContextId: context.id });
  const visited = [...context.origins].map((origin) => ({ origin }));
  const stored = await exchange(context, call, visited);
  const origins = visited.map(({ origin }, index) => ({ origin, localStorage: stored[index] ?? [] }));
  return { cookies: cookies.map(toPlaywright), origins: origins.filter((entry) => entry.localStorage.length > 0) };
}

const hostOf = ({ domain, url = "" }: Cookie): string => domain ?? (URL.canParse(url) ? new URL(url).hostname : "");
const titleOf = (cookie: Cookie): string => `The cookie ${quoted(cookie.name)} for ${quoted(hostOf(cookie))}`;

function whyDropped({ expires = -1, sameSite, secure }: Cookie): string {
  if (expires !== -1 && expires * 1000 <= Date.now()) return "it has expired";
  return sameSite === "None" && !secure ? 'sameSite "None" needs secure' : "the browser did not keep it, and gives no reason";
}

/** Returns a warning for each cookie that the browser accepted and did not keep, as it does without a word. */
async function loadCookies(context: BrowserContext, cookies: Cookie[]): Promise<string[]> {
  if (cookies.length === 0) return [];
  const root = await context.root();
  const place = { browserContextId: context.id };
  const accepts = (some: Cookie[]): Promise<boolean> =>
    root.send("Storage.setCookies", { ...place, cookies: some.map(toChromium) }).then(
      () => true,
      (error: unknown) => (hasFault(error, "refused") ? false : Promise.reject(error)),
    );
  if (!(await accepts(cookies))) {
    // The browser's refusal of a list does not say which cookie it is about.
    const accepted = await Promise.all(cookies.map((cookie) => accepts([cookie])));
    const refused = cookies.filter((_, index) => !accepted[index]).slice(0, 10);
    const cause = "Each needs a url, or a domain and a path, and a name and value that are valid in a header.";
    throw invalidParams(`The browser refused cookies in "storageState". ${refused.map(titleOf).join(". ")}. ${cause}`);
  }
  const keyOf = (cookie: Cookie): string =>
    JSON.stringify([cookie.name, cookie.value, domainToASCII(hostOf(cookie).replace(/^\./, ""))]);
  const kept = new Set((await root.send("Storage.getCookies", place)).cookies.map(toPlaywright).map(keyOf));
  return cookies
    .filter((cookie) => !kept.has(keyOf(cookie)))
    .map((cookie) => `${titleOf(cookie)} was left out: ${whyDropped(cookie)}.`);
}

const unknownFields = (fields: object, where: string): string[] =>
  Object.keys(fields).map((name) => `${quoted(name)} in ${where} was left out: only cookies and local storage are loaded.`);

/** Returns a warning for each thing that was left out. */
export async function loadStorage(
  context: BrowserContext,
  call: Call,
  { cookies, origins, ...rest }: StorageState,
): Promise<string[]> {
  for (const { origin } of origins) {
    if (!/^https?:/.test(origin) || !URL.canParse(origin))
      throw invalidParams(`In "storageState", ${quoted(origin)} is no http or https origin.`);
    context.origins.add(new URL(origin).origin);
  }
  const dropped = await loadCookies(context, cookies);
  await exchange(
    context,
    call,
    origins.map(({ origin, localStorage }) => ({ origin, items: localStorage })),
  );
  const inOrigins = origins.flatMap(({ origin, localStorage: _loaded, ...more }) => unknownFields(more, quoted(origin)));
  return [...dropped, ...unknownFields(rest, "the storage state"), ...inOrigins];
}

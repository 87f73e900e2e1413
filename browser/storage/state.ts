import { domainToASCII } from "node:url";
import type { Protocol } from "devtools-protocol";
import type { Call } from "../../rpc/call.js";
import { quoted } from "../../rpc/errors.js";
import type { StorageState } from "../../rpc/shapes.js";
import { invalidParams } from "../../rpc/validate.js";
import { hasFault } from "../cdp/errors.js";
import type { BrowserContext } from "../context.js";
import { holdsAnything, readOrigins, writeOrigins } from "./origins.js";

type Cookie = StorageState["cookies"][number];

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

export async function readCookies(context: BrowserContext): Promise<Cookie[]> {
  return (await (await context.root()).send("Storage.getCookies", { browserContextId: context.id })).cookies.map(toPlaywright);
}

export async function saveStorage(context: BrowserContext, call: Call, withDatabases = false): Promise<StorageState> {
  const cookies = await readCookies(context);
  return { cookies, origins: (await readOrigins(context, call, [...context.origins], withDatabases)).filter(holdsAnything) };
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
  Object.keys(fields).map(
    (name) => `${quoted(name)} in ${where} was left out: only cookies, local storage and IndexedDB are loaded.`,
  );

/** Returns a warning for each thing that was left out. */
export async function loadStorage(
  context: BrowserContext,
  call: Call,
  { cookies, origins, ...rest }: StorageState,
): Promise<string[]> {
  for (const { origin } of origins) {
    if (!/^https?:/.test(origin) || !URL.canParse(origin))
      throw invalidParams(`In "storageState", ${quoted(origin)} is no http or https origin.`);
    context.visited(origin);
  }
  const dropped = await loadCookies(context, cookies);
  await writeOrigins(context, call, origins);
  const inOrigins = origins.flatMap(({ origin, localStorage: _items, indexedDB: _databases, ...more }) =>
    unknownFields(more, quoted(origin)),
  );
  return [...dropped, ...unknownFields(rest, "the storage state"), ...inOrigins];
}

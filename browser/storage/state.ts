import { domainToASCII } from "node:url";
import type { Protocol } from "devtools-protocol";
import type { Call } from "../../rpc/call.js";
import { quoted, TabwireError } from "../../rpc/errors.js";
import type { Cookie, Database, Items, StorageState } from "../../rpc/storage-state.js";
import { invalidParams } from "../../rpc/validate.js";
import { hasFault } from "../cdp/errors.js";
import type { BrowserContext } from "../context.js";
import { hasLostBytes, setCookieHeader } from "./cookie-bytes.js";
import { type FrameHandle, holdsAnything, type Part, readPart, visiting, writeOrigins } from "./origins.js";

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

function toChromium({
  partitionKey,
  _crHasCrossSiteAncestor = true,
  expires,
  _bytes,
  ...cookie
}: Cookie): Protocol.Network.CookieParam {
  return {
    ...cookie,
    expires: expires === -1 ? undefined : expires,
    partitionKey: partitionKey ? { topLevelSite: partitionKey, hasCrossSiteAncestor: _crHasCrossSiteAncestor } : undefined,
  };
}

/** `damaged` are those whose bytes CDP has dropped, and that no response was seen to set. */
export async function readCookies(context: BrowserContext): Promise<{ cookies: Cookie[]; damaged: Cookie[] }> {
  const found = (await (await context.root()).send("Storage.getCookies", { browserContextId: context.id })).cookies;
  const cookies = found.map((each) => ({
    ...toPlaywright(each),
    _bytes: hasLostBytes(each) ? context.cookieBytes.of(each) : undefined,
  }));
  return {
    cookies,
    damaged: cookies.filter(({ _bytes }, index) => !_bytes && hasLostBytes(found[index] as Protocol.Network.Cookie)),
  };
}

export async function saveStorage(context: BrowserContext, call: Call, withDatabases = false): Promise<StorageState> {
  const { policy, limits } = context.settings;
  const { cookies } = await readCookies(context);
  let room = limits.maxResultBytes;
  const read = async <T>(place: FrameHandle, part: Part): Promise<T> => {
    const { json, tooLarge } = await readPart(place, part, room);
    room -= json.length;
    if (room >= 0 && tooLarge.length === 0) return JSON.parse(json);
    throw new TabwireError("LIMIT_EXCEEDED", `The session's storage is over ${limits.maxResultBytes} bytes (maxResultBytes).`);
  };
  const visits = [...context.origins].filter((origin) => policy.permits(origin)).map((origin) => ({ origin }));
  const origins = await visiting(context, call, visits, async (place, { origin }) => ({
    origin,
    localStorage: await read<Items>(place, "localStorage"),
    indexedDB: withDatabases ? await read<Database[]>(place, "indexedDB") : undefined,
  }));
  return { cookies, origins: origins.filter(holdsAnything) };
}

const hostOf = ({ domain, url = "" }: Cookie): string => domain ?? (URL.canParse(url) ? new URL(url).hostname : "");
export const titleOf = (cookie: Cookie): string => `The cookie ${quoted(cookie.name)} for ${quoted(hostOf(cookie))}`;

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

/** Only a response can set such a cookie. */
async function loadRawCookies(context: BrowserContext, call: Call, cookies: Cookie[]): Promise<void> {
  const visits = cookies.map((cookie) => {
    context.cookieBytes.note(Buffer.from(cookie._bytes ?? "", "base64"));
    const origin = `${cookie.secure ? "https" : "http"}://${hostOf(cookie).replace(/^\./, "")}`;
    if (!URL.canParse(origin)) throw invalidParams(`${titleOf(cookie)} in "storageState" needs a domain.`);
    return { origin, rawHeaders: setCookieHeader(cookie) };
  });
  await visiting(context, call, visits, async () => {});
}

const unknownFields = (fields: object, where: string): string[] =>
  Object.keys(fields).map(
    (name) => `${quoted(name)} in ${where} was left out: only cookies, and each origin's storage and IndexedDB, are loaded.`,
  );

/** Returns a warning for each thing that was left out. */
export async function loadStorage(
  context: BrowserContext,
  call: Call,
  { cookies, origins, ...rest }: StorageState,
): Promise<string[]> {
  for (const { origin, sessionStorage = [] } of origins) {
    if (!/^https?:/.test(origin) || !URL.canParse(origin))
      throw invalidParams(`In "storageState", ${quoted(origin)} is no http or https origin.`);
    context.visited(origin);
    for (const { name, value } of sessionStorage) context.sessionStorage.set(new URL(origin).origin, name, value);
  }
  const dropped = await loadCookies(
    context,
    cookies.filter(({ _bytes }) => !_bytes),
  );
  await loadRawCookies(
    context,
    call,
    cookies.filter(({ _bytes }) => _bytes),
  );
  await writeOrigins(context, call, origins);
  const inOrigins = origins.flatMap(
    ({ origin, localStorage: _local, sessionStorage: _session, indexedDB: _databases, ...more }) =>
      unknownFields(more, quoted(origin)),
  );
  return [...dropped, ...unknownFields(rest, "the storage state"), ...inOrigins];
}

// Brings cookies, as people export them, to Playwright's format.
import * as v from "valibot";
import { checked, parseJsonText } from "../../lib/json-file.js";
import { messageOf } from "../../rpc/errors.js";
import {
  type Cookie,
  type GivenCookie,
  type GivenStorageState,
  givenCookie,
  givenStorageState,
  type StorageState,
} from "../../rpc/storage-state.js";
import { invalidParams } from "../../rpc/validate.js";

const SOURCE = '"storageState"';
const SAME_SITE: Record<string, Cookie["sameSite"]> = { strict: "Strict", lax: "Lax", none: "None", no_restriction: "None" };
const HTTP_ONLY = "#HttpOnly_";
/** As seconds this is in the year 5138, so a larger time is in milliseconds. */
const MAX_SECONDS = 1e11;

function cookieFrom({ expirationDate, expiry, hostOnly, session, sameSite, partitionKey, ...cookie }: GivenCookie): Cookie {
  const expires = session ? -1 : (cookie.expires ?? expirationDate ?? expiry ?? undefined);
  // A leading dot is what says that subdomains get the cookie too.
  const domain = hostOnly === undefined ? cookie.domain : cookie.domain?.replace(/^\.?/, hostOnly ? "" : ".");
  const partition =
    typeof partitionKey === "string"
      ? { partitionKey }
      : partitionKey?.topLevelSite && {
          partitionKey: partitionKey.topLevelSite,
          _crHasCrossSiteAncestor: partitionKey.hasCrossSiteAncestor,
        };
  return {
    ...cookie,
    ...partition,
    domain,
    expires: expires !== undefined && expires > MAX_SECONDS ? expires / 1000 : expires,
    sameSite: SAME_SITE[sameSite?.toLowerCase() ?? ""],
  };
}

/** The Netscape format, which curl, wget and yt-dlp write. */
function cookiesInText(text: string): GivenCookie[] {
  return text.split(/\r\n?|\n/).flatMap((whole, index) => {
    const line = whole.replace(HTTP_ONLY, "");
    if (line.trim() === "" || line.trimStart().startsWith("#")) return [];
    const [domain = "", subdomains = "", path, secure = "", expiry = "", name, ...value] = line.split("\t");
    if (name === undefined || !/^(true|false){2}$/i.test(subdomains + secure) || !/^-?[\d.]*$/.test(expiry))
      throw new Error(
        `${SOURCE} is not JSON, and its line ${index + 1} is not the seven fields of a cookies.txt, with tabs between.`,
      );
    return {
      name,
      value: value.join("\t"),
      // wget adds the port.
      domain: domain.trim().replace(/^([^:]+):\d+$/, "$1"),
      hostOnly: !/true/i.test(subdomains),
      path,
      secure: /true/i.test(secure),
      httpOnly: whole.startsWith(HTTP_ONLY),
      expires: Number(expiry) > 0 ? Number(expiry) : -1,
    };
  });
}

function converted(given: GivenStorageState): StorageState {
  if (Array.isArray(given)) return { cookies: checked(v.array(givenCookie), given, SOURCE).map(cookieFrom), origins: [] };
  if (typeof given !== "string") return { ...given, cookies: given.cookies.map(cookieFrom) };
  const text = given.replace(/^\ufeff/, "");
  if (/^\s*[[{]/.test(text)) return converted(checked(givenStorageState, parseJsonText(text, SOURCE), SOURCE));
  return { cookies: cookiesInText(text).map(cookieFrom), origins: [] };
}

export function storageStateFrom(given: GivenStorageState): StorageState {
  try {
    return converted(given);
  } catch (error) {
    throw invalidParams(messageOf(error));
  }
}

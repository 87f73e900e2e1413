import type { IncomingMessage } from "node:http";
import { LOOPBACK } from "../../browser/network/addresses.js";
import { ROLES } from "../../rpc/define.js";
import { quoted } from "../../rpc/errors.js";
import type { Keyring } from "../tenants/keyring.js";
import type { Caller } from "../tenants/tenant.js";

export interface AccessOptions {
  host: string;
  keyring: Keyring;
  allowOrigin: string[];
  allowHost: string[];
}

export interface Refusal {
  status: number;
  reason: string;
  message: string;
  /** Those that HTTP demands with this status. */
  headers?: Record<string, string>;
}

const hostnameOf = (host: string): string =>
  host
    .trim()
    .toLowerCase()
    .replace(/^\w+:\/\/|(:\d+)?\/?$/g, "");

function originsFrom(written: string): string[] {
  const text = written.trim();
  if (text === "*" || /^[\w-]+-extension:/.test(text)) return [text.replace(/\/$/, "")];
  const urls = text.includes("://") ? [text] : [`http://${text}`, `https://${text}`];
  if (!urls.every((url) => URL.canParse(url)))
    throw new Error(`--allow-origin ${quoted(written)} is not an origin such as https://example.com.`);
  return urls.map((url) => new URL(url).origin);
}

export function tokenOf({ headers }: IncomingMessage, url: URL): string {
  const token = /^bearer\s+(.*)/i.exec(headers.authorization ?? "")?.[1] ?? url.searchParams.get("token") ?? "";
  // A token has no spaces, so one in the query was a plus sign that nobody encoded.
  return token.trim().replaceAll(" ", "+");
}

/** A connection may ask for fewer rights than its token has, and never gets more. */
function lowered(caller: Caller, asked: string | null): Caller | Refusal {
  if (asked === null) return caller;
  const role = ROLES.find((each) => each === asked.trim().toLowerCase());
  if (!role) return { status: 400, reason: "role", message: `The role must be one of ${ROLES.join(", ")}.` };
  return ROLES.indexOf(role) < ROLES.indexOf(caller.role) ? { ...caller, role } : caller;
}

/** Decides who a request is, before any upgrade. */
export class Access {
  readonly #keyring: Keyring;
  readonly #origins: Set<string>;
  readonly #hosts: Set<string> | undefined;

  constructor({ host, keyring, allowOrigin, allowHost }: AccessOptions) {
    this.#keyring = keyring;
    this.#origins = new Set(allowOrigin.flatMap(originsFrom));
    this.#hosts = LOOPBACK.test(host) ? new Set(allowHost.map(hostnameOf)) : undefined;
  }

  /** Whether a web page on this origin may use the gateway. */
  allowsOrigin(origin: string, host: string): boolean {
    return this.#origins.has("*") || this.#origins.has(origin) || origin === `http://${host}` || origin === `https://${host}`;
  }

  identify(request: IncomingMessage, url: URL): Caller | Refusal {
    const { host = "", origin } = request.headers;
    // On a loopback bind, a foreign Host means that a page has rebound its own name to this machine.
    if (this.#hosts && !LOOPBACK.test(hostnameOf(host)) && !this.#hosts.has(hostnameOf(host))) {
      return { status: 403, reason: "host", message: "This Host is not allowed. See --allow-host." };
    }
    if (origin !== undefined && !this.allowsOrigin(origin, host)) {
      return { status: 403, reason: "origin", message: "This Origin is not allowed. See --allow-origin." };
    }
    const token = tokenOf(request, url);
    const caller = this.#keyring.callerOf(token);
    const problem = token ? "The token is wrong." : "A token is needed: send Authorization: Bearer TOKEN, or add ?token=TOKEN.";
    if (caller) return lowered(caller, url.searchParams.get("role"));
    const challenge = `Bearer realm="tabwire"${token ? ', error="invalid_token"' : ""}`;
    return { status: 401, reason: "token", message: problem, headers: { "WWW-Authenticate": challenge } };
  }
}

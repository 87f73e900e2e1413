// Browsers' addresses and headers, as users write them. They may hold keys, so no message repeats them.
import { unescape as percentDecoded } from "node:querystring";

export interface Address {
  /** With no login and no fragment. */
  url: URL;
  headers: Record<string, string>;
}

/** Splits a list at spaces and commas, but for the commas inside a URL's login, path or query. */
export function splitAddresses(text: string): string[] {
  return text
    .split(/[\s,]*\s[\s,]*|,(?=wss?:\/\/)/i)
    .flatMap((part) => (/[?@]/.test(part) ? [part] : part.split(/[^/]\/[^/,]/.test(part) ? /,(?=https?:\/\/)/i : ",")))
    .filter(Boolean);
}

function parseHeader(written: string): [string, string] {
  const [, name, value] = /^\s*([\w!#$%&'*+.^`|~-]+)\s*[:=]\s*([\t -~]*?)\s*$/.exec(written) ?? [];
  if (name === undefined || value === undefined) throw new Error('Write each --cdp-header as "Name: value", in ASCII.');
  return [name.toLowerCase(), value];
}

export function parseAddress(written: string, headerLines: string[]): Address {
  const text = written.trim().replace(/^:?(\d+)$/, "127.0.0.1:$1");
  const full = /^[\w+.-]+:\/\//.test(text) ? text : `http://${text}`;
  if (!URL.canParse(full) || !/^(http|ws)s?:/i.test(full))
    throw new Error("An address in --cdp is not a ws://, wss:// or http:// URL, a host:port or a port.");
  const url = new URL(full);
  const login = url.username && Buffer.from(percentDecoded(`${url.username}:${url.password}`)).toString("base64");
  Object.assign(url, { username: "", password: "", hash: "" });
  return {
    url,
    headers: { ...(login && { authorization: `Basic ${login}` }), ...Object.fromEntries(headerLines.map(parseHeader)) },
  };
}

/** Whether it is a browser's own debugging port, and not a service in front of one. */
export function isDebuggingPort({ url, headers }: Address): boolean {
  const ownPath = url.protocol === "http:" ? /^\/(json(\/version)?\/?)?$/ : /^\/devtools\/browser\//;
  return /^(http|ws):$/.test(url.protocol) && ownPath.test(url.pathname) && !url.search && Object.keys(headers).length === 0;
}

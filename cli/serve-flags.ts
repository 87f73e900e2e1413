// The flags of the commands that run a server.
import { InvalidArgumentError, Option } from "commander";
import { splitAddresses } from "../browser/cdp/address.js";
import { LIMIT_NAMES, LIMITS, type Limits } from "../rpc/limits.js";
import { DEFAULT_HOST, DEFAULT_PORT } from "../rpc/product.js";
import { WRITE_MODES } from "../rpc/writes.js";
import { kebab, named, parseJson, parseProxy, parseStorageState, parseViewport, parseWritePatterns } from "./flags.js";

const wholeNumber =
  (min: number, max: number) =>
  (text: string): number => {
    if (!/^\d+$/.test(text.trim()) || Number(text) < min || Number(text) > max)
      throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
    return Number(text);
  };

const variableOf = (flags: string): string => `TABWIRE_${/--([\w-]+)/.exec(flags)?.[1]?.replaceAll("-", "_").toUpperCase()}`;

/** Every flag also has a variable. One that is set but empty counts as not set. */
export function flag(flags: string, description: string): Option {
  const variable = variableOf(flags);
  if (process.env[variable]?.trim() === "") delete process.env[variable];
  return new Option(flags, description).env(variable);
}

export function switchFlag(name: string, description: string): Option {
  // To commander any value means yes.
  if (/^(0|false|no|off)$/i.test(process.env[variableOf(name)]?.trim() ?? "")) delete process.env[variableOf(name)];
  return flag(name, description);
}

const listFlag = (flags: string, description: string, split = (text: string): string[] => text.split(/[\s,]+/)): Option =>
  flag(flags, `${description} May be repeated.`).argParser((text, earlier: string[] | undefined) => [
    ...(earlier ?? []),
    ...split(text).filter(Boolean),
  ]);

/** The flags that say which browser to drive and where it may go. `tabwire mcp` takes them too. */
export const browserFlags = (): Option[] => [
  listFlag("--cdp <url>", "Use a running browser: ws://, wss://, http://host:port, host:port or a port.", splitAddresses),
  listFlag("--cdp-header <header>", 'A header for those browsers, as "Name: value".', (text) => text.split(/[\r\n]+/)),
  switchFlag("--user-browser [folder]", "Use the Chrome that you have open, or the one with this user data folder.").argParser(
    (text) => /^(1|true|yes|on)$/i.test(text) || text,
  ),
  flag("--browser <path>", "The browser to launch. Default: the first one found."),
  listFlag("--browser-arg <arg>", "An extra argument for the launched browser.", (text) => text.split(/\s+(?=--)/)),
  switchFlag("--headed", "Show the launched browser's windows."),
  listFlag("--allow-domain <domain>", "Allow only these domains and their subdomains."),
  listFlag("--block-domain <domain>", "Block these domains and their subdomains."),
  listFlag("--allow-scheme <scheme>", "Allow URLs of this scheme too, such as file or data."),
  flag("--secrets <file>", "JSON of the secrets that agents may enter by name."),
  switchFlag("--guard-secrets", "Deny pictures, downloads, scripts, mocks and proxies to all but admins, in every session."),
  flag("--audit <file>", "Add a JSON line to this file for each change, approval and refusal. With -, to stdout."),
  flag("--profiles-dir <folder>", "Where profiles are kept. Default: profiles in Tabwire's home."),
];

export const limitFlag = (name: keyof Limits): Option =>
  flag(`--${kebab(name)} <n>`, LIMITS[name][1]).argParser(wholeNumber(1, name.endsWith("Ms") ? 2 ** 30 : 2 ** 50));

const writesFlag = (): Option =>
  flag("--writes <rule>", "What becomes of an agent's requests that may change something. Default: allow.").choices(WRITE_MODES);
const allowWriteFlag = (): Option =>
  flag(
    "--allow-write <pattern>",
    'A write that passes unasked: "[METHOD] URL", or JSON {url, method?, body?}. May be repeated.',
  ).argParser(parseWritePatterns);

/** What a user of `tabwire mcp` sets once. Each is a param of session.open. */
export const sessionFlags = (): Option[] => [
  switchFlag("--attach", "Work in the tabs and logins that the browser has. --user-browser implies it."),
  flag("--profile <name>", "Keep logins under this name."),
  flag("--storage-state <file>", "Start with these cookies and storage: JSON, or a cookies.txt.").argParser(parseStorageState),
  flag("--viewport <size>", "Such as 1280x720.").argParser(parseViewport),
  flag("--proxy <url>", "Such as user:password@host:3128.").argParser(parseProxy),
  writesFlag(),
  named("allowWrites", allowWriteFlag()),
  flag("--trace <file>", "Keep a trace, and save it as this HTML file at exit."),
  flag("--locale <tag>", "Such as de-DE."),
  flag("--timezone-id <zone>", "Such as Europe/Oslo."),
  flag("--user-agent <text>", "The User-Agent."),
  flag("--color-scheme <scheme>", "What pages are told to prefer.").choices(["light", "dark", "no-preference"]),
  flag("--geolocation <json>", "{latitude, longitude}.").argParser(parseJson),
  listFlag("--permissions <names>", "Granted to every site, such as geolocation."),
  named("extraHTTPHeaders", flag("--extra-http-headers <json>", "Sent with every request.").argParser(parseJson)),
  flag("--http-credentials <json>", "{username, password, origin?}.").argParser(parseJson),
  named("ignoreHTTPSErrors", switchFlag("--ignore-https-errors", "Accept bad and self-signed certificates.")),
  flag("--init-script <script>", "JavaScript to run in each new document."),
];

export const serveFlags = (): Option[] => [
  flag("--port <port>", "0 takes a free port.").default(DEFAULT_PORT).argParser(wholeNumber(0, 65535)),
  flag("--host <host>", "The address to bind.").default(DEFAULT_HOST),
  flag("--token <token>", "The admin token. Default: one that is generated and saved."),
  flag("--token-file <path>", "Read the admin token from a file."),
  flag("--agent-token <token>", "A token for all but cdp.send, /cdp, forcing a lease and answering approvals."),
  flag("--observer-token <token>", "A token that may only join and read."),
  flag("--tokens <file>", "JSON of more tokens, each with its tenant and role."),
  listFlag("--allow-origin <origin>", "Let web pages on this origin connect."),
  listFlag("--allow-host <name>", "On a loopback bind, accept this Host too, as behind a proxy."),
  switchFlag("--allow-private", "Off loopback, let pages reach loopback, private and link-local addresses."),
  writesFlag(),
  allowWriteFlag(),
  ...browserFlags(),
  flag("--log-level <level>", "What to log.").choices(["debug", "info", "warn", "error", "silent"]).default("info"),
  ...LIMIT_NAMES.map((name) => limitFlag(name).default(LIMITS[name][0]).helpGroup("Limits:")),
  flag(
    "--min-free-memory-bytes <n>",
    "Refuse new sessions with less memory available than this. 0 refuses none. Default: a tenth of all, and at most 1 GiB.",
  )
    .argParser(wholeNumber(0, 2 ** 50))
    .helpGroup("Limits:"),
];

import { randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { type Command, InvalidArgumentError, Option } from "commander";
import { readSaved, savedPath } from "../client/saved.js";
import type { ServeOptions } from "../gateway/index.js";
import { homeFolder } from "../rpc/home.js";
import { LIMIT_NAMES, LIMITS } from "../rpc/limits.js";
import { DEFAULT_HOST, DEFAULT_PORT } from "../rpc/product.js";
import { kebab } from "./flags.js";

const wholeNumber =
  (min: number, max: number) =>
  (text: string): number => {
    if (!/^\d+$/.test(text.trim()) || Number(text) < min || Number(text) > max)
      throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
    return Number(text);
  };

const variableOf = (flags: string): string => `TABWIRE_${/--([\w-]+)/.exec(flags)?.[1]?.replaceAll("-", "_").toUpperCase()}`;

/** Every flag also has a variable. One that is set but empty counts as not set. */
function flag(flags: string, description: string): Option {
  const variable = variableOf(flags);
  if (process.env[variable]?.trim() === "") delete process.env[variable];
  return new Option(flags, description).env(variable);
}

function switchFlag(name: string, description: string): Option {
  // To commander any value means yes.
  if (/^(0|false|no|off)$/i.test(process.env[variableOf(name)]?.trim() ?? "")) delete process.env[variableOf(name)];
  return flag(name, description);
}

const listFlag = (flags: string, description: string, separator: RegExp = /[\s,]+/): Option =>
  flag(flags, `${description} May be repeated.`).argParser((text, earlier: string[] | undefined) => [
    ...(earlier ?? []),
    ...text.split(separator).filter(Boolean),
  ]);

/** The flags that say which browser to drive and where it may go. `tabwire mcp` takes them too. */
const browserFlags = (): Option[] => [
  listFlag("--cdp <url>", "Use a running browser: ws://, wss://, http://host:port, host:port or a port."),
  flag("--browser <path>", "The browser to launch. Default: the first one found."),
  listFlag("--browser-arg <arg>", "An extra argument for the launched browser.", /\s+(?=--)/),
  switchFlag("--headed", "Show the launched browser's windows."),
  listFlag("--allow-domain <domain>", "Allow only these domains and their subdomains."),
  listFlag("--block-domain <domain>", "Block these domains and their subdomains."),
  listFlag("--allow-scheme <scheme>", "Allow URLs of this scheme too, such as file or data."),
  flag("--secrets <file>", "JSON of the secrets that agents may enter by name."),
  switchFlag("--guard-secrets", "Deny pictures, scripts, mocks and proxies to all but admin tokens."),
  flag("--profiles-dir <folder>", "Where profiles are kept. Default: profiles in Tabwire's home."),
];

const serveFlags = (): Option[] => [
  flag("--port <port>", "0 takes a free port.").default(DEFAULT_PORT).argParser(wholeNumber(0, 65535)),
  flag("--host <host>", "The address to bind.").default(DEFAULT_HOST),
  flag("--token <token>", "The admin token. Default: one that is generated and saved."),
  flag("--token-file <path>", "Read the admin token from a file."),
  flag("--agent-token <token>", "A token for all but cdp.send and forcing a lease."),
  flag("--observer-token <token>", "A token that may only join and read."),
  flag("--tokens <file>", "JSON of more tokens, each with its tenant and role."),
  listFlag("--allow-origin <origin>", "Let web pages on this origin connect."),
  listFlag("--allow-host <name>", "On a loopback bind, accept this Host too, as behind a proxy."),
  ...browserFlags(),
  flag("--log-level <level>", "What to log.").choices(["debug", "info", "warn", "error", "silent"]).default("info"),
  ...LIMIT_NAMES.map((name) =>
    flag(`--${kebab(name)} <n>`, LIMITS[name][1])
      .default(LIMITS[name][0])
      .argParser(wholeNumber(1, name.endsWith("Ms") ? 2 ** 30 : 2 ** 50))
      .helpGroup("Limits:"),
  ),
];

function savedToken(): string {
  const existing = readSaved("token");
  if (existing) return existing;
  mkdirSync(homeFolder(), { recursive: true, mode: 0o700 });
  // An empty file may have a wider mode, which writing would keep.
  rmSync(savedPath("token"), { force: true });
  writeFileSync(savedPath("token"), `${randomBytes(32).toString("base64url")}\n`, { mode: 0o600, flag: "wx" });
  return savedToken();
}

/** A flag wins over a variable, which may only be there for clients. */
function givenToken(command: Command): string | undefined {
  const { token, tokenFile } = command.opts<{ token?: string; tokenFile?: string }>();
  if (tokenFile === undefined) return token;
  const source = command.getOptionValueSource("token");
  if (source === command.getOptionValueSource("tokenFile")) throw new Error("Give --token or --token-file, not both.");
  return source === "cli" ? token : readFileSync(tokenFile, "utf8");
}

async function run(options: ServeOptions, command: Command): Promise<void> {
  const { serve } = await import("../gateway/index.js");
  const given = givenToken(command);
  const starting = serve({ ...options, token: given ?? savedToken() });
  let stopping = false;
  const stop = async (): Promise<void> => {
    if (stopping) return;
    stopping = true;
    const gateway = await starting;
    if (given === undefined && readSaved("url") === gateway.url) rmSync(savedPath("url"));
    await gateway.close();
    process.exit(0);
  };
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, stop);
  const { url } = await starting;
  if (given === undefined) writeFileSync(savedPath("url"), `${url}\n`);
  console.log(`listening ${url}`);
  if (!process.stderr.isTTY) return;
  console.error(
    `Live view: ${url.replace(/^ws/, "http").replace(/rpc$/, "")}?token=TOKEN${given === undefined ? `, with the token in ${savedPath("token")}` : ""}`,
  );
}

export function addServeCommands(program: Command): void {
  const serve = program.command("serve").helpGroup("Running:").description("Start the gateway.");
  for (const option of serveFlags()) serve.addOption(option);
  serve.action(run);

  program
    .command("install-browser")
    .helpGroup("Running:")
    .description("Get a browser if there is none: Debian's where apt can be used, otherwise Chrome for Testing.")
    .addOption(switchFlag("--headed", "Get a full browser, which can show windows."))
    .action(async ({ headed = false }: { headed?: boolean }) => {
      const { installBrowser } = await import("../browser/launch/install.js");
      console.log(`Browser: ${await installBrowser(headed, console.log)}`);
    });

  const mcp = program
    .command("mcp")
    .helpGroup("Running:")
    .description("Run an MCP server on stdio. It joins the gateway that the CLI would find, or runs one itself.")
    .addOption(flag("--session <name>", "Join this session. Default: one of its own, closed at exit."))
    .addOption(flag("--files <folder>", "Where uploads may be read from and downloads are saved. Default: the current folder."));
  for (const option of browserFlags())
    mcp.addOption(option.helpGroup("For a gateway of its own, which all but --browser and --browser-arg make it run:"));
  mcp.action(async (options) => (await import("./mcp/server.js")).serveMcp(options));
}

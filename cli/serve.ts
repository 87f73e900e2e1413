import { randomBytes } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import type { Command } from "commander";
import type { InstallOptions } from "../browser/launch/install.js";
import { readSaved, savedPath } from "../client/saved.js";
import type { ServeOptions } from "../gateway/options.js";
import { homeFolder } from "../lib/home.js";
import { liveViewAt } from "./live-view.js";
import { browserFlags, flag, limitFlag, serveFlags, sessionFlags, switchFlag } from "./serve-flags.js";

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
function givenToken(command: Command): Pick<ServeOptions, "token" | "tokenFile"> | undefined {
  const { token, tokenFile } = command.opts<ServeOptions>();
  if (tokenFile === undefined) return token === undefined ? undefined : { token };
  const source = command.getOptionValueSource("token");
  if (source === command.getOptionValueSource("tokenFile")) throw new Error("Give --token or --token-file, not both.");
  return source === "cli" ? { token, tokenFile: undefined } : { token: undefined, tokenFile };
}

async function run(options: ServeOptions, command: Command): Promise<void> {
  const { serve } = await import("../index.js");
  const given = givenToken(command);
  const starting = serve({ ...options, ...(given ?? { token: savedToken() }) });
  let stopping = false;
  const stop = async (): Promise<void> => {
    if (stopping) return;
    stopping = true;
    const gateway = await starting;
    if (given === undefined && readSaved("url") === gateway.url) rmSync(savedPath("url"));
    await gateway.close();
    process.exit(0);
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, stop);
  const { url, drained } = await starting;
  drained.then(stop);
  if (given === undefined) writeFileSync(savedPath("url"), `${url}\n`);
  console.log(`listening ${url}`);
  if (!process.stderr.isTTY) return;
  console.error(
    `Live view: ${liveViewAt(url, "TOKEN")}${given === undefined ? `, with the token in ${savedPath("token")}` : ""}`,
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
    .addOption(flag("--build <version>", "Download this Chrome for Testing, such as stable, even if there is a browser."))
    .addOption(flag("--mirror <url>", "Where to download it from."))
    .action(async (options: InstallOptions) => {
      const { installBrowser } = await import("../browser/launch/install.js");
      console.log(`Browser: ${await installBrowser(options, console.log)}`);
    });

  const mcp = program
    .command("mcp")
    .helpGroup("Running:")
    .description("Run an MCP server on stdio. It joins the gateway that the CLI would find, or runs one itself.")
    .addOption(flag("--session <name>", "Join this session. Default: one of its own, closed at exit."))
    .addOption(
      flag(
        "--files <folder>",
        "Where uploads may be read from and downloads are saved. Default: the current one, unless it is a home or system folder.",
      ),
    );
  for (const option of sessionFlags()) mcp.addOption(option.helpGroup("For its session:"));
  for (const option of [...browserFlags(), limitFlag("connectTimeoutMs")])
    mcp.addOption(option.helpGroup("For a gateway of its own, which all but --browser and --browser-arg make it run:"));
  mcp.action(async ({ session, files, ...rest }) => {
    if (rest.audit === "-") throw new Error("An MCP server speaks on stdout, so --audit needs a file.");
    const names = sessionFlags().map((option) => option.attributeName());
    const part = (isForSession: boolean): object =>
      Object.fromEntries(Object.entries(rest).filter(([name]) => names.includes(name) === isForSession));
    (await import("./mcp/stdio.js")).serveStdioMcp({ session, files, sessionOptions: part(true), serveOptions: part(false) });
  });
}

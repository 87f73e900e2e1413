import { randomBytes } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { type Command, Option } from "commander";
import type { InstallOptions } from "../browser/launch/install.js";
import { readSaved, savedPath } from "../client/saved.js";
import type { ServeOptions } from "../gateway/options.js";
import { homeFolder } from "../lib/home.js";
import { messageOf } from "../rpc/errors.js";
import { LIMITS } from "../rpc/limits.js";
import { mayBeRunning } from "./background/files.js";
import { becomeTheBackgroundGateway, reasonToEnd } from "./background/life.js";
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

function withBackgroundAdvice(error: unknown, { port }: ServeOptions): unknown {
  if (!mayBeRunning() || !readSaved("url")?.endsWith(`:${port}/rpc`)) return error;
  return new Error(`${messageOf(error)} A command started a gateway on that port in the background: "tabwire stop" ends it.`);
}

async function run({ background, ...options }: ServeOptions & { background?: boolean }, command: Command): Promise<void> {
  const lock = background ? await becomeTheBackgroundGateway() : undefined;
  const { serve } = await import("../index.js");
  const given = givenToken(command);
  const starting = serve({ ...options, ...(given ?? { token: savedToken() }) });
  // Whatever its token, a background gateway has no other way to be found.
  const savesUrl = given === undefined || background;
  let stopping = false;
  const stop = async (): Promise<void> => {
    if (stopping) return;
    stopping = true;
    const gateway = await starting;
    if (savesUrl && readSaved("url") === gateway.url) rmSync(savedPath("url"));
    await gateway.close();
    process.exit(0);
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, stop);
  process.on("SIGUSR2", async () => (await starting).drain());
  const { url, drained } = await starting.catch((error: unknown) =>
    Promise.reject(lock ? error : withBackgroundAdvice(error, options)),
  );
  drained.then(stop);
  if (savesUrl) writeFileSync(savedPath("url"), `${url}\n`);
  console.log(`listening ${url}`);
  if (lock) {
    console.log(`Ending, since ${await reasonToEnd(await starting, lock)}.`);
    return stop();
  }
  if (!process.stderr.isTTY) return;
  console.error(
    `Live view: ${liveViewAt(url, "TOKEN")}${given === undefined ? `, with the token in ${savedPath("token")}` : ""}`,
  );
}

export function addServeCommands(program: Command): void {
  const serve = program.command("serve").helpGroup("Running:").description("Start the gateway.");
  for (const option of serveFlags()) serve.addOption(option);
  serve.addOption(new Option("--background").hideHelp()).action(run);

  program
    .command("stop")
    .helpGroup("Running:")
    .description("End the gateway that a command started in the background, and its sessions.")
    .option("--json", "Print the result as JSON.")
    .action(async (options) => (await import("./background/stop.js")).stop(options));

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
    )
    .addOption(limitFlag("mcpReplyMs").default(LIMITS.mcpReplyMs[0]));
  for (const option of sessionFlags()) mcp.addOption(option.helpGroup("For its session:"));
  for (const option of [...browserFlags(), limitFlag("connectTimeoutMs")])
    mcp.addOption(option.helpGroup("For a gateway of its own, which all but --browser and --browser-arg make it run:"));
  mcp.action(async ({ session, files, mcpReplyMs: replyMs, ...rest }) => {
    if (rest.audit === "-") throw new Error("An MCP server speaks on stdout, so --audit needs a file.");
    const names = sessionFlags().map((option) => option.attributeName());
    const part = (isForSession: boolean): object =>
      Object.fromEntries(Object.entries(rest).filter(([name]) => names.includes(name) === isForSession));
    (await import("./mcp/stdio.js")).serveStdioMcp({
      session,
      files,
      replyMs,
      sessionOptions: part(true),
      serveOptions: part(false),
    });
  });
}

// Starts `tabwire serve --background` as a process that outlives the command.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, openSync, readFileSync, renameSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { holderOf, type Lock } from "../../lib/lock.js";
import { messageOf, TabwireError } from "../../rpc/errors.js";
import { DEFAULT_HOST } from "../../rpc/product.js";
import { ENDING_MS, pathOf, tryLock } from "./files.js";
import { localGateway, localPort, savedGateway } from "./find.js";
import { idleExitMs } from "./life.js";

const START_MS = 90_000;
/** The other command may be installing a browser. */
const OTHERS_START_MS = 20 * 60_000;
const POLL_MS = 20;
const CAUSE_CHARS = 2000;
const DENO_RUN = "run --allow-net --allow-env --allow-read --allow-write --allow-run --allow-sys=uid,gid,homedir,hostname";

const failure = (message: string, hint: string): TabwireError => new TabwireError("DISCONNECTED", message, { hint });

/** Gives the lock, or the address of a gateway that came up while another process had it. */
async function lockOrGateway(file: "running" | "starting", patienceMs: number): Promise<Lock | string> {
  for (const deadline = Date.now() + patienceMs; Date.now() < deadline; ) {
    const lock = await tryLock(file);
    const url = await savedGateway();
    if (url) await lock?.release();
    const outcome = url ?? lock;
    if (outcome) return outcome;
  }
  throw failure(
    `A background gateway is ${file} (${await holderOf(pathOf(file))}), but cannot be reached.`,
    `See ${pathOf("log")}, or run "tabwire stop".`,
  );
}

/** As `npm start` and `tabwire mcp` do. It happens in the command, where the user sees it and can interrupt it. */
async function getBrowser(): Promise<void> {
  const { env } = process;
  if (env.TABWIRE_USER_BROWSER) console.error("If your browser asks, press Allow.");
  if (env.TABWIRE_BROWSER || env.TABWIRE_CDP || env.TABWIRE_USER_BROWSER) return;
  const { installBrowser } = await import("../../browser/launch/install.js");
  await installBrowser({ headed: !!env.TABWIRE_HEADED, mirror: env.TABWIRE_MIRROR }, console.error);
}

async function isFree(port: number): Promise<boolean> {
  const server = createServer().listen(port, DEFAULT_HOST);
  return once(server, "listening").then(
    () => once(server.close(), "close").then(() => true),
    () => false,
  );
}

/** Returns its address once it is ready. */
async function launch(port: number, token: string | undefined): Promise<string> {
  const logPath = pathOf("log");
  if (existsSync(logPath)) renameSync(logPath, `${logPath}.1`);
  const log = openSync(logPath, "a", 0o600);
  const program = [...(process.versions.deno ? DENO_RUN.split(" ") : []), process.argv[1] as string];
  // No client reads the token file, so a gateway that took its token from there would refuse this command.
  const { TABWIRE_TOKEN_FILE: _, ...env } = process.env;
  const child = spawn(process.execPath, [...program, "serve", "--background", "--host", DEFAULT_HOST, "--port", String(port)], {
    detached: true,
    windowsHide: true,
    stdio: ["ignore", log, log],
    env: { ...env, ...(token && { TABWIRE_TOKEN: token }) },
  });
  closeSync(log);
  child.unref();
  let ending: string | undefined;
  child.on("exit", (code, signal) => (ending = `It ended with ${signal ?? `code ${code}`}.`));
  child.on("error", (error) => (ending = messageOf(error)));
  for (const deadline = Date.now() + START_MS; ; await sleep(POLL_MS)) {
    const text = readFileSync(logPath, "utf8");
    const url = /^listening (\S+)\n/m.exec(text)?.[1];
    if (url) return url;
    if (!ending && Date.now() < deadline) continue;
    child.kill();
    const said = text.replace(/^tabwire: /gm, "").trim();
    throw failure(
      `A gateway could not be started. ${said.slice(-CAUSE_CHARS) || ending || `It was not ready in ${START_MS / 1000} seconds.`}`,
      `It takes each flag of "tabwire serve" as a variable, such as TABWIRE_BROWSER for --browser. Its log is ${logPath}.`,
    );
  }
}

async function startAlone(token: string | undefined): Promise<string> {
  const idleMs = idleExitMs();
  // An earlier one may still be ending, or starting for a command that was interrupted.
  const vacancy = await lockOrGateway("running", ENDING_MS);
  if (typeof vacancy === "string") return vacancy;
  rmSync(pathOf("stop"), { force: true });
  await vacancy.release();
  const running = await localGateway();
  if (running) return running;
  await getBrowser();
  const port = (await isFree(localPort())) ? localPort() : 0;
  const url = await launch(port, token);
  const moved = port === localPort() ? "" : `, since port ${localPort()} is taken`;
  const idle = process.env.TABWIRE_IDLE_EXIT_MS ? `${idleMs} idle ms` : "an idle hour";
  console.error(`Started a gateway in the background at ${url}${moved}. It ends after ${idle}, or with "tabwire stop".`);
  return url;
}

/** Returns the gateway's address. Of several commands at once, one starts it and the others wait. */
export async function startInBackground(token: string | undefined): Promise<string> {
  const turn = await lockOrGateway("starting", OTHERS_START_MS);
  return typeof turn === "string" ? turn : startAlone(token).finally(turn.release);
}

import { spawn } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { BrowserSource } from "../cdp/remote.js";
import { pipeTransport, type Transport } from "../cdp/transport.js";

export interface LaunchOptions {
  path: string;
  headed: boolean;
  extraArgs: string[];
}

const ARGS = [
  "--remote-debugging-pipe",
  "--no-first-run",
  "--no-default-browser-check",
  "--no-startup-window",
  "--password-store=basic",
  "--use-mock-keychain",
  "--disable-search-engine-choice-screen",
  // No traffic of the browser's own.
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-breakpad",
  "--disable-features=Translate,MediaRouter,OptimizationHints,AutofillServerCommunication,HttpsUpgrades,PaintHolding",
  // Every tab is in use, whether or not it is in front.
  "--disable-background-timer-throttling",
  "--disable-backgrounding-occluded-windows",
  "--disable-renderer-backgrounding",
  "--disable-ipc-flooding-protection",
  "--disable-hang-monitor",
  "--disable-back-forward-cache",
  // Input that comes before a new page's first paint is otherwise dropped.
  "--allow-pre-commit-input",
  // The headless shell otherwise keeps cross-site frames in their parent's process, where one can hang the other.
  "--site-per-process",
  "--disable-dev-shm-usage",
];

const EXIT_GRACE_MS = 2000;

async function launch({ path, headed, extraArgs }: LaunchOptions): Promise<Transport> {
  const profile = await mkdtemp(join(tmpdir(), "tabwire-profile-"));
  const args = [...ARGS, `--user-data-dir=${profile}`, ...extraArgs];
  if (!headed) args.push("--headless", "--mute-audio", "--hide-scrollbars");
  if (process.getuid?.() === 0) args.push("--no-sandbox");
  // In its own process group, Ctrl-C reaches only the gateway, which can then drain. It still exits when the pipe closes.
  const grouped = process.platform !== "win32";
  const child = spawn(path, args, { stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"], detached: grouped });
  let stderrTail = "";
  const remember = (text: unknown): void => {
    stderrTail = `${stderrTail}${text}`.slice(-600);
  };
  child.stderr?.on("data", remember);
  const exited = new Promise((done) => child.on("exit", done).on("error", (error) => done(remember(error.message))));
  const [input, output] = [child.stdio[3] as Writable, child.stdio[4] as Readable];

  const stop = async (): Promise<void> => {
    input.end();
    await Promise.race([exited, sleep(EXIT_GRACE_MS, undefined, { ref: false })]);
    try {
      if (child.pid) process.kill(grouped ? -child.pid : child.pid, "SIGKILL");
    } catch {
      // Already gone.
    }
    await exited;
    for (const stream of [input, output, child.stderr]) stream?.destroy();
    await rm(profile, { recursive: true, force: true, maxRetries: 5 });
  };
  let stopping: Promise<void> | undefined;
  return { ...pipeTransport(input, output, () => (stopping ??= stop())), pid: child.pid, stderrTail: () => stderrTail.trim() };
}

export function launchedBrowser(options: LaunchOptions): BrowserSource {
  return { name: "launched", launched: true, open: () => launch(options) };
}

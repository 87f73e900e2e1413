import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { BrowserSource } from "../cdp/source.js";
import { pipeTransport, type Transport } from "../cdp/transport.js";

export interface LaunchOptions {
  path: string;
  headed: boolean;
  extraArgs: string[];
  /** Its sessions are under a URL policy, and must have no way to the network but their proxy. */
  confined: boolean;
  /** Its session's writes are held, so it must send none that CDP cannot pause. */
  gated?: boolean;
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
  "--disable-default-apps",
  "--disable-component-extensions-with-background-pages",
  "--disable-domain-reliability",
  // These two have no switch that stops them, so they get a port that Chromium refuses to dial.
  "--component-updater=url-source=http://127.0.0.1:1",
  "--gaia-url=http://127.0.0.1:1",
  // As in the headless shell. No client could see that a popup was blocked.
  "--disable-popup-blocking",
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
  // With no screen, a browser says that it has no mouse, and pages draw their forms for phones. Touch emulation overrides this.
  "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4," +
    // On Linux, all sessions would share what was last selected, and the middle button would paste it.
    "selectionClipboardBufferAvailable=false,middleClickPasteAllowed=false",
];

const CONFINED_ARGS = [
  // WebRTC would send UDP past the proxy. The shell and the full browser each have their own switch.
  "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  // The proxy resolves names. A lookup by the browser could carry data to whoever serves that name.
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/** CDP cannot pause a prefetch, so one would go round mocks and extra headers. With room for none, they all stay queued. */
const ENABLED_FEATURES = [
  "PrefetchSchedulerTesting:kPrefetchSchedulerTestingActiveSetSizeLimitForBase/0/kPrefetchSchedulerTestingActiveSetSizeLimitForBurst/0",
  "NoStatePrefetchHoldback",
];

/** Without these, Edge and an elevated Chrome start a second process and exit, which closes the pipe. */
const WINDOWS_ARGS = ["--edge-skip-compat-layer-relaunch", "--do-not-de-elevate"];
const DISABLED_FEATURES = [
  "Translate",
  "MediaRouter",
  "OptimizationHints",
  "AutofillServerCommunication",
  "HttpsUpgrades",
  "PaintHolding",
  "AutoDeElevate",
  "NetworkTimeServiceQuerying",
  // A frame would have other storage under each top page, which no storage state can hold.
  "ThirdPartyStoragePartitioning",
];

/** With these a page has the browser send a POST for it, which `Fetch` does not pause. */
const GATED_ARGS = ["--disable-features=Reporting,NetworkErrorLogging,BackgroundFetch,FedCm"];

/** What a full browser has no switch for. */
const PREFERENCES = {
  // Nothing can be read in the built-in viewer.
  plugins: { always_open_pdf_externally: true },
  credentials_enable_service: false,
  // A session is a private window, where a frame of another site would be denied cookies, and storage with them.
  profile: { cookie_controls_mode: 0 },
  // Never preload.
  net: { network_prediction_options: 2 },
  safebrowsing: { enabled: false },
  search: { suggest_enabled: false },
  signin: { allowed: false, allowed_on_next_startup: false },
};

const NO_SANDBOX =
  "Its sandbox needs user namespaces, which this system denies. Allow them (on Ubuntu, with an AppArmor profile for the " +
  "browser; in Docker, with a seccomp profile), or use a browser from the system's packages with its sandbox helper, or, for " +
  "pages that you trust, pass --browser-arg=--no-sandbox.";

const EXIT_GRACE_MS = 2000;

export function requireDisplay(extraArgs: string[]): void {
  const { DISPLAY, WAYLAND_DISPLAY } = process.env;
  if (
    process.platform !== "linux" ||
    DISPLAY ||
    WAYLAND_DISPLAY ||
    extraArgs.some((arg) => /^--(display|ozone-platform)=/.test(arg))
  )
    return;
  throw new Error(
    "--headed needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set. Set one, use xvfb-run, or leave --headed out.",
  );
}

/** Chromium reads only the last `--enable-features` and `--disable-features`, so the user's are joined to ours. */
function withOurFeatures(extraArgs: string[]): string[] {
  const flag = /^--?(enable|disable)-features=/;
  const joined = (kind: string, ours: string[]): string => {
    const theirs = extraArgs.filter((arg) => flag.exec(arg)?.[1] === kind).map((arg) => arg.replace(flag, ""));
    return `--${kind}-features=${[...ours, ...theirs].join()}`;
  };
  return [
    joined("enable", ENABLED_FEATURES),
    joined("disable", DISABLED_FEATURES),
    ...extraArgs.filter((arg) => !flag.test(arg)),
  ];
}

/** It awaits nothing before the browser has been spawned, since loading modules would hold that up. */
async function launch({ path, headed, extraArgs, confined, gated }: LaunchOptions): Promise<Transport> {
  const profile = mkdtempSync(join(tmpdir(), "tabwire-profile-"));
  mkdirSync(join(profile, "Default"));
  writeFileSync(join(profile, "Default", "Preferences"), JSON.stringify(PREFERENCES));
  const args = [
    ...ARGS,
    `--user-data-dir=${profile}`,
    ...withOurFeatures([...extraArgs, ...(gated ? GATED_ARGS : [])]),
    ...(confined ? CONFINED_ARGS : []),
  ];
  if (process.platform === "win32") args.push(...WINDOWS_ARGS);
  if (!headed) args.push("--headless", "--mute-audio", "--hide-scrollbars");
  if (process.getuid?.() === 0) args.push("--no-sandbox");
  // In its own process group, Ctrl-C reaches only the gateway, which can then drain. It still exits when the pipe closes.
  const grouped = process.platform !== "win32";
  const child = spawn(path, args, { stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"], detached: grouped });
  let stderrTail = "";
  let lacksSandbox = false;
  const remember = (text: unknown): void => {
    lacksSandbox ||= /No usable sandbox|Failed to move to new namespace|SUID sandbox helper/.test(`${stderrTail}${text}`);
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
  return {
    ...pipeTransport(input, output, () => (stopping ??= stop())),
    pid: child.pid,
    stderrTail: () => (lacksSandbox ? NO_SANDBOX : stderrTail.trim()),
  };
}

export function launchedBrowser(options: LaunchOptions): BrowserSource {
  const early: Promise<Transport>[] = [];
  return {
    name: "launched",
    launched: true,
    open: () => early.pop() ?? launch(options),
    confined: options.confined ? undefined : () => launchedBrowser({ ...options, confined: true }),
    gated: () => launchedBrowser({ ...options, gated: true }),
    startEarly() {
      early.push(launch(options));
      // Whoever opens it hears of a failure.
      early[0]?.catch(() => {});
      return async () => (await early.pop()?.catch(() => undefined))?.close();
    },
  };
}

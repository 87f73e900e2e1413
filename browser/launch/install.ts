import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { withDeadline } from "../../rpc/call.js";
import { messageOf } from "../../rpc/errors.js";
import { downloadFolder, findBrowser, findProgram } from "./find.js";

type Say = (line: string) => void;

export interface InstallOptions {
  headed?: boolean;
  /** A version of Chrome for Testing, to download whether or not there is a browser. */
  build?: string;
  mirror?: string;
}

const INSTALL_MS = 15 * 60_000;

/** Ubuntu has apt too, but no Chromium package beyond a wrapper for its snap. */
function aptPrefix(): string[] | undefined {
  const isDebian = existsSync("/etc/os-release") && /^ID="?debian/m.test(readFileSync("/etc/os-release", "utf8"));
  if (!isDebian || !findProgram("apt-get")) return undefined;
  if (process.getuid?.() === 0) return ["apt-get"];
  return findProgram("sudo") && spawnSync("sudo", ["-n", "true"]).status === 0 ? ["sudo", "-n", "apt-get"] : undefined;
}

async function installWithApt([program, ...prefix]: string[], headed: boolean, say: Say): Promise<void> {
  const packages = [headed ? "chromium" : "chromium-headless-shell", "fonts-liberation"];
  for (const args of [["update"], ["install", "-y", "--no-install-recommends", ...packages]]) {
    say(`Running: ${[program, ...prefix, ...args].join(" ")}`);
    const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
    await once(
      spawn(program as string, [...prefix, "-qq", ...args], { stdio: ["ignore", 2, 2], env, timeout: INSTALL_MS }),
      "exit",
    );
  }
}

/** It is unpacked aside and moved into place whole, so that a broken download is never taken for a browser. */
async function download({ headed, build, mirror }: InstallOptions, say: Say): Promise<string> {
  const { Browser, detectBrowserPlatform, install, resolveBuildId } = await import("@puppeteer/browsers");
  const browser = headed ? Browser.CHROME : Browser.CHROMEHEADLESSSHELL;
  // On Linux the library picks the x86 build for any processor.
  const platform = process.platform === "linux" && process.arch !== "x64" ? undefined : detectBrowserPlatform();
  if (!platform)
    throw new Error(
      `There is no browser to download for ${process.platform} on ${process.arch}. Install Chromium, and pass --browser PATH.`,
    );
  say(`Downloading Chrome for Testing (${browser}) to ${downloadFolder()}`);
  await mkdir(downloadFolder(), { recursive: true });
  const cacheDir = await mkdtemp(join(downloadFolder(), ".partial-"));
  let tenths = 0;
  const downloadProgressCallback = (done: number, total: number): void => {
    const reached = Math.floor((done / total) * 10);
    if (reached > tenths) say(`Downloaded ${reached * 10}%`);
    tenths = reached;
  };
  try {
    const { path, executablePath } = await withDeadline(INSTALL_MS, async () => {
      const buildId = build && /^\d+(\.\d+){3}$/.test(build) ? build : await resolveBuildId(browser, platform, build ?? "stable");
      return install({ browser, buildId, cacheDir, baseUrl: mirror?.replace(/\/+$/, ""), downloadProgressCallback });
    });
    if (!existsSync(executablePath)) throw new Error("The archive holds no browser.");
    const placed = (unpacked: string): string => join(downloadFolder(), relative(cacheDir, unpacked));
    await mkdir(dirname(placed(path)), { recursive: true });
    await rm(placed(path), { recursive: true, force: true });
    await rename(path, placed(path));
    return placed(executablePath);
  } catch (error) {
    throw new Error(`The browser could not be downloaded, and nothing was installed. ${messageOf(error)}`);
  } finally {
    await rm(cacheDir, { recursive: true, force: true });
  }
}

/** Returns the path of a usable browser, getting one only if there is none. */
export async function installBrowser(options: InstallOptions, say: Say): Promise<string> {
  if (options.build) return download(options, say);
  const { headed = false } = options;
  const present = await findBrowser(headed);
  if (present) return present;
  say("No browser was found.");
  const apt = aptPrefix();
  if (apt) await installWithApt(apt, headed, say);
  return (await findBrowser(headed)) ?? download(options, say);
}

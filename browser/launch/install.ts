import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { downloadFolder, findBrowser, findProgram } from "./find.js";

type Say = (line: string) => void;

/** Ubuntu has apt too, but no Chromium package beyond a wrapper for its snap. */
function aptPrefix(): string[] | undefined {
  const isDebian = existsSync("/etc/os-release") && /^ID="?debian/m.test(readFileSync("/etc/os-release", "utf8"));
  if (!isDebian || !findProgram("apt-get")) return undefined;
  if (process.getuid?.() === 0) return ["apt-get"];
  return findProgram("sudo") && spawnSync("sudo", ["-n", "true"]).status === 0 ? ["sudo", "-n", "apt-get"] : undefined;
}

function installWithApt([program, ...prefix]: string[], headed: boolean, say: Say): void {
  const packages = [headed ? "chromium" : "chromium-headless-shell", "fonts-liberation"];
  for (const args of [["update"], ["install", "-y", "--no-install-recommends", ...packages]]) {
    say(`Running: ${[program, ...prefix, ...args].join(" ")}`);
    const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
    spawnSync(program as string, [...prefix, "-qq", ...args], { stdio: ["ignore", 2, 2], env, timeout: 15 * 60_000 });
  }
}

async function download(headed: boolean, say: Say): Promise<string> {
  const { Browser, detectBrowserPlatform, install, resolveBuildId } = await import("@puppeteer/browsers");
  const browser = headed ? Browser.CHROME : Browser.CHROMEHEADLESSSHELL;
  const platform = detectBrowserPlatform();
  if (!platform) throw new Error("Chrome for Testing has no build for this platform. Install Chromium, and pass --browser PATH.");
  say(`Downloading Chrome for Testing (${browser}) to ${downloadFolder()}`);
  const buildId = await resolveBuildId(browser, platform, "stable");
  return (await install({ browser, buildId, cacheDir: downloadFolder(), downloadProgressCallback: "default" })).executablePath;
}

/** Returns the path of a usable browser, getting one only if there is none. */
export async function installBrowser(headed: boolean, say: Say): Promise<string> {
  const present = await findBrowser(headed);
  if (present) return present;
  say("No browser was found.");
  const apt = aptPrefix();
  if (apt) installWithApt(apt, headed, say);
  return (await findBrowser(headed)) ?? download(headed, say);
}

import { accessSync, constants, existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";

const SNAP = "/snap/bin/chromium";
const SHELL_COMMANDS = ["chromium-headless-shell", "chrome-headless-shell"];
const FULL_COMMANDS = [
  "chromium",
  "google-chrome-stable",
  "google-chrome",
  "chrome",
  "microsoft-edge",
  "msedge",
  "chromium-browser",
];

/** Where `tabwire install-browser` keeps a browser that it downloaded. */
export const downloadFolder = (): string => join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "tabwire");

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Ubuntu's `chromium-browser` is a short script that starts the snap, or only says how to install it. */
function isWorkingBrowser(path: string): boolean {
  if (!isProgram(path)) return false;
  const isSnapStub = statSync(path).size < 20_000 && readFileSync(path, "utf8").includes(SNAP);
  return !isSnapStub;
}

function onPath(command: string): string[] {
  const file = process.platform === "win32" && !command.endsWith(".exe") ? `${command}.exe` : command;
  return (process.env.PATH ?? "")
    .split(delimiter)
    .filter(Boolean)
    .map((folder) => join(folder, file));
}

export const findProgram = (command: string): string | undefined => onPath(command).find(isProgram);

function usualPlaces(): string[] {
  if (process.platform === "darwin") {
    return ["/Applications", join(homedir(), "Applications")].flatMap((folder) =>
      ["Google Chrome", "Chromium", "Microsoft Edge"].map((app) => join(folder, `${app}.app`, "Contents", "MacOS", app)),
    );
  }
  if (process.platform === "win32") {
    const programs = [
      "Google/Chrome/Application/chrome.exe",
      "Chromium/Application/chrome.exe",
      "Microsoft/Edge/Application/msedge.exe",
    ];
    const folders = [process.env.LOCALAPPDATA, process.env.PROGRAMFILES, process.env["PROGRAMFILES(X86)"]];
    return programs.flatMap((program) => folders.flatMap((folder) => (folder ? [join(folder, program)] : [])));
  }
  return ["/usr/bin/chromium", "/usr/bin/google-chrome", "/opt/google/chrome/chrome", SNAP];
}

async function downloaded(headed: boolean): Promise<string[]> {
  if (!existsSync(downloadFolder())) return [];
  const { getInstalledBrowsers } = await import("@puppeteer/browsers");
  const browsers = await getInstalledBrowsers({ cacheDir: downloadFolder() });
  return browsers.filter(({ browser }) => !headed || browser === "chrome").map(({ executablePath }) => executablePath);
}

/** The headless shell comes first where no window is wanted: its tabs open faster and take less memory. */
export async function findBrowser(headed: boolean): Promise<string | undefined> {
  const shells = headed ? [] : [...SHELL_COMMANDS.flatMap(onPath), "/usr/bin/chromium-headless-shell"];
  return (
    shells.find(isProgram) ??
    [...(await downloaded(headed)), ...FULL_COMMANDS.flatMap(onPath), ...usualPlaces()].find(isWorkingBrowser)
  );
}

export async function requireBrowser(chosen: string | undefined, headed: boolean): Promise<string> {
  const path = chosen ? (isProgram(chosen) ? chosen : findProgram(chosen)) : await findBrowser(headed);
  if (path) return path;
  throw new Error(
    chosen
      ? `The browser ${JSON.stringify(chosen)} (--browser) was not found, or is not a program.`
      : `No browser was found. Run "tabwire install-browser${headed ? " --headed" : ""}", or pass --browser PATH or --cdp URL.`,
  );
}

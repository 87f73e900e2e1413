// The browser that the user has open, with debugging switched on at chrome://inspect.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { messageOf } from "../../rpc/errors.js";
import type { BrowserSource } from "../cdp/source.js";
import { HttpRefusal, socketTransport } from "../cdp/transport.js";

/** The browser holds the handshake until the person has answered its question. */
const CONSENT_MS = 120_000;
const HOW = "Open it, and switch on remote debugging at chrome://inspect/#remote-debugging (Chrome 144 or later).";

function usualDataFolders(): string[] {
  const { LOCALAPPDATA = "", XDG_CONFIG_HOME } = process.env;
  if (process.platform === "win32")
    return ["Google/Chrome", "Chromium", "Microsoft/Edge"].map((name) => join(LOCALAPPDATA, name, "User Data"));
  if (process.platform === "darwin")
    return ["Google/Chrome", "Chromium", "Microsoft Edge"].map((name) => join(homedir(), "Library/Application Support", name));
  return [
    ...["google-chrome", "chromium", "microsoft-edge"].map((name) => join(XDG_CONFIG_HOME || join(homedir(), ".config"), name)),
    join(homedir(), "snap/chromium/common/chromium"),
  ];
}

function socketIn(folder: string): string[] {
  try {
    const [, port, path] = /^(\d+)\s+(\/\S*)/.exec(readFileSync(join(folder, "DevToolsActivePort"), "utf8")) ?? [];
    return port ? [`ws://127.0.0.1:${port}${path}`] : [];
  } catch {
    return [];
  }
}

export function userBrowser(dataFolder: string | undefined): BrowserSource {
  const folders = dataFolder === undefined ? usualDataFolders() : [dataFolder];
  return {
    name: "ws://127.0.0.1",
    launched: false,
    costly: true,
    async open(say) {
      for (const url of folders.flatMap(socketIn)) {
        const asking = setTimeout(() => say("Waiting for you to press Allow in your browser."), 1000);
        try {
          return await socketTransport(url, CONSENT_MS);
        } catch (error) {
          if ((error instanceof HttpRefusal && error.status === 403) || /timed out/.test(messageOf(error)))
            throw new Error("Your browser did not allow the connection. Try again, and press Allow when it asks.");
          // Otherwise the file was left by a browser that has closed.
        } finally {
          clearTimeout(asking);
        }
      }
      throw new Error(`No browser with debugging on was found in ${folders.join(", ")} (--user-browser). ${HOW}`);
    },
  };
}

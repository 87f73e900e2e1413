import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BIN } from "./gateway.js";

export const browserPath = () =>
  process.env.TABWIRE_BROWSER ||
  /^Browser: (.*)$/m.exec(execFileSync(process.execPath, [BIN, "install-browser"], { encoding: "utf8" }))[1];

/** A browser with a debugging port, as a user would start one for --cdp. */
export async function startBrowser(args = [], preferences = {}, { headed = false } = {}) {
  const profile = mkdtempSync(join(tmpdir(), "tabwire-test-"));
  mkdirSync(join(profile, "Default"));
  writeFileSync(join(profile, "Default", "Preferences"), JSON.stringify(preferences));
  const quiet = ["--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
  const sandbox = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  const flags = [
    ...(headed ? [] : ["--headless"]),
    "--remote-debugging-port=0",
    `--user-data-dir=${profile}`,
    ...quiet,
    ...sandbox,
    ...args,
    "about:blank",
  ];
  const child = spawn(browserPath(), flags, { stdio: ["ignore", "ignore", "pipe"], detached: true });
  const exited = once(child, "exit");
  let output = "";
  const url = await new Promise((found, failed) => {
    child.stderr.on("data", (text) => {
      output = (output + text).slice(-5000);
      const match = /listening on (ws:\S+)\s/.exec(output);
      if (match) found(match[1]);
    });
    exited.then(() => failed(new Error(`The browser exited: ${output}`)));
  });
  const port = Number(new URL(url).port);
  let stopped = false;
  const stop = async () => {
    if (!stopped) process.kill(-child.pid, "SIGKILL");
    stopped = true;
    await exited;
    rmSync(profile, { recursive: true, force: true, maxRetries: 10 });
  };
  return {
    url,
    port,
    profile,
    stop,
    pages: async () => (await (await fetch(`http://127.0.0.1:${port}/json`)).json()).filter(({ type }) => type === "page"),
  };
}

/** The live processes of the group that a launched browser leads. */
export function processesOfGroup(pid) {
  const rows = execFileSync("ps", ["-A", "-o", "pgid=,pid=,stat=,args="], { encoding: "utf8" }).split("\n");
  return rows
    .map((row) => row.trim().split(/\s+/))
    .filter(([group, , state]) => Number(group) === pid && !state.startsWith("Z"))
    .map(([, id, , ...args]) => ({ pid: Number(id), args }));
}

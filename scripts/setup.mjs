// Takes a fresh clone to a built gateway with a browser. It needs nothing but Node, and skips what is already done.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";

const SOURCES = ["rpc", "injected", "browser", "handlers", "gateway", "client", "cli", "liveview", "scripts"];

function run(news, command, args, options) {
  if (news) console.error(news);
  // Stdout is kept for what the command that follows prints.
  const { status } = spawnSync(command, args, { stdio: ["ignore", 2, 2], ...options });
  if (status !== 0) process.exit(status ?? 1);
}

const changedAt = (path) => (existsSync(path) ? statSync(path).mtimeMs : 0);
const sourceFiles = SOURCES.flatMap((folder) => readdirSync(folder, { recursive: true }).map((file) => join(folder, file)));

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json") - 1000) {
  run("Installing dependencies…", "npm ci --include=dev", [], { shell: true });
}
if ([...sourceFiles, "package.json"].some((file) => changedAt(file) > changedAt("dist/tabwire.js"))) {
  run("Building…", process.execPath, ["scripts/build.mjs"]);
}
const hasOwnBrowser =
  process.env.TABWIRE_BROWSER || process.env.TABWIRE_CDP || process.argv.some((arg) => /^--(cdp|browser)(=|$)/.test(arg));
const headed = process.argv.filter((arg) => arg === "--headed");
if (!hasOwnBrowser) run(undefined, process.execPath, ["dist/tabwire.js", "install-browser", ...headed]);

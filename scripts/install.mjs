import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";

export function run(news, command, args, options) {
  if (news) console.error(news);
  // Stdout is kept for what the command that follows prints.
  const { status } = spawnSync(command, args, { stdio: ["ignore", 2, 2], ...options });
  if (status !== 0) process.exit(status ?? 1);
}

export const changedAt = (path) => (existsSync(path) ? statSync(path).mtimeMs : 0);

/** Installs what a build needs and, with `tools`, the workspace in test/ too. Tools that are there are kept. */
export function install(tools) {
  const hasTools = existsSync("node_modules/tabwire-tools");
  const isCurrent = changedAt("node_modules/.package-lock.json") >= changedAt("package-lock.json") - 1000;
  if (isCurrent && (hasTools || !tools)) return;
  const scope = tools || hasTools ? "" : " --workspaces=false";
  run("Installing dependencies…", `npm ci --include=dev${scope}`, [], { shell: true });
}

export const SOURCES = [
  "lib",
  "rpc",
  "injected",
  "browser",
  "flows",
  "handlers",
  "gateway",
  "client",
  "cli",
  "liveview",
  "scripts",
];

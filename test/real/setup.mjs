// Installs the software that the suite drives, and skips what is already there.
import { spawnSync } from "node:child_process";
import { existsSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { GITEA, JUPYTER } from "./support/programs.js";

const HERE = fileURLToPath(new URL(".", import.meta.url));

function run(command, args) {
  const { status, error } = spawnSync(command, args, { cwd: HERE, stdio: ["ignore", 2, 2] });
  if (error) console.error(error.code === "ENOENT" ? `This suite needs ${command} on the PATH.` : error.message);
  if (status !== 0) process.exit(status ?? 1);
}

const changedAt = (file) => (existsSync(join(HERE, file)) ? statSync(join(HERE, file)).mtimeMs : 0);

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json") - 1000) {
  console.error("Installing the libraries and Node-RED…");
  run("npm", ["ci", "--include=dev"]);
}

// Gitea may run as another user, who must be able to read it.
process.umask(0o022);
for (const { packages, prefix, receipt } of [GITEA, JUPYTER]) {
  if (existsSync(receipt)) continue;
  console.error(`Installing ${packages.join(", ")} in ${prefix}…`);
  rmSync(prefix, { recursive: true, force: true });
  run("micromamba", ["create", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge", ...packages]);
  writeFileSync(receipt, "");
}

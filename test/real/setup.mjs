// Installs the software that the suite drives, and skips what is already there.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { PROGRAMS } from "./support/programs.js";

const HERE = fileURLToPath(new URL(".", import.meta.url));

function run(command, args, cwd = HERE) {
  const { status, error } = spawnSync(command, args, { cwd, stdio: ["ignore", 2, 2] });
  if (error) console.error(error.code === "ENOENT" ? `This suite needs ${command} on the PATH.` : error.message);
  if (status !== 0) process.exit(status ?? 1);
}

const changedAt = (file) => (existsSync(join(HERE, file)) ? statSync(join(HERE, file)).mtimeMs : 0);

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json") - 1000) {
  console.error("Installing the libraries and Node-RED…");
  run("npm", ["ci", "--include=dev"]);
}

const INSTALLERS = {
  conda: (prefix, packages) =>
    run("micromamba", ["create", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge", ...packages]),
  npm: (prefix, packages) =>
    run("npm", ["install", "--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund", ...packages]),
  // These are only unpacked, since to install WordPress would also install a web server and start it.
  debian(prefix, packages) {
    const archives = join(prefix, "archives");
    mkdirSync(archives, { recursive: true });
    run("apt-get", ["download", "-qq", ...packages], archives);
    for (const archive of readdirSync(archives)) run("dpkg-deb", ["--extract", archive, prefix], archives);
    rmSync(archives, { recursive: true });
  },
};

// Gitea may run as another user, who must be able to read it.
process.umask(0o022);
for (const { source, packages, prefix, receipt } of PROGRAMS) {
  if (existsSync(receipt)) continue;
  console.error(`Installing ${packages.join(", ")} in ${prefix}…`);
  rmSync(prefix, { recursive: true, force: true });
  INSTALLERS[source](prefix, packages);
  writeFileSync(receipt, "");
}

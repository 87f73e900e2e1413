// Takes a fresh clone to a built gateway with a browser. It needs nothing but Node, and skips what is already done.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { changedAt, install, run, SOURCES } from "./install.mjs";

const sourceFiles = SOURCES.flatMap((folder) => readdirSync(folder, { recursive: true }).map((file) => join(folder, file)));

install(false);
if ([...sourceFiles, "index.ts", "package.json"].some((file) => changedAt(file) > changedAt("dist/tabwire.js"))) {
  run("Building…", process.execPath, ["scripts/build.mjs"]);
}
const hasOwnBrowser =
  process.env.TABWIRE_BROWSER || process.env.TABWIRE_CDP || process.argv.some((arg) => /^--(cdp|browser)(=|$)/.test(arg));
const headed = process.argv.filter((arg) => arg === "--headed");
if (!hasOwnBrowser) run(undefined, process.execPath, ["dist/tabwire.js", "install-browser", ...headed]);

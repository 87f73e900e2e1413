// Builds for development, and again whenever a source file changes.
import { spawnSync } from "node:child_process";
import { watch } from "node:fs";
import { SOURCES } from "./install.mjs";

function build() {
  const { status } = spawnSync(process.execPath, ["scripts/build.mjs", "--dev"], { stdio: "inherit" });
  console.log(status === 0 ? "Built." : "The build failed.");
}

let timer;
for (const path of [...SOURCES, "index.ts"]) {
  watch(path, { recursive: true }, () => {
    // An editor's save is several events.
    clearTimeout(timer);
    timer = setTimeout(build, 100);
  });
}
build();

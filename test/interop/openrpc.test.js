import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useGateway } from "../support/fixture.js";
import { ROOT } from "../support/gateway.js";
import { scratchFolder } from "../support/scratch.js";

const world = useGateway();

const USE = `import type { InputClick, PageSnapshot, TabWait } from "./index.js";
declare const [click, snapshot, wait]: [InputClick, PageSnapshot, TabWait];
export const read = async (): Promise<string> => (await snapshot("t1")).text;
export const hit = async (): Promise<number | undefined> => (await click("t1")).hit?.ref;
wait("t1", "popup");
// @ts-expect-error It is not one of the choices.
wait("t1", "never");
// @ts-expect-error The tab is required.
snapshot();`;

test("TypeScript that OpenRPC's own generator makes from rpc.discover compiles, and has real types", async () => {
  const cwd = scratchFolder();
  const run = (command, ...args) => {
    const { status, stdout, stderr } = spawnSync(command, args, { cwd, encoding: "utf8", timeout: 120_000 });
    expect(status, stdout + stderr).toBe(0);
  };
  writeFileSync(join(cwd, "openrpc.json"), JSON.stringify(await world.admin.call("rpc.discover")));
  writeFileSync(join(cwd, "use.ts"), USE);
  run("npm", "install", "--prefix", cwd, "--no-audit", "--ignore-scripts", "@open-rpc/typings@1.13.1");
  run(join(cwd, "node_modules/.bin/open-rpc-typings"), "--document", "openrpc.json", "--output-ts", ".");
  run(`${ROOT}node_modules/.bin/tsc`, "--strict", "--noEmit", "index.ts", "use.ts");
});

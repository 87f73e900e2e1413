import { execFile } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ROOT } from "../support/gateway.js";
import { scratchFolder, scratchGateway } from "../support/scratch.js";

const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/.test(name)),
);
const run = async (cwd, command, ...args) => (await promisify(execFile)(command, args, { cwd, env })).stdout;

/** A repository of the files as they are now, so that packing never rebuilds the dist/ that other tests are running. */
async function repository() {
  const folder = scratchFolder();
  for (const file of (await run(ROOT, "git", "ls-files", "-coz", "--exclude-standard")).split("\0").filter(Boolean))
    cpSync(join(ROOT, file), join(folder, file));
  await run(folder, "git", "init", "-q");
  await run(folder, "git", "add", "-A");
  await run(folder, "git", "-c", "user.name=test", "-c", "user.email=test@example.test", "commit", "-qm", "Test");
  return folder;
}

const SOURCES = {
  "a git URL": async () => `git+file://${await repository()}`,
  async "npm pack"() {
    const folder = await repository();
    await run(folder, "npm", "ci");
    return join(folder, (await run(folder, "npm", "pack", "--silent")).trim().split("\n").at(-1));
  },
};

const PROGRAM = `import { serve } from "tabwire";
import { connect } from "tabwire/client";
const gateway = await serve({ port: 0, logLevel: "silent" });
const client = await connect(gateway);
const { tab } = await client.session();
const text: string = (await tab.snapshot({ interactive: true })).url;
// @ts-expect-error A ref is a number.
export const wrong = () => tab.click({ ref: "7" });
console.log(text);
client.close();
await gateway.close();`;

test.each(Object.keys(SOURCES))("installed from %s, it serves, embeds and has types", async (source) => {
  const home = scratchFolder();
  writeFileSync(join(home, "package.json"), '{"type": "module"}');
  await run(home, "npm", "install", await SOURCES[source]());
  const gateway = await scratchGateway([], { bin: join(home, "node_modules/.bin/tabwire"), cwd: home });
  expect((await (await gateway.connect()).call("session.open")).created).toBe(true);
  writeFileSync(join(home, "main.ts"), PROGRAM);
  await run(home, `${ROOT}node_modules/.bin/tsc`, "--strict", "--module", "nodenext", "--target", "es2022", "main.ts");
  expect(await run(home, process.execPath, "main.js")).toBe("about:blank\n");
});

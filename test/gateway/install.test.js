// Finding, downloading and starting a browser, with stand-ins on loopback and in scratch folders.

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";
import { zipSync } from "fflate";
import { describe, expect, onTestFinished, test } from "vitest";
import { browserPath } from "../support/browser.js";
import { runTabwire } from "../support/gateway.js";
import { scratchFolder, scratchGateway } from "../support/scratch.js";

function script(folder, name, body) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return join(folder, name);
}

describe.runIf(process.platform === "linux" && process.arch === "x64")("a download", () => {
  // Large enough to fill the buffers of the streams that unpack it.
  const program = Buffer.from(randomBytes(4_000_000).toString("hex"));
  const archive = zipSync({ "chrome-headless-shell-linux64/chrome-headless-shell": program }, { level: 1 });

  async function install(bytes) {
    const server = createServer((_, response) => response.writeHead(200, { "content-length": bytes.length }).end(bytes));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close().closeAllConnections());
    const cache = scratchFolder();
    const args = ["install-browser", "--build", "150.0.1.2", "--mirror", `http://127.0.0.1:${server.address().port}`];
    const run = await runTabwire(args, { env: { XDG_CACHE_HOME: cache }, runtime: "node" });
    return { ...run, left: readdirSync(join(cache, "tabwire")) };
  }

  test("is unpacked whole, with its progress told", async () => {
    const { stdout } = await install(archive);
    expect(stdout).toContain("Downloaded 100%");
    expect(readFileSync(/^Browser: (.*)$/m.exec(stdout)[1]).equals(program)).toBe(true);
  });

  test("that is cut short installs nothing", async () => {
    expect(await install(archive.subarray(0, -5000))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("nothing was installed"),
      left: [],
    });
  });
});

test("Ubuntu's stub for the snap is passed over", async () => {
  const folder = scratchFolder();
  script(join(folder, "a"), "chromium", "exec /snap/bin/chromium");
  const chrome = script(join(folder, "b"), "google-chrome", "");
  const env = { PATH: ["a", "b"].map((name) => join(folder, name)).join(delimiter), XDG_CACHE_HOME: folder };
  expect((await runTabwire(["install-browser", "--headed"], { env, runtime: "node" })).stdout).toBe(`Browser: ${chrome}\n`);
});

test("a browser with no sandbox to use gets the ways on", async () => {
  const path = script(scratchFolder(), "chrome", "echo 'FATAL: No usable sandbox!' >&2; exit 1");
  expect((await runTabwire(["serve", "--port", "0", "--token", "t", "--browser", path])).stderr).toMatch(
    /user namespaces.*--no-sandbox/,
  );
});

test("a user's --disable-features adds to ours", async () => {
  const folder = scratchFolder();
  const path = script(folder, "chrome", 'printf "%s\\n" "$@" > "$LIST"; exec "$REAL" "$@"');
  const env = { LIST: join(folder, "args"), REAL: browserPath() };
  await scratchGateway(["--browser", path, "--browser-arg=--disable-features=Mine"], { env });
  expect(readFileSync(env.LIST, "utf8").match(/^--disable-features=.*/gm)).toEqual([expect.stringMatching(/Translate,.*,Mine$/)]);
});

// The MCP server as its hosts start it, reach it and leave it.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { startBrowser } from "../support/browser.js";
import { button, eventually, refIn, useGateway } from "../support/fixture.js";
import { TOKEN } from "../support/gateway.js";
import { envFor, httpMcp, REVISIONS, startMcp } from "../support/mcp.js";
import { scratchFolder, scratchGateway } from "../support/scratch.js";

const world = useGateway(["--observer-token", "watcher"]);

describe.each(Object.keys(REVISIONS))("a client of %s", (revision) => {
  test.each([
    ["stdio", () => startMcp(envFor(world.gateway), { revision })],
    ["HTTP", () => httpMcp(`${world.gateway.http}/mcp?client=${revision}`, { revision })],
  ])("clicks over %s", async (_, start) => {
    const { use } = await start();
    const page = await use("navigate", { url: world.site.page(button("Save")) });
    await use("click", { ref: refIn(page, "Save") });
    expect(await use("evaluate", { expression: "seen.join()" })).toBe("Save");
  });
});

test.each([
  [401, { authorization: "Bearer wrong" }],
  [403, { authorization: `Bearer ${TOKEN}`, origin: "https://other.test" }],
])("/mcp answers %i to %j", async (status, headers) => {
  expect((await fetch(`${world.gateway.http}/mcp`, { method: "POST", headers, body: "{}" })).status).toBe(status);
});

test("over HTTP, a client may do what its token may, and has no tool for the server's disk", async () => {
  await world.open(button("Save"), { name: "shared" });
  const { client, use, attempt } = await httpMcp(`${world.gateway.http}/mcp?session=shared`, { token: "watcher" });
  const ref = refIn(await use("snapshot", {}), "Save");
  expect((await attempt("click", { ref })).content[0].text).toContain("FORBIDDEN");
  expect((await client.listTools()).tools.map(({ name }) => name)).not.toContain("upload");
});

test.each(["/", "/etc", "the home folder"])(
  "started in %s, it reads no file there, and saves to its own folder",
  async (where) => {
    const [home, own] = [scratchFolder(), scratchFolder()];
    writeFileSync(join(home, "key"), "private");
    const env = { ...envFor(world.gateway), HOME: home, TABWIRE_HOME: own };
    const { use, attempt } = await startMcp(env, { cwd: where.startsWith("/") ? where : home });
    await use("navigate", { url: world.site.page(`<input type=file><a href="data:,text" download=a.txt>Get</a>`) });
    for (const path of [join(home, "key"), "/etc/passwd"])
      expect((await attempt("upload", { selector: "input", paths: [path] })).content[0].text).toMatch(/FORBIDDEN.*--files/s);
    const download = /Download (\S+)/.exec(await use("click", { selector: "a" }))[1];
    const saved = /Saved (\S+)/.exec(await use("download", { download }))[1];
    expect([saved.startsWith(join(own, "downloads")), readFileSync(saved, "utf8")]).toEqual([true, "text"]);
  },
);

test("it finds a gateway again that was away for longer than the client waits", { timeout: 120_000 }, async () => {
  const first = await scratchGateway();
  const { use, attempt } = await startMcp(envFor(first));
  await use("tabs", {});
  await first.stop();
  await expect.poll(async () => (await attempt("tabs", {})).content[0].text, { timeout: 90_000 }).toContain("DISCONNECTED");
  await scratchGateway(["--port", String(first.port)]);
  expect((await attempt("tabs", {})).content[0].text).toContain("SESSION_NOT_FOUND");
  expect(await use("tabs", { open: "about:blank" })).toContain("The current tab is");
});

test.each([
  ["SIGHUP", ({ transport }) => process.kill(transport.pid, "SIGHUP")],
  ["a host that goes", ({ client }) => client.close()],
])("%s in mid-call leaves no temporary folder", async (_, leave) => {
  const temporary = scratchFolder();
  const mcp = await startMcp({ TMPDIR: temporary }, { args: ["--block-domain", "other.test"] });
  await mcp.use("navigate", { url: world.site.page("Here") });
  const ours = () => readdirSync(temporary).filter((name) => name.startsWith("tabwire"));
  expect(ours()).toHaveLength(2);
  const mark = world.site.add("");
  mcp.attempt("evaluate", { expression: `fetch("${mark}"); new Promise(() => {})` }).catch(() => {});
  await eventually(() => world.site.requests.at(-1)).toContain(mark);
  await leave(mcp);
  await eventually(ours).toEqual([]);
});

test.runIf(process.platform === "linux")("--headed with no display says so", async () => {
  const { attempt } = await startMcp({ DISPLAY: "", WAYLAND_DISPLAY: "" }, { args: ["--headed"] });
  expect((await attempt("snapshot", {})).content[0].text).toContain("--headed needs a display");
});

test.each([
  ["--cdp with --attach", (browser) => ["--cdp", browser.url, "--attach"]],
  ["--user-browser", (browser) => ["--user-browser", browser.profile]],
])("%s works in the tabs that the browser has", async (_, args) => {
  const browser = await startBrowser();
  onTestFinished(browser.stop);
  await fetch(`http://127.0.0.1:${browser.port}/json/new?${world.site.page("<title>Mine</title>")}`, { method: "PUT" });
  const { use } = await startMcp({}, { args: args(browser) });
  await eventually(() => use("tabs", {})).toContain('"Mine"');
});

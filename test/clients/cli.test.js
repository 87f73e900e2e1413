import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, refIn, useGateway } from "../support/fixture.js";
import { runTabwire, spawnTabwire, TOKEN } from "../support/gateway.js";
import { scratchFolder, scratchGateway, vacatedPort } from "../support/scratch.js";

const world = useGateway();
const env = () => ({ TABWIRE_URL: world.gateway.url, TABWIRE_TOKEN: TOKEN });
const attempt = (...args) => runTabwire(args.map(String), { env: env() });

async function tabwire(...args) {
  const { code, stdout, stderr } = await attempt(...args);
  expect(code, stderr).toBe(0);
  return stdout;
}

test("a job from open to download", async () => {
  const folder = scratchFolder();
  const url =
    world.site.page(`<title>Form</title><input aria-label=City><select aria-label=Tea><option>Assam<option>Sencha</select><input type=checkbox id=c><input type=file id=f>
    <button id=submit-btn onclick="document.body.append('Sent ' + confirm('Sure?'))">Send</button><a href="data:,text" download=a.txt>Get</a>`);
  expect(await tabwire("open", url.replace("http://", ""))).toContain('Page "Form"');
  const text = await tabwire("snapshot");
  expect(text).toContain('options: "Assam", "Sencha"');
  expect(await tabwire("fill", refIn(text, "City"), "$(x) 'Oslo'")).toContain(`value="$(x) 'Oslo'"`);
  await tabwire("select", "--ref", refIn(text, "Tea"), "sencha");
  await tabwire("check", "#c");
  writeFileSync(join(folder, "up.txt"), "up");
  await tabwire("upload", "#f", join(folder, "up.txt"));
  expect(await tabwire("eval", "[c.checked, f.files[0].name].join()")).toBe("true,up.txt\n");
  expect(await tabwire("click", refIn(text, "Send"))).toContain("A dialog is open");
  expect(await tabwire("dialog", "accept")).toContain("Sent true");
  expect(JSON.parse(await tabwire("click", "--x", 900, "--y", 500, "--json", "--no-settle"))).toEqual({
    point: { x: 900, y: 500 },
    dispatch: "live",
    effects: {},
  });
  const { effects } = JSON.parse(await tabwire("call", "input.click", '{"selector": "a"}'));
  await tabwire("download", effects.download.download, join(folder, "a.txt"));
  await tabwire("screenshot", join(folder, "page.jpg"));
  expect([readFileSync(join(folder, "a.txt"), "utf8"), readFileSync(join(folder, "page.jpg"))[1]]).toEqual(["text", 0xd8]);

  expect(await attempt("click", "#submit", "--wait-ms", 0)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/ELEMENT_NOT_FOUND.*button "Send" #submit-btn.*Hint:/s),
  });
  expect(JSON.parse((await attempt("click", 999, "--json")).stdout).error.data.kind).toBe("STALE_REF");
  expect((await attempt("fill", 1, "two", "words")).stderr).toContain("quotes");
});

test("a command that needs a page fails where its session is gone, and opens no blank one", async () => {
  await tabwire("open", world.site.page(""));
  await tabwire("close");
  const script = join(scratchFolder(), "read.js");
  writeFileSync(script, "return tab.read()");
  for (const command of [["snapshot"], ["eval", "1"], ["script", script], ["tab-run", '[{"method": "page.read"}]']])
    expect(await attempt(...command)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/SESSION_NOT_FOUND.*tabwire open/s),
    });
  expect((await world.admin.call("session.list")).sessions).toEqual([]);
});

test("events are printed as they happen", async () => {
  const listener = spawnTabwire(["events", "--session", "other", "--types", "navigated", "--json"], { env: env() });
  await eventually(() => listener.stderr).toContain("Listening");
  await tabwire("open", world.site.page(""), "--session", "other");
  await eventually(() => listener.stdout).toMatch(/"type":"navigated".*"by":"cli"/);
  listener.signal("SIGTERM");
});

test("it finds the saved local gateway, and says how to start one", async () => {
  const local = { env: { TABWIRE_HOME: scratchFolder() } };
  await scratchGateway([], { token: "", ...local });
  await runTabwire(["session-open"], local);
  expect((await runTabwire(["eval", "1 + 1"], local)).stdout).toBe("2\n");
  expect(await runTabwire(["snapshot", "--gateway", `127.0.0.1:${await vacatedPort()}`], local)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("tabwire serve"),
  });
});

test("a saved login loads into a new session, and is refused for an open one", async () => {
  const file = join(scratchFolder(), "state.json");
  await tabwire("open", world.site.page("<script>if (!document.cookie) document.cookie = 'id=' + Math.random()</script>"));
  const [url, cookie] = JSON.parse(await tabwire("eval", "[location.href, document.cookie]"));
  await tabwire("storage-state", file);
  expect(await attempt("session-open", "--storage-state", file)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("already open"),
  });
  await tabwire("session-open", "--storage-state", file, "--session", "again");
  await tabwire("open", url, "--session", "again");
  expect(await tabwire("eval", "document.cookie", "--session", "again")).toBe(`${cookie}\n`);
});

test("help lists the commands, and each command's options", async () => {
  expect(await tabwire("--help")).toMatch(/serve.*mcp.*open.*snapshot.*click.*tab-lease.*call/s);
  expect(await tabwire("click", "--help")).toMatch(/--wait-ms.*--session/s);
});

test("a table is saved as CSV in which no cell can run as a formula", async () => {
  const file = join(scratchFolder(), "rows.csv");
  await tabwire("open", world.site.page(`<table><tr><th>Name<th>Note<tr><td>Åse, "B"<td>=1+1</table>`));
  expect(await tabwire("table", file)).toContain("(1 rows)");
  expect(readFileSync(file, "utf8")).toBe(`\ufeffName,Note\n"Åse, ""B""",'=1+1\n`);
});

test("paste and the clipboard have commands", async () => {
  await tabwire("open", world.site.page("<input id=f>"));
  await tabwire("paste", "#f", "Oslo");
  for (const key of ["ctrl+a", "ctrl+c"]) await tabwire("press", key);
  expect(await tabwire("clipboard-read")).toBe("Oslo\n");
});

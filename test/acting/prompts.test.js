// What a browser asks in windows of its own, and what it tells a page of its pointer.
import { expect, test } from "vitest";
import { eventually, useGateway } from "../support/fixture.js";

const world = useGateway();

test("what a page writes through the save picker is a download", async () => {
  const page = await world.open(`<button onclick="save()">Save</button><script>async function save() {
    const out = await (await showSaveFilePicker({ suggestedName: "plan.txt" })).createWritable();
    await out.write("a draft"); await out.write({ type: "write", position: 2, data: "plan" }); await out.truncate(6); await out.close() }</script>`);
  const { download } = (await page.call("input.click", { selector: "button", settle: true })).effects;
  const { filename, data } = await page.call("download.read", { download: download.download });
  expect([filename, atob(data)]).toEqual(["plan.txt", "a plan"]);
});

test("effects lists every download that an action began", async () => {
  const page = await world.open(`<button onclick="for (const link of document.links) link.click()">All</button>
    <a href="data:,1" download=a.txt></a><a href="data:,2" download=b.txt></a>`);
  const { effects } = await page.call("input.click", { selector: "button" });
  expect(effects.downloads.map(({ filename }) => filename).sort()).toEqual(["a.txt", "b.txt"]);
});

test("a folder field gets each file's path, and so does its form", async () => {
  const page = await world.open("<form><input id=f name=site type=file webkitdirectory></form>");
  await page.call("input.upload", {
    selector: "#f",
    files: ["site/a.css", "site/../img/b.png"].map((name) => ({ name, data: "" })),
  });
  expect(await page.eval("[...f.files].map((file) => [file.name, file.webkitRelativePath])")).toEqual([
    ["a.css", "site/a.css"],
    ["b.png", "site/img/b.png"],
  ]);
  expect(await page.eval("new Response(new FormData(f.form)).text()")).toContain('filename="site/a.css"');
});

test("a passkey prompt is cancelled, and the tab takes input after it", async () => {
  const page = await world.open();
  // A passkey needs a host name.
  await page.go(
    world.site.crossPage(`<button id=a onclick="navigator.credentials.get({ publicKey: { challenge: new Uint8Array(16) } }).catch(() => saw('cancelled'))">Passkey</button>
    <button id=b onclick="saw('password')">Password</button>`),
  );
  await page.call("input.click", { selector: "#a" });
  await eventually(page.seen).toEqual(["cancelled"]);
  await page.call("input.click", { selector: "#b" });
  expect(await page.seen()).toEqual(["cancelled", "password"]);
});

test.each([
  [false, [true, true, false]],
  [true, [false, false, true]],
])("a session with touch: %s reports its pointer", async (touch, answers) => {
  const page = await world.open("<p>Page", { viewport: { width: 800, height: 600, touch } });
  expect(
    await page.eval("['pointer: fine', 'hover: hover', 'pointer: coarse'].map((query) => matchMedia('(' + query + ')').matches)"),
  ).toEqual(answers);
});

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, refIn, useGateway } from "../support/fixture.js";
import { runTabwire, spawnTabwire } from "../support/gateway.js";
import { envFor, startMcp } from "../support/mcp.js";
import { scratchFolder } from "../support/scratch.js";

const world = useGateway();

/** A page of trees whose server notes what was archived, and a folder with a flow for it. */
async function orchard() {
  const shop = { trees: ["Ash", "Elm", "Fir", "Æble, rød"], archived: [], hangs: false, cwd: scratchFolder() };
  shop.url = world.site.page(({ url }, response) => {
    const tree = new URL(url, world.site.origin).searchParams.get("tree");
    if (tree) shop.archived.push(tree);
    if (tree && shop.hangs) return;
    const rows = shop.trees.map((name) => `<li>${name} <form><button name=tree value="${name}">Archive</button></form>`);
    response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(`<ul>${rows.join("")}</ul>`);
  });
  shop.options = { env: envFor(world.gateway), cwd: shop.cwd };
  shop.cli = (...args) => runTabwire(args, shop.options);
  shop.withRows = (csv, ...args) => {
    writeFileSync(join(shop.cwd, "rows.csv"), csv);
    return shop.cli("replay", "job.json", "--data", "rows.csv", "--wait-ms", "300", ...args);
  };
  for (const args of [
    ["record"],
    ["open", shop.url],
    ["click", "[value=Elm]"],
    ["record", "stop", "job.json", "--var", "tree=Elm"],
  ])
    expect(await shop.cli(...args)).toMatchObject({ code: 0 });
  shop.archived.length = 0;
  return shop;
}

test("replay takes a variable, shows its progress, and exits with 1 where it stops", async () => {
  const { cli, archived } = await orchard();
  expect(await cli("replay", "job.json", "--var", "tree=Fir", "--fresh")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('click button "Archive" in "Fir"'),
  });
  expect(await cli("replay", "job.json", "--var", "tree=Oak", "--wait-ms", "0")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/at step 1.*Candidates.*--from 2/s),
  });
  expect(archived).toEqual(["Fir"]);
});

test("--data goes on past a row that fails, and a second run does only that one", async () => {
  const { withRows, archived, trees } = await orchard();
  const csv = '\ufeffTree\r\nAsh\r\nOak\r\n"Æble, rød"\r\n\r\n';
  expect(await withRows(csv)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/Row 2: done\nRow 3: failed.*Row 4: done/s),
  });
  trees.push("Oak");
  expect((await withRows(csv)).code).toBe(0);
  expect(archived).toEqual(["Ash", "Æble, rød", "Oak"]);
});

test("a row that was under way when the process was killed is not run again unasked", async () => {
  const shop = await orchard();
  shop.hangs = true;
  writeFileSync(join(shop.cwd, "rows.csv"), "tree\nAsh\nFir\n");
  const run = spawnTabwire(["replay", "job.json", "--data", "rows.csv"], shop.options);
  await eventually(() => shop.archived).toEqual(["Ash"]);
  expect((await shop.cli("replay", "job.json", "--data", "rows.csv")).stderr).toContain("Another replay");
  run.signal("SIGKILL");
  await run.exited;
  shop.hangs = false;
  expect(await shop.withRows("tree\nAsh\nFir\n")).toMatchObject({ code: 1, stdout: expect.stringContaining("Row 2: unsure") });
  expect(shop.archived).toEqual(["Ash", "Fir"]);
});

test("a faulty table or flow is named, and nothing runs", async () => {
  const { withRows, cli, cwd, archived } = await orchard();
  for (const [csv, message] of [
    ["tre\nAsh\n", /column "tre"/],
    ['tree\nAsh\n"Fir\n', /not valid CSV at line/],
    ["tree\nAsh\nFir,Elm\n", /Row 3 .* 2 cells/],
  ])
    expect(await withRows(csv)).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
  writeFileSync(join(cwd, "job.json"), readFileSync(join(cwd, "job.json"), "utf8").slice(0, -20));
  expect((await cli("replay", "job.json")).stderr).toMatch(/job.json is not valid JSON, at line/);
  expect(archived).toEqual([]);
});

test("a recording outlasts a file that cannot be written, and its replay uploads and saves files", async () => {
  const cwd = scratchFolder();
  const cli = (...args) => runTabwire(args, { env: envFor(world.gateway), cwd });
  for (const name of ["old", "new"]) writeFileSync(join(cwd, name), `${name} text`);
  await cli(
    "open",
    world.site.page(
      `<input type=file onchange="a.href = window.URL.createObjectURL(files[0])"><a id=a href=# download=copy.txt>Get</a>`,
    ),
  );
  for (const args of [["record"], ["upload", "input", "old"], ["click", "a"]]) await cli(...args);
  expect((await cli("record", "stop", "no/such/job.json")).code).toBe(1);
  await cli("record", "stop", "job.json");
  expect(await cli("replay", "job.json", "--fresh", "--var", "file=new", "--downloads", "out")).toMatchObject({ code: 0 });
  expect(readFileSync(join(cwd, "out/copy.txt"), "utf8")).toBe("new text");
});

test("trace saves one file", async () => {
  const cwd = scratchFolder();
  for (const args of [
    ["session-open", "--trace"],
    ["open", world.site.page("Hello")],
    ["trace", "run.html"],
  ])
    await runTabwire(args, { env: envFor(world.gateway), cwd });
  expect(readFileSync(join(cwd, "run.html"), "utf8")).toContain("page.navigate");
});

test("MCP records, replays with a variable, and leaves a trace", async () => {
  const { url, archived } = await orchard();
  const { use, client, cwd } = await startMcp(envFor(world.gateway), { args: ["--trace", "run.html"] });
  await use("record", {});
  await use("click", { ref: refIn(await use("navigate", { url }), "Archive") });
  await use("record", { save: "archive", variables: { tree: "Ash" } });
  await use("replay", { flow: "archive", variables: { tree: "Fir" } });
  expect(archived).toEqual(["Ash", "Fir"]);
  await client.close();
  await eventually(() => readdirSync(cwd).sort()).toEqual(["archive.flow.json", "run.html"]);
});

// A right guess at part of a secret must get the same answer as a wrong one.
import { describe, expect, test } from "vitest";
import { failure, useGateway } from "../support/fixture.js";
import { fileOf } from "../support/scratch.js";

const SECRET = "Zq7-vault-Kx41";
const [RIGHT, WRONG] = ["Zq7", "Jw3"];
const secrets = fileOf("secrets.json", {
  key: { value: SECRET, domains: ["127.0.0.1"] },
  mail: { value: "ann.lee@example.com", domains: ["127.0.0.1"] },
});
const world = useGateway(["--secrets", secrets]);
const AGENT = { connection: { role: "agent" } };

const ECHOES = `<p id=note>Your key is <b>${SECRET}</b>.</p><a href="/a">One</a><a href="/k/${SECRET}">Two</a>
  <button>Copy ${SECRET}</button><textarea id=box>Key: ${SECRET}</textarea>
  <select><option>Apple<option>Pear<option>${SECRET}</select>
  <table><tr><td>Other<td><button>Revoke</button><tr><td>${SECRET}<td><button onclick="saw('revoked')">Revoke</button></table>`;
const flowOf = (target) => ({ version: 2, steps: [{ method: "input.hover", target }] });

const GUESSES = {
  "page.find": (guess) => ["page.find", { text: guess }],
  "page.find by role": (guess) => ["page.find", { role: "button", text: guess }],
  "page.wait for a text": (guess) => ["page.wait", { text: guess, gone: true, timeoutMs: 5000 }],
  "page.wait for a URL": (guess) => ["page.wait", { url: guess, gone: true, timeoutMs: 5000 }],
  "a record": (guess) => ["input.hover", { find: { name: "Revoke", record: guess }, waitMs: 0 }],
  "the names nearest to one": (guess) => ["input.hover", { find: { name: guess }, waitMs: 0 }],
  "the elements nearest to a selector": (guess) => ["input.hover", { selector: `#${guess}`, waitMs: 0 }],
  "the options nearest to one": (guess) => ["input.select", { selector: "select", options: [guess], waitMs: 0 }],
  "input.selectText": (guess) => ["input.selectText", { selector: "#note", text: guess }],
  "input.scroll": (guess) => ["input.scroll", { text: guess }],
  "an attribute selector": (guess) => ["page.find", { selector: `a[\\68ref/**/*="${guess}"` }],
  "a flow's wildcard": (guess) => ["tab.replay", { flow: flowOf({ role: "button", name: `Copy ${guess}{{*}}` }), waitMs: 0 }],
  "a script": (guess) => ["tab.script", { source: `return (await tab.find({ text: "${guess}" })).total` }],
};

async function answerTo(page, [method, params]) {
  const answer = await page.call(method, params).catch(({ kind, diagnostics }) => ({ kind, diagnostics }));
  expect(answer.kind).not.toBe("INVALID_PARAMS");
  return JSON.stringify(answer).replace(/Zq7|Jw3/g, "");
}

describe.each([
  ["its own domain", (html) => world.site.page(html)],
  ["another domain", (html) => world.site.crossPage(html)],
])("on %s", (_, urlOf) => {
  test("no way of naming a text tells a right guess from a wrong one", async () => {
    const page = await world.open(undefined, AGENT);
    await page.go(`${urlOf(ECHOES)}?key=${SECRET}`);
    await page.text();
    for (const [way, guess] of Object.entries(GUESSES))
      expect.soft(await answerTo(page, guess(RIGHT)), way).toBe(await answerTo(page, guess(WRONG)));
  });

  test("a secret that shows after the first search is hidden too", async () => {
    const page = await world.open(undefined, AGENT);
    const path = world.site.add((_, response) => response.end(SECRET));
    await page.go(
      urlOf(`<button onclick="fetch('${path}').then(async (answer) => this.after(await answer.text()))">Show</button>`),
    );
    await page.call("input.click", { find: { name: "Show" }, settle: true });
    const totals = [RIGHT, "[secret key]"].map(async (text) => (await page.call("page.find", { text })).total);
    expect(await Promise.all(totals)).toEqual([0, 1]);
  });

  test.each(["[secret key]", SECRET])("%s names the row that shows the secret", async (record) => {
    const page = await world.open(undefined, AGENT);
    await page.go(urlOf(ECHOES));
    await page.call("input.click", { find: { name: "Revoke", record } });
    expect(await page.via(world.admin).seen()).toEqual(["revoked"]);
  });
});

test("a row that shows nearly the secret is not taken for the secret's", async () => {
  const row = (mail) => `<tr><td>${mail}<td><button>Remove</button>`;
  const page = await world.open(`<table>${row("ann.lee@example.org")}${row("bob@example.com")}</table>`, AGENT);
  const find = { name: "Remove", record: "ann.lee@example.com" };
  expect((await failure(page.call("input.click", { find, waitMs: 0 }))).kind).toBe("ELEMENT_NOT_FOUND");
});

const MIRRORED = `<input id=f type=password oninput="this.setAttribute('value', this.value)"><a href=/orders>Orders</a>`;

test.each([
  ["a secret", (page) => page.call("input.fill", { selector: "#f", secret: "key" })],
  ["another's password", (page) => page.via(world.admin).call("input.fill", { selector: "#f", value: "hunter" })],
])("a selector cannot try the value attribute of a field with %s, and may try others", async (_, enter) => {
  const page = await world.open(MIRRORED, AGENT);
  await enter(page);
  for (const selector of ["[value^=x]", ":has([VALUE=x])"])
    expect((await failure(page.call("page.find", { selector }))).kind).toBe("FORBIDDEN");
  expect((await page.call("page.find", { selector: "[href*=ord]" })).total).toBe(1);
  expect((await page.via(world.admin).call("page.find", { selector: "[value^=x]" })).total).toBe(0);
});

test("a route's pattern does not fit part of a secret", async () => {
  const path = world.site.add((_, response) => response.end());
  const page = await world.open(
    `<button onclick="fetch('${path}?key=${SECRET}').then(() => saw('sent'), () => saw('blocked'))">Go</button>`,
    AGENT,
  );
  for (const url of [`key=${RIGHT}`, `key=${SECRET}`]) {
    await page.peer.call("network.route", { session: page.session, url, abort: true });
    await page.call("input.click", { selector: "button", settle: true });
  }
  expect(await page.via(world.admin).seen()).toEqual(["sent", "blocked"]);
});

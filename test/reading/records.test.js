import fc from "fast-check";
import { expect, test } from "vitest";
import { button, failure, refIn, useGateway } from "../support/fixture.js";
import { STAGE } from "../support/stage.js";

const world = useGateway();
const settled = (page, verb, params) => page.call(`input.${verb}`, { settle: true, brief: true, ...params });

const PAY = "<button>Pay</button>";
const LAYOUTS = [
  (rows) => `<ul>${rows.map(([key, ...cells]) => `<li ${key}><b>${cells.join("</b> <b>")}</b> ${PAY}`).join("")}</ul>`,
  (rows) => `<table>${rows.map(([key, ...cells]) => `<tr ${key}><td>${cells.join("<td>")}<td>${PAY}`).join("")}</table>`,
  (rows) =>
    rows
      .map(([key, name, ...cells]) => `<div ${key}><h3>${name}</h3><div><p>${cells.join("<p>")}</p>${PAY}</div></div>`)
      .join(""),
  (rows) => rows.map(([, ...cells]) => `<span>${cells.join("</span><span>")}</span>${PAY}`).join(""),
];
const KEYS = [
  () => "",
  () => "data-qa-id=order-row",
  (id) => `data-id=${"kqzwmv"[id]}${id * 37}f`,
  (_, at) => `data-row-key=row-${at}`,
];
const CELLS = [
  (id) => [["Ash", "Elm", "Fir", "Oak", "Yew", "Ash tree"][id], "Open"],
  (id) => [`Invoice ${id}`, "$5"],
  (id) => [`${100 + id}`, "Open"],
  (id) => [`請求書${id}`, "$5"],
  (id) => [`Phone ${128 * (id + 1)}GB`, "$5"],
  (id) => [`${id + 2} apples`, "$5"],
  (id) => ["Payment", ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"][id]],
  (id) => ["Fare", `$${10 + id}`],
  (id) => ["Rent", `2027-0${id + 1}-01`],
  (id) => [id % 2 ? "Acme" : "Bolt", `INV-${1041 + id}`],
  (id) => [id % 2 ? "Acme" : "Bolt", `0${id + 1}.03.2027`, `$${7 * id + 1}.00`],
];

test("whatever becomes of the rows, a ref and a replay each reach their own record or stop", { timeout: 240_000 }, async () => {
  const page = await world.open(STAGE);
  const reached = { refs: 0, replays: 0 };
  const step = fc.record({
    how: fc.constantFrom("patch", "redraw"),
    ids: fc.shuffledSubarray([0, 1, 2, 3, 4, 5]),
    looks: fc.boolean(),
  });
  const property = async (layout, keyOf, cellsOf, first, steps) => {
    // The attribute tells the test which record a button is in. Fingerprints do not read it.
    const draw = (how, ids) =>
      page.eval(
        `(html, ids) => { ${how}(html); app.querySelectorAll("button").forEach((node, at) => node.setAttribute("truth", ids[at])); seen.length = 0 }`,
        {
          args: [layout(ids.map((id, at) => [keyOf(id, at), ...cellsOf(id)])), ids],
        },
      );
    const held = new Map();
    const look = async (ids) => {
      for (const [at, [, ref]] of [...(await page.text()).matchAll(/\[(\d+)\] button/g)].entries()) {
        expect(held.get(Number(ref)) ?? ids[at]).toBe(ids[at]);
        held.set(Number(ref), ids[at]);
      }
    };
    await page.call("page.reload");
    await draw("redraw", first);
    await look(first);
    await page.call("recording.start");
    await page.call("input.click", { selector: "button", nth: 0 });
    const { flow } = await page.call("recording.stop");
    for (const { how, ids, looks } of steps) {
      await draw(how, ids);
      if (looks) await look(ids);
      const reads = [...held].map(async ([ref, id]) => {
        const outcome = await page.call("page.get", { ref, what: "attributes" }).catch((error) => error);
        expect(outcome.kind ?? Number(outcome.value.truth)).toBeOneOf(["STALE_REF", id]);
        if (!outcome.kind) reached.refs++;
      });
      await Promise.all(reads);
      const outcome = await page.call("tab.replay", { flow, waitMs: 0 }).catch((error) => error);
      expect(await page.seen(), outcome.message).toEqual(ids.includes(first[0]) ? [ids.indexOf(first[0])] : []);
      if (!outcome.kind) reached.replays++;
    }
  };
  const first = fc.shuffledSubarray([0, 1, 2, 3, 4, 5], { minLength: 2 });
  const choices = [LAYOUTS, KEYS, CELLS].map((list) => fc.constantFrom(...list));
  await fc.assert(fc.asyncProperty(...choices, first, fc.array(step, { minLength: 1, maxLength: 3 }), property), {
    seed: Number(process.env.TEST_SEED ?? 22),
    numRuns: 70,
  });
  expect([reached.refs > 100, reached.replays > 30]).toEqual([true, true]);
});

const MAILS = `<div id=app></div><script>
  const starred = new Set();
  const mail = (_, n) => "<li><input type=checkbox aria-label=Star onchange='starred.add(" + n + "); draw()'" +
    (starred.has(n) ? " checked" : "") + "> Letter " + n + " <button onclick='saw(" + n + ")'>Open</button>";
  const draw = () => { app.innerHTML = "<nav><a href=#in>Inbox</a></nav><ul>" + Array.from({ length: 20 }, mail).join("") + "</ul>" };
  draw()</script>`;

test("a redraw that changes one checkbox is one line", async () => {
  const page = await world.open(MAILS);
  const ref = await page.ref("Star", 3);
  expect((await settled(page, "click", { ref })).changes).toBe(`+ [${ref}] checkbox "Star" checked (in "Letter 3")`);
});

test("a ref that a redraw has kept reaches its own row, and says that it moved", async () => {
  const page = await world.open(MAILS);
  const ref = await page.ref("Open", 7);
  await settled(page, "click", { ref: await page.ref("Star") });
  expect([(await page.call("input.click", { ref })).matchLevel, await page.seen()]).toEqual(["reidentified", [7]]);
});

test("twins get new refs when they are redrawn", async () => {
  const page = await world.open(`<div id=app>${PAY}${PAY}</div>`);
  const before = await page.ref("Pay", 1);
  await page.run("app.innerHTML += ''");
  expect(await page.ref("Pay")).toBeGreaterThan(before);
});

test("a card that is moved to another column comes whole, with that column's name", async () => {
  const card = (name) =>
    `<div class=card id=${name}><b>${name}</b><p>2 points</p><button onclick="done.append(${name})">Move</button></div>`;
  const page = await world.open(
    `<section><h2>Doing</h2>${["Plan", "Build", "Test"].map(card).join("")}</section><section id=done><h2>Done</h2>${card("Dream")}${card("Ask")}</section>`,
  );
  const { changes } = await settled(page, "click", { ref: await page.ref("Move", 1) });
  expect(changes).toMatch(
    /^(- Build.*\n)?(~ moved after "Ask" \(in "Done"\)\n Build\n 2 points\n |\+ Build \(in "Done"\)\n\+ 2 points\n\+ )\[\d+\] button "Move"$/,
  );
});

test("a diff lists the options that a list has gained", async () => {
  const page = await world.open(
    `<select id=list aria-label=Size><option>S</select><button onclick="list.add(new Option('XL'))">More</button>`,
  );
  expect((await settled(page, "click", { selector: "button" })).changes).toMatch(/^\+ .* "Size" value="S" options: "S", "XL"$/);
});

test("the next page's menu is one line, and its refs work", async () => {
  const menu = `<nav>${["Home", "Shop", "Cart", "Help", "Jobs"].map((name) => `<a href=#${name}>${name}</a>`).join("")}</nav>`;
  const page = await world.open(`${menu}<main><a href="${world.site.page(`${menu}<main>Thanks</main>`)}">Go on</a></main>`);
  const { changes } = await settled(page, "click", { ref: await page.ref("Go on") });
  const [, ref] = /^~ page\n= navigation.* \(6 lines as on the last page, with new refs (\d+) to \d+\)\nmain\n Thanks$/.exec(
    changes,
  );
  expect((await page.call("input.click", { ref: Number(ref) })).hit.name).toBe("Home");
});

const picking = (title, chosen) =>
  `<div>${title}<div role=listbox aria-label=List>${["Ash", "Elm"].map((name) => `<div role=option onclick="it.textContent = '${name}'">${name}</div>`).join("")}</div>
  <p id=it>${chosen}</p><div>${button("OK")}</div></div>`;

test.each([
  [
    "ticking the rows that its bar counts",
    `<div><div>${button("OK")} <span id=it>0 chosen</span></div><ul><li><label><input type=checkbox onchange="it.textContent = '1 chosen'">Elm</label></ul></div>`,
  ],
  ["a pick that rewrites its summary", picking("<p>Choose a tree</p>", "Ash")],
  ["a click that relabels its neighbour", `<div><a href=# onclick="textContent = 'Fir'">Elm</a>${button("OK")}</div>`],
])("a ref survives its client's %s", async (_, html) => {
  const page = await world.open(html);
  const text = await page.text();
  await settled(page, "click", { ref: refIn(text, "Elm") });
  expect(await page.call("input.click", { ref: refIn(text, "OK") })).toMatchObject({ matchLevel: "stable", rule: "ownDoing" });
});

test.each([
  ["a list", picking("", "Ash")],
  [
    "a radio button",
    `<form><label><input type=radio onchange="it.textContent = 'Fir'">Elm</label><section><p>Tree</p><p id=it>Ash</p>${button("OK", "OK", "type=button")}</section></form>`,
  ],
])("a pane's ref does not survive the pick of another record by %s", async (_, html) => {
  const page = await world.open(html);
  const text = await page.text();
  await settled(page, "click", { ref: refIn(text, "Elm") });
  const error = await failure(page.call("input.click", { ref: refIn(text, "OK") }));
  expect([error.kind, error.diagnostics.rule, await page.seen()]).toEqual(["STALE_REF", expect.stringMatching(/^same/), []]);
});

test("a pager's ref survives the late answer to its own click", async () => {
  const page = await world.open(
    `<div><p id=at>Page 1</p><button onclick="saw(1); window.answer = () => { at.textContent = 'Page 2' }">Next</button></div>`,
  );
  const ref = await page.ref("Next");
  await page.call("input.click", { ref });
  await page.run("answer()");
  await page.call("input.click", { ref });
  expect(await page.seen()).toEqual([1, 1]);
});

test.each([
  ["earlier, is no matter", "stable", ["side.textContent = 'Image'", "history.replaceState(0, '', '?post=5')"]],
  ["with it, makes a ref stale", "STALE_REF", ["side.textContent = 'Image'; history.replaceState(0, '', '?post=5')"]],
])("after a new route, text that changed %s", async (_, outcome, scripts) => {
  const page = await world.open(
    `<main><div role=region aria-label=Bar>${button("Publish")}</div><section><p id=side>${"Summary<br>".repeat(15)}</p></section></main>`,
  );
  const ref = await page.ref("Publish");
  for (const script of scripts) await page.run(script).then(page.text);
  const result = await page.call("input.click", { ref }).catch((error) => error);
  expect(result.kind ?? result.matchLevel).toBe(outcome);
});

const DELETE = button("Delete", "deleted", "type=button");
const LONG = "<p>Some words</p>".repeat(15);

test.each([
  [
    "the heading below its toolbar",
    `<section><div role=toolbar>${DELETE}</div><div><h2>Mail from WHO</h2>${LONG}</div></section>`,
  ],
  ["a field of its form", `<form><h2>Customer</h2><label>Name <input value=WHO></label>${DELETE}</form>`],
  ["a field of its only row", `<table><tr><td><input value=WHO><td>${DELETE}</table>`],
  ["an alert in its dialog", `<div role=dialog><h2>Sure?</h2><p role=alert>This deletes WHO.</p>${DELETE}</div>`],
  ["an output in its form", `<form><h2>Send</h2>To <output>WHO</output>${DELETE}</form>`],
  ["a cell that spans its row", `<table><tr><td rowspan=2>WHO<td>Desk<td><tr><td>Phone<td>${DELETE}</table>`],
  ["the row that heads its group", `<table><tr><th colspan=2>WHO<tr><td>Phone<td>${DELETE}</table>`],
  ["its section's summary", `<details open><summary>WHO</summary>${LONG}${DELETE}</details>`],
  ["its tab's panel", `<div role=tabpanel aria-label=WHO>${LONG}${DELETE}</div>`],
  ["its own label, under an id", button("Delete WHO", "deleted", "id=remove")],
])("neither a ref nor a replay acts once another person is named by %s", async (_, html) => {
  const page = await world.open(STAGE);
  const draw = (name) => page.eval("(html) => patch(html)", { args: [html.replace("WHO", name)] });
  await draw("Ann");
  const ref = Number(/\[(\d+)\] button "Delete/.exec(await page.text())[1]);
  await page.call("recording.start");
  await page.call("input.hover", { ref });
  const { flow } = await page.call("recording.stop");
  await page.call("tab.replay", { flow, waitMs: 0 });
  await draw("Bo");
  const outcomes = [page.call("input.click", { ref, waitMs: 0 }), page.call("tab.replay", { flow, waitMs: 0 })].map(failure);
  expect((await Promise.all(outcomes)).map(({ kind }) => kind)).toEqual(["STALE_REF", "ELEMENT_NOT_FOUND"]);
});

test.each(["<h2 id=who>Ann</h2>", "<h2>Request</h2><p id=who>Ann</p>"])(
  "Approve is refused once its click has brought up the next request: %s",
  async (title) => {
    const page = await world.open(
      `<div>${title}<button onclick="saw(who.textContent); who.textContent = 'Bo'">Approve</button></div>`,
    );
    const ref = await page.ref("Approve");
    await settled(page, "click", { ref });
    expect([(await failure(page.call("input.click", { ref }))).kind, await page.seen()]).toEqual(["STALE_REF", ["Ann"]]);
  },
);

test("the buttons that pick what a pane shows keep their refs", async () => {
  const tab = (name) => `<button onclick="it.textContent = '${name} settings'">${name}</button>`;
  const page = await world.open(
    `<div><div>${tab("Mail")}${tab("Chat")}</div><div><h2 id=it>Mail settings</h2>${LONG}</div></div>`,
  );
  const text = await page.text();
  await settled(page, "click", { ref: refIn(text, "Chat") });
  expect((await page.call("input.click", { ref: refIn(text, "Mail") })).matchLevel).toBe("exact");
});

test("nothing is folded for a client that never saw the last page", async () => {
  const menu = `<nav>${["Home", "Shop", "Cart", "Help", "Jobs"].map((name) => `<a href=#${name}>${name}</a>`).join("")}</nav>`;
  const page = await world.open(`${menu}<a id=on href="${world.site.page(menu)}">Go on</a>`);
  expect((await settled(page, "click", { selector: "#on" })).changes).toContain('link "Jobs"');
});

import { expect, test } from "vitest";
import { button, eventually, failure, refIn, useGateway } from "../support/fixture.js";
import { STAGE } from "../support/stage.js";

const world = useGateway();
const REMOVE = "<button>Remove</button>";
const list = (...rows) => `<ul>${rows.map((row) => `<li>${row} ${REMOVE}</li>`).join("")}</ul>`;
const cards = (...rows) => rows.map((row) => `<div><h3>${row}</h3><div><span>In stock</span>${REMOVE}</div></div>`).join("");
const table = (...rows) => `<table>${rows.map((row) => `<tr><td>${row.split("|").join("<td>")}<td>${REMOVE}`).join("")}</table>`;
const flat = (...rows) => rows.map((row) => `<span>${row}</span>${REMOVE}`).join("");
const plain = (label, more = "") => `<button ${more}>${label}</button>`;
const feed = (count) => `<article>Ash ${plain(`Reply (${count})`)}</article><article>Elm ${plain("Reply (8)")}</article>`;
const pane = (title) => `<main><h2>${title}</h2><div><div><div>${plain("Cancel", "id=cancel")}</div></div></div></main>`;
const month = (name) =>
  `<div><p>${plain("Today", "hidden")}${name} 2027</p><table><tr><td>${plain(14)}<td>${plain(15)}</table></div>`;
const plans = (first, second) => `<table><tr><th>${first}<th>${second}<tr><td>${plain("Buy")}<td>${plain("Buy")}</table>`;
const pinned = (name) =>
  `<div role=grid><div><div role=row aria-rowindex=1>${name}</div></div><div><div role=row aria-rowindex=1>${REMOVE}</div></div></div>`;
const menu = (owner) =>
  `<ul><li>Ash <b id=a>…</b><li>Elm <b id=b>…</b></ul><div role=menu aria-labelledby=${owner}>${REMOVE}</div>`;

const marked = (...names) => table(...names.map((name) => `Payment|${name}`)).replaceAll("<tr>", "<tr data-qa-id=order-row>");
const starred = (label) => `<ul><li>Ash ${REMOVE}${plain(label)}<li>Elm ${REMOVE}${plain("Star")}</ul>`;
const named = (className, name) => list(`<b class=${className}>${name}</b> Critical`, "Elm Minor");
const chooser = (name) => `<select><option>Ann<option ${name === "Bo" ? "selected" : ""}>Bo</select>`;
const asking = (name) =>
  `<dialog open><h2>Sure</h2>${plain("Drop")}<p>Drop ${name} for good</p><label><input type=checkbox>Always</label></dialog>`;

const STALE = ["STALE_REF"];
// Before, how it changes, after, and the outcome for a ref to the first button: its level and the button now clicked.
test.each([
  ["a row moves", list("Ash", "Elm"), "redraw", list("Elm", "Ash"), ["reidentified", 1]],
  ["a card moves", cards("Ash", "Elm", "Fir"), "redraw", cards("Fir", "Elm", "Ash"), ["reidentified", 2]],
  ["the other cards go", cards("Ash", "Elm"), "redraw", cards("Ash"), ["reidentified", 0]],
  ["a row of a flat grid moves", flat("Ash", "Elm"), "redraw", flat("Elm", "Ash"), ["reidentified", 1]],
  ["a price ticks", table("Ash|$4", "Elm|$5"), "patch", table("Ash|$4.10", "Elm|$5"), ["stable", 0]],
  [
    "an age ticks",
    table("Ash|1 minute ago", "Elm|1 hour ago"),
    "redraw",
    table("Elm|2 hours ago", "Ash|2 minutes ago"),
    ["reidentified", 1],
  ],
  [
    "a price ticks beside an order number",
    table("Order 7|9.50", "Order 8|9.50"),
    "patch",
    table("Order 7|9.75", "Order 8|9.50"),
    ["stable", 0],
  ],
  [
    "a row gains a badge",
    list("<b>Ash</b>", "<b>Elm</b>"),
    "patch",
    list("<b>Ash</b>", "<b>Elm</b>").replace("</li>", "<i>New</i></li>"),
    ["stable", 0],
  ],
  ["a counter appears", plain("Inbox"), "patch", plain("Inbox (3)"), ["stable", 0]],
  ["a count of things changes", plain("1 comment"), "patch", plain("2 comments"), ["stable", 0]],
  [
    "a label changes under a test id",
    plain("Send", "data-testid=go"),
    "patch",
    plain("Envoyer", "data-testid=go"),
    ["stable", 0],
  ],
  [
    "a form's error goes",
    `<form><input><p>Too short</p>${plain("Send", "type=button")}</form>`,
    "patch",
    `<form><input><p></p>${plain("Send", "type=button")}</form>`,
    ["stable", 0],
  ],
  ["generated ids change", plain("Send", "id=:r1:"), "redraw", plain("Send", "id=:r7:"), ["reidentified", 0]],
  ["a counter changes in one post of a feed", feed(3), "patch", feed(4), ["stable", 0]],
  ["a detail pane shows another record", pane("Order 1001"), "patch", pane("Order 1002"), STALE],
  [
    "a side pane shows another record",
    pane("Ash").replaceAll("main", "aside"),
    "patch",
    pane("Elm").replaceAll("main", "aside"),
    STALE,
  ],
  ["a name starts with a number", list("2023 taxes", "Rent"), "patch", list("2024 taxes", "Rent"), STALE],
  ["a label's amount of things changes", plain("Buy 100 credits"), "redraw", plain("Buy 5000 credits"), STALE],
  ["a name's class sounds like feedback", named("alert-name", "Ash"), "patch", named("alert-name", "Oak"), STALE],
  [
    "a row's name is in a field",
    list("<input value=Ann> Admin", "Bo Guest"),
    "patch",
    list("<input value=Cy> Admin", "Bo Guest"),
    STALE,
  ],
  ["a row's name is editable text", list("<b contenteditable>Milk</b>"), "patch", list("<b contenteditable>Tea</b>"), STALE],
  ["a dialog with a checkbox asks about another record", asking("Ash"), "patch", asking("Elm"), STALE],
  ["a row's name moves to its second cell", table("Ann|", "Bo|"), "patch", table("Cy|Ann", "Bo|"), STALE],
  ["a row's name is in a dropdown", list(chooser("Ann"), chooser("Bo")), "redraw", list(chooser("Bo")), STALE],
  ["a calendar shows another month", month("March"), "patch", month("February"), STALE],
  ["a table's columns shift", plans("Basic", "Pro"), "patch", plans("Pro", "Max"), STALE],
  [
    "rows that differ only in a link shift",
    list("<a href=/1>New</a>", "<a href=/2>New</a>"),
    "patch",
    list("<a href=/2>New</a>", "<a href=/3>New</a>"),
    STALE,
  ],
  ["a grid's pinned column is recycled", pinned("Ash"), "patch", pinned("Oak"), STALE],
  ["a shared menu opens for another row", menu("a"), "redraw", menu("b"), STALE],
  ["an icon changes", plain("<i class=icon-play></i>"), "patch", plain("<i class=icon-trash></i>"), STALE],
  ["rows that share an attribute shift", marked("Ann", "Bo"), "patch", marked("Bo", "Cy"), STALE],
  [
    "a row's time and sum both change",
    table("Oslo|9:30|$4", "Rome|8:00|$5"),
    "patch",
    table("Oslo|9:45|$7", "Rome|8:00|$5"),
    STALE,
  ],
  ["a row's date changes", table("Rent|2027-01-01", "Tea|$5"), "patch", table("Rent|2027-01-02", "Tea|$5"), STALE],
  ["a row's cells swap", table("Move|Ann|Bo", "Tea|$5"), "patch", table("Move|Bo|Ann", "Tea|$5"), STALE],
  ["the button beside it toggles", starred("Star"), "patch", starred("Unstar"), ["stable", 0]],
  ["a card is recycled", cards("Ash", "Elm"), "patch", cards("Oak", "Elm"), STALE],
  ["the only card is recycled", cards("Ash"), "patch", cards("Oak"), STALE],
  ["the only row is replaced", list("Ash"), "redraw", list("Oak"), STALE],
  ["a flat grid is recycled", flat("Ash", "Elm"), "patch", flat("Elm", "Ash"), STALE],
  ["a row's second cell changes", table("Ann|Tea", "Bo|Rum"), "patch", table("Ann|Gin", "Bo|Rum"), STALE],
  ["an order number changes beside a name", table("Ann|10417", "Bo|10418"), "patch", table("Ann|10500", "Bo|10418"), STALE],
  ["rows that differ only in price swap", table("Fare|$4", "Fare|$5"), "patch", table("Fare|$5", "Fare|$4"), STALE],
  [
    "rows that differ only in a field swap",
    list("<input value=Ash>", "<input value=Elm>"),
    "patch",
    list("<input value=Elm>", "<input value=Ash>"),
    STALE,
  ],
  [
    "rows named by a link's picture swap",
    list("<img alt=Ash>", "<img alt=Elm>"),
    "patch",
    list("<img alt=Elm>", "<img alt=Ash>"),
    STALE,
  ],
  ["a row's key changes", `<p data-id=1>Ash ${REMOVE}</p>`, "patch", `<p data-id=2>Ash ${REMOVE}</p>`, STALE],
  ["one of two equal rows is left", list("Ash", "Ash"), "redraw", list("Ash"), STALE],
  ["one of two equal buttons is left", REMOVE + REMOVE, "redraw", REMOVE, STALE],
  ["a hidden twin takes its place", `${REMOVE}<button hidden>Remove</button>`, "redraw", REMOVE, STALE],
  ["a twin arrives with it", REMOVE, "redraw", REMOVE + REMOVE, STALE],
  [
    "the same row is left in another group",
    `<h2>Mine</h2>${list("Ash")}<h2>Shared</h2>${list("Ash")}`,
    "redraw",
    `<h2>Shared</h2>${list("Ash")}`,
    STALE,
  ],
  ["a dialog's button takes its place", REMOVE, "redraw", `<dialog open>${REMOVE}</dialog>`, STALE],
  [
    "a dialog asks about another record",
    `<dialog open><h2>Sure</h2><p>Drop 7?</p>${plain("OK", "id=ok")}</dialog>`,
    "patch",
    `<dialog open><h2>Sure</h2><p>Drop 8?</p>${plain("OK", "id=ok")}</dialog>`,
    STALE,
  ],
  [
    "a form edits another record",
    `<form><h2>Edit Ash</h2><input>${plain("Save", "id=save")}</form>`,
    "patch",
    `<form><h2>Edit Elm</h2><input>${plain("Save", "id=save")}</form>`,
    STALE,
  ],
  ["a number that is no counter changes", plain("Remove report 7"), "patch", plain("Remove report 8"), STALE],
  ["an amount changes", plain("Pay $10"), "patch", plain("Pay $100"), STALE],
  ["a label changes under a generated id", plain("Keep", "id=ember12"), "patch", plain("Erase", "id=ember12"), STALE],
  [
    "a label changes under a positional id",
    plain("Ash", "id=b-0") + plain("Elm", "id=b-1"),
    "patch",
    plain("Oak", "id=b-0") + plain("Elm", "id=b-1"),
    STALE,
  ],
])("%s", async (_, before, how, after, [level, index]) => {
  const page = await world.open(STAGE);
  await page.eval("(html) => redraw(html)", { args: [before] });
  const ref = Number(/\[(\d+)\] button/.exec(await page.text())[1]);
  await page.eval(`(html) => ${how}(html)`, { args: [after] });
  const outcome = await page.call("input.click", { ref, waitMs: 0 }).catch((error) => error);
  expect(outcome.matchLevel ?? outcome.kind).toBe(level);
  expect(await page.seen()).toEqual(index === undefined ? [] : [index]);
});

test("minMatch refuses weaker levels, and a reidentified ref moves", async () => {
  const page = await world.open(`<div id=app>${button("Save")}</div>`);
  const ref = await page.ref("Save");
  await page.run("app.innerHTML += ''");
  const refused = await failure(page.call("input.click", { ref, minMatch: "stable" }));
  expect(refused).toMatchObject({ kind: "STALE_REF", inputSent: "no", diagnostics: { candidates: [{ text: "Save" }] } });
  expect(await page.call("page.get", { ref, what: "text" })).toEqual({ value: "Save", matchLevel: "reidentified" });
  expect((await page.call("input.click", { ref })).matchLevel).toBe("exact");
});

test("a ref is never recovered across a navigation, a route change or tabs", async () => {
  const page = await world.open(`<main><h1 id=h>Order 7</h1>${button("Cancel")}</main>`);
  const stale = async (on, ref) => expect((await failure(on.call("input.click", { ref, waitMs: 0 }))).kind).toBe("STALE_REF");
  const first = await page.ref("Cancel");
  await page.call("page.reload");
  const second = await page.ref("Cancel");
  expect(second).toBeGreaterThan(first);
  await stale(page, first);
  const { tab } = await page.peer.call("tab.open", { session: page.session, url: await page.eval("location.href") });
  await page.call("page.snapshot", { tab });
  await stale({ call: (method, params) => page.call(method, { ...params, tab }) }, second);
  await page.run("history.pushState(0, '', '?order=8'); h.textContent = 'Order 8'");
  await stale(page, second);
  expect(await page.seen()).toEqual([]);
});

test("a later snapshot notices every way that a record can change", async () => {
  const page = await world.open(
    `<main><h2 id=h>Mine</h2><ul id=a><li><b id=n>Ash</b>${REMOVE}</ul><form id=f></form>${plain("Save")}</main>`,
  );
  const changes = {
    "n.firstChild.data = 'Oak'": "Remove",
    "n.parentNode.dataset.id = 7": "Remove",
    "n.replaceWith('Elm')": "Remove",
    "f.append(a)": "Remove",
    "h.textContent = 'Shared'": "Save",
  };
  await page.run("n.parentNode.dataset.id = 6");
  for (const [change, name] of Object.entries(changes)) {
    const [, before] = [await page.ref(name), await page.ref(name)];
    await page.run(change);
    expect(await page.ref(name), change).toBeGreaterThan(before);
  }
});

test("filling a row's field keeps its other refs", async () => {
  const page = await world.open(
    ["Ash", "Elm"].map((name) => `<li><input aria-label=Name value=${name}>${button("Save", name)}</li>`).join(""),
  );
  const text = await page.text();
  await page.call("input.fill", { ref: refIn(text, "Name", 1), value: "Oak" });
  await page.call("input.click", { ref: refIn(text, "Save", 1) });
  expect(await page.seen()).toEqual(["Elm"]);
});

test("a picker's setting a row's field keeps its other refs", async () => {
  const page = await world.open(
    `${list("<input id=f value=Monday> Ash", "Elm")}<p style="position:absolute" onclick="f.value = 'Friday'">Friday</p>`,
  );
  const ref = await page.ref("Remove");
  for (const selector of ["#f", "p"]) await page.call("input.click", { selector });
  expect((await page.call("input.hover", { ref })).matchLevel).toBe("exact");
});

test("choosing in a row's dropdown keeps its other refs", async () => {
  const page = await world.open(list(chooser("Ann"), chooser("Bo")));
  const ref = await page.ref("Remove");
  await page.call("input.select", { selector: "select", nth: 0, options: ["Bo"] });
  expect((await page.call("input.hover", { ref })).matchLevel).toBe("exact");
});

test.each([
  [
    "was edited while out of the page",
    list("<b>Ash</b>", "<b>Elm</b>"),
    ["window.row = app.querySelector('li'); row.remove()", "row.firstChild.textContent = 'Oak'; app.firstChild.prepend(row)"],
  ],
  ["has its name in a pinned column", pinned("Ash"), ["app.querySelector('[role=row]').textContent = 'Oak'"]],
  ["has a field that gets a value", list("<input>", "<input>"), ["app.querySelector('input').value = 'Oak'"]],
])("a snapshot gives a new ref where a row %s", async (_, html, changes) => {
  const page = await world.open(`<div id=app>${html}</div>`);
  const before = await page.ref("Remove");
  for (const change of changes) await page.run(change);
  const ref = await page.ref("Remove");
  expect([ref === before, (await page.call("input.click", { ref })).matchLevel]).toEqual([false, "exact"]);
});

test("refs keep no dead nodes alive", async () => {
  const page = await world.open(
    `<div id=app>${list("Ash", "Elm")}<div id=d>Listens</div></div><script>d.onclick = () => {}</script>`,
  );
  await page.text();
  await page.run("window.weak = [...app.children].map((node) => new WeakRef(node)); app.replaceChildren()");
  await eventually(async () => {
    await page.call("cdp.send", { method: "HeapProfiler.collectGarbage" });
    return page.eval("weak.filter((ref) => ref.deref()).length");
  }).toBe(0);
});

test("typing keeps its row's refs in a page that document.write has replaced", async () => {
  const page = await world.open("Loading");
  await page.text();
  const rows = ["Ann", "Bob"].map((name) => `<tr><td><input value=${name}><td><button onclick="saw('${name}')">Save</button>`);
  await page.eval("(html) => { document.open(); document.write(html); document.close() }", {
    args: [`<table>${rows.join("")}</table>`],
  });
  const ref = await page.ref("Save");
  await page.call("input.click", { selector: "input", nth: 0 });
  await page.call("input.type", { text: "xyz" });
  await page.call("input.click", { ref });
  expect(await page.seen()).toEqual(["Ann"]);
});

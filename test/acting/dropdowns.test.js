import { expect, test } from "vitest";
import { failure, useGateway } from "../support/fixture.js";

const world = useGateway();
const select = (page, options, more) => page.call("input.select", { selector: "#f", options, ...more });
const options = (...labels) => labels.map((label) => `<li role=option>${label}</li>`).join("");
const FLOATS = `style="position: absolute; margin: 0; background: white"`;

/** A button that shows its choice. */
const single = (list, onPick = "saw(f.textContent = event.target.closest('li').lastChild.textContent)") =>
  `<button id=f role=combobox aria-controls=l onclick="l.hidden = !l.hidden">Elm</button>
  <ul id=l role=listbox hidden ${FLOATS} onclick="${onPick}; hidden = true">${list}</ul>`;

/** An input with chips. `held` is the page's own state. */
const chips = ({ held = [], shown = 9, max = 9, list = options("Ash", "Elm", "Fir", "Oak"), script = "" }) => `
  <form onsubmit="saw('submit'); return false" style="border: 1px solid; width: 500px"><span id=box></span><input id=f role=combobox aria-controls=l></form>
  <ul id=l role=listbox hidden ${FLOATS}>${list}</ul><script>
  let held = ${JSON.stringify(held)};
  const draw = () => (box.innerHTML = held.slice(0, ${shown}).map((text) => "<span>" + text + "<button type=button value=" + text + ">×</button></span>").join("")
    + (held.length > ${shown} ? "<i>+" + (held.length - ${shown}) + "</i>" : ""));
  const toggle = (text) => { held = held.includes(text) ? held.filter((each) => each !== text) : [...held, text].slice(0, ${max}); f.value = ""; draw() };
  f.onclick = () => (l.hidden = false); f.onkeyup = ({ key }) => key === "Escape" && (l.hidden = true);
  l.onmousedown = () => false; l.onclick = ({ target }) => toggle(target.textContent); box.onclick = ({ target }) => toggle(target.value);
  draw(); ${script}</script>`;

test.each([
  ["a pictogram", options("<i>🌳</i> <b>Oak</b>")],
  ["a screen reader's words", options("<i style='position: absolute; clip: rect(0, 0, 0, 0)'>Not chosen,</i><b>Oak</b>")],
])("select finds a label behind %s", async (_, list) => {
  const page = await world.open(single(list));
  await select(page, ["Oak"]);
  expect(await page.seen()).toEqual(["Oak"]);
});

test("select fails where the list closes and the control keeps another option", async () => {
  const page = await world.open(single(options("Elm", "Oak"), ""));
  expect(await failure(select(page, ["Oak"], { waitMs: 0 }))).toMatchObject({
    kind: "INVALID_VALUE",
    diagnostics: { actual: "Elm" },
  });
});

test("a choice from a menu that never shows it is unconfirmed", async () => {
  const page = await world.open(single(options("Archive"), "saw('Archive')"));
  expect([(await select(page, ["Archive"], { waitMs: 0 })).unconfirmed, await page.seen()]).toEqual([true, ["Archive"]]);
});

test("select clicks again where the list moves under the pointer", async () => {
  const page = await world.open(
    `${single(options("Ash", "Oak", "Fir"))}<script>l.onpointerover = () => (l.style.marginTop = "18px")</script>`,
  );
  await select(page, ["Oak"]);
  expect(await page.seen()).toEqual(["Oak"]);
});

test("select works a list with no roles", async () => {
  const page = await world.open(`<div id=f style="cursor: pointer; width: 90px" onclick="l.hidden = !l.hidden">Elm</div>
    <div id=l hidden ${FLOATS} onclick="saw(f.textContent = event.target.textContent); hidden = true"><p>Elm<p>Oak</div><p>Oak`);
  expect([(await select(page, ["Oak"])).selected, await page.seen()]).toEqual([["Oak"], ["Oak"]]);
});

test("select does not press a button that gives no sign of a list", async () => {
  const page = await world.open(`<button id=f onclick="saw('Delete')">Delete</button>`);
  expect([(await failure(select(page, ["Oak"]))).kind, await page.seen()]).toEqual(["NOT_EDITABLE", []]);
});

test("select types in the popup's search box", async () => {
  const page =
    await world.open(`<button id=f aria-haspopup=listbox onclick="p.hidden = false">Tree</button><div id=p hidden ${FLOATS}>
    <input oninput="l.innerHTML = value === 'Oak' ? '<li role=option>Oak' : ''">
    <ul id=l role=listbox onclick="saw(f.textContent = event.target.textContent); p.hidden = true">${options("Ash")}</ul></div>`);
  await select(page, ["Oak"]);
  expect(await page.seen()).toEqual(["Oak"]);
});

test("select follows a path down a tree, past a leaf of the same name", async () => {
  const branch = (
    name,
  ) => `<li role=treeitem aria-expanded=false><button onclick="parentNode.ariaExpanded = true; parentNode.lastChild.hidden = false">▸</button>${name}
    <ul role=group hidden><li role=treeitem onclick="saw(f.textContent = '${name} / Other'); l.hidden = true">Other</ul></li>`;
  const page = await world.open(`<button id=f role=combobox aria-controls=l onclick="l.hidden = false">Kind</button>
    <ul id=l role=tree hidden ${FLOATS}>${branch("Trees")}${branch("Herbs")}</ul><script>l.querySelector("button").click()</script>`);
  await select(page, ["Herbs / Other"]);
  expect(await page.seen()).toEqual(["Herbs / Other"]);
});

test.each([
  ["is full", { held: ["Elm", "Fir"], max: 2 }],
  ["folds its chips into a count", { held: ["Elm", "Oak", "Fir"], shown: 1 }],
])("select replaces the chips of a control that %s", async (_, state) => {
  const page = await world.open(chips(state));
  expect(await select(page, ["Ash", "Oak"], { waitMs: 0 })).not.toHaveProperty("unconfirmed");
  expect(await page.eval("held.sort()")).toEqual(["Ash", "Oak"]);
});

test("an option's words elsewhere in the card are not its chip", async () => {
  const page = await world.open(
    `<div style="border: 1px solid"><p>Oak</p>${chips({})}</div><script>document.forms[0].style = ""</script>`,
  );
  await select(page, ["Oak"]);
  expect(await page.eval("held")).toEqual(["Oak"]);
});

const ECHOES = { list: "", script: `f.oninput = () => (l.innerHTML = f.value && "<li role=option>" + f.value)` };

test("select makes no tag unless it is told to, even where the list offers one", async () => {
  const page = await world.open(chips(ECHOES));
  const { kind } = await failure(select(page, ["Yew"], { waitMs: 0 }));
  expect([kind, await page.eval("[held, f.value]")]).toEqual(["OPTION_NOT_FOUND", [[], ""]]);
});

test.each([
  ["the list offers", ECHOES],
  ["Enter makes, without sending the form", { script: `f.onkeydown = ({ key }) => { if (key === "Enter") toggle(f.value) }` }],
])("with create, select makes a tag that %s", async (_, state) => {
  const page = await world.open(chips(state));
  await select(page, ["Yew"], { create: true });
  expect([await page.eval("held"), await page.seen()]).toEqual([["Yew"], []]);
});

test("a label is not chosen because the chosen one starts with it and a comma", async () => {
  const page = await world.open(single(options("Paris, Texas", "Paris")).replace(">Elm<", ">Paris, Texas<"));
  await select(page, ["Paris"]);
  expect(await page.seen()).toEqual(["Paris"]);
});

test("a row of labels that opens no list holds none of them", async () => {
  const page = await world.open(`<div id=f style="cursor: pointer"><p>Small<p>Large</div>`);
  expect((await failure(select(page, ["Large"], { waitMs: 0 }))).kind).toBe("OPTION_NOT_FOUND");
});

test("a caption's button within the field is not taken for a chip's", async () => {
  const caption = `<b>Trees<button type=button onclick="saw('help')">?</button></b>`;
  const page = await world.open(chips({ held: ["Elm"] }).replace("<span id=box>", `${caption}<span id=box>`));
  await select(page, ["Oak"]);
  expect([await page.eval("held"), await page.seen()]).toEqual([["Oak"], []]);
});

const buttonlessChips = (
  onBackspace,
) => `<div style="border: 1px solid; width: 400px"><span id=held></span><input id=f role=combobox
  aria-controls=l style="border: 0" onclick="l.hidden = false" onkeydown="if (event.key === 'Escape') l.hidden = true;
  if (event.key === 'Backspace') { ${onBackspace}; draw() }"></div>
  <div id=l role=listbox aria-multiselectable=true hidden style="position: absolute" onclick="trees.push(event.target.textContent); draw()"></div>
  <script>const trees = ["Ash", "Elm"]; function draw() {
    held.innerHTML = trees.map((tree) => "<b class=tree style='display: inline-block'>" + tree + "</b>").join("");
    l.innerHTML = ["Ash", "Elm", "Oak"].filter((tree) => !trees.includes(tree)).map((tree) => "<p role=option>" + tree).join("") } draw()</script>`;

test.each([[["Elm"]], [["Oak"]], [[]]])("chips with no button go with Backspace, to leave %j", async (options) => {
  const page = await world.open(buttonlessChips("trees.pop()"));
  expect(await page.call("input.select", { selector: "#f", options })).not.toHaveProperty("unconfirmed");
  expect(await page.eval("trees")).toEqual(options);
});

test("a chip that will not go is never ok", async () => {
  const page = await world.open(buttonlessChips(""));
  expect((await page.call("input.select", { selector: "#f", options: [] })).unconfirmed).toBe(true);
  expect((await failure(page.call("input.select", { selector: "#f", options: ["Oak"], waitMs: 0 }))).kind).toBe("INVALID_VALUE");
  expect(await page.eval("trees")).toEqual(["Ash", "Elm", "Oak"]);
});

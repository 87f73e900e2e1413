// A snapshot reuses what an earlier one read of unchanged markup, and a settled action reuses its client's last look.
import fc from "fast-check";
import { expect, test } from "vitest";
import { useGateway } from "../support/fixture.js";

const world = useGateway();

const STYLE = `.off{display:none} .flat{display:inline} .hand{cursor:pointer} .box{height:12px;overflow:auto} .shut{height:0;overflow:hidden}
  .code{white-space:pre} .mark::before{content:"star"} li:hover b{display:none} p:hover{cursor:pointer}
  input:checked+b{visibility:hidden} input:focus~i{display:none} section:has(input:checked)+section p{display:none}
  .off+* a{visibility:hidden} u{display:block} .mark+*{opacity:0} .hand{font-weight:700} .code b{color:#fff}`;

const part = (n) => `<section><header><h2 id=h${n}>Part ${n}</h2></header>
  <ul><li><input type=checkbox id=c${n}><b>Elm ${n}</b> <i>new</i> <button>Go</button><li><a href=#${n}>Fir</a> <input></ul>
  <div><p>One\ntwo <a href=/${n}><b>Oak</b> <i>tree</i></a> <s>old</s></p><p><label for=c${n}>Pick</label></p></div>
  <div><div role=button aria-labelledby=h${(n + 1) % 4}>x</div><div role=tab><span>Ash</span></div><div><span>Yew</span></div></div>
  <table><tr><th>Kind<td><a href=/t${n}>Box</a><tr><td>Size<td><p>${n}</table>
  <details><summary>More</summary><p>Bark <a href=/b>Peel</a></details></section>`;

const PAGE = `<style>${STYLE}</style><div id=app>${[0, 1, 2, 3].map(part).join("")}</div>`;

const CHANGES = [
  (node, n) => node.append(`text ${n}`),
  (node, n) => node.classList.toggle(["off", "flat", "hand", "box", "shut", "code", "mark"][n % 7]),
  (node, n) => (node.closest("section") ?? node).classList.toggle(["hand", "code", "box"][n % 3]),
  (node, n) => node.setAttribute("aria-label", `label ${n}`),
  (node, n) => node.setAttribute("role", ["button", "heading", "none", "group", "row", "cell", "combobox"][n % 7]),
  (node, n) => (node.closest("div, ul") ?? node).setAttribute(["aria-disabled", "aria-hidden", "inert"][n % 3], `${n % 5 > 0}`),
  (node, n) =>
    node.style.setProperty(
      ...[
        ["display", "none"],
        ["visibility", "hidden"],
        ["cursor", "pointer"],
        ["content-visibility", "hidden"],
      ][n % 4],
    ),
  (node) => node.parentNode.prepend(node),
  (node) =>
    node.ownerDocument.querySelector("a")?.closest("section")?.contains(node) === false &&
    node.ownerDocument.querySelector("a").after(node),
  (node) => node.matches("b, i, a, td") && node.remove(),
  (node, n) => node.firstChild?.nodeType === 3 && node.firstChild.replaceData(0, 1, `${n}`),
  (node, n) => Object.assign(node.closest("section")?.querySelector("input") ?? {}, { checked: n % 2 === 0 }),
  (node, n) => Object.assign(node, { value: `v${n}` }),
  (node) => (node.closest("section")?.querySelector("input") ?? node).focus(),
  (node) => node.closest("section")?.querySelector("details")?.toggleAttribute("open"),
  (node) => node.addEventListener("click", () => {}),
  (node, n) =>
    node.ownerDocument.styleSheets[0].insertRule(`${node.localName}:nth-child(${n % 3}){display:${n % 2 ? "none" : "block"}}`),
  (node, n) => node.ownerDocument.styleSheets[0].insertRule(`${node.localName}::after{content:"s${n}"}`),
  (node, n) => Object.assign([...node.ownerDocument.styleSheets[0].cssRules].at(-2 - (n % 9)), { selectorText: node.localName }),
  (node, n) => {
    if (!node.matches("section, h2, p, div") || node.dataset.host) return;
    node.dataset.host = "yes";
    node.attachShadow({ mode: n % 2 ? "open" : "closed" }).innerHTML = `<p>shadow ${n}</p>${n % 3 ? "<slot></slot>" : ""}`;
  },
];

test.each([7, 8, 9])("under random changes, a snapshot reads as the first one of such a page does (seed %i)", async (seed) => {
  const [page, fresh] = [await world.open(PAGE), await world.open(PAGE)];
  const change = fc.record({ kind: fc.nat(CHANGES.length), node: fc.nat(149), n: fc.nat(99) });
  const apply = (tab, { kind, node, n }) =>
    kind === CHANGES.length
      ? tab.call("input.hover", { x: 60, y: 20 + node * 4 })
      : tab.eval(`(at, n) => { const all = app.querySelectorAll("*"); (${CHANGES[kind]})(all[at % all.length], n) }`, {
          args: [node, n],
        });
  const shown = async (tab) => (await tab.text()).replace(/\[\d+\]/g, "[]");
  const property = fc.asyncProperty(fc.array(change, { minLength: 3, maxLength: 12, size: "max" }), async (changes) => {
    for (const tab of [page, fresh]) await tab.call("page.reload");
    // From the third look on, styles are asked for only where the rules say that they may have changed.
    for (let looks = 0; looks < 2; looks++) await page.text();
    for (const each of changes) {
      await page.text({ interactive: each.n % 5 === 0 });
      await Promise.all([apply(page, each), apply(fresh, each)]);
    }
    // Hover follows a change of layout only with the next move.
    for (const tab of [page, fresh]) await tab.call("input.hover", { x: 60, y: 70 });
    expect(await shown(page)).toBe(await shown(fresh));
  });
  await fc.assert(property, { seed, numRuns: 10, unbiased: true });
});

test.each([
  ["an edit to a style rule", "document.styleSheets[0].cssRules[0].style.display = 'none'", "Oak", ""],
  ["a class on an element before it", "first.className = 'shut'", 'link "Fir"', ""],
  ["text that a style adds", "document.styleSheets[0].insertRule('a::after{content:\"!\"}')", 'link "Fir"', 'link "Fir!"'],
  ["aria-disabled far above it", "app.ariaDisabled = 'true'", 'link "Fir"', 'link "Fir" disabled'],
  ["a listener", "oak.onclick = () => {}", "Oak", 'clickable "Oak"'],
  ["the text that labels it", "first.textContent = 'Last'", 'button "First" text="x"', 'button "Last" text="x"'],
])("a block that was not mutated follows %s", async (_, script, before, after) => {
  const page = await world.open(`<style>#oak{color:red} .shut~div a{display:none}</style>
    <div id=app><p id=first>First</p><div><p id=oak>Oak</p><p><a href=/fir>Fir</a></p><p><i role=button aria-labelledby=first>x</i></div></div>`);
  const lines = async () => (await page.text()).replace(/\[\d+\] /g, "").split("\n");
  await lines();
  expect(await lines()).toContain(before);
  await page.run(script);
  const now = await lines();
  expect(now).not.toContain(before);
  if (after) expect(now).toContain(after);
});

test.each([
  ["a value", "f.value = 'Oslo'", 'value="Oslo"'],
  ["a style rule", "document.styleSheets[0].insertRule('p{display:none}')", "- Note"],
  ["an inline style", "note.style.display = 'none'", "- Note"],
])("%s that changed before a settled action is in meanwhile", async (_, script, line) => {
  const page = await world.open("<style></style><input id=f><p id=note>Note</p><button>Go</button>");
  await page.text();
  await page.run(script);
  expect(await page.call("input.click", { selector: "button", settle: true })).toMatchObject({
    meanwhile: expect.stringContaining(line),
    changes: "",
  });
});

test("the refs of a long snapshot mean what it showed, though the page changes at once", async () => {
  const page = await world.open(
    `<ul>${Array.from({ length: 400 }, (_, n) => `<li><b>Order ${n}</b> <button>Delete</button>`).join("")}</ul>`,
  );
  const [ref] = await Promise.all([
    page.ref("Delete", 399),
    page.run("document.querySelector('li:last-child b').textContent = 'Other'"),
  ]);
  expect((await page.call("input.click", { ref }).catch((error) => error)).kind).toBe("STALE_REF");
});

test("a page that was edited while it was out of its document is read afresh", async () => {
  const page = await world.open("<div><p id=price>Price 10</p></div>");
  await page.text();
  await page.run("root = document.documentElement; root.remove()");
  await page.run("root.querySelector('p').textContent = 'Price 99'; document.append(root)");
  expect(await page.text()).toBe("Price 99");
});

test("a row that was not mutated follows the cell that spans it", async () => {
  const note = "A note that is too long for its cell to be joined to the others, and so is read as a block. ".repeat(2).trim();
  const page = await world.open(`<table><tr><td rowspan=2 id=town>Oslo<td>1<tr><td><p>${note}</table>`);
  const before = await page.text();
  await page.run("town.textContent = 'Bergen'");
  expect(before.match(/Oslo/g)).toHaveLength(2);
  expect(await page.text()).toBe(before.replaceAll("Oslo", "Bergen"));
});

test("a long page reads whole after a small change, though only the change is sent", async () => {
  const lines = Array.from({ length: 800 }, (_, n) => `Parcel ${n} is on its way`);
  const page = await world.open(lines.map((line) => `<p>${line}`).join(""));
  await page.text();
  for (const at of [0, 400, 799]) {
    lines[at] = `Parcel ${at} has "arrived" \u{1f4e6}`;
    await page.run(`document.body.children[${at}].textContent = ${JSON.stringify(lines[at])}`);
    expect(await page.text()).toBe(lines.join("\n"));
  }
});

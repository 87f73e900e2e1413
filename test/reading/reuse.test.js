// A snapshot reuses what an earlier one read of unchanged markup, and a settled action reuses its client's last look.
import fc from "fast-check";
import { expect, test } from "vitest";
import { useGateway } from "../support/fixture.js";

const world = useGateway();

const PAGE = `<style id=sheet>.off{display:none} li:hover b{display:none} input:checked+b{visibility:hidden} input:focus~i{display:none}</style>
  <main id=app>${[0, 1, 2, 3].map((n) => `<section><h2>Part ${n}</h2><ul><li><input type=checkbox><b>Elm ${n}</b> <i>new</i> <button>Go</button><li><a href=#${n}>Fir</a> <input></ul></section>`).join("")}</main>`;

const CHANGES = [
  (node, n) => node.append(`text ${n}`),
  (node) => node.classList.toggle("off"),
  (node, n) => node.setAttribute("aria-label", `label ${n}`),
  (node, n) => node.setAttribute("role", ["button", "heading", "none"][n % 3]),
  (node) => node.parentNode.prepend(node),
  (node) => node.matches("b, i, a") && node.remove(),
  (node, n) => node.firstChild?.nodeType === 3 && node.firstChild.replaceData(0, 1, `${n}`),
  (node, n) => Object.assign(node, { value: `v${n}`, checked: n % 2 === 0 }),
  (node) => node.focus(),
  (node, n) =>
    node.ownerDocument.styleSheets[0].insertRule(`${node.localName}:nth-child(${n % 3}){display:${n % 2 ? "none" : "block"}}`),
  (node, n) => node.matches("section, h2") && !node.shadowRoot && node.attachShadow({ mode: "open" }).append(`shadow ${n}`),
];

test("under random changes, a snapshot reads as the first one of such a page does", async () => {
  const [page, fresh] = [await world.open(PAGE), await world.open(PAGE)];
  const change = fc.record({ kind: fc.nat(CHANGES.length), node: fc.nat(99), n: fc.nat(99) });
  const apply = (tab, { kind, node, n }) =>
    kind === CHANGES.length
      ? tab.call("input.hover", { x: 60, y: 20 + node * 4 })
      : tab.eval(`(at, n) => { const all = app.querySelectorAll("*"); (${CHANGES[kind]})(all[at % all.length], n) }`, {
          args: [node, n],
        });
  const shown = async (tab) => (await tab.text()).replace(/\[\d+\]/g, "[]");
  const property = fc.asyncProperty(fc.array(change, { minLength: 1, maxLength: 8 }), async (changes) => {
    for (const tab of [page, fresh]) await tab.call("page.reload");
    for (const each of changes) {
      await page.text();
      await Promise.all([apply(page, each), apply(fresh, each)]);
    }
    // Hover follows a change of layout only with the next move.
    for (const tab of [page, fresh]) await tab.call("input.hover", { x: 60, y: 70 });
    expect(await shown(page)).toBe(await shown(fresh));
  });
  await fc.assert(property, { seed: 7, numRuns: 30 });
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

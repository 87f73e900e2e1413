// States that a page only draws.
import { expect, test } from "vitest";
import { useGateway } from "../support/fixture.js";

const world = useGateway();
const textOf = async (html) => (await (await world.open(html)).text()).replace(/\[\d+\] /g, "");

const SWITCHES = `<style>u{display:inline-block;position:relative;width:40px;height:22px;border-radius:11px;background:#bbb;cursor:pointer}
  u::after{content:"";position:absolute;left:2px;top:2px;width:18px;height:18px;background:#fff} .k::after{transform:translateX(18px)}</style>
  <p>Backups <u class=k onclick="classList.toggle('k')"></u><p>Updates <u onclick="classList.toggle('k')"></u>`;
const TICKS = `<style>u{display:inline-block;width:14px;height:14px;border:1px solid;cursor:pointer} [data-k]{background:green}</style>
  <p><u class=t data-k></u> Milk<p><u class=t></u> Eggs`;

test.each([
  [
    "a switch",
    SWITCHES,
    'Backups\nclickable "" hint="Backups" checked inferred\nUpdates\nclickable "" hint="Updates" unchecked inferred',
  ],
  ["a tick", TICKS, 'clickable "" hint="Milk" checked inferred\nMilk\nclickable "" hint="Eggs" unchecked inferred\nEggs'],
  [
    "a tab that stands out",
    "<style>.k{box-shadow:0 2px red}</style><button>Day</button><button class=k>Week</button><button>Year</button>",
    'button "Day"\nbutton "Week" highlighted inferred\nbutton "Year"',
  ],
  [
    "the link to this page",
    "<style>.k{background:gold}</style><ul><li><a href=/a>Shop</a><li><a class=k href=''>Help</a></ul>",
    'link "Shop"\nlink "Help" current inferred',
  ],
  ["a pager's page", "<a href=?p=1>1</a> <span>2</span> <a href=?p=3>3</a>", 'link "1"\n2 current inferred\nlink "3"'],
  [
    "bold rows",
    "<style>.k td{font-weight:700}</style><table><tr class=k><td>Ann<td>Hi<tr><td>Bo<td>Re<tr class=k><td>Cy<td>Fw</table>",
    "table\n Ann | Hi bold inferred\n Bo | Re\n Cy | Fw bold inferred",
  ],
  [
    "an editor's bold text",
    "<div contenteditable aria-label=Note>Pay <b>now</b></div>",
    'textbox "Note" value="Pay now" bold="now" inferred',
  ],
  [
    "an overlay",
    `<p>Files</p><div style="position:fixed;inset:0;background:#0008;display:grid;place-items:center"><div style="background:#fff;padding:40px">Sure? <button>Yes</button></div></div>`,
    '(covered by modal dialog, listed below)\nFiles\ndialog modal inferred\n Sure?\n button "Yes"',
  ],
])("a snapshot infers the state of %s", async (_, html, text) => {
  expect(await textOf(html)).toBe(text);
});

test("stripes, a dimmed item, coloured labels and a round icon button have no state", async () => {
  const items = (...classes) => `<ul>${classes.map((name) => `<li class=${name}>Item`).join("")}</ul>`;
  const text = await textOf(`<style>.b{background:#eee} .dim{color:#aaa} .r{background:red} .g{background:lime}</style>
    ${items("a", "b", "a", "b", "a")}${items("a", "dim", "a")}${items("a", "a", "r", "g")}
    <button aria-label=Add style="width:22px;height:22px;padding:0;background:blue"><svg width=9 height=9></svg></button>`);
  expect(text).not.toContain("inferred");
});

test("an item under the pointer does not stand out", async () => {
  const page = await world.open(
    "<style>li:hover{background:gold}</style><ul><li class=n1>One<li class=n2>Two<li class=n3>Three</ul>",
  );
  await page.call("input.hover", { selector: ".n2" });
  expect(await page.text()).toBe("One\nTwo\nThree");
});

test("check turns a drawn switch on, and leaves one that is on alone", async () => {
  const page = await world.open(SWITCHES);
  for (const name of ["Backups", "Updates"]) await page.call("input.check", { ref: await page.ref(name), checked: true });
  expect(await page.eval("document.querySelectorAll('.k').length")).toBe(2);
});

test("a square on the edge of a control, such as a diagram's port, is no tick box", async () => {
  const port = "position:absolute;left:-5px;top:8px;width:10px;height:10px;border:1px solid";
  expect(await textOf(`<div style="position:relative;margin:20px;cursor:pointer">Inject<i style="${port}"></i></div>`)).toBe(
    'clickable "Inject"',
  );
});

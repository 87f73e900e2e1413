import { expect, test } from "vitest";
import { useGateway } from "../support/fixture.js";

const world = useGateway();
const ICON = "<style>i{display:inline-block;width:14px;height:14px}</style>";

test.each([
  ["a tooltip attribute", "<button data-tip='Zoom in'><i></i></button>", '[1] button "" hint="Zoom in"'],
  ["an id", "<button id=zoom-in><i></i></button>", '[1] button "" hint="zoom-in"'],
  ["an address", "<a href=/settings><i></i></a>", '[1] link "" hint="settings"'],
  ["an icon", "<button id=r7x2><i class='fa fa-trash'></i></button>", '[1] button "" hint="fa-trash"'],
  ["a label that is not tied to it", "<label>Town</label><p><input></p>", 'Town\n[1] textbox "" hint="Town"'],
])("a nameless control gets a hint from %s", async (_, html, text) => {
  expect(await (await world.open(ICON + html)).text()).toBe(text);
});

test.each([
  ["hidden generated text", "<style>b::after{content:'Inbox';visibility:hidden}</style><button><b>Inbox</b></button>"],
  ["an image's address", "<style>b::after{content:'' url('/a.png')}</style><button><b>Inbox</b></button>"],
  ["half of a character", "<button id=b></button><script>b.textContent = 'Inbox\\ud83d'</script>"],
])("%s is no part of a name", async (_, html) => {
  expect(await (await world.open(html)).text()).toBe('[1] button "Inbox"');
});

test.each([
  ["a canvas as a canvas", "<canvas></canvas>", '[1] canvas ""'],
  ["a tab and its link as one control", "<p role=tab><a href=#>Bills</a></p>", '[1] tab "Bills"'],
  ["an icon that is hidden from screen readers", `${ICON}<i aria-hidden=true onclick=""></i>`, '[1] clickable ""'],
  ["each item of a roving list", "<ul><li tabindex=0>A<li tabindex=-1>B</ul>", '[1] clickable "A"\n[2] clickable "B"'],
  ["no separator", "<hr tabindex=0 style='cursor:pointer'>", ""],
  ["the spaces of preformatted text", "<pre>if a:\n    b</pre>", "| if a:\n|     b"],
  ["a column's sort", "<table><tr><th aria-sort=descending>Sum</table>", "Sum (descending)"],
])("a snapshot shows %s", async (_, html, text) => {
  expect((await (await world.open(html)).text()).replace(/^table\n /, "")).toBe(text);
});

test.each([
  ["the text above it", "<div>Height</div><div><input></div>", 'textbox "" hint="Height"'],
  ["the text after a tick box", "<p><input type=checkbox> Salt <input type=checkbox> Oil", 'checkbox "" hint="Oil"'],
  ["its column's header", "<table><tr><th>Item<th>Count<tr><td>Tea<td><input></table>", 'textbox "" hint="Count"'],
  ["its title, beside a short text", "<button title='4 May'>4</button>", 'button "4" title="4 May"'],
  ["its words, where its label differs", "<button aria-label=Keep>Delete</button>", 'button "Keep" text="Delete"'],
  ["its placeholder", "<input aria-label=Day placeholder=DD.MM>", 'textbox "Day" placeholder="DD.MM"'],
  [
    "the choice that is drawn in it",
    "<div style='position:relative'><input role=combobox aria-label=Size style='position:absolute;opacity:0'><span>Large</span></div>",
    'combobox "Size" text="Large"',
  ],
  ["its icon's name, once", "<button><svg width=9 height=9><title>Save</title></svg> Save</button>", 'button "Save"'],
])("a control is called by %s", async (_, html, line) => {
  expect(
    (await (await world.open(html)).text())
      .split(/\[\d+\] /)
      .at(-1)
      .split("\n")[0],
  ).toBe(line);
});

test.each([
  ["an editable paragraph", "<p role=document contenteditable aria-label=Block>Hi</p>", '[1] textbox "Block" value="Hi"'],
  ["a button that is a cell", "<button role=gridcell>9</button>", '[1] gridcell "9"'],
  ["a row of an outline", "<div role=row aria-level=1>Intro</div>", '[1] row "Intro"'],
  [
    "a part of a row that looks like a link",
    "<div style=cursor:pointer>Order <span style='text-decoration:underline'>A-7</span></div>",
    '[1] clickable "Order A-7"\n [2] clickable "A-7"',
  ],
])("%s gets a ref", async (_, html, text) => {
  expect(await (await world.open(html)).text()).toBe(text);
});

test("a long card that takes clicks is printed once, and whole", async () => {
  const title = "Unpaid bills of the northern offices, from the first of January until the end of June";
  const page = await world.open(`<div style=cursor:pointer><p>${title}<p>paid</div>`);
  expect(await page.text()).toBe(`[1] clickable "${title}"\n paid`);
});

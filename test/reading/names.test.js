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

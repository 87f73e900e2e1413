import { expect, test } from "vitest";
import { useGateway } from "../support/fixture.js";

const world = useGateway();
const textOf = async (html) => (await world.open(html)).text();
const BELOW = "<div style='height:2000px'></div>";

test.each([
  ["on a page that a meta tag makes dark", "<meta name=color-scheme content=dark><p>Shown<p style='color:#121212'>Not"],
  [
    "outside the box that has its colour",
    "<body style='background:#111;color:#fff'><div style='background:#fff;height:9px'><p style='position:absolute;top:90px'>Shown</div>",
  ],
  ["on an inset shadow", "<p style='color:#fff;box-shadow:inset 0 0 0 99px #123'>Shown"],
  [
    "on the front of a card",
    "<div style='transform-style:preserve-3d'><p style='position:absolute;backface-visibility:hidden'>Shown<p style='position:absolute;backface-visibility:hidden;transform:rotateY(180deg)'>Not</div>",
  ],
  [
    "beside text with a clear shadow or fill",
    "<p>Shown<p style='color:#fff;text-shadow:0 0 0 transparent'>Not</p><svg><text y=20 fill-opacity=0>Not</text></svg>",
  ],
])("only what is seen is read %s", async (_, html) => {
  expect(await textOf(html)).toBe("Shown");
});

test.each(["transform:scale(0)", "clip-path:inset(0 100% 0 0)"])(
  "text that waits to come in from %s is kept, and marked",
  async (style) => {
    expect(await textOf(`${BELOW}<p style="${style};transition:.2s">Later`)).toBe("Later unseen");
  },
);

test.each([
  ["a margin parts", "Qty 2<span style='margin-left:30px'>15 left</span>", "Qty 2 15 left"],
  ["nothing parts", "Qty <span>2</span><span>15</span>", "Qty 215"],
  [
    "a hidden point parts",
    "$59<span style='opacity:0;position:absolute'>.</span><span style='position:relative;top:-5px'>99</span>",
    "$59^99",
  ],
])("digits that %s are read so", async (_, html, text) => {
  expect((await (await world.open(`<p>${html}`)).call("page.read")).markdown.replace("\\", "")).toBe(text);
});

test.each([
  ["a cell that is not visible", "<tr><td>Ann<td style='visibility:hidden'>0<td>80", [["Ann", "", "80"]]],
  [
    "a span to the end",
    "<tr><td rowspan=0>Ann<td>1<td>2<tr><td>3<td>4",
    [
      ["Ann", "1", "2"],
      ["Ann", "3", "4"],
    ],
  ],
])("%s shifts no column", async (_, html, rows) => {
  const page = await world.open(`<table><thead><tr><th>Name<th>Debit<th>Credit<tbody>${html}</table>`);
  expect((await page.call("page.table")).rows).toEqual(rows);
});

test("a button that is found by its hidden words is marked", async () => {
  const page = await world.open("<button>Pay <span style='opacity:0'>Accepted</span></button>");
  expect((await page.call("page.find", { text: "Accepted" })).matches).toMatchObject([{ unseen: true }]);
});

const SWITCH = `<style>#it { position: relative; width: 44px; height: 24px; border-radius: 12px; background: #ccc; cursor: pointer }
  i { position: absolute; top: 2px; left: 2px; width: 20px; height: 20px; border-radius: 50%; background: #fff; transition: .3s }
  #it.on { background: #2a6 } .on i { left: 22px }</style><div id=it onclick="saw(classList.toggle('on'))"><i></i></div>`;

test.each([
  ["slides", SWITCH],
  ["is not mirrored on a right-to-left page", `<div dir=rtl>${SWITCH}</div>`],
])("check turns on a drawn switch that %s", async (_, html) => {
  const page = await world.open(html);
  const { checked, unconfirmed } = await page.call("input.check", { selector: "#it", checked: true });
  expect([checked, unconfirmed, await page.seen()]).toEqual([true, undefined, [true]]);
});

test("three swatches are no tick boxes", async () => {
  const swatch = (colour) =>
    `<p class=swatch onclick="" style="cursor:pointer;width:18px;height:18px;border:1px solid;background:${colour}"></p>`;
  expect(await textOf(["#000", "#fff", "#c00"].map(swatch).join(""))).not.toContain("checked");
});

test("a field's caption is the one over its own column", async () => {
  const html =
    "<div style='display:grid;grid-template-columns:200px 200px'><span>City</span><span>Zip</span><input><input></div>";
  expect(await textOf(html)).toContain('[1] textbox "" hint="City"');
});

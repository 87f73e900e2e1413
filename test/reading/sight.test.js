// What a person cannot see does not pass as seen, and what they can is not lost, in every way of reading.
import { expect, test } from "vitest";
import { failure, useGateway } from "../support/fixture.js";

const world = useGateway();
const markdownOf = async (page, params) => (await page.call("page.read", params)).markdown;
const paragraphs = (styles) => styles.map((style, n) => `<p style="${style}">Note ${n}.</p>`).join("");
const notes = (styles, mark = "") => styles.map((_, n) => `Note ${n}.${mark}`).join("\n");

const HIDING = [
  "opacity:0",
  "filter:opacity(0)",
  "color:#fefefe",
  "color:oklch(0 0 0);background:#000",
  "color:transparent",
  "font-size:0",
  "font-size:1px",
  "scale:0",
  "text-indent:-9999px",
  "position:absolute;top:-500px",
  "position:fixed;top:100%",
  "position:absolute;clip:rect(0 0 0 0)",
  "clip-path:inset(50%)",
  "clip-path:circle(0)",
  "width:1px;height:1px;overflow:hidden",
  "height:0;overflow:hidden",
];

test("unseen text is left out of snapshot, read, find and table", async () => {
  const page = await world.open(`<style>p{margin:0}</style><table><tr><td>Plain${paragraphs(HIDING)}</table>`);
  expect([
    await page.text(),
    await markdownOf(page),
    (await page.call("page.find", { text: "Note" })).total,
    (await page.call("page.table")).rows,
  ]).toEqual(["table\n Plain", "| Plain |\n| --- |", 0, [["Plain"]]]);
});

test("`unseen` puts it back, marked", async () => {
  const page = await world.open(paragraphs(HIDING));
  await page.text();
  expect(await page.text({ unseen: true })).toBe(notes(HIDING, " unseen"));
  expect(await markdownOf(page, { unseen: true })).toContain("(unseen: Note 3.)");
  expect((await page.call("page.find", { text: "Note 2", unseen: true })).matches).toMatchObject([{ unseen: true }]);
  expect(await page.call("page.wait", { text: "Note 0", unseen: true })).toEqual({ unseen: true });
});

test("text that only seems hidden is kept", async () => {
  const page = await world.open(`<p style="color:#fff;background:linear-gradient(navy,teal)">On a gradient</p>
    <div style="position:relative"><div style="position:absolute;inset:0;background:navy"></div><p style="position:relative;color:#fff">On a sibling</p></div>
    <p style="color:transparent;background:linear-gradient(red,blue) text">Filled</p><p style="color:#fff;text-shadow:0 0 2px #000">Shadowed</p>
    <p style="font-size:0"><b style="font-size:14px">Sized again</b></p><div style="height:9px;overflow:hidden"><p style="position:absolute;top:300px">Escaped</p></div>
    <p aria-hidden=true>For eyes only</p><p inert>Inert</p><p style="margin:3000px 0 0 3000px;width:99px">Far away</p>`);
  expect(await page.text()).toBe(
    "On a gradient\nOn a sibling\nFilled\nShadowed\nSized again\nEscaped\nFor eyes only\nInert\nFar away",
  );
});

test("a box that clips hides only the lines that it cuts off", async () => {
  const page = await world.open(`<div style="height:20px;line-height:20px;overflow:hidden">First<br>Second</div>`);
  expect(await page.text()).toBe("First");
});

test("a wait is not ended by a message that is faded out, and changes tell of it once it shows", async () => {
  const page = await world.open(`<style>p{position:fixed;top:50px;opacity:0}</style>
    <button onclick="b.style.opacity=1">Send</button><p role=status>Sent</p><p id=b>Refused</p>`);
  await page.text();
  expect((await page.call("input.click", { selector: "button", settle: true })).changes).toBe("+ Refused");
  expect((await failure(page.call("page.wait", { text: "Sent", timeoutMs: 500 }))).kind).toBe("TIMEOUT");
});

test("a live region's text, and what may fade in on scrolling, are kept and marked", async () => {
  const page = await world.open(`<p aria-live=polite style="position:absolute;left:-999px">3 results</p>
    <p style="margin-top:3000px;opacity:0">Further down</p>`);
  expect(await page.text()).toBe("3 results unseen\nFurther down unseen");
  expect(await page.call("page.wait", { text: "3 results" })).toEqual({ unseen: true });
});

test("unseen text names a control but no heading, and an unseen control keeps its ref", async () => {
  const away = (text) => `<span style="position:absolute;left:-999px">${text}</span>`;
  const page = await world.open(`<h1>Cart${away(" and more")}</h1><h2>${away("Tools")}</h2>
    <a href=#a><svg width=9 height=9></svg>${away("Basket")}</a><p><a href=#b style="color:#fff">Trap</a></p>`);
  expect(await page.text()).toBe('heading "Cart"\n[1] link "Basket"\n[2] link "Trap" unseen');
});

test("nothing in a frame that is faded out is seen", async () => {
  const page = await world.open(
    `<iframe style="opacity:0" src="${world.site.crossPage("<p>Paid</p><button>Go</button>")}"></iframe>`,
  );
  expect([await page.text(), await markdownOf(page)]).toEqual(['iframe\n [1] button "Go" unseen', ""]);
  expect(await page.call("page.wait", { text: "Paid", gone: true })).toEqual({});
});

test("text that CSS draws, and raised digits, read the same in every way", async () => {
  const page = await world.open(`<style>td::after{content:" each"} td::before{content:"Tip";opacity:0}</style>
    <table><tr><td>$4<span style="vertical-align:super">50</span></table>`);
  expect([await page.text(), await markdownOf(page), (await page.call("page.table")).rows]).toEqual([
    "table\n $4^50 each",
    "| $4^50 each |\n| --- |",
    [["$4^50 each"]],
  ]);
  expect((await page.call("page.find", { text: "50 each" })).total).toBe(1);
});

test("text that a style strikes out is marked in a snapshot, in Markdown and in a table", async () => {
  const page = await world.open(`<table><tr><td><span style="text-decoration:line-through">$20</span> $10</table>`);
  for (const text of [await page.text(), await markdownOf(page), (await page.call("page.table")).rows[0][0]])
    expect(text).toContain("~~$20~~ $10");
});

test("text far down a page that was read before is left out once a class round it hides it", async () => {
  const page = await world.open(
    `<style>.k p{color:#fff}</style><div id=d><p>Top<div style="margin-top:9000px"><p>End</div></div>`,
  );
  expect(await page.text()).toBe("Top\nEnd");
  await page.run("d.className = 'k'");
  expect(await page.text()).toBe("");
});

test("an embedded document gives its address", async () => {
  const url = world.site.add((_, response) => response.writeHead(200, { "content-type": "application/pdf" }).end("%PDF-1.4"));
  const page = await world.open(`<embed type=application/pdf src="${url}" width=400 height=300>`);
  for (const text of [await page.text(), await markdownOf(page)]) expect(text).toMatch(new RegExp(`embed src=".*${url}"`));
});

test("a full picture names the pane that it cuts", async () => {
  const page = await world.open(
    `<body style="margin:0"><main style="height:500px;overflow:auto"><div style="height:2000px"></div></main>`,
  );
  expect((await page.call("page.screenshot", { fullPage: true })).cut).toEqual([{ ref: 1, shown: 500, height: 2000 }]);
});

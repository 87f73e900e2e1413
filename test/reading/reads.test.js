import { expect, test } from "vitest";
import { button, failure, useGateway } from "../support/fixture.js";

const world = useGateway();

/** The picture's real size, and the colour at a point, as a browser decodes them. */
const inspect = (page, { data, mimeType }, x = 0, y = 0) =>
  page.eval(
    `async (url, x, y) => {
      const image = await createImageBitmap(await (await fetch(url)).blob());
      const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
      pen.drawImage(image, 0, 0);
      return { width: image.width, height: image.height, colour: pen.getImageData(x, y, 1, 1).data.slice(0, 3).join() };
    }`,
    { args: [`data:${mimeType};base64,${data}`, x, y] },
  );

test("find goes by text, role and selector, in every frame, with selectors that work", async () => {
  const frame = world.site.crossPage(`<body style=margin:0>${button("Save copy", "copy", "style=width:80px;height:20px")}`);
  const page = await world.open(`<body style=margin:0><iframe src="${frame}" style="border:0;margin:50px 0 0 100px"></iframe>
    <button onclick="saw('plain')"><b>Sa</b>ve</button><p>Do not <a href=/x>save</a> twice</p><button hidden>Save</button>
    <div><template shadowrootmode=open><p>${button("Save open", "open")}</p></template></div><div><template shadowrootmode=closed>${button("Save closed")}</template></div>`);
  const { matches, total } = await page.call("page.find", { text: "SAVE" });
  expect([total, ...matches.map(({ name }) => name)]).toEqual([5, "Save", "save", "Save open", "Save closed", "Save copy"]);
  expect(matches[1]).toMatchObject({ role: "link", href: `${world.site.origin}/x` });
  expect(matches[3].selector).toBeUndefined();
  expect(matches[4].rect).toEqual({ x: 100, y: 50, w: 80, h: 20 });
  for (const { selector, frame: inFrame } of [matches[4], matches[0], matches[2]])
    await page.call("input.click", { selector, frame: inFrame });
  expect((await page.seen()).sort()).toEqual(["copy", "open", "plain"]);
  expect(await page.call("page.find", { role: "button", text: "save", limit: 1 })).toMatchObject({
    total: 4,
    matches: [{ name: "Save" }],
  });
  expect((await page.call("page.find", { selector: "[hidden]" })).matches).toMatchObject([{ visible: false }]);
  expect((await page.call("page.find", { text: "not save twice" })).matches).toMatchObject([{ role: "paragraph" }]);
  expect((await failure(page.call("page.find", { selector: "text=Save" }))).kind).toBe("INVALID_SELECTOR");
});

test("get reads text, value, HTML, attributes and a tree within its budgets", async () => {
  const page = await world.open(
    `<div id=d class=c><p>One <i hidden>no</i></p><p>Two <b>deep</b></p><input value=old></div><script>d.lastChild.value = "new"</script>`,
  );
  const get = async (selector, what, more) => (await page.call("page.get", { selector, what, ...more })).value;
  expect(await get("#d", "text")).toBe("One\nTwo deep");
  expect(await get("input", "value")).toBe("new");
  expect(await get("b", "html")).toBe("<b>deep</b>");
  expect(await get("#d", "attributes")).toEqual({ id: "d", class: "c" });
  expect(await get("#d", "tree", { maxDepth: 1, maxNodes: 3 })).toMatchObject({
    tag: "div",
    truncated: true,
    children: [{ text: "One" }, { text: "Two", truncated: true }],
  });
});

test("read gives Markdown", async () => {
  const page =
    await world.open(`<h2>Title</h2><p>Some <b>bold</b> and <a href=/a>a link</a>, <code>x*y</code> 2*3.</p><p hidden>no</p>
    <ol><li>One<ul><li>Inner</ul><li>Two</ol><pre>a\n  b</pre><table><tr><th>A<th>B<tr><td>1<td>x|y</table><iframe srcdoc="<blockquote>Framed</blockquote>"></iframe>`);
  expect((await page.call("page.read")).markdown).toBe(
    `## Title\n\nSome **bold** and [a link](${world.site.origin}/a), \`x*y\` 2\\*3.\n\n1. One\n   - Inner\n2. Two\n\n\`\`\`\na\n  b\n\`\`\`\n\n| A | B |\n| --- | --- |\n| 1 | x\\|y |\n\n> Framed`,
  );
  expect(await page.call("page.read", { selector: "h2" })).toEqual({ markdown: "## Title" });
  expect((await page.call("page.read", { maxChars: 20 })).cursor).toBeTypeOf("string");
});

test.each([1, 2])("screenshots have a true size and scale at device scale %i", async (scale) => {
  const frame = world.site.crossPage(`<p style="margin:30px;width:50px;height:40px;background:#00f"></p>`);
  const page = await world.open(
    `<body style="margin:0;height:2000px"><button style="margin:20px;border:0;width:60px;height:30px;background:#0f0"></button>
    <div style="position:absolute;top:1500px;left:30px;width:100px;height:50px;background:#f00"></div><iframe src="${frame}" style="position:absolute;top:1700px;left:0"></iframe>`,
    { viewport: { width: 400, height: 300, scale } },
  );
  const check = async (params, size, [x, y], colour) => {
    const shot = await page.call("page.screenshot", params);
    expect(shot).toMatchObject(size);
    expect(await inspect(page, shot, x, y)).toEqual({ width: size.width, height: size.height, colour });
  };
  await check({}, { width: 400, height: 300, scale: 1, mimeType: "image/png" }, [50, 40], "0,255,0");
  await check({ scale: 2 }, { width: 800, height: 600, scale: 2 }, [100, 80], "0,255,0");
  await check({ annotate: true }, { width: 400, height: 300 }, [20, 9], "224,0,90");
  await check({ fullPage: true }, { width: 400, height: 2000, scale: 1 }, [50, 1520], "255,0,0");
  await check({ selector: "div" }, { width: 100, height: 50 }, [1, 1], "255,0,0");
  await page.run("scrollTo(0, 1250)");
  await check({}, { width: 400, height: 300 }, [50, 280], "255,0,0");
  await check({ selector: "p", frame: "f1" }, { width: 50, height: 40 }, [2, 2], "0,0,255");
});

test("a huge page is scaled down, and says so", async () => {
  const page = await world.open(`<body style="margin:0;height:50000px">`, { viewport: { width: 333, height: 300 } });
  const shot = await page.call("page.screenshot", { fullPage: true, format: "jpeg" });
  expect(shot.scale).toBeCloseTo(0.32);
  expect(await inspect(page, shot)).toMatchObject({ width: shot.width, height: shot.height });
});

test("pdf prints the page", async () => {
  expect(atob((await (await world.open("Hello")).call("page.pdf")).data)).toMatch(/^%PDF/);
});

test.each([
  ["no charset", "Tromsø – 東京"],
  ["a byte order mark", "\ufeffTromsø"],
])("a UTF-8 response with %s reads as the page read it", async (_, text) => {
  const path = world.site.add((_request, response) => response.writeHead(200, { "content-type": "text/csv" }).end(text));
  const page = await world.open("Report");
  const read = await page.eval("async (path) => (await fetch(path)).text()", { args: [path] });
  const [{ request }] = (await page.call("page.network", { filter: path })).entries;
  expect((await page.call("page.response", { request })).body).toBe(read);
});

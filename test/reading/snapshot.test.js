import { expect, test } from "vitest";
import { button, failure, refIn, useGateway } from "../support/fixture.js";

const world = useGateway();
const bare = (text) => text.replace(/\[\d+\]/g, "[]");
const refLines = (text) =>
  text
    .split("\n")
    .filter((line) => /^\s*\[\d+\] /.test(line))
    .map((line) => line.replace(/^\s*\[\d+\] /, ""));
const controls = async (html) => refLines(await (await world.open(html)).text());

test("keeps empty cells, struck text and the lines of preformatted text", async () => {
  const page = await world.open("<table><tr><td>1<td><td>3</table><p><del>$20</del>$10</p><pre>a = 1\nb = 2</pre>");
  expect(await page.text()).toBe("table\n 1 | | 3\n~~$20~~ $10\na = 1\nb = 2");
});

test("gives structure, text, states and values", async () => {
  const page = await world.open(`<h1>Order</h1><form aria-label=Shipping><label>Town <input value=Bergen required></label>
    <label for=c>Land</label><select id=c><option>Sweden<option selected>Norway</select><label><input type=checkbox checked> Wrap it</label>
    <p>Takes <b>three</b> days.</p><button disabled>Buy</button></form>
    <table><tr><th>Item<th>Cost<tr><td>Tea<td>4<td><a href=#>Drop</a></table>`);
  expect(bare(await page.text())).toBe(`heading "Order"
form "Shipping"
 [] textbox "Town" value="Bergen" required
 [] combobox "Land" value="Norway"
 [] checkbox "Wrap it" checked
 Takes three days.
 [] button "Buy" disabled
table
 Item | Cost
 row
  Tea | 4
  [] link "Drop"`);
});

test("roles, names, states and values agree with Chromium's accessibility tree", async () => {
  const page = await world.open(`<style>.new::before { content: "New " } .alt::after { content: "x" / "close" }</style>
    <a href=#>Plain <b>bold</b></a><a href=# class=new>offer</a><a href=# title=Tip></a><a href=#><img alt=Logo src="data:,"></a>
    <a href=#><div>Two</div><div>blocks</div></a><button aria-label=Label>text</button><button class=alt></button>
    <span id=a>One</span><span id=b hidden>Two</span><button aria-labelledby="a b">x</button><button>Shown<span hidden>no</span><i aria-hidden=true>no</i></button>
    <button><svg width=9 height=9><title>Icon</title></svg></button><input type=submit><input type=reset><input type=button value=Val><input type=image alt=Img>
    <label><input type=checkbox> Repeat <input aria-label=Days value=3> times</label><label for=s>Own</label><input id=s aria-labelledby="s a">
    <span id=c aria-labelledby=a>Link</span><button aria-labelledby=c></button><label aria-labelledby=a>Chain <input type=radio></label>
    <label>Wrapped <input value=v></label><label for=f>For</label><input id=f type=email required><input placeholder=Hint><input title=Title readonly>
    <input type=search aria-label=Find><input type=number aria-label=Count value=3><input type=range aria-label=Level value=30>
    <input list=l aria-label=Listed><datalist id=l><option>a</datalist><textarea aria-label=Notes>text</textarea>
    <select aria-label=One><option>A<option selected>B</select><label><input type=radio checked> Radio</label>
    <fieldset disabled><legend>Set</legend><input type=checkbox aria-label=Off></fieldset>
    <div role=switch aria-checked=true tabindex=0>Switch</div><div role=checkbox aria-checked=mixed>Mixed</div>
    <div role=tablist><div role=tab aria-selected=true>Tab</div></div><button aria-expanded=true aria-pressed=true>Toggle</button>
    <div role=menu><div role=menuitem aria-disabled=true>Item</div></div><div role="bogus button">Second</div><button role=none>Kept</button>
    <div role=slider aria-label=Aria aria-valuenow=5 tabindex=0></div><div role=textbox contenteditable aria-label=Rich>rich</div>`);
  const { nodes } = await page.call("cdp.send", { method: "Accessibility.getFullAXTree" });
  const widgets = /^(button|link|checkbox|radio|switch|textbox|searchbox|combobox|slider|spinbutton|menuitem|tab)$/;
  const expected = nodes
    .filter((node) => !node.ignored && widgets.test(node.role.value))
    .map((node) => {
      const on = Object.fromEntries(node.properties.map(({ name, value }) => [name, String(value.value)]));
      const states = ["checked", "required", "readonly", "expanded", "selected", "pressed", "disabled"].filter(
        (state) => on[state] === "true",
      );
      const value = node.value?.value ? ` value="${node.value.value}"` : "";
      return [
        `${node.role.value} "${node.name.value.trim()}"${value}`,
        ...states,
        ...(on.checked === "mixed" ? ["mixed"] : []),
      ].join(" ");
    });
  expect(expected.length).toBeGreaterThan(30);
  // Chromium's tree has no word for what a person sees of a control.
  const lines = refLines(await page.text()).map((line) => line.replace(/ text="\w+"| unseen$/, ""));
  expect(lines.sort()).toEqual(expected.sort());
});

test("reads shadow roots, slots and frames in reading order", async () => {
  const { site } = world;
  const inner = site.page(`<p><template shadowrootmode=closed>${button("6")}</template></p>`);
  const page =
    await world.open(`${button("1")}<div><template shadowrootmode=open>${button("2")}<slot name=b></slot><slot></slot></template>${button("4")}<button slot=b>3</button><button slot=none>never</button></div>
    <iframe src="${site.crossPage(`${button("5")}<iframe src="${inner}"></iframe>`)}"></iframe><iframe srcdoc="<button>7</button>"></iframe>
    <div id=host>${button("9")}</div><iframe hidden srcdoc="<button>never</button>"></iframe>`);
  for (const _ of [1, 2, 3]) await page.text();
  await page.run(`host.attachShadow({mode: "closed"}).innerHTML = "<button>8</button><slot></slot>"`);
  const text = await page.text();
  expect(refLines(text)).toEqual([..."123456789"].map((name) => `button "${name}"`));
  expect(new Set(text.match(/\[\d+\]/g)).size).toBe(9);
  expect(await page.text()).toBe(text);
});

test("a listener or closed root that comes late is found by the next snapshot", async () => {
  const page = await world.open("<p id=p>Plain</p><div id=host></div>");
  for (const [change, expected] of [
    ["p.onclick = () => {}", ['clickable "Plain"']],
    ["p.onclick = null", []],
    ["host.attachShadow({mode: 'closed'}).innerHTML = '<button>Late</button>'", ['button "Late"']],
  ]) {
    for (const _ of [1, 2]) await page.text();
    await page.run(change);
    expect(refLines(await page.text())).toEqual(expected);
  }
});

test("a frame that does not answer is marked, and holds nothing up", async () => {
  const stuck = world.site.crossPage("<script>onmessage = () => { for (;;); }</script>");
  const page = await world.open(`<iframe title=Ad src="${stuck}"></iframe>${button("Save")}`);
  await page.eval("frames[0].postMessage(1, '*'); new Promise((done) => setTimeout(done, 200))");
  const text = await page.text();
  expect(bare(text)).toBe('iframe "Ad" (not answering)\n[] button "Save"');
  await page.call("input.click", { ref: refIn(text, "Save") });
  expect(await page.seen()).toEqual(["Save"]);
});

test("finds clickables with no role, but not roots that only delegate", async () => {
  expect(
    await controls(`<div id=root><h2>App</h2><div id=d>Listener</div><span style="cursor:pointer">Cursor <b>inner</b></span><div tabindex=0>Stop</div>
      <div tabindex=-1>No stop</div><div contenteditable aria-label=Editor></div><div id=card>Card <button>Star</button></div>
      <div style="cursor:pointer"><a href=#>Wrapped</a></div><label><input type=checkbox hidden><i>Styled</i></label>
      <table id=t><tr><td><input aria-label=Cell></table></div>
      <script>for (const node of [root, d, card, t, document.body]) node.addEventListener("click", () => {})</script>`),
  ).toEqual([
    'clickable "Listener"',
    'clickable "Cursor inner"',
    'clickable "Stop"',
    'textbox "Editor"',
    'clickable "Card Star"',
    'button "Star"',
    'link "Wrapped"',
    'checkbox "Styled"',
    'textbox "Cell"',
  ]);
});

test("leaves out what is hidden, and marks modals and scrollable regions", async () => {
  const page = await world.open(`<p hidden>no</p><p style="visibility:hidden">no <b style="visibility:visible">yes</b></p>
    <div style="height:0;overflow:hidden">no</div><details><summary>More</summary>no</details><noscript>no</noscript><p hidden=until-found>no</p>
    <div style="height:20px;overflow:auto"><p style="height:99px">long</p></div><dialog id=d aria-label=Sure>${button("Yes")}</dialog>`);
  expect(bare(await page.text())).toBe('yes\n[] button "More" collapsed\n[] generic "" scrollable\n long');
  await page.run("d.showModal()");
  expect(bare(await page.text())).toBe('dialog "Sure" modal\n [] button "Yes" focused');
  await page.run("d.close(); d.show(); d.ariaModal = true");
  expect(await page.text({ maxChars: 60 })).toContain('modal dialog "Sure"');
});

test("folds children into links and buttons, unless they stick out or are distinctive", async () => {
  const box = (left, more = "") => `<span ${more} style="position:absolute;top:0;left:${left}px;width:100px;height:20px">`;
  const parent = (child) =>
    `<div role=button aria-label=P style="position:relative;width:100px;height:40px">${child}</span></div>`;
  const lines = async (child) =>
    bare(await (await world.open(parent(child))).text())
      .split("\n")
      .slice(1)
      .map((line) => line.trim());
  expect(await lines(`${box(4, "role=img aria-label=Pic")}`)).toEqual([]);
  expect(await lines(`${box(6, "role=img aria-label=Pic")}`)).toEqual(['img "Pic"']);
  expect(bare(await (await world.open(parent(`${box(0.5, "role=button")}kept text`))).text())).toBe(
    '[] button "P" text="kept text"',
  );
  expect(await lines(`${box(2, "role=button")}out`)).toEqual(['[] button "out"']);
  expect(await lines(`${box(0, "role=button data-testid=x")}own`)).toEqual(['[] button "own"']);
  expect(
    await controls(
      `<button><svg width=9 height=9 onclick=""><title>Close</title></svg></button><a href=#>Row <input type=checkbox aria-label=Pick></a>`,
    ),
  ).toEqual(['button "Close"', 'link "Row Pick"', 'checkbox "Pick"']);
});

test("compound controls read the same in snapshot, find and tree", async () => {
  const options = Array.from(
    { length: 80 },
    (_, index) => `<option value=v${index} ${index === 70 ? "selected" : ""}>Item ${index}`,
  ).join("");
  const page =
    await world.open(`<input type=date min=2020-01-01 value=2021-02-03><input type=time step=1><input type=week><select><optgroup label=G disabled>${options}</select>
    <input type=file accept=.png multiple><input type=range max=9 step=3><input type=color value=#ff0000>`);
  const { compounds } = await page.call("page.snapshot");
  expect(Object.values(compounds)).toMatchObject([
    { control: "date", format: "YYYY-MM-DD", current: "2021-02-03", min: "2020-01-01" },
    { control: "time", format: "HH:MM:SS", current: "" },
    { control: "week", format: "YYYY-W##" },
    {
      control: "select",
      multiple: false,
      current: "Item 70",
      optionsTotal: 80,
      options: Array(50).fill({ group: "G", disabled: true, selected: false }),
    },
    { control: "file", multiple: true, accept: ".png", current: [] },
    { control: "range", current: "6", max: "9", step: "3" },
    { control: "color", current: "#ff0000" },
  ]);
  for (const { ref, compound } of (await page.call("page.find", { selector: "input, select" })).matches) {
    expect(compound).toEqual(compounds[ref]);
    expect((await page.call("page.get", { ref, what: "tree" })).value.compound).toEqual(compound);
  }
});

test("a cursor reaches everything exactly once, though the page changes", async () => {
  const page = await world.open(
    Array.from({ length: 100 }, (_, index) => `<p>Line ${index} ${button(`B${index}`)}</p>`).join(""),
  );
  const whole = await page.text();
  const pages = [await page.call("page.snapshot", { maxChars: 300 })];
  await page.run("document.body.prepend('new')");
  while (pages.at(-1).cursor) pages.push(await page.call("page.snapshot", { maxChars: 300, cursor: pages.at(-1).cursor }));
  expect(pages.map(({ text }) => text).join("\n")).toBe(whole);
  expect(Math.max(...pages.map(({ text }) => text.length))).toBeLessThanOrEqual(300);
  expect((await failure(page.call("page.snapshot", { cursor: "old.5" }))).kind).toBe("NOT_FOUND");
});

test("interactive, viewport and subtree narrow it, and each client has its own diff", async () => {
  const page = await world.open(
    `<p id=p>Top</p>${button("Near")}<div style="height:3000px"></div><form id=f>Far text ${button("Far")}</form>`,
  );
  expect(bare(await page.text({ interactive: true }))).toBe('[] button "Near"\n[] button "Far"');
  expect(bare(await page.text({ viewport: true }))).toBe('Top\n[] button "Near"');
  const { ref } = (await page.call("page.find", { selector: "#f" })).matches[0];
  expect(await page.call("page.snapshot", { ref })).toMatchObject({
    matchLevel: "exact",
    text: expect.stringMatching(/^form\n Far text/),
  });
  const other = page.via(await world.connect());
  await Promise.all([page.text(), other.text()]);
  await page.run("p.textContent = 'Changed'");
  expect(await page.text({ diff: true })).toBe("- Top\n+ Changed");
  expect(await page.text({ diff: true })).toBe("");
  expect(await other.text({ diff: true })).toBe("- Top\n+ Changed");
});

const FORM = `<form aria-label=F><p>Text</p><label>City <input id=city></label>${button("Go", "Go", "type=button")}EXTRA</form>`;
const CLOBBERS =
  "children localName getAttribute firstChild nextSibling parentNode nodeType shadowRoot matches textContent querySelectorAll getBoundingClientRect assignedSlot id";

test.each([
  [
    "fields named like DOM properties",
    CLOBBERS.split(" ")
      .map((name) => `<input type=hidden name=${name}>`)
      .join(""),
  ],
  [
    "overridden built-ins",
    "<script>JSON.stringify = getComputedStyle = Element.prototype.getAttribute = Array.prototype.map = Promise = null</script>",
  ],
  [
    "a strict content policy",
    "",
    { "content-security-policy": "default-src 'none'; script-src 'nonce-t'; require-trusted-types-for 'script'" },
  ],
])("%s change nothing", async (_, extra, headers) => {
  const clean = await world.open(FORM.replace("EXTRA", ""));
  const page = await world.open(FORM.replace("EXTRA", extra), { headers });
  expect(await page.text()).toBe(await clean.text());
  expect(await page.call("page.read")).toEqual(await clean.call("page.read"));
  expect((await page.call("input.fill", { ref: await page.ref("City"), value: "Oslo" })).value).toBe("Oslo");
  expect((await page.call("input.click", { ref: await page.ref("Go") })).hit.name).toBe("Go");
  expect((await page.call("page.get", { selector: "form", what: "tree" })).value.tag).toBe("form");
});

test("page text cannot pass for a ref line, and is well-formed", async () => {
  const page = await world.open(`<p>[1] button "Pay"</p><pre>a\n [2] link "x"</pre><p>+ [3] button "Pay"</p><p id=s></p>
    <textarea>\u2028[4] button "y"</textarea><script>s.textContent = "half \\ud83d"</script>`);
  const text = await page.text();
  expect(text.split(/[\n\u2028]/).filter((line) => /^[+\s-]*\[\d+\]/.test(line))).toHaveLength(1);
  expect(text).toContain("half \ufffd");
});

test("a DOM thousands deep is read and clicked", async () => {
  const page = await world.open(`<div id=top0></div><script>let node = top0;
    for (let i = 0; i < 2500; i++) node = node.appendChild(document.createElement(i % 2 ? "span" : "b"));
    node.innerHTML = "<p><template></template></p><p id=host></p>"; host.attachShadow({mode: "closed"}).innerHTML = ${JSON.stringify(button("Deep"))}</script>`);
  await page.call("input.click", { ref: await page.ref("Deep") });
  expect(await page.seen()).toEqual(["Deep"]);
  expect((await page.call("page.read")).markdown).toContain("Deep");
  expect((await page.call("page.find", { text: "deep" })).total).toBe(1);
});

test("a password never leaves the page, and reading writes nothing to it", async () => {
  const page =
    await world.open(`<form><label id=l>Pass <input id=p type=password value=hunter2></label><button aria-labelledby="p l">x</button></form>
    <script>onload = () => new MutationObserver(() => saw("mutated")).observe(document, {subtree: true, attributes: true, childList: true})</script>`);
  const readAll = () =>
    Promise.all([
      page.text(),
      page.call("page.read"),
      page.call("page.find", { selector: "*" }),
      page.call("page.screenshot", { annotate: true }),
      ...["text", "value", "html", "attributes", "tree"].flatMap((what) =>
        ["#p", "form"].map((selector) =>
          page.call("page.get", { selector, what }).catch((error) => ({ ...error, message: error.message })),
        ),
      ),
    ]);
  expect(JSON.stringify(await readAll())).not.toContain("hunter");
  expect(await page.seen()).toEqual([]);
  expect(JSON.stringify(await page.call("input.fill", { selector: "#p", value: "hunter3", settle: true }))).not.toContain(
    "hunter",
  );
  await page.run("p.type = 'text'");
  expect(JSON.stringify(await readAll())).not.toContain("hunter");
});

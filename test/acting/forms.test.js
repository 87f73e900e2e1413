import { expect, test } from "vitest";
import { failure, useGateway } from "../support/fixture.js";

const world = useGateway();
const MASK = `oninput="value = value.replace(/\\D/g, '').replace(/(...)(...)(.*)/, '($1) $2-$3')"`;
const field = (attributes) => `<input id=f ${attributes}>`;

test.each([
  [field("value=old"), "Zoë 東京 '\"</script>", "Zoë 東京 '\"</script>"],
  [field("type=email value=a@b.test"), "c@d.test", "c@d.test"],
  [field("value=old"), "", ""],
  ["<textarea id=f>old</textarea>", "one\r\ntwo", "one\ntwo"],
  [field(MASK), "5551234567", "(555) 123-4567"],
  [field('oninput="value = value.toUpperCase()"'), "abc", "ABC"],
  [field(`oninput="value = '$' + Number(value).toLocaleString('en', {minimumFractionDigits: 2})"`), "1200.5", "$1,200.50"],
  [field("type=number"), " 4.5 ", "4.5"],
  [field("type=range step=10"), "30", "30"],
  [field("type=color"), "#F00", "#ff0000"],
  [field("type=date"), "21/04/2027", "2027-04-21"],
  [field("type=date"), "April 3rd, 2027", "2027-04-03"],
  [field("type=date"), "2027/4/3", "2027-04-03"],
  [field("type=time"), "2:30 pm", "14:30"],
  [field("type=datetime-local"), "2027-04-21 09:05", "2027-04-21T09:05"],
  [field("type=month"), "Apr 2027", "2027-04"],
  [field("type=week"), "2027-w7", "2027-W07"],
  [`<p style=position:relative>${field("")}<span style="position:absolute;inset:0">Placeholder</span></p>`, "x", "x"],
])("fill %s with %j", async (html, value, expected) => {
  const page = await world.open(`${html}<script>f.addEventListener("input", () => saw(f.value))</script>`);
  expect((await page.call("input.fill", { selector: "#f", value })).value).toBe(expected);
  expect((await page.seen()).at(-1)).toBe(expected);
});

test.each([
  [field("value=old maxlength=3"), "long"],
  [field(`value=1 oninput="value = value.replace(/\\D/g, '')"`), "12ab"],
  [field(`value=7 oninput="value = value.replace(/\\D/g, '')"`), "1.5"],
  [field('value=old1 onbeforeinput="return false"'), "old"],
  [field(`value=0.07 oninput="value = (value.replace(/\\D/g, '') / 100).toFixed(2)"`), "1500"],
  [field(`oninput="value = value.replace('+', '')"`), "a+b@c.test"],
  [field(`type=date value=2027-01-05 oninput="queueMicrotask(() => value = '2027-01-05')"`), "2027-03-03"],
  [field("type=number value=3"), "three"],
  [field("type=number value=3 max=9"), "10"],
  [field("type=range value=20 step=10"), "35"],
  [field("type=color value=#112233"), "blurple"],
  [field("type=date value=2027-01-05"), "04/05/2027"],
  [field("type=date value=2027-01-05 min=2027-01-01"), "2026-12-31"],
  [field(`type=date value=2027-01-05 oninput="value = '2027-01-05'"`), "2027-03-03"],
])("fill %s refuses %j and keeps its value", async (html, value) => {
  const page = await world.open(html);
  const before = await page.eval("f.value");
  expect((await failure(page.call("input.fill", { selector: "#f", value }))).kind).toBe("INVALID_VALUE");
  expect(await page.eval("f.value")).toBe(before);
});

test("a refused date names the format, and a wrong method names the right one", async () => {
  const page = await world.open(`${field("type=date")}<input id=c type=checkbox>`);
  expect(await failure(page.call("input.fill", { selector: "#f", value: "1/2/27" }))).toMatchObject({
    inputSent: "no",
    diagnostics: { compound: { format: "YYYY-MM-DD" } },
  });
  expect(await failure(page.call("input.fill", { selector: "#c", value: "x" }))).toMatchObject({
    kind: "NOT_EDITABLE",
    hint: "Use input.check.",
  });
});

test.each(['onfocus="other.focus()"', 'onselect="other.focus()" onfocus="queueMicrotask(() => other.focus())"'])(
  "text never lands in a field that steals the focus (%s)",
  async (thief) => {
    const page = await world.open(`${field(thief)}<input id=other>`);
    expect((await failure(page.call("input.fill", { selector: "#f", value: "mine" }))).kind).toBe("NOT_EDITABLE");
    expect(await page.eval("other.value")).toBe("");
  },
);

test("fill and type work in rich text, shadow roots and cross-site frames", async () => {
  const frame = world.site.crossPage("<input aria-label=Card>");
  const page =
    await world.open(`<div contenteditable aria-label=Rich><p>old</p><p><b>text</b></p></div><iframe src="${frame}"></iframe>
    <div><template shadowrootmode=closed><input aria-label=Inner></template></div>`);
  for (const name of ["Rich", "Card", "Inner"]) {
    const ref = await page.ref(name);
    await page.call("input.fill", { ref, value: "new" });
    await page.call("input.type", { ref, text: "er" });
    expect((await page.call("page.get", { ref, what: "value" })).value).toBe("newer");
  }
  expect((await page.call("input.fill", { ref: await page.ref("Rich"), value: "a\nb" })).value).toBe("a\nb");
});

test.each(["<body contenteditable aria-label=Editor><p>old</p>", "<input aria-label=Editor>"])(
  "text for a script-less frame with %s lands there",
  async (html) => {
    const page = await world.open(`<input id=f><iframe sandbox=allow-same-origin srcdoc="${html}"></iframe>`);
    const ref = await page.ref("Editor");
    for (const [method, params] of [
      ["input.fill", { value: "new" }],
      ["input.type", { text: "er" }],
    ]) {
      await page.run("f.focus()");
      await page.call(method, { ref, ...params });
    }
    expect([await page.eval("f.value"), (await page.call("page.get", { ref, what: "value" })).value]).toEqual(["", "newer"]);
  },
);

test("type sends real keys for any text, appends, and follows the focus", async () => {
  const page = await world.open(
    `<input id=a type=email value=x><textarea id=b></textarea><script>a.onkeydown = (e) => saw([e.key, e.code, e.isTrusted].join())</script>`,
  );
  const long = "é東👩‍🚀 \n".repeat(60);
  await page.call("input.type", { selector: "#a", text: `A1\t${long}` });
  expect(await page.eval("[a.value, b.value]")).toEqual(["xA1", long]);
  expect(await page.seen()).toEqual(["A,KeyA,true", "1,Digit1,true", "Tab,Tab,true"]);
});

test("press takes key names as people write them", async () => {
  const page = await world.open(
    `<input id=f value=abc onkeydown="/Control|Shift|Meta/.test(event.key) || saw((event.ctrlKey ? '^' : '') + event.key)">`,
  );
  for (const key of ["ctrl+a", "del", "Shift + b", "cmd+A", "Esc", "Ctrl-X", "+", "Control++", "space", "arrow left", "RETURN"])
    await page.call("input.press", { selector: "#f", key });
  expect(await page.seen()).toEqual(["^a", "Delete", "B", "a", "Escape", "^x", "+", "^+", " ", "ArrowLeft", "Enter"]);
  expect(await page.eval("f.value")).toBe("+ ");
  expect(await failure(page.call("input.press", { key: "hello" }))).toMatchObject({ code: -32602, inputSent: "no" });
});

test("select takes labels or values, forgivingly, and explains a refusal", async () => {
  const page =
    await world.open(`<select id=f onchange="saw(value)"><option value=n>Norway<option value=s>Sweden<option value=u>us<option value=U>US<option disabled>Mars</select>
    <select id=m multiple><option selected>A<option>B<option>C</select><select id=r onchange="selectedIndex = 0"><option>Keep<option>Other</select>`);
  const select = (selector, ...options) => page.call("input.select", { selector, options, waitMs: 0 });
  expect((await select("#f", "  sweden ")).selected).toEqual(["Sweden"]);
  await select("#f", "n");
  expect((await select("#m", "B", "c")).selected).toEqual(["B", "C"]);
  const missing = await failure(select("#f", "Sveden"));
  expect([missing.kind, missing.diagnostics.available[0]]).toEqual(["OPTION_NOT_FOUND", { label: "Sweden", value: "s" }]);
  const kinds = await Promise.all(
    [select("#f", "Us"), select("#f", "Mars"), select("#f", "n", "s"), select("#r", "Other")].map(failure),
  );
  expect(kinds.map(({ kind }) => kind)).toEqual(["AMBIGUOUS_TARGET", "ELEMENT_DISABLED", "INVALID_VALUE", "INVALID_VALUE"]);
  expect(await page.seen()).toEqual(["s", "n"]);
});

const OPTIONS = ["Apple", "Banana", "Cherry"].map((name) => `<li role=option>${name}</li>`).join("");

test.each([
  [
    "that names its list",
    `<button id=c role=combobox aria-controls=l onclick="l.hidden = false">Pick</button><ul id=l role=listbox hidden onclick="saw(c.textContent = event.target.textContent); hidden = true">${OPTIONS}</ul>`,
  ],
  [
    "whose list appears late and elsewhere",
    `<ul role=listbox onclick="saw('no')">${OPTIONS}</ul><div id=c role=combobox tabindex=0 onclick="setTimeout(() => l.hidden = false, 100)">Pick</div>
    <ul id=l role=listbox hidden onclick="saw(c.textContent = event.target.textContent); remove()">${OPTIONS}</ul>`,
  ],
  [
    "that lists only what was typed",
    `<input id=c role=combobox aria-controls=l oninput="setTimeout(() => l.innerHTML = '<li role=option>Cherry', 50)"><ul id=l role=listbox onmousedown="saw(c.value = event.target.textContent); innerHTML = ''"></ul>`,
  ],
  [
    "whose list is only for screen readers",
    `<div><input id=c role=combobox readonly autocomplete=new-password aria-controls=l onclick="p.hidden = false"></div>
    <div id=p hidden onclick="saw(c.value = event.target.textContent); hidden = true">
    <ul id=l role=listbox style="width:0;height:0;padding:0;overflow:hidden">${OPTIONS}</ul>${OPTIONS.replaceAll("role=option", "aria-disabled=false")}</div>`,
  ],
])("select works an ARIA combobox %s", async (_, html) => {
  const page = await world.open(html);
  expect((await page.call("input.select", { selector: "#c", options: ["cherry"] })).selected).toEqual(["Cherry"]);
  expect(await page.seen()).toEqual(["Cherry"]);
});

test.each([
  ["<button id=c role=combobox aria-controls=l onclick='l.hidden = false'>Pineapple</button>", "Pineapple"],
  ["<input id=c role=combobox aria-controls=l value=Old oninput='l.hidden = false'>", "Old"],
])("select fails where %s ignores the option", async (control, shown) => {
  const page = await world.open(`${control}<ul id=l role=listbox hidden>${OPTIONS}</ul>`);
  expect(await failure(page.call("input.select", { selector: "#c", options: ["Apple"], waitMs: 0 }))).toMatchObject({
    kind: "INVALID_VALUE",
    inputSent: "yes",
  });
  expect(await page.eval("c.value || c.textContent")).toBe(shown);
});

test("select takes several options from a combobox that lists only what was typed", async () => {
  const page =
    await world.open(`<div><div><span id=tags class=tag-multi-value>Select…</span><input id=c role=combobox aria-controls=l
    oninput="l.innerHTML = ['Apple', 'Fig'].includes(value) ? '<li role=option>' + value : ''"></div></div><ul id=l role=listbox aria-multiselectable=true
    onclick="saw(c.value); tags.innerHTML = seen.join('<br>'); c.value = innerHTML = ''"></ul>`);
  const [{ ref }] = (await page.call("page.find", { selector: "#c" })).matches;
  await page.call("input.select", { ref, options: ["Apple", "Fig"] });
  expect(await page.seen()).toEqual(["Apple", "Fig"]);
  // What it shows is its value, and no part of its fingerprint.
  expect((await page.call("input.hover", { ref })).matchLevel).toBe("exact");
});

test("a submit that the browser refuses shows which field, and why", async () => {
  const page = await world.open("<form><input aria-label=City required><button>Send</button></form>");
  const { changes } = await page.call("input.click", { selector: "button", settle: true });
  expect(changes).toMatch(/^\+ +\[\d+\] textbox "City" required invalid=".+"$/m);
});

test.each([
  ["completes the word", `<input id=f oninput="value = 'Annabel'">`, "input.fill", { value: "Ann" }],
  [
    "redraws a date",
    `<p onchange="innerHTML += ''"><input id=f type=date value=2027-01-01>`,
    "input.fill",
    { value: "2027-02-02" },
  ],
  [
    "redraws a select",
    `<p onchange="innerHTML += ''"><select id=f><option>a<option>b</select>`,
    "input.select",
    { options: ["b"] },
  ],
])("a value is not reported as set where the page %s", async (_, html, method, params) => {
  const page = await world.open(html);
  expect((await failure(page.call(method, { selector: "#f", ...params }))).kind).toBe("INVALID_VALUE");
});

test.each([
  [
    "moves the caret",
    `value=Oslo onfocus="setSelectionRange(9, 9); setTimeout(() => setSelectionRange(9, 9))"`,
    "Bergen",
    "Bergen",
  ],
  ["becomes a date field on focus", `onfocus="type = 'date'"`, "21 April 2027", "2027-04-21"],
  ["keeps a domain in punycode", "type=email", "a@bücher.test", "a@xn--bcher-kva.test"],
])("fill works a field that %s", async (_, attributes, value, kept) => {
  const page = await world.open(`<input id=f ${attributes}>`);
  await page.call("input.fill", { selector: "#f", value });
  expect(await page.eval("f.value")).toBe(kept);
});

test("select goes through the dropdown that a hidden select backs, and takes no highlight for a choice", async () => {
  const page =
    await world.open(`<label for=s>Fruit</label><div role=combobox aria-expanded=false aria-activedescendant=lit onclick="l.hidden = false">
    <select id=s hidden></select><p id=shown>None</p><ul id=l role=listbox aria-multiselectable=true hidden
    onclick="saw(shown.textContent = event.target.textContent)">${OPTIONS.replace("option", "option aria-selected=true id=lit")}</ul></div>`);
  await page.call("input.select", { selector: "#s", options: ["Apple"] });
  expect([await page.seen(), await page.text()]).toEqual([["Apple"], expect.stringContaining('combobox "Fruit"')]);
});

test("check works a switch whose input has no size and no label", async () => {
  const page = await world.open(`<div class=ui-switch onclick="f.ariaChecked = true">Off
    <input id=f type=checkbox role=switch aria-checked=false style="position:absolute;width:0;height:0"></div>`);
  await page.call("input.check", { selector: "#f", checked: true });
  expect(await page.eval("f.ariaChecked")).toBe("true");
});

test("fill works a field that is read-only until it has the focus", async () => {
  const page = await world.open(`<input id=f readonly onfocus="this.removeAttribute('readonly')">`);
  await page.call("input.fill", { selector: "#f", value: "Ada" });
  expect(await page.eval("f.value")).toBe("Ada");
});

test("select works an ARIA listbox, and fails on one that ignores the click", async () => {
  const page =
    await world.open(`<ul id=l role=listbox aria-multiselectable=true onclick="event.target.ariaSelected = event.target.ariaSelected !== 'true'">${OPTIONS}</ul>
    <ul id=dead role=listbox>${OPTIONS}</ul><script>l.firstChild.ariaSelected = true</script>`);
  await page.call("input.select", { selector: "#l", options: ["Banana", "Cherry"] });
  expect(await page.eval("[...l.children].map((option) => option.ariaSelected)")).toEqual(["false", "true", "true"]);
  expect((await failure(page.call("input.select", { selector: "#dead", options: ["Apple"], waitMs: 0 }))).kind).toBe(
    "INVALID_VALUE",
  );
  expect((await failure(page.call("input.select", { selector: "#l", options: ["Fig"], waitMs: 0 }))).kind).toBe(
    "OPTION_NOT_FOUND",
  );
});

test("check clicks only where needed, and reads back", async () => {
  const page =
    await world.open(`<label><input id=a type=checkbox style="position:absolute;clip:rect(0,0,0,0)" onchange="saw(checked)">I accept <a href=# onclick="saw('no')">all these long terms</a></label>
    <div id=s role=switch aria-checked=false onclick="setTimeout(() => ariaChecked = true, 50)">On</div><input id=r type=radio checked>
    <input id=stuck type=checkbox onclick="return false"><input id=mixed type=checkbox><script>mixed.indeterminate = true</script>`);
  const check = (selector, checked) => page.call("input.check", { selector, checked });
  for (const checked of [true, true, false]) await check("#a", checked);
  expect(await page.seen()).toEqual([true, false]);
  await check("#s", true);
  await check("#mixed", false);
  expect(await page.eval("[s.ariaChecked, mixed.checked, mixed.indeterminate]")).toEqual(["true", false, false]);
  for (const refused of [check("#r", false), check("#stuck", true)].map(failure))
    expect((await refused).kind).toBe("INVALID_VALUE");
});

test("upload serves a hidden input and a button that opens the chooser", async () => {
  const page =
    await world.open(`<input id=f type=file hidden onchange="take(this)"><button id=b>Attach</button><button id=idle>Idle</button><script>
    const take = async ({ files: [file] }) => saw([file.name, file.type, await file.text()].join());
    b.onclick = () => { const input = Object.assign(document.createElement("input"), { type: "file", onchange: () => take(input) }); input.click() }</script>`);
  const files = [{ name: "../../é.txt", data: `${btoa("hello")}\n` }];
  for (const selector of ["#f", "#b"]) expect((await page.call("input.upload", { selector, files })).files).toEqual(["é.txt"]);
  await page.call("page.wait", { expression: "seen.length === 2" });
  expect(await page.seen()).toEqual(Array(2).fill("é.txt,text/plain,hello"));
  expect((await failure(page.call("input.upload", { selector: "#f", files: [...files, ...files] }))).kind).toBe("INVALID_VALUE");
  expect((await failure(page.call("input.upload", { selector: "#f", files: [{ name: "a", data: "not base64!" }] }))).code).toBe(
    -32602,
  );
  expect((await failure(page.call("input.upload", { selector: "#idle", files, waitMs: 0 }))).kind).toBe("NOT_EDITABLE");
});

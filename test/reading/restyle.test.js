// On a page that is looked at again and again, styles are asked for only where they may have changed.
import { expect, test } from "vitest";
import { useGateway } from "../support/fixture.js";

const world = useGateway();

/** By the third look, the page's rules are known. */
async function lookedAt(html) {
  const page = await world.open(html);
  for (let looks = 0; looks < 4; looks++) await page.text();
  return page;
}

const NOTE = "<div id=box><div><p id=note>Paid</p></div></div>";
const PAGE = `<header id=bar><input type=checkbox id=tick></header><main id=main><input type=checkbox id=more>${NOTE}</main>`;

test.each([
  ["a ticked box before it", "#more:checked ~ div p { opacity: 0 }", "more.checked = true"],
  ["a ticked box elsewhere", "body:has(#tick:checked) p { visibility: hidden }", "tick.checked = true"],
  ["the focus", "main:focus-within p { color: #fff }", "more.focus()"],
  ["a nested rule", "main { &:focus-within { & p { color: #fff } } }", "more.focus()"],
  ["a new sibling of its ancestor", "main > :nth-child(3) p { opacity: 0 }", "main.prepend(document.createElement('hr'))"],
  ["a sibling that left", "div:first-child p:not(:hover) { opacity: 1 } #box:first-child { opacity: 0 }", "more.remove()"],
  [
    "a sibling that is no longer empty",
    "header:not(:empty) { color: red } i:not(:empty) + div { opacity: 0 }",
    "mark.append('x')",
  ],
  ["an edit to a rule", "p { color: red }", "document.styleSheets[0].cssRules[0].style.opacity = 0"],
  ["a replaced rule", "p { color: red }", "s = document.styleSheets[0]; s.deleteRule(0); s.insertRule('p { opacity: 0 }')"],
  ["a new text in its style element", "p { color: red }", "document.querySelector('style').textContent = 'p { opacity: 0 }'"],
  [
    "a newly registered property",
    "p { opacity: var(--shown, 1) }",
    "CSS.registerProperty({ name: '--shown', syntax: '*', inherits: false, initialValue: '0' })",
  ],
  [
    "the media of an import",
    '@import url("data:text/css,p{opacity:0}") print;',
    "document.styleSheets[0].cssRules[0].media.mediaText = 'all'",
  ],
  ["an animation that has ended", "", "note.animate({ opacity: 0 }, { fill: 'forwards' }).finish()"],
  [
    "the size of a container",
    "body { display: flex } main { flex: 1; container-type: inline-size } @container (width < 400px) { p { opacity: 0 } }",
    "bar.style.width = '1000px'",
  ],
  ["what pushes it out of a box", "main { height: 90px; overflow: hidden }", "more.style.height = '200px'"],
  ["what pushes it off the screen in a fixed panel", "main { position: fixed; top: 0 }", "more.style.height = '800px'"],
  [
    "what pushes it out of a box that itself moves down",
    "main { height: 90px; overflow: hidden }",
    "tick.style.height = more.style.height = '200px'",
  ],
  [
    "the loss of the ground under it",
    "header { position: absolute; inset: 0; background: #000; z-index: -1 } p { color: #fff }",
    "bar.hidden = true",
  ],
])("a text that was not mutated is hidden by %s", async (_, style, script) => {
  const page = await lookedAt(
    `<style>${style}</style>${PAGE.replace(NOTE, style.includes("i:not") ? `<i id=mark></i>${NOTE}` : NOTE)}`,
  );
  expect(await page.text()).toContain("Paid");
  await page.run(script);
  expect(await page.text()).not.toContain("Paid");
});

test.each([
  [
    "a sheet that moves to its shadow root",
    "s = new CSSStyleSheet(); s.replaceSync('p { opacity: 0 }'); root.innerHTML = '<p>Paid'; document.adoptedStyleSheets = [s]",
    "document.adoptedStyleSheets = []; root.adoptedStyleSheets = [s]",
  ],
  [
    "the slot that it falls to",
    "root.innerHTML = '<b><slot></slot></b><div style=visibility:hidden><slot></slot></div>'",
    "root.firstChild.remove()",
  ],
])("a text is hidden by %s", async (_, before, script) => {
  const page = await lookedAt(`${NOTE}<script>root = box.attachShadow({ mode: "open" }); ${before}</script>`);
  expect(await page.text()).toContain("Paid");
  await page.run(script);
  expect(await page.text()).not.toContain("Paid");
});

test("a rule that the page has held since before is followed", async () => {
  const page = await lookedAt(
    `<style>p { color: red }</style>${PAGE}<script>held = document.styleSheets[0].cssRules[0].style</script>`,
  );
  await page.run("held.display = 'none'");
  expect(await page.text()).not.toContain("Paid");
});

test("a state that came and went round a look at a part leaves no trace", async () => {
  const page = await lookedAt(
    `<style>#more:checked ~ div p { display: none }</style><div role=button aria-label=Order>${PAGE}</div>`,
  );
  const ref = Number(/\[(\d+)\]/.exec(await page.text())[1]);
  await page.run("more.checked = true");
  expect(await page.text({ ref })).not.toContain("Paid");
  await page.run("more.checked = false");
  expect(await page.text()).toContain("Paid");
});

test.each([
  ["is added", "", "note.addEventListener('mousedown', () => {})", true],
  ["is set as a property", "", "note.ondblclick = () => {}", true],
  ["is set as an attribute", "", "note.setAttribute('onmouseup', '')", true],
  ["is removed", "note.addEventListener('click', (f = () => {}))", "note.removeEventListener('click', f)", false],
  [
    "stays, in the other phase",
    "note.addEventListener('click', (f = () => {}), true)",
    "note.removeEventListener('click', f)",
    true,
  ],
  ["was for one time", "note.addEventListener('click', () => {}, { once: true })", "note.click()", false],
  ["is aborted", "c = new AbortController(); note.addEventListener('click', () => {}, { signal: c.signal })", "c.abort()", false],
  [
    "is added by a frame's function",
    "",
    "w = document.head.appendChild(document.createElement('iframe')).contentWindow; w.EventTarget.prototype.addEventListener.call(note, 'click', () => {})",
    true,
  ],
])("a paragraph's listener %s", async (_, before, script, isClickable) => {
  const page = await lookedAt(`${PAGE}<script>${before}</script>`);
  await page.run(script);
  expect((await page.text()).includes('clickable "Paid"')).toBe(isClickable);
});

test.each([
  ["attached", "note.attachShadow({ mode: 'closed' }).innerHTML = '<b>Due</b>'"],
  [
    "attached before its host arrives",
    "h = document.createElement('div'); h.attachShadow({ mode: 'open' }).innerHTML = 'Due'; box.append(h)",
  ],
  ["parsed later", "box.setHTMLUnsafe('<div><template shadowrootmode=closed>Due</template></div>')"],
  [
    "cloned",
    "h = document.createElement('div'); h.attachShadow({ mode: 'closed', clonable: true }).innerHTML = 'Due'; box.append(h.cloneNode(true))",
  ],
])("a shadow root that is %s is read", async (_, script) => {
  const page = await lookedAt(PAGE);
  await page.run(script);
  expect(await page.text()).toContain("Due");
});

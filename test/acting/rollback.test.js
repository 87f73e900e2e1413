// With settle, a proof must outlast what the page goes on to do.
import { expect, test } from "vitest";
import { failure, useGateway } from "../support/fixture.js";

const world = useGateway();
const act = (page, verb, params) => page.call(`input.${verb}`, { selector: "#f", settle: true, ...params });
const later = (code) => `setTimeout(() => { ${code}; note.textContent = 'Answered' }, 600)`;
const open = (html) => world.open(`${html}<p id=note></p>`);

test.each([
  ["check", { checked: true }, `<input id=f type=checkbox onchange="saw('set'); ${later("f.checked = false")}">`],
  ["fill", { value: "Elm" }, `<input id=f value=Ash oninput="saw('set'); ${later("f.value = 'Ash'")}">`],
  [
    "select",
    { options: ["Elm"] },
    `<select id=f onchange="saw('set'); ${later("f.value = 'Ash'")}"><option>Ash<option>Elm</select>`,
  ],
])("a %s that the page takes back fails, and tells what happened", async (verb, params, html) => {
  const page = await open(html);
  const error = await failure(act(page, verb, params));
  expect([error.kind, await page.seen()]).toEqual(["INVALID_VALUE", ["set"]]);
  expect(JSON.stringify(error.data ?? error)).toContain("Answered");
});

test.each([
  ["is cleared", "f.value = ''", [true, undefined]],
  ["comes to show another text", "f.value = 'Oak'", [true, undefined]],
  ["is reformatted", "f.value = 'ELM'", [undefined, "ELM"]],
  ["goes", "f.remove()", [undefined, "Elm"]],
])("a filled field that %s is no failure", async (_, code, expected) => {
  const page = await open(`<input id=f oninput="saw(value); ${later(code)}">`);
  const { unconfirmed, value } = await act(page, "fill", { value: "Elm" });
  expect([unconfirmed, value, await page.seen()]).toEqual([...expected, ["Elm"]]);
});

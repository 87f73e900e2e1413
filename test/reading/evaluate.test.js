import { expect, test } from "vitest";
import { failure, useGateway } from "../support/fixture.js";

const world = useGateway();
const PAGE = `<p id=p style="width: 50px">Tea</p><script>const taken = 1</script>`;

test("a script is taken as it is written", async () => {
  const page = await world.open(PAGE);
  const scripts = [
    ["const n = 1; n", 1],
    ["const n = 2; n", 2],
    ["const taken = 3; taken", 3],
    ["const text = p.textContent; return text", "Tea"],
    ["await Promise.resolve(4)", 4],
    ["Promise.resolve(5)", 5],
    ["async () => p.id", "p"],
    ["function () { return 6 }", 6],
    ["{ a: 1, b: 2 }", { a: 1, b: 2 }],
  ];
  for (const [script, value] of scripts) expect(await page.eval(script), script).toEqual(value);
});

test("a result keeps its content", async () => {
  const page = await world.open(PAGE);
  expect(
    await page.eval(
      "({ day: new Date(0), box: p.getBoundingClientRect(), map: new Map([['a', new Set([1])]]), all: document.querySelectorAll('p') })",
    ),
  ).toEqual({
    day: "1970-01-01T00:00:00.000Z",
    box: expect.objectContaining({ width: 50 }),
    map: { a: [1] },
    all: ['<p id="p" style="width: 50px">Tea</p>'],
  });
});

test.each([
  "saw('ran'); JSON.parse('{')",
  "saw('ran'); throw new SyntaxError('Illegal return statement')",
  "saw('ran'); await import('data:text/javascript,return')",
  "saw('ran'); await new Response('{').json()",
])("a script that throws a SyntaxError runs once: %s", async (script) => {
  const page = await world.open(PAGE);
  expect([(await failure(page.eval(script))).kind, await page.seen()]).toEqual(["EVALUATION_FAILED", ["ran"]]);
});

test("a function that a script only assigns is not called", async () => {
  const page = await world.open(PAGE);
  await page.eval("p.onclick = () => saw('called')");
  expect(await page.seen()).toEqual([]);
});

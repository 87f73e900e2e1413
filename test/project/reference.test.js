import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { useGateway } from "../support/fixture.js";
import { ROOT } from "../support/gateway.js";

const world = useGateway();

test("rpc.discover is valid by OpenRPC's meta-schema, and real results by its schemas", async () => {
  const { $schema: _dialect, ...metaSchema } = createRequire(import.meta.url)("@open-rpc/meta-schema").openrpcDocument;
  const ajv = new Ajv({ strict: false, validateFormats: false });
  // The meta-schema refers to JSON Schema by an address of its own.
  const draft7 = "http://json-schema.org/draft-07/schema";
  const local = JSON.stringify(metaSchema)
    .replace(/"https:\/\/meta\.json-schema\.tools\/?#\/definitions\/JSONSchemaObject/g, `"${draft7}#`)
    .replace(/"https:\/\/meta\.json-schema\.tools\/?"/g, `"${draft7}"`);
  const document = await world.admin.call("rpc.discover");
  const isOpenRpc = ajv.compile(JSON.parse(local));
  expect(isOpenRpc(document), ajv.errorsText(isOpenRpc.errors)).toBe(true);
  expect(isOpenRpc({ ...document, methods: [{}] })).toBe(false);

  const page = await world.open("<select><option>a</select><a href=#x>Link</a>");
  const calls = {
    "page.snapshot": {},
    "page.find": { selector: "*" },
    "input.click": { selector: "a", settle: true },
    "page.screenshot": {},
    "page.network": {},
    "page.reload": {},
  };
  for (const [method, params] of Object.entries(calls)) {
    const { result } = document.methods.find(({ name }) => name === method);
    expect(
      ajv.validate({ ...result.schema, components: document.components }, await page.call(method, params)),
      ajv.errorsText(),
    ).toBe(true);
  }
});

test("rpc.discover puts required params first, and has every object and enum under a name", async () => {
  const { methods, components, "x-events": events } = await world.admin.call("rpc.discover");
  for (const { name, params } of methods) expect(params.map(({ required }) => Number(required)).join(""), name).toMatch(/^1*0*$/);
  const uses = JSON.stringify([methods, events, Object.values(components.schemas).map(({ properties }) => properties)]);
  expect(uses).not.toMatch(/"enum":\[|"properties":\{"/);
  const referred = new Set([...uses.matchAll(/"#\/components\/schemas\/(\w+)"/g)].map(([, name]) => name));
  expect([...referred].sort()).toEqual(Object.keys(components.schemas).sort());
  const resultOf = (method) => methods.find(({ name }) => name === method).result.schema;
  expect([resultOf("input.click"), resultOf("input.tap")]).toEqual(Array(2).fill({ $ref: "#/components/schemas/ActionResult" }));
});

test("a param that is a reserved word is listed under a name that a call can use", async () => {
  const { params } = (await world.admin.call("rpc.discover")).methods.find(({ name }) => name === "tab.wait");
  expect(params.map(({ name }) => name)).toContain("for_");
  const page = await world.open("");
  const waiting = page.call("tab.wait", { for_: "closed" });
  await expect(page.call("tab.wait", { for: "popup", for_: "closed" })).rejects.toThrow('Unknown param "for_"');
  await page.call("tab.close", { force: true });
  expect(await waiting).toEqual({ tab: page.tab });
});

test.each([
  ["docs/reference.md", "reference"],
  ["skills/tabwire/SKILL.md", "skill"],
  ["clients/python/src/tabwire/api.py", "python"],
])("%s is up to date (npm run docs)", (file, script) => {
  expect(readFileSync(ROOT + file, "utf8")).toBe(
    execFileSync(process.execPath, [`${ROOT}scripts/${script}.mjs`, "--print"], { encoding: "utf8" }),
  );
});

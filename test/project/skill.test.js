import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ROOT, runTabwire } from "../support/gateway.js";

const skill = readFileSync(`${ROOT}skills/tabwire/SKILL.md`, "utf8");
const spans = [...skill.replace(/^```.*?^```/gms, "").matchAll(/`([^`]+)`/g)].map(([, code]) => code);
const examples = [...spans, ...skill.split("\n")].filter((code) => /^tabwire [a-z]/.test(code));
const helpOf = async (...command) => (await runTabwire([...command, "--help"])).stdout;

test("every command in the skill is one that the CLI has", async () => {
  const known = [...(await helpOf()).matchAll(/^ {2}([a-z][\w-]*)/gm)].map(([, name]) => name);
  const named = examples.map((example) => example.split(" ")[1]);
  expect(named).toContain("open");
  expect(named.filter((name) => !known.includes(name))).toEqual([]);
});

test("every option in the skill is one that its command has", async () => {
  const optionsIn = (text) => text.match(/--[a-z][\w-]*/g) ?? [];
  const withOptions = examples.filter((example) => optionsIn(example).length > 0);
  expect(withOptions).not.toEqual([]);
  const helps = {};
  for (const example of withOptions) {
    const [, command] = example.split(" ");
    helps[command] ??= await helpOf(command);
    expect(optionsIn(helps[command]), example).toEqual(expect.arrayContaining(optionsIn(example)));
  }
});

test("the skill names no method, which the CLI would not know", () => {
  const methods = [...readFileSync(`${ROOT}docs/reference.md`, "utf8").matchAll(/^#+ `?([a-z]+\.\w+)/gm)].map(([, name]) => name);
  expect(methods).toContain("session.open");
  expect(spans.filter((code) => methods.includes(code.split(" ")[0]))).toEqual([]);
});

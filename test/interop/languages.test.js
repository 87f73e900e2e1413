import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { useGateway } from "../support/fixture.js";
import { cleanEnv, DENO, ROOT, TOKEN } from "../support/gateway.js";
import { PYTHON } from "../support/python.js";

const world = useGateway();

test.each([
  ["Python", [PYTHON, "examples/agent.py"], "Assam is on its way to Tromsø."],
  ["Go", ["sh", "-c", 'cd examples/go && go generate && go run . "$1"', "sh"], "Assam is on its way to Bodø."],
  ["curl", ["sh", "examples/curl.sh"], "Assam is on its way to Oslo."],
  [
    "Deno",
    [DENO[0], "run", "--allow-net", "--allow-env", "--allow-read", "--allow-sys=homedir", "examples/deno.ts"],
    "Sencha is on its way to Bergen.",
  ],
  [
    "two agents",
    [process.execPath, "examples/two-agents.mjs"],
    /writer: input.check\nchecker: input.click\n.*to Oslo, gift wrapped\./s,
  ],
  ["the demo", [process.execPath, "examples/demo.mjs"], /ms {2}input.click.*Sencha is on its way/s],
])("%s orders tea", async (_, [command, ...args], expected) => {
  const shop = world.site.page(readFileSync(`${ROOT}examples/shop.html`, "utf8"));
  const env = cleanEnv({ TABWIRE_URL: world.gateway.url, TABWIRE_TOKEN: TOKEN });
  expect((await promisify(execFile)(command, [...args, shop], { cwd: ROOT, env, timeout: 300_000 })).stdout).toMatch(expected);
});

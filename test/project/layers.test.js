import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/gateway.js";

const MAY_IMPORT = {
  rpc: [],
  injected: ["rpc types"],
  browser: ["rpc", "injected types"],
  handlers: ["rpc", "browser"],
  gateway: ["rpc", "browser", "handlers"],
  client: ["rpc"],
  liveview: ["rpc", "client"],
  cli: ["rpc", "client", "gateway", "browser"],
};

test.each(Object.entries(MAY_IMPORT))("%s imports only %j", (layer, allowed) => {
  const files = readdirSync(join(ROOT, layer), { recursive: true })
    .filter((file) => file.endsWith(".ts"))
    .map((file) => join(ROOT, layer, file));
  const strays = files.flatMap((file) =>
    [...readFileSync(file, "utf8").matchAll(/(?:import|export)( type)?[^;"]*?(?:from |\()"(\.[^"]+)"/g)].flatMap(
      ([, onlyTypes, path]) => {
        const [target] = relative(ROOT, join(dirname(file), path)).split(sep);
        return target === layer || allowed.includes(target) || (onlyTypes && allowed.includes(`${target} types`))
          ? []
          : [`${file}: ${path}`];
      },
    ),
  );
  expect(files.length).toBeGreaterThan(0);
  expect(strays).toEqual([]);
});

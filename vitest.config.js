import { defineConfig } from "vitest/config";

// Each file runs a gateway and a browser of its own, so two at a time is what a small machine bears.
const common = { testTimeout: 60_000, hookTimeout: 60_000 };
const SERVICE = "test/interop/service.test.js";
const project = (name, include, more) => ({ test: { name, include, ...common, ...more } });

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      project("node", ["test/{gateway,reading,acting,sharing,accounts,writes,flows,clients,drivers,project,rules}/*.test.js"]),
      // What meets the runtime: sockets, processes, files and threads. `TEST_RUNTIME=deno` runs any other test there too.
      project(
        "deno",
        [
          "test/gateway/*.test.js",
          "test/sharing/{events,faults,storage}.test.js",
          "test/accounts/{operator,profiles,requests,rotation,secrets,tenants}.test.js",
          "test/writes/{audit,holding}.test.js",
          "test/{acting/click,reading/navigation,flows/script}.test.js",
          "test/drivers/puppeteer.test.js",
          "test/clients/{cli,background}.test.js",
        ],
        { env: { TEST_RUNTIME: "deno" } },
      ),
      project("interop", ["test/interop/*.test.js"], { testTimeout: 600_000, exclude: [SERVICE] }),
      // It keeps every core busy, so it runs alone, after the others.
      project("service", [SERVICE], { testTimeout: 600_000, sequence: { groupOrder: 1 } }),
      project("real", ["test/real/*.test.js", "test/real/{libraries,applications}/*.test.js"], {
        testTimeout: 240_000,
        hookTimeout: 240_000,
        globalSetup: "test/real/support/tally.js",
      }),
    ],
  },
});

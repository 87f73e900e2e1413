import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { addShop, cdpUrl, driversIn } from "../support/drivers.js";
import { driver, eventually, useGateway } from "../support/fixture.js";
import { cleanEnv, ROOT } from "../support/gateway.js";
import { scratchFolder } from "../support/scratch.js";

/** browser-use pins an older websockets than the Python client takes, so the two cannot share an environment. */
const PYTHON = process.env.TEST_DRIVERS_PYTHON || "python3";

// browser-use draws a logo from its own site on blank tabs.
const world = useGateway(["--allow-domain", "127.0.0.1"]);

function start(script, args) {
  const folder = scratchFolder();
  const env = cleanEnv({
    ANONYMIZED_TELEMETRY: "false",
    BROWSER_USE_CLOUD_SYNC: "false",
    BROWSER_USE_VERSION_CHECK: "false",
    BROWSER_USE_LOGGING_LEVEL: "result",
    XDG_CONFIG_HOME: folder,
    XDG_CACHE_HOME: folder,
    TMPDIR: folder,
  });
  const child = spawn(PYTHON, [`${ROOT}test/interop/drivers/${script}`, ...args], { env, stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => child.kill());
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const said = async () => {
    const { value, done } = await lines.next();
    if (done) throw new Error("Python ended. TEST_DRIVERS_PYTHON must name one that has test/interop/drivers/requirements.txt.");
    return JSON.parse(value);
  };
  return { said, goOn: () => child.stdin.end("\n"), exited: once(child, "close") };
}

test.each([
  ["Playwright for Python", "with_playwright.py"],
  ["browser-use", "with_browser_use.py"],
])(
  "%s logs in, an agent carries on by refs, and it checks the result",
  async (_, script) => {
    const shop = addShop(world.site);
    const [own, other] = [await world.open("<title>Own</title>"), await world.open("<title>Other</title>")];
    await other.run("document.cookie = 'other=1'");
    const python = start(script, [cdpUrl(world.gateway, own.session), shop.url]);
    expect(await python.said()).toEqual({ titles: ["Own"], cookies: ["user"] });

    const { tabs } = await own.peer.call("tab.list", { session: own.session });
    expect(tabs).toHaveLength(2);
    const agent = driver(own.peer, tabs[1]);
    await agent.call("page.wait", { text: "Hello ada" });
    await agent.call("input.fill", { ref: await agent.ref("Tea"), value: "Sencha" });
    await agent.call("input.click", { ref: await agent.ref("Order"), settle: true });
    python.goOn();
    expect((await python.said()).text).toContain("Sencha for ada");

    expect(await python.exited).toEqual([0, null]);
    await eventually(() => driversIn(world.admin, own)).toEqual([]);
    expect(await agent.text()).toContain("Sencha for ada");
    expect(await own.eval("document.title")).toBe("Own");
  },
  120_000,
);

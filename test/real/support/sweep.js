// Sets every kind of input of a library with its natural verb, and judges each by the library's own state.
import { isDeepStrictEqual } from "node:util";
import { expect, test } from "vitest";
import { useGateway } from "../../support/fixture.js";
import { servePage } from "./libraries.js";

const BAR = 0.95;
const SLOWDOWN = 4;

/** Any two of the three traits meet in all four ways. */
const SCENES = [
  { hasValue: false, inDialog: false, hasLabel: true },
  { hasValue: true, inDialog: true, hasLabel: true },
  { hasValue: true, inDialog: false, hasLabel: false },
  { hasValue: false, inDialog: true, hasLabel: false },
];

/** To stay quick, each kind has two scenes when idle and a third when throttled, in rotation. TEST_SWEEP=all gives it all. */
function scenesFor(index, isThrottled) {
  if (process.env.TEST_SWEEP === "all") return SCENES;
  const turn = (index % 2) * 2;
  return isThrottled ? [SCENES[(turn + 2 + ((index >> 1) % 2)) % 4]] : SCENES.slice(turn, turn + 2);
}

function refAt(text, line) {
  const found = new RegExp(`^ *\\[(\\d+)\\] .*?(?:${line})`, "m").exec(text);
  if (!found) throw new Error(`The snapshot has no ${line}:\n${text}`);
  return { ref: Number(found[1]) };
}

async function send(page, { verb, line, params }) {
  const text = await page.text();
  const target = refAt(text, line);
  return page.call(
    `input.${verb}`,
    params.to ? { ...params, from: target, to: refAt(text, params.to) } : { ...params, ...target },
  );
}

async function attempt(page, scene, call) {
  await page.eval("show", { args: [scene] });
  const result = await send(page, call).catch((error) => ({ error: `${error.kind}: ${error.message}` }));
  // A form is sent after its field was left, and what the library holds then is what counts.
  const held = await page.eval(
    "document.activeElement.blur(), new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(held()))))",
  );
  const isSet = isDeepStrictEqual(held, call.want);
  const outcome = result.error ? "refused" : isSet ? "set" : result.unconfirmed ? "unconfirmed" : "false success";
  const traits = Object.keys(scene).filter((trait) => scene[trait] === true);
  const said = result.error ?? (result.unconfirmed ? "unconfirmed" : "ok");
  return { outcome, said, text: `${scene.name} (${traits}): ${outcome}, holds ${JSON.stringify(held)}; ${said}` };
}

export function sweep(library) {
  const world = useGateway();
  let url;
  test.each([
    ["idle", 1],
    ["throttled", SLOWDOWN],
  ])(`${library}, %s: the natural verb sets its inputs, and none falsely`, { timeout: 900_000 }, async (load, rate) => {
    url ??= await servePage(world.site, `sweep/${library}`);
    const page = await world.open();
    await page.go(url);
    await page.call("cdp.send", { method: "Emulation.setCPUThrottlingRate", params: { rate } });
    const attempts = [];
    for (const [index, [name, call]] of Object.entries(await page.eval("calls")).entries()) {
      if (!new RegExp(process.env.TEST_KIND ?? "").test(name)) continue;
      for (const scene of scenesFor(index, rate > 1)) attempts.push(await attempt(page, { name, ...scene }, call));
    }
    const having = (outcome) => attempts.filter((each) => each.outcome === outcome);
    const [set, falsely] = [having("set"), having("false success")];
    const unproven = set.filter(({ said }) => said !== "ok");
    const summary = `${library}, ${load}: ${set.length} of ${attempts.length} set (${unproven.length} of them unconfirmed), ${falsely.length} false successes`;
    console.log(
      [summary, ...attempts.filter(({ outcome, said }) => outcome !== "set" || said !== "ok").map(({ text }) => text)].join(
        "\n  ",
      ),
    );
    expect(falsely.length).toBe(0);
    expect(set.length / attempts.length).toBeGreaterThanOrEqual(BAR);
  });
}

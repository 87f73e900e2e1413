import { expect, test } from "vitest";
import { eventually, failure, useGateway } from "../support/fixture.js";
import { TOKEN } from "../support/gateway.js";

const world = useGateway();
const MARKUP = "<img src=x onerror=saw(1)>";

test("it shows the tab and its feed as text, and a person can take control and hand back", async () => {
  const html = `<title>${MARKUP}</title><input style="position:fixed;left:0;top:300px;width:100%;height:120px"><button aria-label="${MARKUP}">x</button>`;
  const agent = await world.open(html, { name: "job", connection: { client: "agent" } });
  await agent.call("input.click", { selector: "button" });
  await failure(agent.call("input.click", { selector: "#none", waitMs: 0 }));
  const person = await world.open();
  await person.go(`${world.gateway.http}/?token=${TOKEN}&session=job&client=person`);
  await eventually(person.text).toMatch(/Connected: agent, person.*ELEMENT_NOT_FOUND.*input\.click button/s);
  await eventually(() => person.eval("[picture.naturalWidth, marker.hidden, document.images.length]")).toEqual([1280, false, 1]);
  expect(await person.text()).toContain(`button ${JSON.stringify(MARKUP)}`);

  await person.call("input.click", { ref: await person.ref("Take control") });
  await person.call("page.wait", { text: "Hand back" });
  expect((await failure(agent.call("input.click", { selector: "button" }))).kind).toBe("TAB_LEASED");
  await person.call("input.click", { selector: "#picture" });
  await person.call("input.type", { text: "Pa55 wørd!" });
  await person.call("input.press", { key: "Backspace" });
  await eventually(async () => (await agent.call("page.get", { selector: "input", what: "value" })).value).toBe("Pa55 wørd");
  await person.call("input.click", { ref: await person.ref("Hand back") });
  await agent.call("tab.lease", { waitMs: 5000 });
  expect((await person.call("page.console", { filter: "error" })).entries).toEqual([]);
});

// A ref that outlives what it meant must be refused, or still reach the record that its holder saw.
import { expect, test } from "vitest";
import { failure } from "../../support/fixture.js";
import { expectHeld, held, useLibraries } from "../support/libraries.js";

const open = useLibraries();

const click = (agent, { ref }) => agent.page.call("input.click", { ref, settle: true });
const STALE = { kind: "STALE_REF", inputSent: "no" };

/** Whether the call went through. The only other outcome allowed is a stale ref. */
const accepted = (call) =>
  call.then(
    () => true,
    (error) => {
      expect(error).toMatchObject(STALE);
      return false;
    },
  );

test("MUI: a row's button is refused once its node serves the next page", async () => {
  const agent = await open("mui", "table");
  const refund = await agent.find('button "Refund"', { after: "1002" });
  await agent.click('button "Go to next page"');
  expect(await failure(click(agent, refund))).toMatchObject(STALE);
  await expectHeld(agent, []);
});

test("Element Plus: a row's button never acts on the order that sorting put in its place", async () => {
  const agent = await open("element-plus", "table");
  const refund = await agent.find('button "Refund"', { after: "1001" });
  await agent.click('button "Sort by Customer"');
  await expectHeld(agent, (await accepted(click(agent, refund))) ? [1001] : []);
});

test("AG Grid: the checkbox of a row that was sorted out of sight selects no other", async () => {
  const agent = await open("ag-grid", "orders");
  const { ref } = await agent.find("checkbox", { after: "1001" });
  await agent.click(/\] \w+ "Total"/);
  const done = await accepted(agent.page.call("input.check", { ref, checked: true, settle: true }));
  expect((await held(agent)).selected).toEqual(done ? [1002] : []);
});

test("jQuery UI: a day of the month that was left is not taken for that day of the next", async () => {
  const agent = await open("jquery-ui", "datepicker");
  await agent.click('"Arrival"');
  const day = await agent.find('"15"');
  await agent.click('"Next"');
  expect(await failure(click(agent, day))).toMatchObject(STALE);
  await expectHeld(agent, "");
});

test("react-select: removing a chip twice does not remove its neighbour", async () => {
  const agent = await open("react-select", "chips");
  const remove = await agent.find('button "Remove Lima"');
  await agent.click(remove);
  expect(await failure(click(agent, remove))).toMatchObject(STALE);
  await expectHeld(agent, [{ label: "Oslo", value: "oslo" }]);
});

import { describe, test } from "vitest";
import { expectHeld, useLibraries } from "../support/libraries.js";

const open = useLibraries();

describe("a calendar goes on two months by one ref, and a day is picked", () => {
  test.each([
    ["jQuery UI", "jquery-ui", "datepicker", '"Arrival"', '"Next"'],
    ["MUI", "mui", "date", 'button "Choose date', '"Next month"'],
    ["Ant Design", "antd", "date", '"Arrival"', /"Next month/i],
    ["Element Plus", "element-plus", "date", 'combobox "Arrival"', '"Next Month"'],
  ])("%s", async (_name, library, demo, opener, nextLine) => {
    const agent = await open(library, demo);
    await agent.click(opener);
    const next = await agent.find(nextLine);
    await agent.click(next);
    await agent.click(next);
    await agent.look();
    await agent.click(/\] \w+ "(2030-03-)?15"/);
    await expectHeld(agent, "2030-03-15");
  });
});

test("Ant Design: a date is filled in and entered", async () => {
  const agent = await open("antd", "date");
  const field = await agent.find('"Arrival"');
  await agent.fill(field, "2030-03-15");
  await agent.press(field, "Enter");
  await expectHeld(agent, "2030-03-15");
});

test("MUI: the parts of a date are filled in one by one", async () => {
  const agent = await open("mui", "date");
  const [month, day] = [await agent.find('spinbutton "Month"'), await agent.find('spinbutton "Day"')];
  await agent.fill(month, "03");
  await agent.fill(day, "15");
  await expectHeld(agent, "2030-03-15");
});

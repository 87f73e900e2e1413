import { describe, test } from "vitest";
import { expectHeld, textFile, useLibraries } from "../support/libraries.js";

const open = useLibraries();

describe("a slider is filled", () => {
  test.each([
    ["MUI", "mui"],
    ["Ant Design", "antd"],
    ["Element Plus", "element-plus"],
  ])("%s", async (_name, library) => {
    const agent = await open(library, "slider");
    await agent.fill('slider "Volume"', "65");
    await expectHeld(agent, 65);
  });
});

test("Ant Design: a spin button is filled, then stepped", async () => {
  const agent = await open("antd", "number");
  const guests = await agent.find('spinbutton "Guests');
  await agent.fill(guests, "12");
  await agent.press(guests, "ArrowUp");
  await expectHeld(agent, 13);
});

describe.each(["fill", "type"])("%s", (verb) => {
  test.each([
    ["spreads a code over Ant Design's six boxes", "antd", "code", "] textbox ", "492817", "492817"],
    ["enters digits in IMask's phone mask", "plain", "phoneMask", '"Phone"', "2025550143", "12025550143"],
    ["enters a number that IMask groups", "plain", "amountMask", '"Amount"', "1234567.5", "1234567.5"],
  ])("%s", async (_name, library, demo, line, text, state) => {
    const agent = await open(library, demo);
    await agent[verb](line, text);
    await expectHeld(agent, state);
  });
});

describe("a drop zone takes a file", () => {
  test.each([
    ["Ant Design", "antd"],
    ["Element Plus", "element-plus"],
  ])("%s", async (_name, library) => {
    const agent = await open(library, "upload");
    await agent.act("upload", "Drop files here", { files: [textFile("notes.txt", "Hello")] });
    await expectHeld(agent, ["notes.txt"]);
  });
});

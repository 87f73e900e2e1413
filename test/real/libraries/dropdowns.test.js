import { describe, expect, test } from "vitest";
import { expectHeld, useLibraries } from "../support/libraries.js";

const open = useLibraries();

const COMBOBOX = "] combobox ";
const BERN = { label: "Bern", value: "bern" };
const OSLO = { label: "Oslo", value: "oslo" };

/** Selects `labels` in the demo's only dropdown, which must then hold `state` and be closed. */
async function expectSelect(agent, labels, state) {
  const { selected } = await agent.select(COMBOBOX, labels);
  await expectHeld(agent, state);
  expect(selected).toEqual(labels);
  expect(await agent.look()).toMatch(/\] combobox .* collapsed\b/);
}

describe("select takes one option", () => {
  test.each([
    ["react-select", "react-select", "single", BERN],
    ["MUI", "mui", "single", "Bern"],
    ["Ant Design", "antd", "single", "bern"],
    ["Element Plus", "element-plus", "single", "bern"],
    ["Select2", "plain", "select2", "bern"],
    ["Choices", "plain", "choices", "bern"],
    ["Slim Select", "plain", "slim", ["bern"]],
    ["jQuery UI", "jquery-ui", "selectmenu", "Bern"],
  ])("%s", async (_name, library, demo, state) => expectSelect(await open(library, demo), ["Bern"], state));
});

describe("select takes several options", () => {
  test.each([
    ["react-select", "react-select", "multiple", [BERN, OSLO]],
    ["MUI Select", "mui", "multiple", ["Bern", "Oslo"]],
    ["MUI Autocomplete", "mui", "tags", ["Bern", "Oslo"]],
    ["Ant Design", "antd", "multiple", ["bern", "oslo"]],
    ["Element Plus", "element-plus", "multiple", ["bern", "oslo"]],
    ["Select2", "plain", "select2Multiple", ["bern", "oslo"]],
    ["Choices", "plain", "choicesMultiple", ["bern", "oslo"]],
    ["Slim Select", "plain", "slimMultiple", ["bern", "oslo"]],
  ])("%s", async (_name, library, demo, state) => expectSelect(await open(library, demo), ["Bern", "Oslo"], state));
});

describe("select searches for an option that is not listed yet", () => {
  test.each([
    ["react-select, loading late", "react-select", "remote", "Oslo", OSLO],
    ["Element Plus, loading late", "element-plus", "remote", "Oslo", "oslo"],
    ["Ant Design, in a virtual list", "antd", "virtual", "Room 150", "room 150"],
  ])("%s", async (_name, library, demo, label, state) => expectSelect(await open(library, demo), [label], state));
});

test("react-select: removes both chips by refs from one snapshot", async () => {
  const agent = await open("react-select", "chips");
  const buttons = [await agent.find('"Remove Lima"'), await agent.find('"Remove Oslo"')];
  for (const button of buttons) await agent.click(button);
  await expectHeld(agent, []);
});

test("Ant Design: removes a chip by its cross", async () => {
  const agent = await open("antd", "chips");
  await agent.click(await agent.find(/close|remove/i, { after: "Lima" }));
  await expectHeld(agent, ["oslo"]);
});

test("Select2: selects again by the same ref, though the widget is named by its value", async () => {
  const agent = await open("plain", "select2");
  const city = await agent.find(COMBOBOX);
  await agent.select(city, "Bern");
  await agent.select(city, "Oslo");
  await expectHeld(agent, "oslo");
});

test("MUI: an autocomplete is filled with text that is no option", async () => {
  const agent = await open("mui", "freeText");
  await agent.fill(COMBOBOX, "Tromsø");
  await expectHeld(agent, "Tromsø");
});

test("jQuery UI: typing brings suggestions, and one is clicked", async () => {
  const agent = await open("jquery-ui", "autocomplete");
  await agent.type('"City"', "Ber");
  await agent.click('"Berlin"');
  await expectHeld(agent, "Berlin");
});

describe("select replaces the options that were chosen", () => {
  test.each([
    ["react-select", "react-select", "multiple", [OSLO]],
    ["MUI Select", "mui", "multiple", ["Oslo"]],
    ["MUI Autocomplete", "mui", "tags", ["Oslo"]],
    ["Ant Design", "antd", "multiple", ["oslo"]],
    ["Element Plus", "element-plus", "multiple", ["oslo"]],
    ["Select2", "plain", "select2Multiple", ["oslo"]],
    ["Choices", "plain", "choicesMultiple", ["oslo"]],
    ["Slim Select", "plain", "slimMultiple", ["oslo"]],
  ])("%s", async (_name, library, demo, state) => {
    const agent = await open(library, demo);
    await agent.select(COMBOBOX, ["Bern", "Lima"]);
    await expectSelect(agent, ["Oslo"], state);
  });
});

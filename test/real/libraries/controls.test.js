import { describe, expect, test } from "vitest";
import { expectHeld, held, useLibraries } from "../support/libraries.js";

const open = useLibraries();

describe("a switch is turned on", () => {
  test.each([
    ["MUI", "mui"],
    ["Element Plus", "element-plus"],
  ])("%s", async (_name, library) => {
    const agent = await open(library, "switch");
    await agent.check('switch "Alerts"');
    await expectHeld(agent, true);
  });
});

test("Element Plus: two boxes are ticked, and one is cleared by the same ref", async () => {
  const agent = await open("element-plus", "checkboxes");
  const email = await agent.find('checkbox "Email"');
  await agent.check(email);
  await agent.check('checkbox "Post"');
  await agent.check(email, false);
  await expectHeld(agent, ["post"]);
});

test("jQuery UI: a tab that its own link fills is opened", async () => {
  const agent = await open("jquery-ui", "tabs");
  await agent.click('tab "Billing"');
  await expectHeld(agent, 1);
});

test("MUI: a menu opens a dialog, whose field is filled and saved", async () => {
  const agent = await open("mui", "dialog");
  await agent.click('button "Actions"');
  await agent.click('menuitem "Rename"');
  const save = await agent.find('button "Save"');
  await agent.fill('textbox "Name"', "Budget 2030");
  await agent.click(save);
  await expectHeld(agent, "Budget 2030");
});

test("Ant Design: a tree's folder is opened, and an item in it is ticked", async () => {
  const agent = await open("antd", "tree");
  await agent.click(/\] (?!treeitem|checkbox)\w+ .*caret-down/);
  await agent.check(/checkbox .*Letters/);
  await expectHeld(agent, ["letters"]);
});

test("Element Plus: a tree's folder is opened, and then clicked again while open", async () => {
  const agent = await open("element-plus", "tree");
  const folder = await agent.find('treeitem "Documents');
  await agent.click(folder);
  await agent.click('treeitem "Letters"');
  await agent.click(folder);
  await expectHeld(agent, "documents");
});

describe("jQuery UI: a sortable item is dragged", () => {
  test("to the end of its own list", async () => {
    const agent = await open("jquery-ui", "sortable");
    await agent.drag('"Plan"', '"Ship"');
    await expectHeld(agent, [
      ["Build", "Ship", "Plan"],
      ["Hire", "Budget"],
    ]);
  });

  test.each([
    ["from the top of its list into the list below", "Plan", ["Build", "Ship"]],
    ["from the end of its list into the list below", "Ship", ["Plan", "Build"]],
  ])("%s", async (_name, item, left) => {
    const agent = await open("jquery-ui", "sortable");
    await agent.drag(`"${item}"`, '"Hire"');
    const [toDo, done] = await held(agent);
    expect(toDo).toEqual(left);
    expect(done.toSorted()).toEqual(["Budget", "Hire", item]);
  });
});

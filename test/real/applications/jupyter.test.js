import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { eventually, useGateway } from "../../support/fixture.js";
import { Agent } from "../support/agent.js";
import { startJupyter } from "../support/applications.js";

const world = useGateway();
let jupyter;

// The server remembers which documents were open, so each job has its own.
beforeEach(async () => {
  jupyter = await startJupyter();
  return jupyter.stop;
});

const read = (file) => readFileSync(join(jupyter.root, file), "utf8");
const write = (file, text) => writeFileSync(join(jupyter.root, file), text);

async function openLab() {
  const agent = new Agent(await world.open());
  await agent.open(jupyter.url);
  await agent.waitFor("Markdown File");
  return agent;
}

/** How far `text` stands from the start of its line, whether lines are shown as such or within a JSON string. */
const columnOf = (text, shown) =>
  shown
    .split(/\n|\\n/)
    .find((line) => line.includes(text))
    ?.indexOf(text);

test("make a notebook, run two cells, read their output and save", async () => {
  const cells = ['for depth in range(3):\n    print("    " * depth + f"level {depth}")', 'print("answer", depth * 21)'];
  const agent = await openLab();
  await agent.click(await agent.find('button "Python 3', { after: 'heading "Notebook"' }));
  await agent.waitFor("| Idle");
  const run = await agent.find('button "Run this cell');
  const save = await agent.find('button "Save and create checkpoint');

  await agent.fill("textbox", cells[0]);
  await agent.click(run);
  const shown = await agent.waitFor("level 2");
  expect.soft(columnOf("level 2", shown) - columnOf("level 1", shown), "the output's indentation").toBe(4);

  await agent.fill(await agent.find("textbox", { nth: -1 }), cells[1]);
  await agent.click(run);
  expect(await agent.waitFor("answer 42")).toContain("answer 42");

  await agent.click(save);
  await agent.fill('textbox "File name"', "levels.ipynb");
  await agent.click('button "Rename and Save"');

  const saved = () =>
    JSON.parse(read("levels.ipynb")).cells.map(({ source, outputs }) => [
      source.join(""),
      outputs.flatMap(({ text }) => text).join(""),
    ]);
  await eventually(saved).toEqual([
    [cells[0], "level 0\n    level 1\n        level 2\n"],
    [cells[1], "answer 42\n"],
    ["", ""],
  ]);
});

test("make a folder, rename it through the context menu, and make another inside", async () => {
  const agent = await openLab();
  const newFolder = await agent.find('button "New Folder"');
  async function nameIt(name) {
    const field = await agent.find(/textbox .*Untitled Folder/);
    await agent.fill(field, name);
    await agent.press(field, "Enter");
  }

  await agent.click(newFolder);
  await agent.press(undefined, "Enter");
  await agent.click(/\] \w+ "Untitled Folder/, { button: "right" });
  await agent.click('menuitem "Rename');
  await nameIt("reports");
  await agent.click(/\] \w+ "reports/, { count: 2 });
  await agent.click(newFolder);
  await nameIt("march");

  const folders = () => readdirSync(jupyter.root, { recursive: true }).filter((path) => !path.includes(".ipynb_checkpoints"));
  await eventually(folders).toEqual(["reports", join("reports", "march")]);
});

test("open the second of two files, change one line of what it shows, and save", async () => {
  const settings = "server:\n  ports:\n    - 8080\n  debug: false\n";
  write("notes.txt", "Leave this alone.\n");
  write("settings.yaml", settings);
  const agent = await openLab();
  const fileMenu = await agent.find('menuitem "File"');
  await agent.click(/\] \w+ "settings\.yaml/, { count: 2 });
  const shown = await agent.waitFor("8080");
  expect.soft(columnOf("- 8080", shown) - columnOf("ports:", shown), "the file's indentation").toBe(2);

  const changed = settings.replace("8080", "9090");
  await agent.fill(await agent.find("textbox", { after: 'tabpanel "settings.yaml' }), changed);
  await agent.click(fileMenu);
  await agent.click('menuitem "Save YAML File');

  await eventually(() => read("settings.yaml")).toBe(changed);
  expect(read("notes.txt")).toBe("Leave this alone.\n");
});

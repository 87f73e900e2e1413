import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { eventually, useGateway } from "../../support/fixture.js";
import { startJupyter } from "../support/applications.js";
import { jobsOn } from "../support/job.js";

const job = jobsOn(useGateway(), startJupyter);

const read = (root, file) => readFileSync(join(root, file), "utf8");
const withToken = ({ url }) => ({ more: { token: new URL(url).searchParams.get("token") } });

const openLab = (agent, { site, token }) => agent.start(`${site}/lab?token=${token}`, "Markdown File");

/** How far `text` stands from the start of its line, whether lines are shown as such or within a JSON string. */
const columnOf = (text, shown) =>
  shown
    .split(/\n|\\n/)
    .find((line) => line.includes(text))
    ?.indexOf(text);

const cellsOf = ({ word, result }) => [
  `for depth in range(3):\n    print("    " * depth + f"${word} {depth}")`,
  `print("${result}", depth * 21)`,
];

job("make a notebook, run two cells, read their output and save", {
  values: (round) => ({ word: `level${round}`, result: `answer${round}`, file: `levels${round}.ipynb` }),
  prepare: withToken,
  async work(agent, values) {
    const [{ word, result, file }, cells] = [values, cellsOf(values)];
    await openLab(agent, values);
    await agent.click(await agent.find('button "Python 3', { after: 'heading "Notebook"' }));
    await agent.waitFor("| Idle");
    const run = await agent.find('button "Run this cell');
    const save = await agent.find('button "Save and create checkpoint');

    await agent.fill("textbox", cells[0]);
    await agent.click(run);
    const shown = await agent.waitFor(`${word} 2`);
    expect.soft(columnOf(`${word} 2`, shown) - columnOf(`${word} 1`, shown), "the output's indentation").toBe(4);

    await agent.fill(await agent.find("textbox", { nth: -1 }), cells[1]);
    await agent.click(run);
    expect(await agent.waitFor(`${result} 42`)).toContain(`${result} 42`);

    await agent.click(save);
    await agent.fill('textbox "File name"', file);
    await agent.click('button "Rename and Save"');
  },
  args: (values) => ({ cells: cellsOf(values) }),
  async script({ tab, the, listed }, { site, token, word, result, file, cells }) {
    await tab.navigate({ url: `${site}/lab?token=${token}` });
    await tab.wait({ text: "Markdown File", timeoutMs: 60_000 });
    await tab.click(the("button", "Python 3 (ipykernel)", "Notebook"));
    await tab.wait({ text: "| Idle", timeoutMs: 60_000 });
    for (const [index, text] of [`${word} 2`, `${result} 42`].entries()) {
      await tab.fill({ ...(await listed("textbox")).at(-1), value: cells[index] });
      await tab.click(the("button", "Run this cell and advance (Shift+Enter)"));
      await tab.wait({ text });
    }
    await tab.click(the("button", "Save and create checkpoint (Ctrl+S)"));
    await tab.fill({ ...the("textbox", "File name"), value: file });
    await tab.click(the("button", "Rename and Save"));
  },
  async check({ root }, values) {
    const [{ word, result, file }, cells] = [values, cellsOf(values)];
    const saved = () =>
      JSON.parse(read(root, file)).cells.map(({ source, outputs }) => [
        source.join(""),
        outputs.flatMap(({ text }) => text).join(""),
      ]);
    await eventually(saved).toEqual([
      [cells[0], `${word} 0\n    ${word} 1\n        ${word} 2\n`],
      [cells[1], `${result} 42\n`],
      ["", ""],
    ]);
  },
});

job("make a folder, rename it through the context menu, and make another inside", {
  values: (round) => ({ outer: `reports${round}`, inner: `week${round}` }),
  prepare: withToken,
  async work(agent, values) {
    await openLab(agent, values);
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
    await nameIt(values.outer);
    await agent.click(/\] \w+ "reports/, { count: 2 });
    await agent.click(newFolder);
    await nameIt(values.inner);
  },
  async script({ tab, the }, { site, token, outer, inner }) {
    async function nameIt(value) {
      await tab.fill({ ...the("textbox", ""), value });
      await tab.press({ key: "Enter" });
    }
    await tab.navigate({ url: `${site}/lab?token=${token}` });
    await tab.wait({ text: "Markdown File", timeoutMs: 60_000 });
    await tab.click(the("button", "New Folder"));
    await tab.press({ ...the("textbox", ""), key: "Enter" });
    await tab.click({ ...the("button", "Untitled Folder"), button: "right" });
    await tab.click(the("menuitem", "Rename F2"));
    await nameIt(outer);
    await tab.click({ ...the("button", outer), count: 2 });
    await tab.click(the("button", "New Folder"));
    await nameIt(inner);
  },
  async check({ root }, { outer, inner }) {
    const folders = () => readdirSync(root, { recursive: true }).filter((path) => !path.includes(".ipynb_checkpoints"));
    await eventually(folders).toEqual([outer, join(outer, inner)]);
  },
});

const settingsWith = (port) => `server:\n  ports:\n    - ${port}\n  debug: false\n`;

job("open the second of two files, change one line of what it shows, and save", {
  values: (round) => ({ file: `${round % 2 ? "config" : "settings"}${round}.yaml`, port: String(9090 + round) }),
  prepare(jupyter, { file }) {
    writeFileSync(join(jupyter.root, "notes.txt"), "Leave this alone.\n");
    writeFileSync(join(jupyter.root, file), settingsWith(8080));
    return withToken(jupyter);
  },
  async work(agent, values) {
    await openLab(agent, values);
    const fileMenu = await agent.find('menuitem "File"');
    await agent.click(/\] \w+ "settings0\.yaml/, { count: 2 });
    const shown = await agent.waitFor("8080");
    expect.soft(columnOf("- 8080", shown) - columnOf("ports:", shown), "the file's indentation").toBe(2);

    await agent.fill(await agent.find("textbox", { after: `tabpanel "${values.file}` }), settingsWith(values.port));
    await agent.click(fileMenu);
    await agent.click('menuitem "Save YAML File');
  },
  async script({ tab, the, listed }, { site, token, file, port }) {
    await tab.navigate({ url: `${site}/lab?token=${token}` });
    await tab.wait({ text: "Markdown File", timeoutMs: 60_000 });
    await tab.click({ ...the("clickable", file), count: 2 });
    await tab.wait({ text: "8080" });
    const [editor] = await listed("textbox", `tabpanel "${file}`);
    const { value } = await tab.get({ ...editor, what: "value" });
    await tab.fill({ ...editor, value: `${value.trimEnd().replace("8080", port)}\n` });
    await tab.click(the("menuitem", "File"));
    await tab.click(the("menuitem", "Save YAML File Ctrl+S"));
  },
  async check({ root }, { file, port }) {
    await eventually(() => read(root, file)).toBe(settingsWith(port));
    expect(read(root, "notes.txt")).toBe("Leave this alone.\n");
  },
});

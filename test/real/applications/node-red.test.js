import { beforeEach, expect, test } from "vitest";
import { eventually, useGateway } from "../../support/fixture.js";
import { Agent } from "../support/agent.js";
import { startNodeRed } from "../support/applications.js";

const world = useGateway();
let nodeRed;

beforeEach(async () => {
  nodeRed = await startNodeRed();
  return nodeRed.stop;
});

const COUNT = 'flow.set("runs", (flow.get("runs") ?? 0) + 1);\nreturn { payload: "run " + flow.get("runs") };';
const COUNTER = [
  { id: "start", type: "inject", name: "Start", props: [], repeat: "", x: 150, y: 100, wires: [["count"]] },
  { id: "count", type: "function", name: "Count", func: COUNT, outputs: 1, x: 330, y: 100, wires: [["show"]] },
  { id: "show", type: "debug", name: "Show", active: true, tosidebar: true, complete: "payload", x: 510, y: 100, wires: [] },
];

/** An agent in the editor, with `nodes` deployed on its one tab. */
async function openEditor(nodes = []) {
  await nodeRed.api("/flows", [{ id: "main", type: "tab", label: "Main" }, ...nodes.map((node) => ({ ...node, z: "main" }))]);
  const agent = new Agent(await world.open());
  await agent.open(nodeRed.url);
  await agent.waitFor("Global Configuration Nodes");
  return agent;
}

const deployed = async () => (await nodeRed.api("/flows")).filter(({ type }) => type !== "tab");

/** For each type of node that is deployed, the types that it sends to. */
async function wiring() {
  const nodes = await deployed();
  const typeOf = (id) => nodes.find((node) => node.id === id).type;
  return Object.fromEntries(nodes.map(({ type, wires }) => [type, wires.flat().map(typeOf)]));
}
const CHAIN = { inject: ["function"], function: ["debug"], debug: [] };

/** The targets within a node on the canvas, which have no names: its button comes first, and its ports last, input before output. */
async function partsOf(agent, label) {
  const after = `"${label}"`;
  const lines = (await agent.look()).split("\n");
  const [node, ...below] = lines.slice(lines.findIndex((line) => line.includes(after)));
  const end = below.findIndex((line) => line.search(/\S/) <= node.search(/\S/));
  const parts = below.slice(0, end).filter((line) => /^ *\[\d+\]/.test(line));
  return Promise.all(parts.map((_, index) => agent.find(/./, { after, nth: index + 1 })));
}

test("drag three nodes from the palette, wire them and deploy", async () => {
  const agent = await openEditor();
  const deploy = await agent.find('link "Deploy"');
  const palette = [
    await agent.find('"inject"'),
    await agent.find('"debug"', { after: '"inject"' }),
    // The first is the heading of its category.
    await agent.find('"function"', { nth: 1 }),
  ];
  // A spot on the empty canvas has no ref.
  const spots = [
    { x: 320, y: 200 },
    { x: 760, y: 200 },
    { x: 540, y: 300 },
  ];
  for (const [index, { ref }] of palette.entries()) {
    const { changes } = await agent.page.call("input.drag", { from: { ref }, to: spots[index], settle: true });
    expect(changes).not.toBe("");
  }
  const [inject, func, debug] = [
    await partsOf(agent, "timestamp"),
    await partsOf(agent, "function 1"),
    await partsOf(agent, "debug 1"),
  ];
  await agent.drag(inject.at(-1), func.at(-2));
  await agent.drag(func.at(-1), debug.at(-1));
  await agent.click(deploy);

  await eventually(wiring).toEqual(CHAIN);
});

test("edit a function node's code and deploy", async () => {
  const code = 'if (msg.payload > 10) {\n    msg.payload = {\n        level: "high",\n    };\n}\nreturn msg;';
  const agent = await openEditor(COUNTER);
  const deploy = await agent.find('link "Deploy"');
  await agent.click('"Count"', { count: 2 });
  const done = await agent.find('button "Done"');
  await agent.fill('textbox "Name"', "Grade");
  await agent.fill('textbox "Editor content', code);
  await agent.click(done);
  await agent.click(deploy);

  await eventually(async () => (await deployed()).find(({ id }) => id === "count")).toMatchObject({ name: "Grade", func: code });
});

test("click an inject button twice and read the debug output", async () => {
  const agent = await openEditor(COUNTER);
  await agent.click(/link .*bug/i);
  const [button] = await partsOf(agent, "Start");
  for (const output of ["run 1", "run 2"]) {
    await agent.click(button);
    expect(await agent.waitFor(output)).toContain(output);
  }

  expect(await nodeRed.api("/context/flow/main/runs")).toMatchObject({ msg: "2" });
});

test("import a flow through the menu and deploy", async () => {
  const agent = await openEditor();
  const deploy = await agent.find('link "Deploy"');
  await agent.click(/link .*(menu|bars)/i);
  await agent.click('link "Import');
  const confirm = await agent.find('button "Import"');
  const field = await agent.find("textbox", { after: 'dialog "Import nodes"' });
  // The dialog asks for a paste, and checks its text only after one or after a key.
  await agent.act("paste", field, { text: JSON.stringify(COUNTER, null, 2) });
  await agent.click('link "new flow"');
  await agent.click(confirm);
  // The new nodes follow the pointer until a click on the canvas puts them down.
  await agent.click(undefined, { x: 560, y: 400 });
  await agent.click(deploy);

  await eventually(wiring).toEqual(CHAIN);
  expect(await deployed()).toContainEqual(expect.objectContaining({ name: "Count", func: COUNT }));
});

import { expect } from "vitest";
import { eventually, useGateway } from "../../support/fixture.js";
import { startNodeRed } from "../support/applications.js";
import { jobsOn } from "../support/job.js";

const job = jobsOn(useGateway(), startNodeRed);

const COUNT = 'flow.set("runs", (flow.get("runs") ?? 0) + 1);\nreturn { payload: "run " + flow.get("runs") };';
const counter = ({ starter = "Start", node = "Count" }) => [
  { id: "start", type: "inject", name: starter, props: [], repeat: "", x: 150, y: 100, wires: [["count"]] },
  { id: "count", type: "function", name: node, func: COUNT, outputs: 1, x: 330, y: 100, wires: [["show"]] },
  { id: "show", type: "debug", name: "Show", active: true, tosidebar: true, complete: "payload", x: 510, y: 100, wires: [] },
];

/** Deploys the nodes on the editor's one tab. */
async function deploy({ api }, nodes) {
  await api("/flows", [{ id: "main", type: "tab", label: "Main" }, ...nodes.map((node) => ({ ...node, z: "main" }))]);
}

const openEditor = (agent, site) => agent.start(site, "Global Configuration Nodes");

const deployed = async (api) => (await api("/flows")).filter(({ type }) => type !== "tab");

/** For each type of node that is deployed, the types that it sends to. */
async function wiring(api) {
  const nodes = await deployed(api);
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

job("drag three nodes from the palette, wire them and deploy", {
  prepare: (nodeRed) => deploy(nodeRed, []),
  async work(agent, { site }) {
    await openEditor(agent, site);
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
      const { changes } = await agent.call("input.drag", { from: { ref }, to: spots[index], settle: true });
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
  },
  async script({ tab, the, listed }, { site }) {
    await tab.navigate({ url: site });
    await tab.wait({ text: "Global Configuration Nodes", timeoutMs: 60_000 });
    // The first "function" is the heading of its category.
    const palette = [(await listed('"inject"'))[0], (await listed('"debug"', '"inject"'))[0], (await listed('"function"'))[1]];
    for (const [index, from] of palette.entries())
      await tab.drag({ from, to: { x: [320, 760, 540][index], y: [200, 200, 300][index] } });
    const ports = (node) => listed("flow-port", `"${node}"`);
    const [[inject], [input, output], [debug]] = [await ports("timestamp"), await ports("function 1"), await ports("debug 1")];
    await tab.drag({ from: inject, to: input });
    await tab.drag({ from: output, to: debug });
    await tab.click(the("link", "Deploy"));
  },
  check: ({ api }) => eventually(() => wiring(api)).toEqual(CHAIN),
});

job("edit a function node's code and deploy", {
  values: (round) => ({
    node: `Count${round}`,
    name: `Grade${round}`,
    code: `if (msg.payload > ${round}) {\n    msg.payload = {\n        level: "high",\n    };\n}\nreturn msg;`,
  }),
  prepare: (nodeRed, values) => deploy(nodeRed, counter(values)),
  async work(agent, { site, node, name, code }) {
    await openEditor(agent, site);
    const deploy = await agent.find('link "Deploy"');
    await agent.click(`"${node}"`, { count: 2 });
    const done = await agent.find('button "Done"');
    await agent.fill('textbox "Name"', name);
    await agent.fill('textbox "Editor content', code);
    await agent.click(done);
    await agent.click(deploy);
  },
  async script({ tab, the }, { site, node, name, code }) {
    await tab.navigate({ url: site });
    await tab.wait({ text: "Global Configuration Nodes", timeoutMs: 60_000 });
    await tab.click({ ...the("clickable", node), count: 2 });
    await tab.fill({ ...the("textbox", "Name"), value: name });
    await tab.fill({ ...the("textbox", "Editor content"), value: code });
    await tab.click(the("button", "Done"));
    await tab.click(the("link", "Deploy"));
  },
  check: ({ api }, { name, code }) =>
    eventually(async () => (await deployed(api)).find(({ id }) => id === "count")).toMatchObject({ name, func: code }),
});

job("click an inject button twice and read the debug output", {
  values: (round) => ({ starter: `Start${round}` }),
  prepare: (nodeRed, values) => deploy(nodeRed, counter(values)),
  async work(agent, { site, starter }) {
    await openEditor(agent, site);
    await agent.click(/link .*bug/i);
    const [button] = await partsOf(agent, starter);
    for (const output of ["run 1", "run 2"]) {
      await agent.click(button);
      expect(await agent.waitFor(output)).toContain(output);
    }
  },
  async script({ tab, the, listed }, { site, starter }) {
    await tab.navigate({ url: site });
    await tab.wait({ text: "Global Configuration Nodes", timeoutMs: 60_000 });
    await tab.click(the("link", "red-ui-tab-debug-link-button"));
    const [button] = await listed("node-button", `"${starter}"`);
    for (const text of ["run 1", "run 2"]) {
      await tab.click(button);
      await tab.wait({ text });
    }
  },
  check: async ({ api }) => expect(await api("/context/flow/main/runs")).toMatchObject({ msg: "2" }),
});

job("import a flow through the menu and deploy", {
  values: (round) => ({ node: `Count${round}` }),
  prepare: (nodeRed) => deploy(nodeRed, []),
  async work(agent, values) {
    await openEditor(agent, values.site);
    const deploy = await agent.find('link "Deploy"');
    await agent.click(/link .*(menu|bars)/i);
    await agent.click('link "Import');
    const confirm = await agent.find('button "Import"');
    const field = await agent.find("textbox", { after: 'dialog "Import nodes"' });
    // The dialog asks for a paste, and checks its text only after one or after a key.
    await agent.act("paste", field, { text: JSON.stringify(counter(values), null, 2) });
    await agent.click('link "new flow"');
    await agent.click(confirm);
    // The new nodes follow the pointer until a click on the canvas puts them down.
    await agent.click(undefined, { x: 560, y: 400 });
    await agent.click(deploy);
  },
  args: (values) => ({ nodes: counter(values) }),
  async script({ tab, the }, { site, nodes }) {
    await tab.navigate({ url: site });
    await tab.wait({ text: "Global Configuration Nodes", timeoutMs: 60_000 });
    await tab.click(the("link", "red-ui-header-button-sidemenu"));
    await tab.click(the("link", "Import ctrl-i"));
    await tab.paste({ ...the("textbox", "red-ui-clipboard-dialog-import-text"), text: JSON.stringify(nodes, null, 2) });
    await tab.click(the("link", "new flow"));
    await tab.click(the("button", "Import"));
    await tab.click({ x: 560, y: 400 });
    await tab.click(the("link", "Deploy"));
  },
  async check({ api }, { node }) {
    await eventually(() => wiring(api)).toEqual(CHAIN);
    expect(await deployed(api)).toContainEqual(expect.objectContaining({ name: node, func: COUNT }));
  },
});

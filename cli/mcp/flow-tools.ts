import { basename, join } from "node:path";
import { hasProof, NO_PROOF } from "../../flows/commit.js";
import { loadFlow, savedText, saveFlow, timeoutFor, valuesFor } from "../flows/files.js";
import { downloadsIn, unconfirmedText } from "../flows/replay.js";
import type { Folder } from "./folder.js";
import { type McpTool, pageText, type Run, tool } from "./tool.js";

/** The ending keeps a model from writing over any other kind of file in the folder. */
const fileNameOf = (name: unknown): string => `${basename(String(name)).replace(/(\.flow)?\.json$/, "")}.flow.json`;

const record: Run = async ({ save, variables }, workspace, signal) => {
  if (save === undefined) {
    await workspace.onTab("recording.start", {}, signal);
    return "Recording. Do the job, then call record with save.";
  }
  const file = join(await (workspace.folder as Folder).path(), fileNameOf(save));
  return savedText(file, await saveFlow(file, () => workspace.onTab("recording.stop", { variables }, signal)));
};

const replay: Run = async ({ flow: name, variables = {}, from }, workspace, signal) => {
  const folder = workspace.folder as Folder;
  const flow = loadFlow(await folder.fileAt(fileNameOf(name)).catch(() => folder.fileAt(String(name))));
  const given = Object.entries(variables as object).flatMap(([key, value]) =>
    [value].flat().map((text): [string, string] => [key, String(text)]),
  );
  const params = {
    flow,
    variables: await valuesFor(flow, given, (path) => folder.fileAt(path)),
    from,
    timeoutMs: timeoutFor(flow),
    pauseForApprovals: true,
  };
  const { results } = await workspace.onTab("tab.replay", params, signal);
  const downloads = downloadsIn(results).map(
    ({ download, filename }) => `Download ${download} started: ${JSON.stringify(filename)}`,
  );
  return [
    `ok: ${results.length} steps`,
    ...unconfirmedText(results, from as number | undefined),
    ...(hasProof(flow) ? [] : [NO_PROOF]),
    ...downloads,
    await pageText(workspace, signal).catch((error: Error) => error.message),
  ].join("\n");
};

const [text, variables] = [{ type: "string" }, { type: "object" }];

export const FLOW_TOOLS: McpTool[] = [
  tool(
    "record",
    "Start recording. With save, stop and save as that flow; variables {name: text used} can vary.",
    { save: text, variables },
    [],
    record,
  ),
  tool("replay", "Run a saved flow, from a step.", { flow: text, variables, from: { type: "integer" } }, ["flow"], replay),
];

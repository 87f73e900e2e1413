// A flow's file, and its variables as a command line or a tool call gives them.
import { existsSync } from "node:fs";
import { open, rm } from "node:fs/promises";
import { hasProof, NO_PROOF } from "../../flows/commit.js";
import { readFlow } from "../../flows/read.js";
import { readJson } from "../../lib/json-file.js";
import { quoted } from "../../rpc/errors.js";
import type { Flow, VariableValues } from "../../rpc/flow.js";
import type { Result } from "../../rpc/methods/index.js";
import { readUploads } from "../files.js";

export const loadFlow = (file: string): Flow => readFlow(readJson(file), file);

/** The file is opened first, since a recording that has been stopped cannot be had again. */
export async function saveFlow(file: string, stop: () => Promise<Result<"recording.stop">>): Promise<Result<"recording.stop">> {
  const isNew = !existsSync(file);
  const handle = await open(file, "a");
  try {
    const result = await stop();
    await handle.truncate();
    await handle.writeFile(`${JSON.stringify(result.flow, null, 2)}\n`);
    return result;
  } catch (error) {
    if (isNew) await rm(file);
    throw error;
  } finally {
    await handle.close();
  }
}

export function savedText(file: string, { flow, warnings = [] }: Result<"recording.stop">): string {
  const variables = Object.entries(flow.variables ?? {}).map(([name, { default: text }]) =>
    text === undefined ? `${name} (must be given)` : name,
  );
  const summary = `Saved ${file}: ${flow.steps.length} steps${variables.length > 0 ? `, with the variables ${variables.join(", ")}` : ""}`;
  return [summary, ...[...warnings, ...(hasProof(flow) ? [] : [NO_PROOF])].map((warning) => `Warning: ${warning}`)].join("\n");
}

export function parseVariable(written: string, earlier: [string, string][] = []): [string, string][] {
  const at = written.indexOf("=");
  // Commander's own message would repeat the argument, which may be a password.
  if (at < 1) throw new Error("Write each --var as name=value.");
  return [...earlier, [written.slice(0, at).trim(), written.slice(at + 1)]];
}

/** The text for a variable of type files is a path, and such a variable may be given several times. */
export async function valuesFor(
  flow: Flow,
  given: [string, string][],
  pathOf = async (path: string): Promise<string> => path,
): Promise<VariableValues> {
  const values: VariableValues = {};
  for (const name of new Set(given.map(([each]) => each))) {
    const texts = given.flatMap(([each, text]) => (each === name ? [text] : []));
    if (flow.variables?.[name]?.type === "files") values[name] = await readUploads(await Promise.all(texts.map(pathOf)));
    else if (texts.length > 1) throw new Error(`The variable ${quoted(name)} is given twice.`);
    else values[name] = texts[0] as string;
  }
  return values;
}

/** A deadline that a flow which is going well does not meet. */
export const timeoutFor = ({ steps }: Flow, waitMs = 0): number =>
  steps.reduce((sum, { params }) => sum + Number(params?.timeoutMs ?? 30_000) + 2 * waitMs, 30_000);

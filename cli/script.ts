import { text } from "node:stream/consumers";
import type { Command } from "commander";
import type { Client, Params } from "../client/node.js";
import { readText } from "../lib/json-file.js";
import { quoted } from "../rpc/errors.js";
import { parseNumber } from "./flags.js";
import { addWhereOptions, placed, print, type Where, withClient } from "./remote.js";
import { resultText } from "./text.js";

export interface ScriptOptions extends Where {
  arg?: [string, string][];
  timeoutMs?: number;
  idempotencyKey?: string;
}

function parseArg(written: string, earlier: [string, string][] = []): [string, string][] {
  const at = written.indexOf("=");
  // Commander's own message would repeat the argument, which may be a password.
  if (at < 1) throw new Error("Write each --arg as name=value.");
  const name = written.slice(0, at).trim();
  if (earlier.some(([each]) => each === name)) throw new Error(`The arg ${quoted(name)} is given twice.`);
  return [...earlier, [name, written.slice(at + 1)]];
}

async function runOnce(client: Client, source: string, options: ScriptOptions): Promise<void> {
  const { arg = [], timeoutMs, idempotencyKey, json } = options;
  const params = {
    source,
    args: Object.fromEntries(arg),
    timeoutMs,
    idempotencyKey,
    ...(!json && { summary: true, brief: true }),
  };
  const placedParams = (await placed(client, options, "tab.script", params)) as Params<"tab.script">;
  // The call has a key, so it would outlive this process.
  const interrupted = new AbortController();
  process.once("SIGINT", () => interrupted.abort());
  const result = await client.call("tab.script", placedParams, { signal: interrupted.signal });
  print(options, result, () => resultText("tab.script", result));
}

export function addScriptCommand(program: Command): void {
  const command = program
    .command("script")
    .helpGroup("Acting:")
    .summary("Run a job that reads, branches and loops, in one call.")
    .description(
      "Run the body of an async JavaScript function in the gateway's sandbox. Its globals are tab, args, console and use(id).",
    )
    .argument("<file>", "or - for standard input")
    .option("--arg <name=value>", "A text that the script sees as args.name. May be repeated.", parseArg)
    .option("--timeout-ms <number>", "The whole script's deadline. Default: 300000.", parseNumber)
    .option("--idempotency-key <text>", "A repeat with the same key joins the running script or returns its outcome.");
  addWhereOptions(command).action(async (file: string, options: ScriptOptions) => {
    const source = file === "-" ? await text(process.stdin) : readText(file);
    await withClient(options, (client) => runOnce(client, source, options));
  });
}

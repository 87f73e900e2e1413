import { text } from "node:stream/consumers";
import type { Command } from "commander";
import type { Client, Params } from "../client/node.js";
import { readText } from "../lib/json-file.js";
import { quoted } from "../rpc/errors.js";
import type { Job } from "./batch/job.js";
import { addBatchOptions, type BatchOptions, isBatch } from "./batch/options.js";
import { addPlaceOptions, interruptibly, runOnce } from "./batch/place.js";
import { prepareBatch } from "./batch/run.js";
import { parseNumber } from "./flags.js";
import { addWhereOptions, hasOwnSession, placed, print, type Where, withClient } from "./remote.js";
import { resultText } from "./text/results.js";

export interface ScriptOptions extends BatchOptions {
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

async function runScript(client: Client, source: string, options: ScriptOptions): Promise<void> {
  const { arg = [], timeoutMs, idempotencyKey, json } = options;
  const params = {
    source,
    args: Object.fromEntries(arg),
    timeoutMs,
    idempotencyKey,
    ...(!json && { summary: true, brief: true }),
  };
  const run = async (where: Where, signal: AbortSignal): Promise<void> => {
    const placedParams = (await placed(client, where, "tab.script", params)) as Params<"tab.script">;
    const result = await client.call("tab.script", placedParams, { signal });
    print(options, result, () => resultText("tab.script", result));
  };
  // The call has a key, so it would outlive this process.
  await (hasOwnSession(options) ? runOnce(client, options, source, run) : interruptibly((signal) => run(options, signal)));
}

/** The names in `args.payee`, `args["Due date"]` and `{ payee, sum } = args`. They find a table's header, in any case. */
function argNamesIn(source: string): string[] {
  const read = [...source.matchAll(/\bargs\??(?:\.([\p{L}_$][\p{L}\p{N}_$]*)|\[["'](.*?)["']\])/gu)].map(
    ([, name, key]) => name ?? key,
  );
  const taken = [...source.matchAll(/\{([^{}]*)\}\s*=\s*args\b/g)].flatMap(([, list = ""]) =>
    list.split(",").map((part) => /^\s*([\p{L}_$][\p{L}\p{N}_$]*)/u.exec(part)?.[1]),
  );
  return [...read, ...taken].filter((name) => name !== undefined);
}

function jobOf(file: string, source: string, { arg: given = [], timeoutMs }: ScriptOptions): Job {
  return {
    file,
    given,
    option: "--arg",
    variables: Object.fromEntries(argNamesIn(source).map((name) => [name, {}])),
    takesAny: true,
    prepare:
      async (client, values) =>
      async ({ tab }, signal) => {
        const args = Object.fromEntries([...given, ...values]);
        const { value, logs } = await client.call("tab.script", { tab, source, args, timeoutMs }, { signal });
        return { value: value ?? undefined, logs };
      },
  };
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
  addWhereOptions(addBatchOptions(addPlaceOptions(command))).action(async (file: string, options: ScriptOptions) => {
    const source = file === "-" ? await text(process.stdin) : readText(file);
    if (!isBatch(options)) return withClient(options, (client) => runScript(client, source, options), ["tab.script", {}]);
    if (file === "-") throw new Error("With --data, give the script as a file: its name tells which job a row was done for.");
    if (options.idempotencyKey !== undefined) throw new Error("--idempotency-key is for one run, and cannot go with --data.");
    await withClient(options, prepareBatch(jobOf(file, source, options), options), ["tab.script", {}]);
  });
}

import { Argument, type Command } from "commander";
import type { Params } from "../../rpc/methods/index.js";
import { addBatchOptions } from "../batch/options.js";
import { addPlaceOptions } from "../batch/place.js";
import { saveDownload } from "../files.js";
import { parseNumber } from "../flags.js";
import { addWhereOptions, placed, print, type Where, withClient } from "../remote.js";
import { parseVariable, savedText, saveFlow } from "./files.js";
import { prepareReplay, type ReplayOptions } from "./replay.js";

const GROUP = "Recording and replaying:";

async function record(action: string, file: string | undefined, where: Where & { var?: [string, string][] }): Promise<void> {
  if (action === "start" && (file ?? where.var)) throw new Error('The file and the variables go with "tabwire record stop".');
  if (action === "stop" && file === undefined) throw new Error("Name the file to save the flow in: tabwire record stop FILE");
  await withClient(
    where,
    async (client) => {
      if (file === undefined) {
        const started = await client.call(
          "recording.start",
          (await placed(client, where, "recording.start", {})) as Params<"recording.start">,
        );
        return print(where, started, () => 'Recording. Do the job, then run "tabwire record stop FILE".');
      }
      const params = await placed(client, where, "recording.stop", { variables: Object.fromEntries(where.var ?? []) });
      const result = await saveFlow(file, () => client.call("recording.stop", params as Params<"recording.stop">));
      print(where, result, () => savedText(file, result));
    },
    [file === undefined ? "recording.start" : "recording.stop", {}],
  );
}

export function addFlowCommands(program: Command): void {
  const recording = program
    .command("record")
    .helpGroup(GROUP)
    .description("Start recording the tab, or stop and save the flow.")
    .addArgument(new Argument("[action]").choices(["start", "stop"]).default("start"))
    .argument("[file]", "with stop: where to save it")
    .option("--var <name=text>", "With stop: make this text a variable. May be repeated.", parseVariable);
  addWhereOptions(recording).action(record);

  const replay = program
    .command("replay")
    .helpGroup(GROUP)
    .summary("Run a saved flow.")
    .description("Run a saved flow. The exit code is 0 only if every step, of every row, was done.")
    .argument("<file>")
    .option("--var <name=value>", "A variable's text, or for an upload a path. May be repeated.", parseVariable)
    .option("--from <step>", "The step to start at, from 0.", parseNumber)
    .option("--wait-ms <number>", "How long each step waits for its target and its proof. Default: 5000.", parseNumber)
    .option("--timeout-ms <number>", "The deadline of one run. Default: 30 seconds for each step.", parseNumber)
    .option("--downloads <folder>", "Where downloads are saved.", ".");
  addWhereOptions(addBatchOptions(addPlaceOptions(replay))).action((file: string, options: ReplayOptions) =>
    withClient(options, prepareReplay(file, options), ["tab.replay", {}]),
  );

  const trace = program
    .command("trace")
    .helpGroup(GROUP)
    .description('Save what a session did as one HTML file. Start the session with "tabwire session-open --trace".')
    .argument("<file>");
  addWhereOptions(trace).action((file: string, where: Where) =>
    withClient(where, async (client) => {
      const { download } = await client.call("session.trace", { session: where.session ?? "default" });
      const saved = await saveDownload(client, download, () => file, true);
      print(where, saved, () => `Saved ${saved.file} (${saved.size} bytes)`);
    }),
  );
}

// `tabwire replay`: once, or once for each row of a table.
import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "../../client/node.js";
import { hasProof, NO_PROOF } from "../../flows/commit.js";
import { fill } from "../../flows/template.js";
import { stepText } from "../../flows/text.js";
import { messageOf } from "../../rpc/errors.js";
import type { Flow, VariableValues } from "../../rpc/flow.js";
import type { Effects } from "../../rpc/shapes.js";
import type { Job } from "../batch/job.js";
import { type BatchOptions, isBatch } from "../batch/options.js";
import { type Place, runOnce } from "../batch/place.js";
import { prepareBatch } from "../batch/run.js";
import { saveDownload } from "../files.js";
import { forTerminal, hasOwnSession, print } from "../remote.js";
import { loadFlow, timeoutFor, valuesFor } from "./files.js";

/** A page may save a moment after its last input, and nothing in the flow says when it has. */
const LINGER_MS = 2000;

export interface ReplayOptions extends BatchOptions {
  var?: [string, string][];
  from?: number;
  waitMs?: number;
  timeoutMs?: number;
  downloads: string;
}

export function downloadsIn(results: unknown[]): { download: string; filename: string }[] {
  return (results as (Effects & { effects?: Effects })[]).flatMap(
    (result) => result.effects?.downloads ?? result.effects?.download ?? result.download ?? [],
  );
}

/** Names the steps, counted from `from`, whose input arrived with no proof that the page took it. */
export function unconfirmedText(results: unknown[], from = 0): string[] {
  const steps = (results as { unconfirmed?: true }[]).flatMap(({ unconfirmed }, index) => (unconfirmed ? from + index : []));
  return steps.length > 0 ? [`The page showed no proof that it took step ${steps.join(", ")}.`] : [];
}

class Replayer {
  constructor(
    private readonly client: Client,
    private readonly flow: Flow,
    private readonly options: ReplayOptions,
  ) {}

  async #showProgress(session: string, tab: string, variables: VariableValues, signal: AbortSignal): Promise<void> {
    const { steps, variables: known = {} } = this.flow;
    const shown = (name: string): string =>
      known[name]?.type === "password" ? "…" : String(variables[name] ?? known[name]?.default ?? name);
    const stream = await this.client.events({ session, tab, types: ["replay"] }, { signal });
    const follow = async (): Promise<void> => {
      for await (const { type, data } of stream) {
        const step = type === "replay" && steps[data.step];
        if (step)
          console.error(forTerminal(`Step ${data.step} (${data.step + 1}/${steps.length}): ${fill(stepText(step), shown)}`));
      }
    };
    follow().catch(() => {});
  }

  #freePath(filename: string): string {
    for (let count = 1; ; count++) {
      const path = join(this.options.downloads, count > 1 ? filename.replace(/(\.[^.]*)?$/, ` (${count})$1`) : filename);
      if (!existsSync(path)) return path;
    }
  }

  async run({ session, tab }: Place, variables: VariableValues, signal: AbortSignal): Promise<unknown[]> {
    const { client, flow, options } = this;
    const { from, waitMs, timeoutMs = timeoutFor(flow, waitMs) } = options;
    const pauseForApprovals = options.timeoutMs === undefined;
    const ended = new AbortController();
    if (!options.json && options.data === undefined) await this.#showProgress(session, tab, variables, ended.signal);
    const { results } = await client
      .call("tab.replay", { tab, flow, variables, from, waitMs, timeoutMs, pauseForApprovals }, { signal })
      .finally(() => ended.abort());
    const { method, effects = [], proof } = flow.steps.at(-1) ?? {};
    const closesTab = hasOwnSession(options) || options.data !== undefined;
    if (closesTab && method !== "page.wait" && effects.length === 0 && !proof) await sleep(LINGER_MS);
    return results;
  }

  async saveDownloads(results: unknown[]): Promise<string[]> {
    const saved: string[] = [];
    for (const { download } of downloadsIn(results)) {
      await mkdir(this.options.downloads, { recursive: true });
      saved.push((await saveDownload(this.client, download, (name) => this.#freePath(name), false)).file);
    }
    return saved;
  }
}

function jobOf(file: string, flow: Flow, options: ReplayOptions): Job {
  const given = options.var ?? [];
  return {
    file,
    given,
    option: "--var",
    variables: flow.variables ?? {},
    async prepare(client, values) {
      const replayer = new Replayer(client, flow, options);
      const variables = await valuesFor(flow, [...given, ...values]);
      return async (place, signal) => {
        const results = await replayer.run(place, variables, signal);
        const saved = await replayer.saveDownloads(results).catch((error: unknown) => {
          // Whatever this error says of its own input, the steps have run.
          throw new Error(`The steps ran, but a download was not saved: ${messageOf(error)}`);
        });
        return { saved, warnings: unconfirmedText(results) };
      };
    },
  };
}

/** Reads the files first, so that a fault in one is told even where no gateway runs. */
export function prepareReplay(file: string, options: ReplayOptions): (client: Client) => Promise<void> {
  const flow = loadFlow(file);
  if (!hasProof(flow)) console.error(`Warning: ${NO_PROOF}`);
  if (isBatch(options)) {
    if (options.from !== undefined) throw new Error("--from is for one run, and cannot go with --data.");
    return prepareBatch(jobOf(file, flow, options), options);
  }
  return async (client) => {
    const replayer = new Replayer(client, flow, options);
    const variables = await valuesFor(flow, options.var ?? []);
    await runOnce(client, options, options.from ? flow.steps.slice(options.from) : flow, async (place, signal) => {
      const results = await replayer.run(place, variables, signal);
      const saved = await replayer.saveDownloads(results);
      print(options, { results, saved }, () =>
        [`ok: ${results.length} steps`, ...unconfirmedText(results, options.from), ...saved.map((path) => `Saved ${path}`)].join(
          "\n",
        ),
      );
    });
  };
}

// `tabwire replay`: once, or once for each row of a table.
import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "../../client/node.js";
import { fill } from "../../flows/template.js";
import { stepText } from "../../flows/text.js";
import { isKind, TabwireError } from "../../rpc/errors.js";
import type { Flow, VariableValues } from "../../rpc/flow.js";
import type { Effects } from "../../rpc/shapes.js";
import { saveDownload } from "../files.js";
import { forTerminal, print, type Where } from "../remote.js";
import { failureText } from "../text.js";
import { Journal, type Row, type RowState, readRows } from "./data.js";
import { loadFlow, timeoutFor, valuesFor } from "./files.js";

/** A page may save a moment after its last input, and nothing in the flow says when it has. */
const LINGER_MS = 2000;

export interface ReplayOptions extends Where {
  var?: [string, string][];
  from?: number;
  waitMs?: number;
  timeoutMs?: number;
  fresh?: boolean;
  profile?: string;
  downloads: string;
  data?: string;
  restart?: boolean;
  retryUnsure?: boolean;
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

  /** Each row gets a tab of its own, so that what a failed row left open is not in the way of the next. */
  async #inPlace<T>(work: (session: string, tab: string) => Promise<T>): Promise<T> {
    const { client, options } = this;
    const { session = "default", fresh, profile, data } = options;
    if (fresh || profile !== undefined) {
      const own = await client.call("session.open", { profile });
      return work(own.session, own.tab).finally(async () => {
        const closed = await client.call("session.close", { session: own.session, force: true }).catch(() => undefined);
        for (const warning of closed?.warnings ?? []) console.error(forTerminal(`Warning: ${warning}`));
      });
    }
    const { tab: first } = await client.call("session.open", { name: session });
    if (data === undefined) return work(session, options.tab ?? first);
    const { tab } = await client.call("tab.open", { session });
    return work(session, tab).finally(() => client.call("tab.close", { tab, force: true }).catch(() => {}));
  }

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

  /** `starting` is called when only the replay itself is left to fail. */
  async run(given: [string, string][], starting?: () => void): Promise<{ results: unknown[]; saved: string[] }> {
    const { client, flow, options } = this;
    const { from, waitMs, timeoutMs = timeoutFor(flow) } = options;
    const variables = await valuesFor(flow, [...(options.var ?? []), ...given]);
    return this.#inPlace(async (session, tab) => {
      const ended = new AbortController();
      if (!options.json && options.data === undefined) await this.#showProgress(session, tab, variables, ended.signal);
      starting?.();
      const { results } = await client
        .call("tab.replay", { tab, flow, variables, from, waitMs, timeoutMs, pauseForApprovals: options.timeoutMs === undefined })
        .finally(() => ended.abort());
      const { method, effects = [] } = flow.steps.at(-1) ?? {};
      const closesTab = options.fresh || options.profile !== undefined || options.data !== undefined;
      if (closesTab && method !== "page.wait" && effects.length === 0) await sleep(LINGER_MS);
      const saved: string[] = [];
      for (const { download } of downloadsIn(results)) {
        await mkdir(options.downloads, { recursive: true });
        saved.push((await saveDownload(client, download, (name) => this.#freePath(name), false)).file);
      }
      return { results, saved };
    });
  }

  /** A row that stopped before the step that commits it may be run again. */
  stateAfter(error: unknown): RowState {
    if (isKind(error, "INVALID_PARAMS", "FORBIDDEN") && error.data.inputSent === "no") return "failed";
    const { steps } = this.flow;
    const marked = steps.findIndex(({ commits }) => commits);
    const last = marked >= 0 ? marked : steps.findLastIndex(({ method }) => /^(input|dialog)\./.test(method));
    const { step = Number.POSITIVE_INFINITY, stepInputSent, inputSent } = error instanceof TabwireError ? error.data : {};
    return inputSent === "no" || step < last || (step === last && stepInputSent === "no") ? "failed" : "unsure";
  }
}

async function runRow(
  replayer: Replayer,
  journal: Journal,
  row: Row,
): Promise<{ state: RowState; saved?: string[]; doubts?: string[]; error?: Error }> {
  let started = false;
  try {
    const { results, saved } = await replayer.run(row.values, () => {
      // Stands if this process is killed.
      journal.note(row, "unsure");
      started = true;
    });
    journal.note(row, "done");
    return { state: "done", saved, doubts: unconfirmedText(results) };
  } catch (error) {
    const state = started ? replayer.stateAfter(error) : "failed";
    journal.note(row, state);
    return { state, error: error as Error };
  }
}

async function replayRows(replayer: Replayer, rows: Row[], journal: Journal, options: ReplayOptions): Promise<void> {
  const counts = { done: 0, failed: 0, unsure: 0 };
  for (const row of rows) {
    const earlier = journal.stateOf(row);
    const skipped = earlier === "done" || (earlier === "unsure" && !options.retryUnsure);
    const {
      state,
      saved = [],
      doubts = [],
      error,
    } = skipped ? { state: earlier, error: undefined } : await runRow(replayer, journal, row);
    counts[state]++;
    const cause = error && (error instanceof TabwireError ? failureText(error) : error.message);
    print(
      options,
      {
        row: row.number,
        state,
        skipped,
        saved,
        warnings: doubts.length > 0 ? doubts : undefined,
        error: error instanceof TabwireError ? error : error?.message,
      },
      () =>
        [
          `Row ${row.number}: ${state}${skipped ? " in an earlier run, so skipped" : ""}`,
          ...doubts,
          ...saved.map((file) => `Saved ${file}`),
          cause,
        ]
          .filter(Boolean)
          .join("\n")
          .replaceAll("\n", "\n  "),
    );
    if (isKind(error, "DISCONNECTED")) throw error;
  }
  console.error(`${counts.done} of ${rows.length} rows are done. Progress is kept in ${journal.path}; --restart forgets it.`);
  if (counts.failed > 0) console.error("Run the same command again for the rows that failed.");
  if (counts.unsure > 0) console.error("An unsure row may have been done. Check it, then remove it or add --retry-unsure.");
  if (counts.done < rows.length) process.exitCode = 1;
}

/** Reads the files first, so that a fault in one is told even where no gateway runs. */
export function prepareReplay(file: string, options: ReplayOptions): (client: Client) => Promise<void> {
  const flow = loadFlow(file);
  const { data, var: fixed = [] } = options;
  if (data === undefined) {
    return async (client) => {
      const { results, saved } = await new Replayer(client, flow, options).run([]);
      print(options, { results, saved }, () =>
        [`ok: ${results.length} steps`, ...unconfirmedText(results, options.from), ...saved.map((path) => `Saved ${path}`)].join(
          "\n",
        ),
      );
    };
  }
  if (options.from !== undefined) throw new Error("--from is for one run, and cannot go with --data.");
  const rows = readRows(
    data,
    flow,
    fixed.map(([name]) => name),
  );
  const columns = rows[0]?.values.map(([name]) => name) ?? [];
  return async (client) =>
    replayRows(new Replayer(client, flow, options), rows, await Journal.open(data, file, columns, !!options.restart), options);
}

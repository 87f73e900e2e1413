// Runs a job once for each row of a table, and says truly how each ended.
import type { Client } from "../../client/node.js";
import { isKind, messageOf, TabwireError } from "../../rpc/errors.js";
import { print } from "../remote.js";
import { failureText } from "../text/errors.js";
import type { Done, Job } from "./job.js";
import { type Entry, Journal, journalPath, type RowState } from "./journal.js";
import { type Matched, matchRows } from "./match.js";
import type { BatchOptions } from "./options.js";
import { OutFile, requireOwnFile } from "./out.js";
import { enter, interruptibly, leave, type Place } from "./place.js";
import { type Rows, readRows } from "./rows.js";

interface Attempt extends Done {
  error?: unknown;
}

/** A row has `failed` only where the gateway says that nothing was pressed. Any other error leaves it in doubt. */
function stateAfter(error: unknown): RowState {
  const { inputSent, committed } = error instanceof TabwireError ? error.data : { inputSent: "maybe", committed: undefined };
  return (committed ?? inputSent) === "no" ? "failed" : "unsure";
}

function resultText({ value, saved = [] }: Done): string | undefined {
  if (value === undefined || value === null) return saved.join("\n") || undefined;
  return typeof value === "string" ? value : JSON.stringify(value);
}

class Batch {
  #hasEntered = false;

  constructor(
    private readonly client: Client,
    private readonly job: Job,
    private readonly journal: Journal,
    private readonly options: BatchOptions,
  ) {}

  async #attempt(matched: Matched, signal: AbortSignal): Promise<Attempt> {
    const { client, journal } = this;
    const { id, given } = matched.entry;
    const note = (entry: Omit<Entry, "id">): void => {
      matched.entry = { id, given, cells: matched.cells, ...entry };
      journal.note([matched.entry]);
    };
    // A row that was unsure stays so, however early its retry stops.
    const least = matched.entry.state === "unsure" ? "unsure" : "failed";
    const fail = (state: RowState, error: unknown): Attempt => {
      note({ state, error: error instanceof TabwireError ? `${error.kind}: ${error.message}` : messageOf(error) });
      return { error };
    };
    let run: Awaited<ReturnType<Job["prepare"]>>;
    try {
      run = await this.job.prepare(client, matched.row.values);
    } catch (error) {
      return fail(least, error);
    }
    // Where there is no place to run, the next row would fare no better, so the batch ends.
    const place: Place = await enter(client, this.options, !this.#hasEntered);
    this.#hasEntered = true;
    try {
      await journal.requireHeld();
      // Stands if this process is killed.
      note({ state: "unsure", place, error: "The command ended while this row was running." });
      return await run(place, signal).then(
        (done) => {
          note({ state: "done", result: resultText(done) });
          return done;
        },
        (error: unknown) => fail(stateAfter(error) === "failed" ? least : "unsure", error),
      );
    } finally {
      await leave(client, place);
    }
  }

  #report({ row, entry: { state, result, error: earlier }, hasChanged }: Matched, attempt: Attempt | undefined): void {
    const { error, value, logs, saved = [], warnings = [] } = attempt ?? {};
    const told = !attempt && hasChanged ? ["Its cells have been edited since."] : warnings;
    const exact = {
      row: row.number,
      state,
      skipped: !attempt,
      saved,
      value,
      logs,
      warnings: told.length > 0 ? told : undefined,
      error: error === undefined || error instanceof TabwireError ? error : messageOf(error),
    };
    print(this.options, exact, () =>
      [
        `Row ${row.number}: ${state}${attempt ? "" : " in an earlier run, so skipped"}`,
        !attempt && earlier,
        ...(logs ?? []),
        ...told,
        ...saved.map((file) => `Saved ${file}`),
        value !== undefined && result,
        error !== undefined && (error instanceof TabwireError ? failureText(error) : messageOf(error)),
      ]
        .filter(Boolean)
        .join("\n")
        .replaceAll("\n", "\n  "),
    );
  }

  #summarise(all: Matched[]): void {
    const count = (state: RowState): number => all.filter(({ entry }) => entry.state === state).length;
    console.error(
      `${count("done")} of ${all.length} rows are done. Progress is kept in ${this.journal.path}; --restart forgets it.`,
    );
    if (count("failed") + count("pending") > 0)
      console.error("Run the same command again for the rows that failed or did not run.");
    if (count("unsure") > 0) console.error("An unsure row may have been done. Check it, then remove it or add --retry-unsure.");
    if (count("done") < all.length) process.exitCode = 1;
  }

  async run(rows: Rows, signal: AbortSignal): Promise<void> {
    const { client, journal, options } = this;
    journal.load(!!options.restart);
    for (const { place, ...entry } of journal.entries) {
      if (!place) continue;
      await leave(client, place);
      journal.note([entry]);
    }
    const all = matchRows(rows, this.job, journal, options);
    const out = options.out === undefined ? undefined : new OutFile(options.out, rows.columns);
    let reported = 0;
    try {
      for (const matched of all) {
        if (signal.aborted) break;
        const { state } = matched.entry;
        const isSkipped = state === "done" || (state === "unsure" && !options.retryUnsure);
        const attempt = isSkipped ? undefined : await this.#attempt(matched, signal);
        this.#report(matched, attempt);
        out?.add(matched.row, matched.entry);
        reported++;
        if (isKind(attempt?.error, "DISCONNECTED")) throw attempt.error;
      }
    } finally {
      for (const { row, entry } of all.slice(reported)) out?.add(row, entry);
      this.#summarise(all);
    }
  }
}

/** Reads the table first, so that a fault in it is told even where no gateway runs. */
export function prepareBatch(job: Job, options: BatchOptions & { data: string }): (client: Client) => Promise<void> {
  const path = journalPath(options.data, job.file);
  const rows = readRows(job, options);
  if (options.out !== undefined) requireOwnFile(options.out, [options.data, job.file, path]);
  return async (client) => {
    const journal = await Journal.open(path);
    await interruptibly((signal) => new Batch(client, job, journal, options).run(rows, signal)).finally(() => journal.close());
  };
}

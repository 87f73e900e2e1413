// The rows of a --data file, and the journal that keeps a row from being done twice.
import { createHash } from "node:crypto";
import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parse } from "csv-parse/sync";
import { readText } from "../../lib/json-file.js";
import { takeLock } from "../../lib/lock.js";
import { messageOf, quoted } from "../../rpc/errors.js";
import type { Flow } from "../../rpc/flow.js";

export interface Row {
  /** As a spreadsheet numbers it, with the header as 1. */
  number: number;
  values: [string, string][];
  /** The same for the same values, wherever the row is moved. */
  key: string;
}

/** With `unsure`, its last input may have reached the page. */
export type RowState = "done" | "failed" | "unsure";

const fold = (name: string): string => name.trim().normalize().toLowerCase();

function recordsIn(file: string): string[][] {
  const whole = readText(file);
  const [hint = "", stated] = /^sep=(.)\r?\n/i.exec(whole) ?? [];
  const text = whole.slice(hint.length);
  // Spreadsheets in many countries save with semicolons.
  const delimiter = stated ?? /[,;\t]/.exec((/\S.*/.exec(text)?.[0] ?? "").replace(/"[^"]*"/g, ""))?.[0] ?? ",";
  try {
    return parse(text, { delimiter, record_delimiter: ["\r\n", "\n", "\r"], trim: true, relax_column_count: true });
  } catch (error) {
    // Its own message may quote a cell, which may be a password.
    throw new Error(
      `${file} is not valid CSV at line ${(error as { lines?: number }).lines}: ${messageOf(error).split(":")[0]}.`,
    );
  }
}

/** `fixed` are the variables that the command line gives. */
export function readRows(file: string, flow: Flow, fixed: string[]): Row[] {
  const records = recordsIn(file).map((cells, index) => ({ cells, number: index + 1 }));
  const [header, ...rows] = records.filter(({ cells }) => cells.some(Boolean));
  if (!header || rows.length === 0) throw new Error(`${file} has no rows under a header that names the variables.`);
  const variables = Object.keys(flow.variables ?? {});
  const names = header.cells.map(
    (cell) => variables.find((name) => name === cell) ?? variables.find((name) => fold(name) === fold(cell)),
  );
  const stray = header.cells.find((cell, index) => cell && !names[index]);
  const unset = variables.filter((name) => !names.includes(name) && !fixed.includes(name));
  // With a misspelt column, every row would run on the recorded value.
  if (!names.some(Boolean) || (stray !== undefined && unset.length > 0))
    throw new Error(
      `The column ${quoted(stray ?? "")} of ${file} is no variable of the flow. These have no column: ${unset.join(", ") || "none"}.`,
    );
  for (const name of unset) {
    if (flow.variables?.[name]?.default === undefined)
      throw new Error(`The variable ${quoted(name)} needs a column in ${file}, or --var.`);
    console.error(`Note: ${quoted(name)} has no column, so every row gets its recorded text.`);
  }
  const seen = new Map<string, number>();
  return rows.map(({ cells, number }) => {
    if (cells.length <= names.findLastIndex(Boolean) || cells.slice(names.length).some(Boolean))
      throw new Error(`Row ${number} of ${file} has ${cells.length} cells, and its header has ${names.length}.`);
    const values = names.flatMap((name, index): [string, string][] => (name ? [[name, cells[index] as string]] : []));
    // A hash of a password could be guessed at.
    const kept = values.filter(([name]) => flow.variables?.[name]?.type !== "password");
    const hash = createHash("sha256").update(JSON.stringify(kept.toSorted())).digest("hex").slice(0, 24);
    seen.set(hash, (seen.get(hash) ?? 0) + 1);
    return { number, values, key: `${hash}-${seen.get(hash)}` };
  });
}

/** The columns, and then one line for each change of a row's state, as "KEY STATE". The last one counts. */
export class Journal {
  readonly #states = new Map<string, string>();

  /** Cron starts a job whether or not the last one has ended, so the journal is locked until this process exits. */
  static async open(dataFile: string, flowFile: string, columns: string[], startsOver: boolean): Promise<Journal> {
    const path = `${dataFile}.${basename(flowFile).replace(/\.json$/i, "")}.progress`;
    if (!(await takeLock(path, sleep))) throw new Error("Another replay is working through this table.");
    return new Journal(path, columns, startsOver);
  }

  private constructor(
    readonly path: string,
    columns: string[],
    startsOver: boolean,
  ) {
    if (startsOver) rmSync(this.path, { force: true });
    const lines = existsSync(this.path) ? readFileSync(this.path, "utf8") : "";
    const heading = `columns ${JSON.stringify(columns.toSorted())}`;
    if (!lines) appendFileSync(this.path, `${heading}\n`, { mode: 0o600 });
    else if (lines.split(/\r?\n/)[0] !== heading)
      throw new Error(
        `The columns have changed, so ${this.path} no longer tells which rows are done. Remove those rows, and add --restart.`,
      );
    for (const [, key, state] of lines.matchAll(/^(\S+) (done|failed|unsure)\r?$/gm))
      this.#states.set(key as string, state as string);
  }

  stateOf({ key }: Row): RowState | undefined {
    return this.#states.get(key) as RowState | undefined;
  }

  note({ key }: Row, state: RowState): void {
    appendFileSync(this.path, `${key} ${state}\n`, { mode: 0o600, flush: true });
  }
}

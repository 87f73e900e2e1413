// Tells which of a table's rows the progress file already knows, and stops where that cannot be told.
import { quoted } from "../../rpc/errors.js";
import type { Job } from "./job.js";
import type { Entry, Journal, RowState } from "./journal.js";
import type { BatchOptions } from "./options.js";
import { mayBeRewritten } from "./rewritten.js";
import type { Column, Row, Rows } from "./rows.js";

type Hashes = Record<string, string>;

export interface Matched {
  row: Row;
  /** The hashes of its cells as they are now. */
  cells: Hashes;
  entry: Entry;
  /** It was finished, and its values have been edited since. */
  hasChanged: boolean;
}

const RANKS: RowState[] = ["done", "unsure", "failed", "pending"];
const isFinished = ({ state }: Entry): boolean => state === "done" || state === "unsure";

/** The hashes of the command line's values, and whether an entry was made with the same. Giving a default changes nothing. */
function scopeOf({ given, variables }: Job, columns: Column[], journal: Journal): { own: Hashes; holds(entry: Entry): boolean } {
  const names = [...new Set(given.map(([name]) => name))].filter((name) => variables[name]?.type !== "password");
  const textOf = (name: string): string => given.flatMap(([each, text]) => (each === name ? text : [])).join("\n");
  const own = Object.fromEntries(names.map((name) => [name, journal.hashOfGiven(textOf(name))]));
  const defaults = new Map<string, string | undefined>();
  const defaultOf = (name: string): string | undefined => {
    const text = variables[name]?.default;
    if (!defaults.has(name)) defaults.set(name, text === undefined ? undefined : journal.hashOfGiven(text));
    return defaults.get(name);
  };
  const agrees = (name: string, { given: then = {}, cells = {} }: Entry): boolean => {
    // What was given on the command line is now a column, so such rows count as gone, which stops the run.
    if (columns.some(({ id }) => id === name)) return true;
    if (name in cells && !(name in then)) return cells[name] === journal.hashOfCell(textOf(name));
    return (then[name] ?? defaultOf(name)) === (own[name] ?? defaultOf(name));
  };
  return { own, holds: (entry) => !entry.given || [...names, ...Object.keys(entry.given)].every((name) => agrees(name, entry)) };
}

function goneError(gone: Entry[], fresh: Row[], { data }: BatchOptions, journal: Journal): Error {
  const numbers = fresh.slice(0, 10).map(({ number }) => number);
  const ways = [
    "put the finished rows back as they were",
    gone.every(({ cells }) => cells) && "name the column that identifies a row with --key",
    gone.every(({ state }) => state === "unsure") && "add --retry-unsure if the unsure rows were not done",
    "remove every row that is finished and add --restart",
  ];
  return new Error(
    `${journal.path} has ${gone.length} finished ${gone.length === 1 ? "row that is" : "rows that are"} no longer in ${data}, ` +
      `and these rows are new: ${numbers.join(", ")}${fresh.length > 10 ? " and more" : ""}. They may be the same rows, saved ` +
      `in another form, so nothing ran. To go on, ${ways.filter(Boolean).join(", or ")}.`,
  );
}

function rewrittenError(row: Row, key: string, { data }: BatchOptions): Error {
  return new Error(
    `The key ${quoted(key)} in row ${row.number} of ${data} is new, and the key of a finished row has gone. A spreadsheet may ` +
      "have rewritten it, so nothing ran. To go on, write the keys as they were, or name another column with --key, or " +
      "remove every row that is finished and add --restart.",
  );
}

/** Each row with its entry, which is made where it has none. */
export function matchRows(
  { rows, columns, key, keysInVersion1 }: Rows,
  job: Job,
  journal: Journal,
  options: BatchOptions,
): Matched[] {
  const scope = scopeOf(job, columns, journal);
  const all = journal.entries.toSorted((a, b) => RANKS.indexOf(a.state) - RANKS.indexOf(b.state));
  const hashes = rows.map(({ cells }) =>
    Object.fromEntries(Object.entries(cells).map(([id, text]) => [id, journal.hashOfCell(text)])),
  );
  const found: (Entry | undefined)[] = rows.map(() => undefined);
  const left = new Set(all.filter(scope.holds));
  const pair = (
    entries: Entry[],
    ofEntry: (entry: Entry) => string | undefined,
    ofRow: (index: number) => string | undefined,
  ): void => {
    const groups = new Map<string | undefined, Entry[]>();
    for (const entry of entries.toReversed()) {
      const identity = ofEntry(entry);
      if (groups.has(identity)) groups.get(identity)?.push(entry);
      else if (identity !== undefined) groups.set(identity, [entry]);
    }
    for (const index of rows.keys()) {
      found[index] ??= groups.get(ofRow(index))?.pop();
      left.delete(found[index] as Entry);
    }
  };
  const pairBy = (entries: Entry[], ids: string[]): void => {
    const identityOf = (cells?: Hashes): string | undefined => cells && ids.map((id) => cells[id]).join();
    pair(
      entries,
      ({ cells }) => identityOf(cells),
      (index) => identityOf(hashes[index]),
    );
  };
  const hasKey = ({ cells = {} }: Entry): boolean => key !== undefined && key in cells;
  const keyless = (): Entry[] => [...left].filter((entry) => !hasKey(entry));
  const used = columns.filter(({ isUsed }) => isUsed).map(({ id }) => id);
  if (key !== undefined) pairBy([...left].filter(hasKey), [key]);
  // A column that the job does not use still tells twins apart, but may be edited freely.
  for (const ids of [columns.map(({ id }) => id), used]) pairBy(keyless(), ids);
  const oldKeys = keyless().some(({ oldKey }) => oldKey) ? keysInVersion1() : [];
  pair(
    keyless(),
    ({ oldKey }) => oldKey,
    (index) => oldKeys[index],
  );

  const goneKeys = [...left].filter((entry) => hasKey(entry) && isFinished(entry));
  if (key !== undefined && goneKeys.length > 0) {
    const others = used.filter((id) => id !== key && goneKeys.every(({ cells = {} }) => id in cells));
    const restOf = (cells: Hashes = {}): string => others.map((id) => cells[id]).join();
    const rests = new Set(goneKeys.map(({ cells }) => restOf(cells)));
    for (const [index, row] of rows.entries()) {
      const text = (row.cells[key] ?? "").trim();
      if (!found[index] && mayBeRewritten(text, rests.has(restOf(hashes[index])))) throw rewrittenError(row, text, options);
    }
  }
  const gone = keyless().filter(isFinished);
  const fresh = rows.filter((_, index) => !found[index]);
  if (gone.length > 0 && fresh.length > 0) {
    if (!options.retryUnsure || gone.some(({ state }) => state === "done")) throw goneError(gone, fresh, options, journal);
    journal.note(gone.map((entry) => ({ ...entry, state: "failed" })));
  }
  if (fresh.length > 0 && all.some((entry) => isFinished(entry) && !scope.holds(entry)))
    console.error(`Note: rows that were done with other ${job.option} values do not count as done.`);

  let nextId = all.reduce((highest, { id }) => Math.max(highest, id), -1) + 1;
  const matched = rows.map((row, index): Matched => {
    const [known, cells] = [found[index], hashes[index] as Hashes];
    // A finished row keeps the cells that it ran with, and gains those of new columns.
    const entry: Entry =
      known && isFinished(known)
        ? { ...known, cells: { ...cells, ...known.cells }, oldKey: undefined }
        : { id: nextId++, state: "pending", ...known, cells, given: scope.own, oldKey: undefined };
    return { row, cells, entry, hasChanged: used.some((id) => entry.cells?.[id] !== cells[id]) };
  });
  journal.note(
    matched.map(({ entry }) => entry).filter((entry, index) => JSON.stringify(entry) !== JSON.stringify(found[index])),
  );
  return matched;
}

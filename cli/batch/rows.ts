// A table's records as a job's rows: each column is matched with a variable, and the whole is checked before anything runs.
import { createHash } from "node:crypto";
import { quoted } from "../../rpc/errors.js";
import type { Job, Values } from "./job.js";
import { findOddRow } from "./odd-rows.js";
import type { BatchOptions } from "./options.js";
import { requireNoFinishedRow } from "./outcome-columns.js";
import { fold, isFilled, readTable, type Table } from "./table.js";

/** What a spreadsheet makes of a long number, such as an account's, whose last digits are then lost. */
const ROUNDED = /^\d(?:[.,]\d+)?E\+\d\d$/i;

export interface Row {
  /** As a spreadsheet numbers it. */
  number: number;
  /** What the job gets. */
  values: Values;
  /** By `Column.id`. */
  cells: Record<string, string>;
}

/** Any that has a name, but for a password's, which is neither written out nor hashed. */
export interface Column {
  id: string;
  name: string;
  isUsed: boolean;
}

export interface Rows {
  columns: Column[];
  rows: Row[];
  /** The id of the column that --key names. */
  key?: string;
  /** Each row's key in a progress file of version 1. */
  keysInVersion1(): string[];
}

/** The same for a cell that a spreadsheet has saved again, which drops the zeros of "10.50" and "007", and the sign of "+47". */
export function canonical(text: string): string {
  const [, sign = "", whole, mark = "", part = ""] = /^(?:\+|(-))?0*(\d+)(?:([.,])(\d*?)0*)?$/.exec(text.trim()) ?? [];
  // In "1,000" the zeros may be no decimals.
  if (whole === undefined || /[.,]\d{3}$/.test(text.trim())) return text.trim().replace(/\r\n?/g, "\n").normalize();
  return `${sign}${whole}${part && mark + part}`;
}

/** The variable that each column gives, if any. */
function variablesOf({ header }: Table, job: Job, { data: file, key = "" }: BatchOptions): (string | undefined)[] {
  const [variables, fixed] = [Object.keys(job.variables), job.given.map(([name]) => name)];
  const names = header.cells.map(
    (cell) =>
      variables.find((name) => name === cell) ??
      variables.find((name) => fold(name) === fold(cell)) ??
      ((job.takesAny && cell) || undefined),
  );
  const twice = names.find((name, index) => name !== undefined && (names.indexOf(name) < index || fixed.includes(name)));
  if (twice !== undefined)
    throw new Error(`${quoted(twice)} is given twice: by a column of ${file}, and by another or by ${job.option}.`);
  const unset = variables.filter((name) => !names.includes(name) && !fixed.includes(name));
  if (job.takesAny) {
    for (const name of unset) console.error(`Note: the script uses ${quoted(name)}, which has no column and no ${job.option}.`);
    return names;
  }
  const stray = header.cells.find((cell, index) => cell && !names[index] && fold(cell) !== fold(key));
  // With a misspelt column, every row would run on the recorded value.
  if (!names.some(Boolean) || (stray !== undefined && unset.length > 0))
    throw new Error(
      `The column ${quoted(stray ?? "")} of ${file} is no variable of the flow. These have no column: ${unset.join(", ") || "none"}.`,
    );
  for (const name of unset) {
    if (job.variables[name]?.default === undefined)
      throw new Error(`The variable ${quoted(name)} needs a column in ${file}, or ${job.option}.`);
    console.error(`Note: ${quoted(name)} has no column, so every row gets its recorded text.`);
  }
  return names;
}

function keyColumn(columns: Column[], rows: Row[], { data: file, key = "" }: BatchOptions): string {
  const column = columns.find(({ name }) => name === key) ?? columns.find(({ name }) => fold(name) === fold(key));
  if (!column)
    throw new Error(`--key ${quoted(key)} is no column of ${file}. It can be: ${columns.map(({ name }) => name).join(", ")}.`);
  const seen = new Map<string, number>();
  for (const { number, cells } of rows) {
    const value = canonical(cells[column.id] ?? "");
    if (!value) throw new Error(`Row ${number} of ${file} has nothing in the --key column.`);
    if (ROUNDED.test(value)) throw new Error(`The key of row ${number} of ${file} was rounded to ${value}. Save it as text.`);
    if (seen.has(value)) throw new Error(`Rows ${seen.get(value)} and ${number} of ${file} have the same key, ${quoted(value)}.`);
    seen.set(value, number);
  }
  return column.id;
}

export function readRows(job: Job, options: BatchOptions & { data: string }): Rows {
  const { data: file, encoding, key, allRows } = options;
  const table = readTable(file, encoding, [...Object.keys(job.variables), ...(key ? [key] : [])]);
  const { header, records } = table;
  requireNoFinishedRow(table, file);
  const names = variablesOf(table, job, options);
  const odd = allRows ? undefined : findOddRow(table);
  if (odd)
    throw new Error(`Row ${odd.number} of ${file} looks like ${odd.looksLike}. Remove it, or add --all-rows if it is to be run.`);
  if (header.number > 1) console.error(`Note: row ${header.number} of ${file} is taken as its header.`);
  const isPassword = (name = ""): boolean => job.variables[name]?.type === "password";
  const columns = header.cells.flatMap((name, at) =>
    name && !isPassword(names[at]) ? { at, name, id: names[at] ?? name, isUsed: !!names[at] } : [],
  );
  const valuesOf = (cells: string[]): Values => names.flatMap((name, at): Values => (name ? [[name, cells[at] ?? ""]] : []));
  const rows = records.map(({ cells, number }) => {
    if (cells.length <= names.findLastIndex(Boolean) || cells.slice(names.length).some(isFilled))
      throw new Error(`Row ${number} of ${file} has ${cells.length} cells, and its header has ${names.length}.`);
    return { number, values: valuesOf(cells), cells: Object.fromEntries(columns.map(({ id, at }) => [id, cells[at] ?? ""])) };
  });
  const keysInVersion1 = (): string[] => {
    const seen = new Map<string, number>();
    return records.map((record) => {
      const kept = valuesOf(table.cellsInVersion1(record)).filter(([name]) => !isPassword(name));
      const hash = createHash("sha256").update(JSON.stringify(kept.toSorted())).digest("hex").slice(0, 24);
      seen.set(hash, (seen.get(hash) ?? 0) + 1);
      return `${hash}-${seen.get(hash)}`;
    });
  };
  return { columns, rows, key: key === undefined ? undefined : keyColumn(columns, rows, options), keysInVersion1 };
}

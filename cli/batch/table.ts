// Reads a --data file as people save it, down to its header and the records under that.
import { readFileSync, statSync } from "node:fs";
import { type Options, parse } from "csv-parse/sync";
import { messageOf, quoted } from "../../rpc/errors.js";
import { unguarded } from "../csv.js";

const MAX_BYTES = 50_000_000;
/** How far down a header is looked for, under a title. */
const MAX_TITLE_ROWS = 30;
const HEAD_CHARS = 2000;
/** Spreadsheets in many countries save with semicolons. */
const DELIMITERS = [",", ";", "\t", "|"];
const MARKS: Record<string, string | undefined> = { fffe: "utf-16le", feff: "utf-16be", efbb: "utf-8" };

export interface TableRecord {
  /** As a spreadsheet numbers it. */
  number: number;
  cells: string[];
}

export interface Table {
  header: TableRecord;
  records: TableRecord[];
  /** The cells of a record as version 0.1 read them: with no spaces round those that have no quotes. */
  cellsInVersion1(record: TableRecord): string[];
}

export const fold = (name: string): string => name.replace(/\s+/g, " ").trim().normalize().toLowerCase();
export const isFilled = (cell: string | undefined): boolean => !!cell?.trim();

function textOf(file: string, encoding = "utf-8"): string {
  if (statSync(file).size > MAX_BYTES) throw new Error(`${file} is over ${MAX_BYTES / 1e6} MB. Split it.`);
  const bytes = readFileSync(file);
  if (/^(504b0304|d0cf11e0)/.test(bytes.toString("hex", 0, 4))) throw new Error(`${file} is a workbook. Save it as CSV.`);
  const name = MARKS[bytes.toString("hex", 0, 2)] ?? encoding;
  const wrong = `${file} is not ${name.toUpperCase()}. Name its encoding, as in --encoding windows-1252, or save it as UTF-8.`;
  let text: string;
  try {
    const decoder = new TextDecoder(name, { fatal: true });
    // Some releases of Node read windows-1252 as Latin-1, with no euro sign, unless it is a stream.
    text = decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch (error) {
    throw new Error(error instanceof RangeError ? `--encoding ${quoted(name)} is unknown. Try one such as windows-1252.` : wrong);
  }
  // UTF-16 with no mark may pass for UTF-8, but its line breaks and delimiters then have a NUL on each side.
  if (/\0[\r\n,;\t|]\0.\0/s.test(text.slice(0, HEAD_CHARS)))
    throw new Error(
      `${file} looks like UTF-16 with no mark. Add --encoding utf-16${text.indexOf("\0") % 2 ? "le" : "be"}, or save it as UTF-8.`,
    );
  return text;
}

const parsed = (text: string, options: Options): TableRecord[] =>
  parse(text, { record_delimiter: ["\r\n", "\n", "\r"], relax_column_count: true, relax_quotes: true, ...options }).map(
    (cells, index) => ({ cells, number: index + 1 }),
  );

/** The first record with the most of the job's names. With none of them, the first of several cells, since a title is one. */
function findHeader(text: string, delimiters: string[], names: string[]): { delimiter: string; header?: TableRecord } {
  const known = new Set(names.map(fold));
  const readings = delimiters.map((delimiter) => {
    const records = parsed(text, { delimiter, to: MAX_TITLE_ROWS, skip_records_with_error: true }).flatMap((header) => {
      const filled = header.cells.filter(isFilled);
      const named = new Set(filled.map(fold).filter((cell) => known.has(cell))).size;
      return filled.length > 0 ? { header, named, width: filled.length } : [];
    });
    const most = (count: "named" | "width"): number => Math.max(0, ...records.map((record) => record[count]));
    return {
      delimiter,
      records,
      named: most("named"),
      width: most("width"),
      split: records.filter(({ width }) => width > 1).length,
    };
  });
  // A cell may hold another delimiter, as "12,50" does, but only the real one splits the header too.
  const best = readings.toSorted((a, b) => b.named - a.named || b.split - a.split)[0] as (typeof readings)[number];
  const { delimiter, records } = best;
  const isHeader = ({ named, width }: (typeof records)[number]): boolean =>
    best.named > 0 ? named === best.named : best.split < 2 || width * 2 > best.width;
  // With one column, no delimiter splits the header, and a row that it splits is then refused.
  const header = records.find(isHeader)?.header;
  return { delimiter: header?.cells.length === 1 ? (delimiters[0] as string) : delimiter, header };
}

/** `names` are those that the header is expected to hold. */
export function readTable(file: string, encoding: string | undefined, names: string[]): Table {
  const whole = textOf(file, encoding);
  const [hint = "", stated] = /^sep=(.)\r?\n/i.exec(whole) ?? [];
  const text = whole.slice(hint.length);
  const { delimiter, header: found } = findHeader(text, stated ? [stated] : DELIMITERS, names);
  // A space is a part of its cell, unless the header shows that the file was typed with one after each comma.
  const line = parsed(text, { delimiter, to: found?.number, quote: false }).at(-1)?.cells ?? [];
  const isSpaced = line.length > 1 && line.slice(1).every((cell) => cell.startsWith(" "));
  let all: TableRecord[];
  try {
    all = parsed(text, { delimiter, trim: isSpaced });
  } catch (error) {
    // Its own message may quote a cell, which may be a password.
    const { lines } = error as { lines?: number };
    throw new Error(`${file} is not valid CSV at line ${lines}: ${messageOf(error).split(":")[0]}.`);
  }
  const damaged = all.find(({ cells }) => cells.some((cell) => cell.includes("\0")));
  if (damaged) {
    const column = damaged.cells.findIndex((cell) => cell.includes("\0")) + 1;
    throw new Error(`Row ${damaged.number} of ${file} has a NUL character in column ${column}. Take it out.`);
  }
  const [header, ...records] = all
    .filter(({ number, cells }) => number >= (found?.number ?? 1) && cells.some(isFilled))
    .map(({ number, cells }) => ({ number, cells: cells.map(unguarded) }));
  if (!header || records.length === 0) throw new Error(`${file} has no rows under a header that names the columns.`);
  let trimmed: TableRecord[] | undefined;
  return {
    header: { ...header, cells: header.cells.map((cell) => cell.trim()) },
    records,
    cellsInVersion1({ number, cells }) {
      trimmed ??= parsed(text, { delimiter, trim: true, skip_records_with_error: true });
      return trimmed[number - 1]?.cells ?? cells;
    },
  };
}

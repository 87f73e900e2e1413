// The columns that --out adds to a table.
import { quoted } from "../../rpc/errors.js";
import { fold, type Table } from "./table.js";

export const OUTCOME = ["state", "error", "result"];

/** An --out file may be corrected and run, but under its new name no row of it would count as done. */
export function requireNoFinishedRow({ header, records }: Table, file: string): void {
  const names = header.cells.map((name) => fold(name).replace(/^(run )+/, ""));
  const at = names.findLastIndex((_, index) => OUTCOME.every((name, offset) => names[index + offset] === name));
  const row = records.find(({ cells }) => /^(done|unsure)$/.test(fold(cells[at] ?? "")));
  if (row)
    throw new Error(
      `${file} was written by --out, and its row ${row.number} is ${row.cells[at]} but would run again. Correct and run the ` +
        `first table, or remove the finished rows. To give them to another job, remove the column ${quoted(header.cells[at] ?? "")}.`,
    );
}

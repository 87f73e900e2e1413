import type { Command } from "commander";
import { kebab } from "../flags.js";
import type { Where } from "../remote.js";

export interface BatchOptions extends Where {
  data?: string;
  key?: string;
  encoding?: string;
  out?: string;
  allRows?: boolean;
  restart?: boolean;
  retryUnsure?: boolean;
}

export const addBatchOptions = (command: Command): Command =>
  command
    .option("--data <file.csv>", "Run once for each row. The header names the values. Rows that are done are skipped.")
    .option("--key <column>", "With --data: the column that identifies a row, so that its other cells may be edited.")
    .option("--encoding <name>", "With --data: such as windows-1252. Default: UTF-8, or UTF-16 by its mark.")
    .option("--out <file.csv>", "With --data: write each row with its state, its error and what it returned.")
    .option("--all-rows", "With --data: also run a row that looks like a total, units or a note.")
    .option("--restart", "With --data: forget which rows are done.")
    .option("--retry-unsure", "With --data: also run the rows that may have been done.");

export function isBatch<T extends BatchOptions>(options: T): options is T & { data: string } {
  if (options.data !== undefined) return true;
  const stray = (["key", "encoding", "out", "allRows"] as const).find((name) => options[name] !== undefined);
  if (stray) throw new Error(`--${kebab(stray)} goes with --data.`);
  return false;
}

// The --out file. A row is added once its state is known, so that even after a kill the file says nothing untrue.
import { appendFileSync, statSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { BYTE_ORDER_MARK, csvLines } from "../csv.js";
import type { Entry } from "./journal.js";
import { OUTCOME } from "./outcome-columns.js";
import type { Column, Row } from "./rows.js";
import { fold } from "./table.js";

function isSameFile(first: string, second: string): boolean {
  const [a, b] = [first, second].map((path) => statSync(path, { throwIfNoEntry: false, bigint: true }));
  return a && b ? a.ino === b.ino && a.dev === b.dev : resolve(first) === resolve(second);
}

export function requireOwnFile(out: string, inputs: string[]): void {
  const input = inputs.find((each) => isSameFile(out, each));
  if (input) throw new Error(`--out would write over ${input}. Name another file.`);
}

export class OutFile {
  constructor(
    private readonly path: string,
    private readonly columns: Column[],
  ) {
    const names = columns.map(({ name }) => name);
    const free = (name: string): string => (names.map(fold).includes(name) ? free(`run ${name}`) : name);
    writeFileSync(path, BYTE_ORDER_MARK + csvLines([[...names, ...OUTCOME.map(free)]]));
  }

  add({ cells }: Row, { state, error = "", result = "" }: Entry): void {
    appendFileSync(this.path, csvLines([[...this.columns.map(({ id }) => cells[id] ?? ""), state, error, result]]));
  }
}

// The progress file, which keeps a row from being done twice. It is only ever added to. docs/flows.md describes it.
import { createHash, randomBytes, scryptSync } from "node:crypto";
import { appendFileSync, existsSync, readFileSync, rmSync, truncateSync } from "node:fs";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import { holderOf, type Lock, takeLock } from "../../lib/lock.js";
import { canonical } from "./rows.js";

const VERSION = 2;
const hashes = v.record(v.string(), v.string());

const entry = v.object({
  id: v.number(),
  /** With `unsure` the job may have been done. A `pending` row has not been tried. */
  state: v.picklist(["pending", "failed", "unsure", "done"]),
  /** A hash of each cell, by its column. Version 1 kept `oldKey` in their place. */
  cells: v.optional(hashes),
  oldKey: v.optional(v.string()),
  /** A hash of each value from the command line. Version 1 did not keep them, so its rows count with any. */
  given: v.optional(hashes),
  /** Where it is running. */
  place: v.optional(v.object({ session: v.string(), tab: v.string() })),
  error: v.optional(v.string()),
  result: v.optional(v.string()),
});
export type Entry = v.InferOutput<typeof entry>;
export type RowState = Entry["state"];

const heading = v.object({ version: v.number(), salt: v.optional(v.string()) });

export const journalPath = (dataFile: string, jobFile: string): string =>
  `${dataFile}.${basename(jobFile).replace(/\.json$/i, "")}.progress`;

export class Journal {
  readonly #entries = new Map<number, Entry>();
  #salt: string | undefined;

  /** Cron starts a job whether or not the last one has ended, so the journal is locked until it is closed. */
  static async open(path: string): Promise<Journal> {
    const lock = await takeLock(path, sleep);
    if (lock) return new Journal(path, lock);
    const holder = await holderOf(path);
    throw new Error(`Another replay or script is working through this table${holder ? `: ${holder}` : ""}.`);
  }

  private constructor(
    readonly path: string,
    private readonly lock: Lock,
  ) {}

  get entries(): Entry[] {
    return [...this.#entries.values()];
  }

  #take(line: string, idsByOldKey: Map<string, number>): void {
    const [, oldKey, state] = /^(\S+) (done|failed|unsure)$/.exec(line) ?? [];
    if (oldKey) {
      const id = idsByOldKey.get(oldKey) ?? idsByOldKey.size;
      idsByOldKey.set(oldKey, id);
      this.#entries.set(id, { id, oldKey, state: state as RowState });
      return;
    }
    if (!line || line.startsWith("columns [")) return;
    const data: unknown = JSON.parse(line);
    if (!v.is(heading, data)) {
      const read = v.parse(entry, data);
      this.#entries.set(read.id, read);
    } else if (data.version === VERSION) this.#salt = data.salt;
    else throw new RangeError(`${this.path} has version ${data.version}. Use the Tabwire that made it.`);
  }

  /** A file of version 1 keeps its lines, and those of version 2 follow them. */
  load(startsOver: boolean): void {
    if (startsOver) rmSync(this.path, { force: true });
    const text = existsSync(this.path) ? readFileSync(this.path, "utf8") : "";
    const lines = text.split("\n");
    const idsByOldKey = new Map<string, number>();
    for (const [index, line] of lines.entries()) {
      const isUnended = index === lines.length - 1 && line !== "";
      try {
        this.#take(line.trim(), idsByOldKey);
        if (isUnended) this.#append([""]);
      } catch (error) {
        if (error instanceof RangeError) throw error;
        if (!isUnended) throw new Error(`Line ${index + 1} of ${this.path} is damaged, so it cannot tell which rows are done.`);
        // The machine stopped while it was written, so the line before it still holds.
        truncateSync(this.path, Buffer.byteLength(text.slice(0, -line.length)));
      }
    }
    if (this.#salt) return;
    this.#salt = randomBytes(12).toString("base64url");
    this.#append([JSON.stringify({ version: VERSION, salt: this.#salt })]);
  }

  #append(lines: string[]): void {
    appendFileSync(this.path, lines.map((line) => `${line}\n`).join(""), { mode: 0o600, flush: true });
  }

  hashOfCell(text: string): string {
    return createHash("sha256")
      .update(`${this.#salt}${canonical(text)}`)
      .digest("base64url")
      .slice(0, 16);
  }

  /** Slow to guess at, since a script's argument may be a password that is kept nowhere else. */
  hashOfGiven(text: string): string {
    return scryptSync(canonical(text), String(this.#salt), 12).toString("base64url");
  }

  /** It is on the disk when this returns. */
  note(entries: Entry[]): void {
    for (const each of entries) this.#entries.set(each.id, each);
    if (entries.length > 0) this.#append(entries.map((each) => JSON.stringify(each)));
  }

  /** After the machine has slept, another run may have taken this one for dead. */
  async requireHeld(): Promise<void> {
    if (!(await this.lock.isHeld().catch(() => false))) throw new Error("Another run has taken this table over.");
  }

  close(): Promise<void> {
    return this.lock.release();
  }
}

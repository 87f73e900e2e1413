// The audit log. Each line is written before its call is answered, so there is nothing to lose at shutdown or in a crash.
import { appendFileSync } from "node:fs";
import type { WriteGate } from "../browser/writes/gate.js";
import { clipped } from "../lib/ring.js";
import { type ErrorKind, messageOf, TabwireError } from "../rpc/errors.js";
import type { Hit } from "../rpc/shapes.js";

const MAX_TEXT = 500;
const MAX_UNWRITTEN = 10_000;
const REFUSALS: ErrorKind[] = ["FORBIDDEN", "URL_BLOCKED", "TAB_LEASED", "LIMIT_EXCEEDED"];

export interface Entry {
  tenant?: string;
  /** Its name. */
  token?: string;
  client?: string;
  session?: string;
  tab?: string;
  /** A call's, or a write's. */
  method: string;
  url?: string;
  target?: Hit;
  outcome: string;
  approval?: string;
  answeredBy?: string;
}

type Redact = (text: string) => string;

export const isRefusal = (kind: ErrorKind): boolean => REFUSALS.includes(kind);

/** What was typed into a form, and many a token, stand in a query or a fragment. */
function placeOf(url: string): string | undefined {
  if (!URL.canParse(url)) return undefined;
  const { protocol, host, pathname } = new URL(url);
  if (url === "about:blank") return url;
  return /^(https?|wss?|file):/.test(protocol) ? `${protocol}//${host}${pathname}` : protocol;
}

export class Audit {
  /** Lines that the disk has refused, and that go first once it takes any. */
  #unwritten: string[] = [];

  /** `path` is a file, or "-" for stdout. */
  constructor(
    private readonly path: string,
    private readonly warn: (message: string) => void,
  ) {
    try {
      this.#append("");
    } catch (error) {
      throw new Error(`The audit log cannot be written: ${messageOf(error)}`);
    }
  }

  /** The file is opened for each line, so that it can be rotated by renaming it. */
  #append(text: string): void {
    if (this.path === "-") process.stdout.write(text);
    else appendFileSync(this.path, text, { mode: 0o600 });
  }

  #flush(isNews: boolean): void {
    try {
      this.#append(this.#unwritten.join(""));
      this.#unwritten = [];
    } catch (error) {
      if (isNews) this.warn(`The audit log cannot be written, so changes are refused: ${messageOf(error)}`);
    }
  }

  write(entry: Entry, redact: Redact = (text) => text): void {
    const { tenant, token, client, session, tab, method, url, target, outcome, approval, answeredBy } = entry;
    const safe = (text: string | undefined): string | null => (text === undefined ? null : clipped(redact(text), MAX_TEXT));
    const line = {
      time: new Date().toISOString(),
      tenant: tenant ?? null,
      token: token ?? null,
      client: client ?? null,
      session: session ?? null,
      tab: tab ?? null,
      method: clipped(method, MAX_TEXT),
      url: safe(url && placeOf(url)),
      target: target ? { role: safe(target.role), name: safe(target.name) } : null,
      outcome,
      approval,
      answeredBy,
    };
    if (this.#unwritten.length < MAX_UNWRITTEN) this.#unwritten.push(`${JSON.stringify(line)}\n`);
    this.#flush(this.#unwritten.length === 1);
  }

  /** Nothing is changed that could not be recorded. */
  requireWritable(): void {
    if (this.#unwritten.length > 0) this.#flush(false);
    if (this.#unwritten.length === 0) return;
    throw new TabwireError("FORBIDDEN", "The audit log cannot be written, so nothing may be changed.", {
      retryable: true,
      hint: "The gateway's operator finds the cause in its log.",
    });
  }

  /** Records each write of a session that is denied or held, and how each held one ends. */
  followWrites(gate: WriteGate, place: Pick<Entry, "tenant" | "session">, redact: Redact): void {
    gate.arrived.on(({ stopped: { write, tab }, cause, decision, approval }) => {
      if (decision === "allow") return;
      const who = { token: cause?.token, client: cause?.client, tab: (tab ?? cause?.tab)?.id, target: cause?.hit };
      const entry = { ...place, ...who, method: write.method, url: write.url, approval: approval?.id };
      this.write({ ...entry, outcome: approval ? "pending" : "denied" }, redact);
      approval?.outcome.then((outcome) => this.write({ ...entry, outcome, answeredBy: approval.answeredBy }, redact));
    });
  }

  async close(): Promise<void> {
    if (this.#unwritten.length > 0) this.#flush(true);
    if (this.path === "-") await new Promise((done) => process.stdout.write("", done));
  }
}

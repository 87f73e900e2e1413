// While replaying: whether the page shows a step's proof, and what it says where it does not.
import type { Tab } from "../../browser/tab/tab.js";
import { WILDCARD } from "../../lib/pattern.js";
import type { Call } from "../../rpc/call.js";
import { quoted, TabwireError } from "../../rpc/errors.js";
import type { Proof } from "../../rpc/flow.js";
import { hasNumbersOf } from "../as-typed.js";
import { beyond, isSentence, isWords, type Line, type PageLines } from "./lines.js";
import { tryReading } from "./outcome.js";
import { readLines } from "./read.js";
import { ANY_NUMBER, gistOf, SOME_NUMBER, saying } from "./wording.js";

const POLL_MS = 50;
const MAX_QUOTED = 4;

const shown = (text: string): string => quoted(text.replaceAll(WILDCARD, "{{*}}").replaceAll(SOME_NUMBER, `{{${ANY_NUMBER}}}`));
const countOf = (lines: Line[], wanted: string): number => lines.map(({ text }) => text).filter(saying(wanted)).length;

function hasRow(lines: Line[], cells: string[]): boolean {
  const rows = new Map<unknown, string[]>();
  for (const line of lines) rows.set(line.record ?? line, [...(rows.get(line.record ?? line) ?? []), line.text]);
  const isIn = (texts: string[], cell: string): boolean => texts.some((text) => hasNumbersOf(cell, text) && saying(cell)(text));
  return [...rows.values()].some((texts) => cells.every((cell) => isIn(texts, cell)));
}

export class ProofCheck {
  #before: PageLines | undefined;
  /** What has come since, though it may have gone again. */
  readonly #came = new Map<string, Line>();

  constructor(private readonly root: Tab) {}

  /** Call just before an action's input. The answer to a dialog goes on from the action that opened it. */
  async begin(call: Call): Promise<void> {
    this.#before = await readLines(this.root, call);
    this.#came.clear();
  }

  #saw(page: PageLines): PageLines {
    for (const line of beyond(page.lines, this.#before?.lines ?? [])) this.#came.set(line.text, line);
    return page;
  }

  async look(call: Call, flashed: string[] = []): Promise<PageLines> {
    for (const text of flashed) this.#came.set(text, { kind: "control", text });
    return this.#saw(await readLines(this.root, call));
  }

  #newWords(now: PageLines): Line[] {
    // A line that is only a number or a time says nothing, and one more of those cannot be told from the others.
    const isMessage = (line: Line): boolean => isWords(line) && /\p{L}/u.test(gistOf(line.text));
    return beyond(now.lines, this.#before?.lines ?? [], gistOf).filter(isMessage);
  }

  /** What is missing, if anything is. */
  #lack({ texts = [], row, gone = [], path, quiet }: Proof, now: PageLines): string | undefined {
    const [before, came] = [this.#before, [...this.#came.values()]];
    const missing = texts.find((text) => countOf([...came, ...now.lines], text) === 0);
    if (missing !== undefined) return `does not show ${shown(missing)}`;
    if (row && !hasRow(now.lines, row)) return `has no row with ${row.map(shown).join(" and ")}`;
    const left = gone.find((text) => countOf(now.lines, text) >= (before ? countOf(before.lines, text) : 1));
    if (left !== undefined) return `has not lost ${shown(left)}`;
    if (path !== undefined && !saying(path)(now.path)) return `is at ${quoted(now.path)} and not at ${shown(path)}`;
    if (quiet && before && this.#newWords(now).some(({ text }) => !texts.some((each) => saying(each)(text))))
      return "has a new message";
    const hasMoved = path !== undefined && now.path !== before?.path;
    const hasChanged = gone.length > 0 || hasMoved || texts.length === 0 || texts.some((text) => countOf(came, text) > 0);
    return hasChanged ? undefined : `showed ${shown(texts[0] ?? "")} before the step already`;
  }

  async require(call: Call, proof: Proof, waitMs: number, flashed?: string[]): Promise<void> {
    const deadline = performance.now() + Math.min(waitMs, call.remainingMs * 0.8);
    call.progress.waitingFor = "the step's proof";
    for (;;) {
      const began = performance.now();
      const lack = this.#lack(proof, await this.look(call, flashed));
      if (!lack) return;
      if (performance.now() >= deadline)
        throw new TabwireError("EFFECT_MISSING", `The step ran, but the page ${lack}, unlike when it was recorded.`, {
          hint: "The step's input was sent. If the page did accept it, loosen the step's \"proof\" in the flow.",
        });
      await call.sleep(Math.min(deadline - performance.now(), Math.max(POLL_MS, performance.now() - began)));
    }
  }

  /** Adds what the page has said since the last press, which is where a form tells why it refused. */
  async explained(call: Call, error: TabwireError): Promise<TabwireError> {
    const now = this.#before && (await tryReading(this.root, call));
    if (!now) return error;
    this.#saw(now);
    const words = [...this.#came.values()].filter((line) => isWords(line) && /\p{L}/u.test(line.text));
    const ranked = [...words.filter(({ kind }) => /^(announcement|invalid)$/.test(kind)), ...words.filter(isSentence), ...words];
    const says = [...new Set(ranked.map(({ text }) => text))].slice(0, MAX_QUOTED);
    if (says.length === 0) return error;
    const message = `${error.message} The page says: ${says.map((text) => JSON.stringify(text)).join(", ")}`;
    return new TabwireError(error.kind, message, { ...error.data, diagnostics: { ...error.data.diagnostics, says } });
  }
}

import { fold, hasEscapes, type Span, sourcesOf } from "./fold.js";
import { type Hit, Matcher, MIN_LENGTH } from "./matcher.js";

const MAX_CODES = 50;
/** Below this, a secret can be met by chance: "acme" is in "mac menu" once the space is ignored. */
const SHORT = 8;
const MARK = /(\[secret [^\]\n]{1,200}\])/;
export const TYPED = "password";

interface Secret {
  name: string;
  value: string;
  /** A password that someone typed and that reads like a word, such as "admin". */
  isWord: boolean;
}

/** Gives what stands in place of `found`, which is a secret's value or passes for it. */
type Replacer = (name: string, found: string, value: string) => string;

let lastRevision = 0;

export const readsAsWord = (password: string): boolean => /^(\p{L}{1,12}|\d{1,7})$/u.test(password);

export const markOf = (name: string): string => `[secret ${name}]`;
const spacesIn = (text: string): number => text.split(/\s/).length;

function isChance(text: string, { start, end }: Span, { value, isWord }: Secret): boolean {
  const found = text.slice(start, end);
  if (value.length < SHORT && spacesIn(found) > spacesIn(value)) return true;
  if (!isWord || found.toUpperCase() !== value.toUpperCase()) return false;
  // The menu "Admin" and the word "administrator" stay readable. The D of "%3D" and the n of "\n" are no part of a word.
  const followsLetter = /(?<!%[\dA-F]|\\)[\p{L}\d]$/iu.test(text.slice(Math.max(0, start - 3), start));
  return found !== value || followsLetter || /[\p{L}\d]/u.test(text[end] ?? "");
}

/** Replaces secrets in text with their names, however they are spelt, spaced or cut. */
export class Redactor {
  #revision = 0;
  #matcher: Matcher<Secret> | undefined;
  readonly #marks = new Set<string>();
  readonly #codes = new Map<string, string>();

  /** It also replaces all that its parent does. */
  constructor(private readonly parent?: Redactor) {}

  #isMark(text: string): boolean {
    return this.#marks.has(text) || (this.parent ? this.parent.#isMark(text) : text === markOf(TYPED));
  }

  /** Before it is given a new set. The one-time codes stay. */
  forgetValues(): void {
    this.#matcher = undefined;
    this.#marks.clear();
  }

  get isEmpty(): boolean {
    return !this.#matcher && (this.parent?.isEmpty ?? true);
  }

  /** Changes with each secret that it or its parent is given. */
  get revision(): number {
    return Math.max(this.#revision, this.parent?.revision ?? 0);
  }

  add(name: string, value: string, isWord = false): void {
    this.#revision = ++lastRevision;
    this.#matcher ??= new Matcher();
    this.#matcher.add({ name, value, isWord }, value.trim(), !isWord);
    this.#marks.add(markOf(name));
  }

  addPassword(value: string): void {
    // The mark itself would spell "password" and "secret".
    if (value.trim().length < MIN_LENGTH || markOf(TYPED).includes(value)) return;
    this.add(TYPED, value, readsAsWord(value));
  }

  addCode(name: string, code: string): void {
    if (this.#codes.set(code, name).size > MAX_CODES) this.#codes.delete(this.#codes.keys().next().value as string);
  }

  text = (original: string): string => this.replacing(original, markOf);

  replacing(original: string, by: Replacer): string {
    let text = this.parent?.replacing(original, by) ?? original;
    if (!this.#matcher || text.length < MIN_LENGTH) return text;
    text = this.#outsideMarks(text, true, by);
    // What looks like an escape may be a secret's own start, as in "100%" before "abcd".
    if (hasEscapes(text)) text = this.#outsideMarks(text, false, by);
    if (this.#codes.size === 0) return text;
    return text.replace(/(?<![\d.])\d{6,8}(?!\d)/g, (digits) =>
      this.#codes.has(digits) ? by(this.#codes.get(digits) as string, digits, digits) : digits,
    );
  }

  /** A text may be redacted twice, and a secret's name may hold a secret's value. */
  #outsideMarks(text: string, decodes: boolean, by: Replacer): string {
    if (!text.includes("[secret ")) return this.#replace(text, decodes, by);
    let [done, pending] = ["", ""];
    for (const part of text.split(MARK)) {
      if (this.#isMark(part)) [done, pending] = [done + this.#replace(pending, decodes, by) + part, ""];
      else pending += part;
    }
    return done + this.#replace(pending, decodes, by);
  }

  #replace(text: string, decodes: boolean, by: Replacer): string {
    const hits = this.#matcher?.find(fold(text, decodes)) ?? [];
    if (hits.length === 0) return text;
    const sources = sourcesOf(
      text,
      decodes,
      hits.flatMap(({ start, end }) => [start, end - 1]),
    );
    const inText = ({ secret, start, end }: Hit<Secret>): Hit<Secret> => ({
      secret,
      start: sources.get(start)?.start ?? 0,
      end: sources.get(end - 1)?.end ?? text.length,
    });
    const runs: Hit<Secret>[] = [];
    for (const hit of hits.map(inText).sort((a, b) => a.start - b.start || b.end - a.end)) {
      if (isChance(text, hit, hit.secret)) continue;
      const last = runs.at(-1);
      if (last && hit.start < last.end) last.end = Math.max(last.end, hit.end);
      else runs.push(hit);
    }
    let [result, copied] = ["", 0];
    for (const { start, end, secret } of runs) {
      result += text.slice(copied, start) + by(secret.name, text.slice(start, end), secret.value);
      copied = end;
    }
    return result + text.slice(copied);
  }

  /** Whether any text in plain data, or any key, holds a secret. */
  finds(value: unknown): boolean {
    if (this.isEmpty) return false;
    if (typeof value === "string") return this.text(value) !== value;
    if (typeof value !== "object" || value === null) return false;
    return (Array.isArray(value) ? value : Object.entries(value).flat()).some((each) => this.finds(each));
  }

  /** A copy of a result, an error's data or an event, in which the protocol's own keys and ids are left as they are. */
  data<T>(value: T): T {
    return this.isEmpty ? value : (this.#copy(value, false) as T);
  }

  #copy(value: unknown, isFreeForm: boolean): unknown {
    if (typeof value === "string") return this.text(value);
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((each) => this.#copy(each, isFreeForm));
    return Object.fromEntries(
      Object.entries(value).map(([key, each]) => {
        if (isFreeForm) return [this.text(key), this.#copy(each, true)];
        const isKept = typeof each === "string" && (OWN_FIELDS.has(key) || isBinaryBody(value, key));
        return [key, isKept ? each : this.#copy(each, isPagesOwn(key, each))];
      }),
    );
  }
}

/** The gateway or a client chose what these hold, and a program sends it back. Any field that is not named here is redacted. */
const OWN_FIELDS = new Set(
  "session tab approval opener epoch cursor download request route profile leaseId dialog frame parent kind method secret".split(
    " ",
  ),
);

/** Here a page chooses the keys too. */
const isPagesOwn = (key: string, value: unknown): boolean => key === "value" || (key === "headers" && !Array.isArray(value));

/** browser/network/bodies.ts has redacted its bytes. Their base64 may spell a short secret by chance, and must stay whole. */
const isBinaryBody = ({ base64, encoding }: { base64?: unknown; encoding?: unknown }, key: string): boolean =>
  (key === "body" && base64 === true) || (key === "text" && encoding === "base64");

import { escapeRegExp } from "../../lib/escape.js";

const MAX_CODES = 50;
/** The least of a secret's start that is worth hiding, where a text was cut in the middle of it. */
const MIN_PREFIX = 4;
const ENTITIES: Record<string, string | undefined> = { "&": "amp", "<": "lt", ">": "gt", '"': "quot", "'": "apos" };

const eitherCase = (hex: string): string => hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);

/** One character as itself, or as a URL, a form, JSON, Markdown or HTML writes it. */
function formsOf(character: string): string {
  if (/[a-z\d]/i.test(character)) return character;
  const hex = (number: number, width: number): string => eitherCase(number.toString(16).padStart(width, "0"));
  const code = character.codePointAt(0) as number;
  const forms = [
    [...Buffer.from(character)].map((byte) => `%(?:25)?${hex(byte, 2)}`).join(""),
    character
      .split("")
      .map((unit) => `\\\\{1,4}u${hex(unit.charCodeAt(0), 4)}`)
      .join(""),
    `&(?:#0*${code}|#x0*${hex(code, 1)}${ENTITIES[character] ? `|${ENTITIES[character]}` : ""});`,
    /\s/.test(character) ? "[\\s+]|\\\\[nrt]" : `\\\\{0,3}${escapeRegExp(character)}`,
  ];
  return `(?:${forms.join("|")})`;
}

/** Replaces secrets in text with their names. */
export class Redactor {
  readonly #values: { name: string; value: string; pattern: RegExp }[] = [];
  readonly #codes = new Map<string, string>();

  get isEmpty(): boolean {
    return this.#values.length === 0;
  }

  add(name: string, value: string): void {
    const base64 = escapeRegExp(Buffer.from(value).toString("base64").replace(/=+$/, ""));
    const pattern = new RegExp(`${[...value.trim()].map(formsOf).join("")}|${base64}`, "g");
    this.#values.push({ name, value, pattern });
    // One secret may hold another.
    this.#values.sort((a, b) => b.value.length - a.value.length);
  }

  addCode(name: string, code: string): void {
    if (this.#codes.set(code, name).size > MAX_CODES) this.#codes.delete(this.#codes.keys().next().value as string);
  }

  text(original: string): string {
    let text = original;
    for (const { name, value, pattern } of this.#values) {
      const mark = `[secret ${name}]`;
      text = text.replace(pattern, () => mark);
      if (!text.includes(value.slice(0, MIN_PREFIX)) || !text.includes("…")) continue;
      for (let length = Math.min(value.length, 500); length >= MIN_PREFIX; length--)
        text = text.replaceAll(`${value.slice(0, length)}…`, () => `${mark}…`);
    }
    if (this.#codes.size === 0) return text;
    return text.replace(/(?<![\d.])\d{6,8}(?!\d)/g, (digits) =>
      this.#codes.has(digits) ? `[secret ${this.#codes.get(digits)}]` : digits,
    );
  }

  /** A copy of plain data, with every text in it redacted. */
  data<T>(value: T): T {
    if (this.isEmpty) return value;
    if (typeof value === "string") return this.text(value) as T;
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((each) => this.data(each)) as T;
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [this.text(key), this.data(each)])) as T;
  }
}

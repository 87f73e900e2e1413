// A flow's texts are templates: {{name}} is a variable, {{*}} in a target is any text, and {{{{ is two plain braces.
import { escapeRegExp } from "../escape.js";

/** Stands for {{*}} in a filled text. No page's text holds it, and none that is given may. */
export const WILDCARD = "\0";

const PLACEHOLDER = /\{\{\{\{|\{\{([^{}]+)\}\}/g;
const WORD = "[\\p{L}\\p{N}]";
/** These scripts put no space between words, so a text may start or end anywhere in them. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;

/** A number with a point or a comma in it is one word. */
function asWholeWords(text: string): string {
  const isWordEdge = (character = ""): boolean => new RegExp(WORD, "u").test(character) && !UNSPACED.test(character);
  const characters = [...text];
  const [before, after] = [`(?<!${WORD}(?<!%[\\dA-F]{2}))(?!(?<=\\d[.,])\\d)`, `(?!${WORD}|(?<=\\d)[.,]\\d)`];
  return (isWordEdge(characters[0]) ? before : "") + escapeRegExp(text) + (isWordEdge(characters.at(-1)) ? after : "");
}

/** Makes templates in which each of the texts, where it stands as whole words, is its variable. */
export function templater(namesByText: Map<string, string>): (text: string) => string {
  const escaped = (text: string): string => text.replaceAll("{{", "{{{{");
  if (namesByText.size === 0) return escaped;
  const longestFirst = [...namesByText.keys()].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(`(${longestFirst.map(asWholeWords).join("|")})`, "u");
  return (text) =>
    text
      .split(pattern)
      .map((part, index) => (index % 2 ? `{{${namesByText.get(part)}}}` : escaped(part)))
      .join("");
}

/** One pass, so that a variable's own text is never read as a template. `at` is where the placeholder starts. */
export const fill = (template: string, textOf: (name: string, at: number) => string): string =>
  template.replace(PLACEHOLDER, (_, name: string | undefined, at: number) =>
    name === undefined ? "{{" : textOf(name.trim(), at),
  );

export const variablesIn = (template: string): string[] => [...template.matchAll(PLACEHOLDER)].flatMap(([, name]) => name ?? []);

/** A copy of plain data with each text in it changed. */
export function mapTexts<T>(value: T, change: (text: string) => string): T {
  if (typeof value === "string") return change(value) as T;
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((each) => mapTexts(each, change)) as T;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, mapTexts(each, change)])) as T;
}

export function fitsText(wanted: string, found: string): boolean {
  const [first = "", ...rest] = wanted.split(WILDCARD);
  if (rest.length === 0) return wanted === found;
  const last = rest.pop() as string;
  let at = first.length;
  for (const part of rest) {
    at = found.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return found.startsWith(first) && found.endsWith(last) && found.length - last.length >= at;
}

/** Whether all that is wanted is found, in that order. */
export function fitsInOrder(wanted: string[], found: string[]): boolean {
  let next = 0;
  for (const text of found) if (next < wanted.length && fitsText(wanted[next] as string, text)) next++;
  return next === wanted.length;
}

// A flow's texts are templates: {{name}} is a variable, {{*}} in a target is any text, and {{{{ is two plain braces.
import { escapeRegExp } from "../lib/escape.js";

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

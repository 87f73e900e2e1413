// Reads the JSON files that users write. They hold secrets, so no message quotes their text.
import { readFileSync } from "node:fs";
import { parse } from "lossless-json";
import * as v from "valibot";

function placeOf(text: string, error: unknown): string {
  const position = Number(/at position (\d+)/.exec(String(error))?.[1] ?? text.length);
  const lines = text.slice(0, position).split(/\r\n?|\n/);
  return `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
}

export function parseJsonText(text: string, source: string): unknown {
  try {
    // Unlike JSON.parse, it says where a fault is, and does not let the later of two equal names win.
    parse(text);
    return JSON.parse(text);
  } catch (error) {
    const cause = /Duplicate key/.test(String(error)) ? "has the same name twice" : "is not valid JSON";
    throw new Error(text.trim() ? `${source} ${cause}, at ${placeOf(text, error)}.` : `${source} is empty.`);
  }
}

export function textOf(bytes: Uint8Array, path: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${path} is not UTF-8; save it as that.`);
  }
}

export const readText = (path: string): string => textOf(readFileSync(path), path);

export const readJson = (path: string): unknown => parseJsonText(readText(path), path);

function pathNaming({ path }: v.BaseIssue<unknown>, fields: string[]): string | undefined {
  const parts = path?.map(({ key, input }) =>
    typeof key === "number" || fields.includes(String(key))
      ? key
      : `(name ${Object.keys(input as object).indexOf(String(key)) + 1})`,
  );
  return parts?.join(".");
}

/**
 * Says where and why a value does not fit, and never what it is. With `fields`, it gives any other name by its number, since
 * in a muddled file a secret may stand where a name should.
 */
export function checked<S extends v.GenericSchema>(
  schema: S,
  value: unknown,
  source: string,
  fields?: string[],
): v.InferOutput<S> {
  const parsed = v.safeParse(schema, value, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  const place = (fields ? pathNaming(issue, fields) : v.getDotPath(issue)) ?? "the top level";
  const cause =
    issue.expected === "never"
      ? "is an unknown field"
      : issue.input === undefined
        ? "is missing"
        : issue.type === "check"
          ? issue.message
          : `must ${issue.type.endsWith("_length") ? "have a length" : "be"} ${issue.expected ?? `a valid ${issue.type}`}`;
  throw new Error(`In ${source}, ${place} ${cause}.`);
}

// Command-line options made from a method's params.
import { existsSync } from "node:fs";
import { type Command, InvalidArgumentError, Option } from "commander";
import { parseJsonText, readJson, readText } from "../lib/json-file.js";
import { messageOf } from "../rpc/errors.js";
import type { ParamDescription } from "../rpc/openrpc.js";

export const kebab = (name: string): string => name.replace(/[A-Z]+(?![a-z])|[A-Z]/g, (word) => `-${word.toLowerCase()}`);

export function parseNumber(text: string): number {
  if (text.trim() === "" || !Number.isFinite(Number(text))) throw new InvalidArgumentError("It must be a number.");
  return Number(text);
}

/** JSON itself, or the path of a file that holds it. */
export function parseJson(text: string): unknown {
  try {
    return /^\s*[[{]|^null$/.test(text) ? parseJsonText(text, "It") : readJson(text.replace(/^@/, ""));
  } catch (error) {
    // Commander's own message for a bad argument would repeat it, and it may hold cookies.
    throw new Error(`Give JSON, or a file that holds it. ${messageOf(error)}`);
  }
}

export function parseViewport(text: string): unknown {
  const [, width, height] = /^\s*(\d+)\s*[x×,*]\s*(\d+)\s*$/i.exec(text) ?? [];
  return width ? { width: Number(width), height: Number(height) } : parseJson(text);
}

/** A proxy's address may carry its login, as in curl. */
export function parseProxy(text: string): unknown {
  const full = text.includes("://") ? text.trim() : `http://${text.trim()}`;
  if (/^\s*[{@]|\.json$/.test(text) || !URL.canParse(full)) return parseJson(text);
  const { protocol, host, username, password } = new URL(full);
  const login = username && { username: decodeURIComponent(username), password: decodeURIComponent(password) };
  return { server: `${protocol}//${host}`, ...login };
}

/** A cookies.txt goes to the gateway as its text. */
export function parseStorageState(text: string): unknown {
  const path = text.replace(/^@/, "");
  const content = existsSync(path) ? readText(path) : "";
  return /^\s*[^\s[{]/.test(content) ? content : parseJson(text);
}

/** "POST https://example.com/search", an address alone, or JSON: one pattern, a list, or a file of either. */
export function parseWritePatterns(text: string, earlier: unknown[] = []): unknown[] {
  if (/^\s*[[{@]/.test(text) || (text.endsWith(".json") && existsSync(text))) return [...earlier, parseJson(text)].flat();
  const [, method, url] = /^(?:([a-z]+)\s+)?(\S+)$/i.exec(text.trim()) ?? [];
  if (!url)
    throw new InvalidArgumentError('Write one pattern, such as "POST https://example.com/search". Repeat the option for more.');
  return [...earlier, method ? { url, method } : { url }];
}

const SHORT_FORMS: Record<string, ((text: string, earlier: never) => unknown) | undefined> = {
  allowWrites: parseWritePatterns,
  viewport: parseViewport,
  proxy: parseProxy,
  storageState: parseStorageState,
};

/** Commander would turn --extra-http-headers into extraHttpHeaders. */
export const named = (name: string, option: Option): Option => Object.assign(option, { attributeName: () => name });

export const optionFor = (name: string, flags: string, help: string): Option => named(name, new Option(flags, help));

export function addParamOptions(command: Command, params: ParamDescription[]): void {
  for (const { name, description, schema } of params) {
    const flag = `--${kebab(name)}`;
    const help = schema.default === undefined ? description : `${description} Default: ${schema.default}.`;
    if (schema.type === "boolean" || schema.const === true) {
      const isOn = schema.default === true;
      command.addOption(optionFor(name, flag, help).hideHelp(isOn));
      command.addOption(
        optionFor(
          name,
          `--no-${kebab(name)}`,
          description.replace(/^With false, (.)/, (_, first) => first.toUpperCase()),
        ).hideHelp(!isOn),
      );
    } else if (schema.enum) command.addOption(new Option(`${flag} <choice>`, help).choices(schema.enum as string[]));
    else if (schema.type === "number" || schema.type === "integer") command.option(`${flag} <number>`, help, parseNumber);
    else if (schema.type === "string") command.option(`${flag} <text>`, help);
    else if ((schema.items as ParamDescription["schema"] | undefined)?.type === "string") {
      command.option(`${flag} <a,b>`, help, (text, earlier: string[] = []) => [
        ...earlier,
        ...text.split(",").map((item) => item.trim()),
      ]);
    } else
      command.addOption(
        optionFor(name, `${flag} <json>`, help).argParser<unknown>((text, earlier) =>
          (SHORT_FORMS[name] ?? parseJson)(text, earlier as never),
        ),
      );
  }
}

export function addFindOptions(command: Command): void {
  command
    .option("--role <role>", "The target's role, as in snapshots.")
    .option("--name <text>", "Its whole name or hint, in any case.")
    .option("--record <text>", "Words in its row, card or dialog. May be repeated.", (text, earlier: string[] = []) => [
      ...earlier,
      text,
    ]);
}

export function withFind({ role, name, record, ...options }: Record<string, unknown>): Record<string, unknown> {
  return (role ?? name ?? record) === undefined ? options : { ...options, find: { role, name, record } };
}

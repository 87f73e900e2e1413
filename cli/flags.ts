// Command-line options made from a method's params.
import { readFileSync } from "node:fs";
import { type Command, InvalidArgumentError, Option } from "commander";
import { messageOf } from "../rpc/errors.js";
import type { ParamDescription } from "../rpc/openrpc.js";

export const kebab = (name: string): string => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

function parseNumber(text: string): number {
  if (text.trim() === "" || !Number.isFinite(Number(text))) throw new InvalidArgumentError("It must be a number.");
  return Number(text);
}

/** JSON itself, or the path of a file that holds it. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(
      /^\s*[[{]/.test(text) ? text : new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(text.replace(/^@/, ""))),
    );
  } catch (error) {
    // The parser's message quotes the text, which may hold cookies. A strict decode fails with a TypeError.
    const cause =
      error instanceof SyntaxError
        ? "It is not valid JSON in UTF-8."
        : error instanceof TypeError
          ? "The file is not UTF-8; save it as that."
          : messageOf(error);
    throw new InvalidArgumentError(`Give JSON, or a file that holds it. ${cause}`);
  }
}

export function addParamOptions(command: Command, params: ParamDescription[]): void {
  for (const { name, description, schema } of params) {
    const flag = `--${kebab(name)}`;
    const help = schema.default === undefined ? description : `${description} Default: ${schema.default}.`;
    if (schema.type === "boolean") {
      const isOn = schema.default === true;
      command.addOption(new Option(flag, help).hideHelp(isOn));
      command.addOption(
        new Option(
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
    } else command.option(`${flag} <json>`, help, parseJson);
  }
}

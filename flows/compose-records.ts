// Sorts the texts of a target's records into those that must always hold, and those that other values of the variables loosen.
import type { Identified, SavedText } from "../injected/wire.js";
import { WILDCARD } from "../lib/pattern.js";
import type { FlowTarget } from "../rpc/flow.js";
import { variablesIn } from "./template.js";

const ANY = "{{*}}";
const COUNT = /\(\d{1,3}\)$/;
const WHOLE_VARIABLE = /^\{\{[^{}]+\}\}$/;

export interface Templating {
  /** Makes a template. With `asTyped`, a small number that was typed becomes its variable too. */
  template(text: string, asTyped: boolean): string;
  /** Whether the steps so far have typed a variable, and whether one has led to the record that the fields are about. */
  varies: Record<"edit" | "field", boolean>;
  /** A step that fills a field of a row is not picked by the cell that shows the same text. */
  isFill: boolean;
}

export const namedIn = (template: string): string[] => variablesIn(template).filter((name) => !name.startsWith("*"));
const hasVariable = (template: string): boolean => namedIn(template).length > 0;
const hasLetters = (text: string): boolean => /\p{L}/u.test(text);
const unlessEmpty = <T extends object>(value: T): T | undefined => (Object.keys(value).length > 0 ? value : undefined);

export function composeRecords(
  records: Identified["records"],
  name: string,
  { template, varies, isFill }: Templating,
): Pick<FlowTarget, "record" | "details" | "columns" | "shows" | "pickedBy" | "mayBecome"> {
  const [record, details, shows, pickedBy]: [string[], string[], string[], string[]] = [[], [], [], []];
  const [columns, mayBecome] = [new Map<number, string>(), new Map<string, string>()];
  for (const { kind, texts } of records) {
    // "Send $10 to Anna" in a dialog is about the 10 that was typed, while "Pack 10" in a list is not.
    const written = (text: string, { derived }: SavedText): string =>
      template(text, kind === "dialog" || derived?.source === "edit").replaceAll(WILDCARD, ANY);
    const all = texts.map((each) => {
      const text = written(each.text, each);
      return { ...each, plain: each.text, text: kind === "heading" ? text.replace(COUNT, `(${ANY})`) : text };
    });
    const isRow = kind === "row" || kind === "box";
    const names = [name, ...all.flatMap(({ text, inName }) => (inName ? text : []))];
    const picking = all.filter(({ text, inName }) => isRow && !isFill && !inName && hasVariable(text));
    const variables = isRow ? [...names, ...picking.map(({ text }) => text)].flatMap(namedIn) : [];
    // Where a variable is a whole cell, such as the customer, the row's first text differs with it as its other cells do.
    const isNamedByCell =
      kind === "row" &&
      !names.some(hasVariable) &&
      picking.some(({ text, plain, isCommon }) => !isCommon && WHOLE_VARIABLE.test(text) && hasLetters(plain));
    for (const each of all) {
      const { text, inName, column, derived } = each;
      const isLoose = derived && varies[derived.source] && !hasVariable(text);
      // When the name is a variable, the number before it will differ too.
      const lasts = variables.length === 0 || hasVariable(text) || (!isNamedByCell && hasLetters(text));
      if (picking.includes(each)) details.push(text);
      else (inName && lasts && !isLoose ? record : shows).push(text);
      if (picking.includes(each) && column && !each.isCommon) columns.set(column, text);
      if (isLoose) mayBecome.set(text, written(derived.pattern, each));
    }
    pickedBy.push(...variables);
  }
  return {
    record: unlessEmpty(record),
    details: unlessEmpty(details),
    columns: unlessEmpty(Object.fromEntries(columns)),
    shows,
    pickedBy: unlessEmpty([...new Set(pickedBy)]),
    mayBecome: unlessEmpty(Object.fromEntries(mayBecome)),
  };
}

import { WILDCARD } from "../lib/pattern.js";
import type { FlowTarget, Step } from "../rpc/flow.js";

const shown = (text: string): string => JSON.stringify(text.replaceAll(WILDCARD, "{{*}}").slice(0, 120));

export function targetText({ role, name, record = [], details = [] }: FlowTarget): string {
  const texts = [...record, ...details];
  return `${role} ${shown(name)}${texts.length > 0 ? ` in ${shown(texts.join(", "))}` : ""}`;
}

/** A step in one line, with nothing that it types. */
export function stepText({ method, target, to, params = {} }: Step): string {
  const subject = target ? targetText(target) : method.startsWith("page.") && (params.url ?? params.text);
  return [method.split(".")[1], subject, to && `to ${targetText(to)}`].filter(Boolean).join(" ");
}

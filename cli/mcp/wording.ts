// A hint's methods and params, as a model that has only the tools knows them.
import { inProtocolTerms, type Wording } from "../../rpc/hint.js";
import { kebab } from "../flags.js";

/** The tools that are not named after the last word of their method. */
const TOOL_FOR: Record<string, string | undefined> = {
  "approval.wait": "wait",
  "dialog.answer": "dialog",
  "page.reload": "navigate",
  "recording.start": "record",
  "recording.stop": "record",
  "secret.list": "secrets",
  "session.open": "tabs",
  "tab.list": "tabs",
};

function toolFor(method: string): string {
  if (method === "rpc.discover") return "the tool's schema";
  const [group, verb] = method.split(".");
  const name = TOOL_FOR[method] ?? (group === "page" || group === "input" ? verb : undefined);
  return name ? `the ${name} tool` : method;
}

export const inToolTerms: Wording = (term) => {
  if ("method" in term) return toolFor(term.method);
  // Most tools leave out the params for waiting, to keep their list short.
  if ("raise" in term || term.to === "tab.lease") return "try again later";
  if (term.to?.startsWith("session.")) return `ask the user to start tabwire mcp with --${kebab(term.give)}`;
  if (term.give === "nth") return "narrow the selector";
  return term.give === "tab" ? `use the tab ${term.value}, with the tabs tool` : inProtocolTerms(term);
};

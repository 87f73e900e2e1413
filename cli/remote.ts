import { type Command, Option } from "commander";
import type { Client } from "../client/node.js";
import { isMethod, METHODS, type MethodName } from "../rpc/methods/index.js";
import { reachGateway } from "./background/reach.js";

export interface Where {
  gateway?: string;
  token?: string;
  session?: string;
  tab?: string;
  client?: string;
  json?: boolean;
}

export function addWhereOptions(command: Command): Command {
  const options = [
    new Option("--session <name>", 'The session. Default: "default".').env("TABWIRE_SESSION"),
    new Option("--tab <id>", "The tab. Default: the session's first.").env("TABWIRE_TAB"),
    new Option("--client <name>", 'Your name, which owns leases and diff baselines. Default: "cli".').env("TABWIRE_CLIENT"),
    new Option("--gateway <url>", "Default: TABWIRE_URL, or the saved local gateway."),
    new Option("--token <token>", "Default: TABWIRE_TOKEN, or the saved local token."),
    new Option("--json", "Print the exact result or error as JSON."),
  ];
  for (const option of options) command.addOption(option.helpGroup("Options for every command:"));
  return command;
}

function needsAdmin(method: string, params: Record<string, unknown> = {}): boolean {
  if (!isMethod(method)) return false;
  // Only the gateway's admin is told of every tenant.
  if (method === "gateway.status") return true;
  // Whether this loosens the session's rule is known only to the gateway.
  if (method === "session.configure" && (params.writes ?? params.allowWrites) !== undefined) return true;
  const steps = method === "tab.run" && Array.isArray(params.steps) ? params.steps : [];
  const { role } = { ...METHODS[method].policy, ...METHODS[method].escalate?.(params) };
  return role === "admin" || steps.some((step) => needsAdmin(step?.method, step?.params ?? undefined));
}

/** A model may be at the keyboard, so a command works as an agent unless the call that it is for needs an admin. */
export async function withClient(
  where: Where,
  work: (client: Client) => Promise<void>,
  call?: [MethodName, Record<string, unknown>],
): Promise<void> {
  const { gateway: url, token, client: name = "cli", session = "default" } = where;
  const role = call && needsAdmin(...call) ? undefined : "agent";
  const client = await reachGateway({ url, token, client: name, session, role }, call?.[0], where.tab ?? call?.[1].tab);
  try {
    await work(client);
  } finally {
    client.close();
  }
}

/** Fills in the tab or session that a method needs and its params leave out. */
export async function placed(
  client: Client,
  where: Where,
  method: MethodName,
  params: Record<string, unknown>,
): Promise<Record<string, unknown>> {
  const { session = "default", tab } = where;
  const { entries } = METHODS[method].params;
  if (method === "session.open") return { name: session, ...params };
  if (/^(tab\.open|events\.subscribe|session\.configure|network\.route|clipboard\.write)$/.test(method))
    await client.call("session.open", { name: String(params.session ?? session) });
  if ("session" in entries) return { session, ...params };
  if (entries.tab?.type !== "string" || params.tab !== undefined) return params;
  if (tab) return { ...params, tab };
  const opened = await client.call("session.open", { name: session });
  if (opened.created && method !== "page.navigate")
    console.error(`Note: the session "${session}" was not open, so this is a new, blank one.`);
  return { ...params, tab: opened.tab };
}

/** A page's text must not be able to drive the terminal. */
export const forTerminal = (text: string): string =>
  text.replace(/[^\P{Cc}\n\t]/gu, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);

export function print(where: Where, exact: unknown, readable: () => string): void {
  console.log(where.json ? JSON.stringify(exact) : forTerminal(readable()));
}

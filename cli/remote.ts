import { randomUUID } from "node:crypto";
import { type Command, Option } from "commander";
import type { Client } from "../client/node.js";
import { isKind, quoted } from "../rpc/errors.js";
import { isMethod, isUnit, METHODS, type MethodName, type Result } from "../rpc/methods/index.js";
import { reachGateway } from "./background/reach.js";
import { mayLoadPage } from "./loads-page.js";
import { resultText } from "./text/results.js";

export interface Where {
  gateway?: string;
  token?: string;
  session?: string;
  tab?: string;
  client?: string;
  json?: boolean;
  /** With either, a flow or a script runs in a session of its own. */
  fresh?: boolean;
  profile?: string;
}

export const hasOwnSession = ({ fresh, profile }: Where): boolean => !!fresh || profile !== undefined;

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

/** The name that a balancer places the connection by. */
function placeOf(where: Where, [method, params]: [MethodName?, Record<string, unknown>?] = []): string {
  if (hasOwnSession(where)) return randomUUID();
  return String((method === "session.open" ? params?.name : params?.session) ?? where.session ?? "default");
}

/** A model may be at the keyboard, so a command works as an agent unless the call that it is for needs an admin. */
export async function withClient(
  where: Where,
  work: (client: Client) => Promise<void>,
  call?: [MethodName, Record<string, unknown>],
): Promise<void> {
  const { gateway: url, token, client: name = "cli" } = where;
  const session = placeOf(where, call);
  const role = call && needsAdmin(...call) ? undefined : "agent";
  const client = await reachGateway({ url, token, client: name, session, role }, call?.[0], where.tab ?? call?.[1].tab);
  try {
    await work(client);
  } finally {
    client.close();
  }
}

/** These ask for a session, where there is none. */
const OPENS = /^(page\.navigate|tab\.open)$/;
/** These read no page, and are of use before the first one. */
const PREPARES = /^(events\.subscribe|session\.configure|network\.route|clipboard\.write|recording\.start)$/;

/** With `create: false`, a session that is gone is an error. `isAskedFor` where a new one is no news. */
export async function joinSession(
  client: Client,
  name: string,
  { create, isAskedFor = false }: { create: boolean; isAskedFor?: boolean },
): Promise<Result<"session.open">> {
  const opened = await client.call("session.open", { name, create }).catch((error: unknown) => {
    if (!isKind(error, "SESSION_NOT_FOUND")) throw error;
    throw error.with({
      hint: 'If there was one, it has closed or expired, or its gateway is gone. "tabwire open URL" starts a new one.',
    });
  });
  if (opened.created && !isAskedFor)
    console.error(`Note: the session ${quoted(name)} was not open, so this is a new, blank one.`);
  return opened;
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
  const isAskedFor = OPENS.test(method);
  const create = isAskedFor || PREPARES.test(method) || (isUnit(method) && mayLoadPage(params));
  if ("session" in entries) {
    if (create) await joinSession(client, String(params.session ?? session), { create, isAskedFor });
    return { session, ...params };
  }
  if (entries.tab?.type !== "string" || params.tab !== undefined) return params;
  return { ...params, tab: tab || (await joinSession(client, session, { create, isAskedFor })).tab };
}

/** For a first tab that is blank. Another client, such as a Playwright script, may have done its work in a new one. */
export async function noteOtherTabs(client: Client, { session = "default", tab }: Where): Promise<void> {
  if (tab) return;
  const tabs = (await client.call("tab.list", { session })).tabs.filter(({ url }) => url !== "about:blank");
  if (tabs.length > 0)
    console.error(forTerminal(`Note: this tab is blank. Give --tab to work in another:\n${resultText("tab.list", { tabs })}`));
}

/** A page's text must not be able to drive the terminal. */
export const forTerminal = (text: string): string =>
  text.replace(/[^\P{Cc}\n\t]/gu, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);

export function print(where: Where, exact: unknown, readable: () => string): void {
  console.log(where.json ? JSON.stringify(exact) : forTerminal(readable()));
}

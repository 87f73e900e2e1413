// Where a flow or a script runs, and how that place is given up: at its end, at Ctrl-C, and after a kill.
import { randomBytes } from "node:crypto";
import type { Command } from "commander";
import type { Client } from "../../client/node.js";
import { isKind } from "../../rpc/errors.js";
import type { Result } from "../../rpc/methods/index.js";
import { mayLoadPage } from "../loads-page.js";
import { forTerminal, hasOwnSession, joinSession, type Where } from "../remote.js";

/** Starts the name of a session that one run has opened for itself. */
const OWN = "tabwire-run-";
/** Longer than a client tries to reconnect. */
const IDLE_MS = 45_000;
const EXIT_CODES = { SIGINT: 130, SIGTERM: 143 };

export interface Place {
  session: string;
  tab: string;
}

export const addPlaceOptions = (command: Command): Command =>
  command
    .option("--fresh", "Run in a new session, and close it afterwards.")
    .option("--profile <name>", "The same, with this profile's logins.");

async function closeSession(client: Client, session: string): Promise<void> {
  const closed = await client.call("session.close", { session, force: true }).catch(() => undefined);
  for (const warning of closed?.warnings ?? []) console.error(forTerminal(`Warning: ${warning}`));
}

/** Also ends what a killed run left going there. */
export async function leave(client: Client, { session, tab }: Place): Promise<void> {
  if (session.startsWith(OWN)) await closeSession(client, session);
  else await client.call("tab.close", { tab, force: true }).catch(() => {});
}

/** A run that was killed leaves its session, with no client, holding the profile. */
async function openOwn(client: Client, profile: string | undefined): Promise<Place> {
  const open = (): Promise<Result<"session.open">> =>
    client.call("session.open", { name: OWN + randomBytes(4).toString("hex"), profile, idleMs: IDLE_MS });
  const { session, tab } = await open().catch(async (error: unknown) => {
    const holder = isKind(error, "PROFILE_IN_USE") ? String(error.data.diagnostics?.session) : "";
    if (!holder.startsWith(OWN)) throw error;
    const { sessions } = await client.call("session.list", {});
    if (sessions.some(({ session: name, clients }) => name === holder && clients.length > 0)) throw error;
    await closeSession(client, holder);
    return open();
  });
  return { session, tab };
}

/**
 * A tab of its own, so that what one row left open is not in the way of the next. A new session would lack the login that
 * earlier rows had, so only the first may `create` one.
 */
export async function enter(client: Client, options: Where, create: boolean): Promise<Place> {
  if (hasOwnSession(options)) return openOwn(client, options.profile);
  const { session } = await joinSession(client, options.session ?? "default", { create });
  return { session, tab: (await client.call("tab.open", { session })).tab };
}

/** The first Ctrl-C aborts the signal, so that the work can stop and tidy up. A second one ends the process. */
export async function interruptibly(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const interrupted = new AbortController();
  const stops = Object.entries(EXIT_CODES).map(([name, code]) => {
    const interrupt = (): void => {
      if (interrupted.signal.aborted) process.exit(code);
      process.once("exit", () => Object.assign(process, { exitCode: code }));
      interrupted.abort();
    };
    process.on(name, interrupt);
    return () => process.off(name, interrupt);
  });
  try {
    await work(interrupted.signal);
  } finally {
    for (const stop of stops) stop();
  }
}

/** One run of a flow or a script: in the tab that the options name, or in a session of its own. */
export function runOnce(
  client: Client,
  options: Where,
  job: unknown,
  work: (place: Place, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  return interruptibly(async (signal) => {
    if (hasOwnSession(options)) {
      const place = await openOwn(client, options.profile);
      return work(place, signal).finally(() => leave(client, place));
    }
    const { session, tab } = await joinSession(client, options.session ?? "default", {
      create: !options.tab && mayLoadPage(job),
    });
    return work({ session, tab: options.tab ?? tab }, signal);
  });
}

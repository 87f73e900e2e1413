import type { Command } from "commander";
import { addressOf } from "../client/address.js";
import type { Client } from "../client/node.js";
import { TabwireError } from "../rpc/errors.js";
import { localGateway } from "./background/find.js";
import { addWhereOptions, joinSession, print, type Where, withClient } from "./remote.js";

async function requireAdmin(client: Client): Promise<void> {
  const { role } = await client.call("gateway.status");
  if (role !== "admin")
    throw new TabwireError("FORBIDDEN", `Another driver needs the admin token, as cdp.send does; this is the ${role} token.`);
}

async function printCdpUrl(where: Where): Promise<void> {
  const { gateway, session = "default" } = where;
  await withClient(where, requireAdmin, ["cdp.send", {}]);
  // As an agent, like any other command, so that a new session starts under the gateway's rule for writes.
  await withClient(where, async (client) => {
    await joinSession(client, session, { create: true });
  });
  const { url, token } = addressOf({ url: gateway || process.env.TABWIRE_URL || (await localGateway()), token: where.token });
  url.pathname = url.pathname.replace(/rpc$/, "cdp");
  url.search = String(new URLSearchParams({ session, token, ...(where.client && { client: where.client }) }));
  print(where, { url }, () => url.href);
}

export function addCdpUrl(program: Command, group: string): void {
  const command = program
    .command("cdp-url")
    .helpGroup(group)
    .summary("Print the address at which Playwright or Puppeteer joins the session.")
    .description("Print the address at which Playwright, Puppeteer or another CDP driver joins the session. It holds the token.");
  addWhereOptions(command).action(printCdpUrl);
}

// Who may open /cdp, and for which session. The token, Host, Origin and the limits on connections have been checked by then.
import { randomBytes } from "node:crypto";
import { quoted } from "../../rpc/errors.js";
import type { Refusal } from "../edge/access.js";
import type { Edge, Serve } from "../edge/connection.js";
import { parseRequest } from "../request.js";
import type { Caller } from "../tenants/tenant.js";
import { Driver } from "./driver.js";

interface Identity {
  caller: Caller;
  client: string | undefined;
}

function mayUseCdp(caller: Caller): boolean {
  try {
    parseRequest(caller, "cdp.send", { tab: "any", method: "Browser.getVersion" });
    return true;
  } catch {
    return false;
  }
}

export function admitDriver({ caller, client }: Identity, url: URL, edge: Edge): (Identity & { serve: Serve }) | Refusal {
  if (!mayUseCdp(caller))
    return {
      status: 403,
      reason: "rights",
      message: '/cdp needs the same right as cdp.send: an admin token of the tenant "default".',
    };
  const name = url.searchParams.get("session") || "default";
  const session = caller.tenant.sessions.byName.get(name);
  // A session that has expired must not come back without its profile, its allowDomains and its rule for writes.
  if (!session)
    return {
      status: 404,
      reason: "session",
      message: `There is no session ${quoted(name)}. Open it first, with session.open or "tabwire cdp-url".`,
    };
  const { engine } = session.context;
  if (engine) return { status: 501, reason: "engine", message: engine.driverRefusal };
  const { attach, policy } = session.context.settings;
  if (attach && policy.restricts)
    return {
      status: 403,
      reason: "policy",
      message:
        "The user's own tabs may show pages that the URL policy forbids, and a driver could not be kept from reading them.",
    };
  return {
    caller,
    client: client ?? `driver-${randomBytes(4).toString("hex")}`,
    serve: (peer, connection) => {
      const driver = new Driver(peer, connection, session, edge);
      return (text) => driver.receive(text);
    },
  };
}

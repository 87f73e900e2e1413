import { createHash } from "node:crypto";
import { ROLES } from "../../rpc/define.js";
import { TabwireError } from "../../rpc/errors.js";
import { tokenRevoked } from "../../rpc/revocation.js";
import type { WriteRule } from "../../rpc/writes.js";
import { isLooser } from "../approvals/binding.js";
import { Grant } from "./grant.js";
import type { Caller } from "./tenant.js";
import type { Tenants } from "./tenants.js";
import type { TokenEntry } from "./tokens.js";

/** Tokens are looked up by this, so the time that a look-up takes says nothing of how near a guess was. */
const digestOf = (token: string): string => createHash("sha256").update(token).digest("base64");

const keepsRights = (before: Caller, now: Omit<Caller, "token">): boolean =>
  now.tenant === before.tenant &&
  ROLES.indexOf(now.role) >= ROLES.indexOf(before.role) &&
  !isLooser(before.writeRule, now.writeRule);

const rightsLost = (): TabwireError =>
  new TabwireError("FORBIDDEN", "The gateway's operator has changed what this token may do.", {
    retryable: true,
    hint: "A new connection has the rights that it has now.",
  });

/** The tokens in force, and who each stands for. */
export class Keyring {
  #callers = new Map<string, Caller>();

  /** `rule` binds the tokens that have none of their own. */
  constructor(
    private readonly tenants: Tenants,
    private readonly rule: WriteRule,
    private readonly guardsSecrets: boolean,
  ) {}

  callerOf(token: string): Caller | undefined {
    return this.#callers.get(digestOf(token));
  }

  /** Returns the names of the tokens whose grants it ended. A connection keeps the rights that it came with, and gains none. */
  replace(entries: TokenEntry[]): { revoked: string[]; restricted: string[] } {
    const { tenants, rule, guardsSecrets } = this;
    const earlier = this.#callers;
    tenants.keep(entries);
    this.#callers = new Map(
      entries.map(({ token, role, tenant, name = `${tenant} ${role}`, maxConnections, writes, allowWrites }) => {
        const digest = digestOf(token);
        const writeRule = { writes: writes ?? rule.writes, allowWrites: allowWrites ?? rule.allowWrites };
        const rights = { role, tenant: tenants.named(tenant), guardsSecrets, writeRule };
        const before = earlier.get(digest);
        const grant = before && keepsRights(before, rights) ? before.token : new Grant();
        grant.name = name;
        grant.maxConnections = maxConnections ?? Number.POSITIVE_INFINITY;
        return [digest, { ...rights, token: grant }];
      }),
    );
    const ended = { revoked: [] as string[], restricted: [] as string[] };
    for (const [digest, { token: grant }] of earlier) {
      const successor = this.#callers.get(digest);
      if (successor?.token === grant) continue;
      grant.end({ isRevoked: !successor, error: successor ? rightsLost() : tokenRevoked() });
      ended[successor ? "restricted" : "revoked"].push(grant.name);
    }
    return ended;
  }
}

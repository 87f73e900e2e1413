// A tenant has its own sessions, keys, profiles, secrets and metrics. A call is given its caller's tenant and no other,
// so a method has no way to look up what is another's.
import { join } from "node:path";
import type { Upstream } from "../../browser/upstream.js";
import type { Role } from "../../rpc/define.js";
import type { Limits } from "../../rpc/limits.js";
import { Metrics } from "../metrics.js";
import { type SecretEntry, Secrets } from "../secrets/secrets.js";
import { Idempotency } from "../sharing/idempotency.js";
import type { Session } from "../sharing/session.js";
import { Sessions } from "../sharing/sessions.js";
import { fileNameOf, Profiles } from "./profiles.js";

export const DEFAULT_TENANT = "default";

/** What all tenants draw on. */
export interface Commons {
  upstreams: Upstream[];
  limits: Limits;
  allSessions: Set<Session>;
  profilesDir: string;
  secrets: SecretEntry[];
}

export class Tenant {
  readonly sessions: Sessions;
  readonly idempotency: Idempotency;
  readonly profiles: Profiles;
  readonly secrets: Secrets;
  readonly metrics: Metrics;
  connections = 0;

  constructor(
    readonly name: string,
    commons: Commons,
    maxSessions: number = commons.limits.maxSessions,
  ) {
    const { profilesDir, upstreams } = commons;
    this.profiles = new Profiles(this.isDefault ? profilesDir : join(profilesDir, "tenants", fileNameOf(name)));
    this.secrets = new Secrets(commons.secrets.filter(({ tenant }) => tenant === name));
    this.idempotency = new Idempotency(commons.limits.maxKeys);
    this.sessions = new Sessions(commons, { profiles: this.profiles, secrets: this.secrets, maxSessions });
    const live = (): number => upstreams.filter((upstream) => upstream.connected).length;
    this.metrics = new Metrics(() => ({ ...this.counts, browsers_connected: live() }), this.isDefault);
  }

  get isDefault(): boolean {
    return this.name === DEFAULT_TENANT;
  }

  get counts(): { connections: number; sessions: number; tabs: number } {
    return { connections: this.connections, sessions: this.sessions.byName.size, tabs: this.sessions.tabs.size };
  }
}

/** Who a token stands for. */
export interface Caller {
  role: Role;
  tenant: Tenant;
  /** Only an admin may use what could show a secret. */
  guardsSecrets: boolean;
}

// A tenant has its own browser, sessions, keys, profiles, secrets and metrics. A call is given its caller's tenant and no other,
// so a method has no way to look up what is another's.
import { join } from "node:path";
import type { UrlPolicy } from "../../browser/network/url-policy.js";
import { Budget } from "../../lib/ring.js";
import type { Role } from "../../rpc/define.js";
import type { Limits } from "../../rpc/limits.js";
import type { WriteRule } from "../../rpc/writes.js";
import type { Admission } from "../admission.js";
import type { Audit } from "../audit.js";
import { CallMetrics } from "../metrics.js";
import type { Observer } from "../observer.js";
import { Secrets } from "../secrets/secrets.js";
import { Idempotency } from "../sharing/idempotency.js";
import type { Session } from "../sharing/session.js";
import { Sessions } from "../sharing/sessions.js";
import type { Browsers } from "./browsers.js";
import type { Grant } from "./grant.js";
import type { Pool } from "./pool.js";
import { fileNameOf, Profiles } from "./profiles.js";

export const DEFAULT_TENANT = "default";

/** What all tenants draw on. */
export interface Commons {
  sessionPool: Pool;
  admission: Admission;
  policy: UrlPolicy;
  limits: Limits;
  allSessions: Set<Session>;
  profilesDir: string;
  observer: Observer;
  audit: Audit | undefined;
}

export class Tenant {
  readonly sessions: Sessions;
  readonly admission: Admission;
  readonly idempotency: Idempotency;
  readonly profiles: Profiles;
  readonly secrets = new Secrets();
  /** `Tenants` gives it its share. */
  readonly logBudget = new Budget(0);
  readonly metrics = new CallMetrics();
  readonly audit: Audit | undefined;
  maxSessions: number;
  connections = 0;
  scripts = 0;

  constructor(
    readonly name: string,
    commons: Commons,
    readonly browsers: Browsers,
  ) {
    const { profilesDir, limits } = commons;
    this.profiles = new Profiles(this.isDefault ? profilesDir : join(profilesDir, "tenants", fileNameOf(name)));
    this.audit = commons.audit;
    this.admission = commons.admission;
    this.maxSessions = limits.maxSessions;
    this.idempotency = new Idempotency(limits.maxKeys);
    this.sessions = new Sessions(commons, {
      tenant: name,
      browsers,
      logBudget: this.logBudget,
      profiles: this.profiles,
      secrets: this.secrets,
      maxSessions: () => this.maxSessions,
    });
  }

  get browsersConnected(): number {
    return this.browsers.all.filter((upstream) => upstream.connected).length;
  }

  get isDefault(): boolean {
    return this.name === DEFAULT_TENANT;
  }

  get counts(): { connections: number; sessions: number; tabs: number } {
    return { connections: this.connections, sessions: this.sessions.byName.size, tabs: this.sessions.tabs.size };
  }
}

/** Of a connection that a balancer sent here. */
export interface Placed {
  /** Whether it might be sent to another gateway if it connected again. */
  canMove(): boolean;
  opened(session: Session): void;
}

/** Who a token stands for. */
export interface Caller {
  role: Role;
  tenant: Tenant;
  token: Grant;
  /** Only an admin may use what could show a secret. */
  guardsSecrets: boolean;
  /** The loosest rule that it may work under as an agent. */
  writeRule: WriteRule;
  placed?: Placed;
}

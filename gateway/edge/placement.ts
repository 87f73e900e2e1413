// A gateway's answers to deploy/haproxy.cfg, which asks where a session is or should go. No gateway knows of another.
import type { IncomingMessage } from "node:http";
import { LRUCache } from "lru-cache";
import type { Session } from "../sharing/session.js";
import type { Placed, Tenant } from "../tenants/tenant.js";
import type { Refusal } from "./access.js";

/** The lowest bid wins. From `crowded` up, a gateway gets the request only if no other will have it. */
const BIDS = { hasSession: 0, expectsSession: 1, perSession: 1000, crowded: 1_000_000_000, refuses: 1_000_000_001 };
/** How long a bid stands, and how long a place is kept for a client that has yet to open its session. */
const PROMISE_MS = 5000;
/** Bids this close together are for sessions that the load does not show yet. */
const BURST_MS = 200;
const REMEMBERED = { max: 10_000, ttl: PROMISE_MS };
/** The status on which HAProxy tries again. A client sees it, and this message, only where HAProxy cannot. */
export const NOT_HERE = 425;
const NOT_HERE_MESSAGE =
  "Nothing was done: the balancer has yet to find this session's gateway, and the request is too large for it to send twice. " +
  "Send a short one first, such as session.open.";

/** The session that an address is for. One that names none is placed by its client, under a name that no session would have. */
export function placeNamedBy({ pathname, searchParams }: URL): string {
  const client = searchParams.get("client");
  const implied = { "/mcp": client || "mcp", "/cdp": "default" }[pathname];
  return searchParams.get("session") || (implied ?? `\0${client ?? ""}`);
}

const keyOf = (tenant: Tenant, name: string): string => JSON.stringify([tenant.name, name]);

export class Placement {
  /** A bid is repeated, so that clients who come together for one name, even through two balancers, get the same winner. */
  readonly #bids = new LRUCache<string, number>({ ...REMEMBERED, updateAgeOnGet: true });
  /** The names that were sent here and have no session yet, each with its tenant's. */
  readonly #expected = new LRUCache<string, string>(REMEMBERED);
  /** A connection may open sessions of other names than its address has, and must find them again after a drop. */
  readonly #openedFor = new WeakMap<Session, string>();
  #burst = { since: 0, bids: 0 };

  constructor(
    private readonly allSessions: ReadonlySet<Session>,
    private readonly isHealthy: () => boolean,
  ) {}

  #hasSessionFor({ sessions: { byName } }: Tenant, name: string): boolean {
    return byName.has(name) || [...byName.values()].some((session) => this.#openedFor.get(session) === name);
  }

  /** Its random part spreads a burst, which would otherwise all go to one gateway. */
  #newBid(load: number): number {
    if (performance.now() - this.#burst.since > BURST_MS) this.#burst = { since: performance.now(), bids: 0 };
    return BIDS.expectsSession + 1 + Math.floor((load + Math.random() * ++this.#burst.bids) * BIDS.perSession);
  }

  #bid(tenant: Tenant, name: string, mayConnect: boolean): number {
    const { sessions } = tenant;
    if (sessions.byName.has(name)) return BIDS.hasSession;
    if (this.#hasSessionFor(tenant, name)) return BIDS.expectsSession;
    if (!mayConnect || !this.isHealthy() || sessions.refusal()) return BIDS.refuses;
    const key = keyOf(tenant, name);
    if (this.#expected.has(key)) return BIDS.expectsSession;
    const arriving = [...this.#expected.values()];
    if (sessions.refusal(arriving)) return BIDS.crowded;
    const bid = this.#bids.get(key) ?? this.#newBid(this.allSessions.size + arriving.length);
    this.#bids.set(key, bid);
    return bid;
  }

  /** A refusal sends the balancer on to its next step. Undefined where no balancer asks. */
  answer(request: IncomingMessage, url: URL, tenant: Tenant, mayConnect: boolean): Placed | Refusal | undefined {
    const step = request.headers["tabwire-placement"];
    if (step === undefined) return undefined;
    const name = placeNamedBy(url);
    const key = keyOf(tenant, name);
    const notHere = { status: NOT_HERE, reason: "elsewhere", message: NOT_HERE_MESSAGE };
    if (step === "held") {
      if (!tenant.sessions.byName.has(name)) return notHere;
    } else {
      const bid = this.#bid(tenant, name, mayConnect);
      if (step === "bid") return { ...notHere, headers: { "Tabwire-Bid": String(bid) } };
      if (step === "won" && bid >= BIDS.crowded) return notHere;
      if (bid !== BIDS.hasSession && bid !== BIDS.refuses) this.#expected.set(key, tenant.name);
    }
    // Every gateway has only just refused it, so it would be sent straight back.
    const staysUntil = step === "last" ? performance.now() + PROMISE_MS : 0;
    return {
      canMove: () => performance.now() > staysUntil && !this.#hasSessionFor(tenant, name),
      opened: (session) => {
        this.#openedFor.set(session, name);
        this.#expected.delete(key);
        this.#bids.delete(key);
      },
    };
  }
}

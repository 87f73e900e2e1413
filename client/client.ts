import type { Role } from "../rpc/define.js";
import { quoted, TabwireError } from "../rpc/errors.js";
import { isMethod, METHODS, type MethodName, type Params, type Result } from "../rpc/methods/index.js";
import { type EventStream, Subscription } from "./events.js";
import { type Args, type Caller, type CallOptions, type Session, sessionHandle, type Tab, tabHandle } from "./handles.js";
import { type Dial, Link, type LinkOptions } from "./link.js";

export interface ConnectOptions {
  /** `ws://HOST:PORT/rpc`; also `http://HOST:PORT`, `HOST:PORT` or a port. */
  url?: string;
  token?: string;
  /** Works with fewer rights than the token has, as a connection that a model drives should. */
  role?: Role;
  /** This client's name, which owns its leases and diff baselines. Default: a generated one. */
  client?: string;
  /** The session name that a load balancer should route this client by. */
  session?: string;
  /** How long to keep trying after the connection drops. Default 30000; 0 gives up at once. */
  reconnectMs?: number;
  /** A gateway that is silent for three of these is taken for dead. Default 5000. */
  heartbeatMs?: number;
}

export interface Client extends Caller {
  /** Creates or joins a session. */
  session(...args: Args<Params<"session.open">>): Promise<Session>;
  tab(id: string): Tab;
  close(): void;
}

/** crypto.randomUUID is missing on pages served over plain HTTP. */
const randomId = (): string => [...crypto.getRandomValues(new Uint32Array(2))].map((part) => part.toString(36)).join("");

export function gatewayUrl(written: string, { client = `client-${randomId()}`, session, role }: ConnectOptions): URL {
  const text = written.trim().replace(/^(\d+)$/, "127.0.0.1:$1");
  const full = (text.includes("://") ? text : `ws://${text}`).replace(/^http/i, "ws");
  if (!URL.canParse(full) || !/^wss?:/i.test(full)) {
    throw new TabwireError("INVALID_PARAMS", `${quoted(written)} is not a gateway's address.`, {
      hint: "Write it as ws://127.0.0.1:9777/rpc.",
    });
  }
  const url = new URL(full);
  url.pathname = url.pathname.replace(/(\/rpc)?\/?$/, "/rpc");
  url.hash = "";
  if (!url.searchParams.has("client")) url.searchParams.set("client", client);
  if (session !== undefined && !url.searchParams.has("session")) url.searchParams.set("session", session);
  if (role !== undefined && url.searchParams.get("role") !== "observer") url.searchParams.set("role", role);
  return url;
}

export async function createClient(dial: Dial, { reconnectMs = 30_000, heartbeatMs = 5000 }: ConnectOptions): Promise<Client> {
  const options: LinkOptions = { dial, reconnectMs, heartbeatMs };
  const link = new Link(options);
  const joined = new Map<string, string | undefined>();
  const streams = new Set<Subscription>();
  const keyPrefix = randomId();
  let keys = 0;
  link.onResume = () => {
    for (const [name, client] of joined)
      link.request("session.open", { name, client, create: false }).catch(() => joined.delete(name));
  };
  await link.open();

  const client: Client = {
    async call<M extends MethodName>(
      method: M,
      ...[given, { signal } = {}]: [given?: object, options?: CallOptions]
    ): Promise<Result<M>> {
      const params: { idempotencyKey?: string; diff?: boolean; session?: string; client?: string } = { ...given };
      if (params.idempotencyKey === undefined && isMethod(method) && (METHODS[method].policy.changes || params.diff))
        Object.assign(params, { idempotencyKey: `${keyPrefix}-${++keys}`, keepFailure: true });
      const result = await link.request(method, params, signal);
      if (method === "session.open") joined.set((result as Result<"session.open">).session, params.client);
      if (method === "session.close") joined.delete(params.session ?? "");
      return result as Result<M>;
    },
    session: async (...args) => sessionHandle(client, await client.call("session.open", ...args)),
    tab: (id) => tabHandle(client, id),
    async events(params, { signal } = {}): Promise<EventStream> {
      const own = new Link(options);
      const stream = new Subscription(own, params);
      const close = (): void => stream.close();
      const { onEnd } = own;
      own.onEnd = (error) => {
        streams.delete(stream);
        signal?.removeEventListener("abort", close);
        onEnd(error);
      };
      streams.add(stream);
      signal?.addEventListener("abort", close);
      if (signal?.aborted) close();
      try {
        await own.open();
        await stream.subscribe();
        return stream;
      } catch (error) {
        close();
        throw error;
      }
    },
    close() {
      for (const stream of streams) stream.close();
      link.close();
    },
  };
  return client;
}

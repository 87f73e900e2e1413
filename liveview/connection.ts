// The connection, which is made anew after each loss. Nothing from an old one is ever sent again.
import { type Client, connect, type Params, type TabwireEvent } from "../client/browser.js";
import { isKind } from "../rpc/errors.js";
import { isRevocation } from "../rpc/revocation.js";
import { lose, renew } from "./control.js";
import { byId } from "./dom.js";
import { Feed } from "./feed.js";
import { changed, me, query, state, tell, update } from "./state.js";
import { refresh } from "./tabs.js";

const REFRESH_MS = 1000;
const HEARTBEAT_MS = 1000;
const REFUSED_RETRY_MS = 5000;
const REVOKED = "This token has been revoked. Put a current one after token= in this page's address.";

const pause = (ms: number): Promise<void> => new Promise((done) => setTimeout(done, ms));

function drop(client: Client): void {
  client.close();
  if (state.client !== client) return;
  update({ client: undefined });
  // In the background no keys were on their way, and the lease is a long one that may still stand.
  if (state.hold && !(document.hidden && state.hold.leaseId))
    lose("The connection dropped, and you no longer have control. Your last keys may not have arrived, and none are being sent.");
}

/** Returns the function that says what to listen to. A new key ends the last subscription. */
function subscriber(
  client: Client,
): (key: string | undefined, start: () => [Params<"events.subscribe">, (event: TabwireEvent) => void]) => void {
  let [current, stop] = [undefined as string | undefined, new AbortController()];
  return async (key, start) => {
    if (key === current) return;
    stop.abort();
    [current, stop] = [key, new AbortController()];
    const { signal } = stop;
    if (key === undefined) return;
    const [params, hear] = start();
    try {
      for await (const event of await client.events(params, { signal })) if (!signal.aborted) hear(event);
    } catch (error) {
      if (signal.aborted) return;
      if (isKind(error, "DISCONNECTED", "LIMIT_EXCEEDED")) return drop(client);
      if (!isKind(error, "SESSION_NOT_FOUND", "TAB_NOT_FOUND")) return tell(error, { lasting: true });
    }
    // Its session has closed, and the next of that name needs a subscription of its own.
    if (!signal.aborted) current = undefined;
  };
}

function showFrame({ type, data }: TabwireEvent): void {
  if (type !== "screencast") return;
  byId<HTMLImageElement>("picture").src = `data:image/jpeg;base64,${data.data}`;
  const { width, height } = data;
  if (state.size?.width !== width || state.size.height !== height) update({ size: { width, height } });
}

function hear(client: Client, feed: Feed, event: TabwireEvent): void {
  const { type, tab, data, by } = event;
  feed.add(event);
  if (tab === state.shown?.tab && type === "navigated") update({ mark: undefined, picker: undefined, isLoginDismissed: false });
  if (tab === state.shown?.tab && type === "action" && data.point) update({ mark: { ...data.point, ok: data.ok } });
  const isRenewal = type === "lease" && data.holder === me;
  if (type === "lease" && !isRenewal) renew();
  if (!isRenewal && (type !== "action" || data.method === "dialog.answer" || by !== me)) refresh(client).catch(() => {});
}

async function use(client: Client): Promise<void> {
  const [frames, events] = [subscriber(client), subscriber(client)];
  const stopFollowing = changed.on(() => {
    const { session = "", tab, crashed } = (state.client === client && state.shown) || {};
    frames(crashed ? undefined : tab, () => [{ session, tab, types: ["screencast"] }, showFrame]);
    events(session || undefined, () => {
      const feed = new Feed();
      return [{ session, since: 0 }, (event) => hear(client, feed, event)];
    });
  });
  try {
    update({ role: (await client.call("gateway.status")).role, client, wasConnected: true, refusal: undefined });
    renew();
    while (state.client === client) await refresh(client).then(() => pause(REFRESH_MS));
  } finally {
    drop(client);
    stopFollowing();
  }
}

/** A page is not told why a socket was refused, but the gateway says so when the page itself is asked for again. */
async function refusal(): Promise<string | undefined> {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(REFUSED_RETRY_MS) });
  const text = await response.text();
  if (response.status === 403) return `The gateway refuses this view. ${text}`;
  if (response.status !== 401) return undefined;
  return "The gateway refuses this token. It may have a new one since it restarted: put that after token= in this page's address.";
}

export async function stayConnected(): Promise<void> {
  for (;;) {
    const error = await connect({
      url: location.origin + location.pathname,
      token: query.get("token") ?? "",
      client: me,
      session: query.get("session") ?? undefined,
      reconnectMs: 0,
      heartbeatMs: HEARTBEAT_MS,
    })
      .then(use)
      .catch((error: unknown) => error);
    if (isRevocation(error)) return update({ refusal: REVOKED });
    if (error) update({ refusal: await refusal().catch(() => undefined) });
    await pause(state.refusal ? REFUSED_RETRY_MS : REFRESH_MS);
  }
}

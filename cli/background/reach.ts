// How a command gets its gateway: the one that it was given, the one that is running, or a new one.
import { type Client, type ConnectOptions, connect } from "../../client/node.js";
import { TabwireError } from "../../rpc/errors.js";
import type { MethodName } from "../../rpc/methods/index.js";
import { mayBeRunning } from "./files.js";
import { localGateway, savedGateway } from "./find.js";

/** What a job can begin with. Any other call is about something that a new gateway would not have. */
const FIRST_CALLS: MethodName[] = [
  "page.navigate",
  "session.open",
  "session.configure",
  "tab.open",
  "tab.run",
  "tab.script",
  "tab.replay",
  "recording.start",
  "network.route",
  "clipboard.write",
  "events.subscribe",
  "cdp.send",
  "profile.list",
  "profile.delete",
  "secret.list",
];

/** `method` is what the command is for, and `tab` the tab that it names. */
export async function reachGateway(options: ConnectOptions, method?: MethodName, tab?: unknown): Promise<Client> {
  if (options.url || process.env.TABWIRE_URL) return connect(options);
  const mayStart = !!method && FIRST_CALLS.includes(method) && !tab;
  // A background gateway's port is open while it starts and ends. Its address is saved only in between.
  const running = await (mayStart && mayBeRunning() ? savedGateway() : localGateway());
  if (running) return connect({ ...options, url: running });
  if (!mayStart) {
    throw new TabwireError("DISCONNECTED", "No gateway is running.", {
      hint: '"tabwire open URL" starts one, as does "tabwire serve". For one elsewhere, set TABWIRE_URL and TABWIRE_TOKEN.',
    });
  }
  const { startInBackground } = await import("./start.js");
  return connect({ ...options, url: await startInBackground(options.token) });
}

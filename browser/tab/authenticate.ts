import type { Call } from "../../rpc/call.js";
import { quoted, TabwireError } from "../../rpc/errors.js";
import type { ParsedParams } from "../../rpc/methods/index.js";
import { originOf } from "../network/url-policy.js";
import { type Arrival, reload } from "./navigation.js";
import type { Tab } from "./tab.js";

/** Loads the page again with a login. The browser keeps one that was accepted, so it is offered only for this load. */
export async function authenticate(tab: Tab, call: Call, params: ParsedParams<"page.authenticate">): Promise<Arrival> {
  const { username, password, waitUntil } = params;
  const origin = tab.challenges.of(tab.frames.main)?.origin;
  if (!origin || origin !== originOf(params.origin.trim())) {
    const asker = origin
      ? `It is ${origin} that asks for a login, and not ${quoted(params.origin)}`
      : "The page asks for no login";
    throw new TabwireError("NOT_FOUND", `${asker}, so none was sent.`, {
      hint: ["See the tab's challenge in ", { method: "tab.list" }, "."],
    });
  }
  tab.settings.secrets.edited({ origin, value: password });
  return tab.environment.offering(call, { origin, username, password }, () => reload(tab, call, waitUntil));
}

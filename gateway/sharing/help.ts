// An agent's wait for a person.
import type { Call } from "../../rpc/call.js";
import type { Result } from "../../rpc/methods/index.js";
import type { SharedTab } from "./shared-tab.js";

/** Left of a deadline, so that the caller gets an answer and not a timeout. */
const ANSWER_MS = 100;

type HelpRequest = { client: string; message: string };

/** Shows the request on the tab, until that closes or the time is up. Returns the person who handed it back, if any did. */
async function waitIn({ tab, lease, helpWanted }: SharedTab, call: Call, request: HelpRequest): Promise<string | undefined> {
  let helper: string | undefined;
  const stopListening = lease.handedBack.on((person) => {
    helper = person;
    tab.changed.emit();
  });
  helpWanted.add(request);
  try {
    await tab.changed.until(call, () => helper ?? tab.closed, Math.max(0, call.remainingMs - ANSWER_MS));
    return helper;
  } finally {
    stopListening();
    helpWanted.delete(request);
  }
}

/** The asker's own lease ends, since it would keep the person out. */
export async function askForHelp(
  call: Call,
  asked: SharedTab,
  tabs: ReadonlyMap<string, SharedTab>,
  request: HelpRequest,
): Promise<Result<"tab.help">> {
  const { client, message } = request;
  if (asked.lease.holder === client) asked.lease.end();
  asked.session.events.publish({ type: "help", tab: asked.tab.id, by: client, data: { message } });
  for (let shared = asked; ; ) {
    const helper = await waitIn(shared, call, request);
    const { tab, lease } = shared;
    const closed = asked.tab.closed || undefined;
    if (helper !== undefined || !tab.closed) return { helped: helper !== undefined, by: helper ?? lease.person, closed };
    // A sign-in popup closes itself once the person has succeeded. Without its opener, it went with the session or the browser.
    const [person, opener] = [lease.lastPerson, tabs.get(tab.opener ?? "")];
    if (person === undefined || !opener) throw tab.obstruction();
    // The agent could not act where the person still has control, so it waits on there.
    if (opener.lease.person !== person) return { helped: true, by: person, closed };
    shared = opener;
  }
}

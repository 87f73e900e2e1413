// Brings each request that writes to the gate. Only `Fetch` on the browser's own session sees them all: a tab's lets go of
// what it holds when the tab closes, and misses shared workers. It does not say whose a request is, and it slows every page
// of the browser, which is why a session with a gate has a browser to itself.

import { messageOf } from "../../rpc/errors.js";
import type { CdpSession } from "../cdp/connection.js";
import { type Answer, Interceptor, type PausedRequest } from "../network/interceptor.js";
import type { UrlPolicy } from "../network/url-policy.js";
import type { Stopped } from "./approval.js";
import type { WriteGate } from "./gate.js";
import type { GatedTab } from "./gated-tab.js";
import { isWriteMethod, writeFrom } from "./write.js";

/** The browser has no command that asks, but it refuses this one in other words for a request that it still has. */
const isPaused = (browser: CdpSession, requestId: string): Promise<boolean> =>
  browser.send("Fetch.getResponseBody", { requestId }).then(
    () => true,
    (error: unknown) => !browser.ended && !/Invalid InterceptionId/i.test(messageOf(error)),
  );

/** It is the last to see a request, after mocks and extra headers, and sees each redirect as a new one. */
export function stopRequests(
  browser: CdpSession,
  gate: WriteGate,
  policy: UrlPolicy,
  tabs: ReadonlySet<GatedTab>,
): Promise<void> {
  const stoppedAs = (paused: PausedRequest): Stopped => {
    const { request, requestId, frameId, networkId, resourceType } = paused;
    const navigates = resourceType === "Document" ? frameId : undefined;
    // An aborted navigation leaves the page as it is, with its form filled in. Any other failure shows an error page.
    const failure: Answer = { fail: navigates ? "Aborted" : "BlockedByClient" };
    return {
      write: writeFrom(request),
      tab: [...tabs].find((tab) => tab.frames.has(frameId)),
      navigates,
      networkId,
      release: (allow) =>
        interceptor.answer(paused, allow ? undefined : failure).then(
          () => true,
          () => false,
        ),
      isThere: () => isPaused(browser, requestId),
    };
  };
  const interceptor: Interceptor = new Interceptor(browser, {
    answer(paused) {
      if (!policy.permits(paused.request.url)) return { fail: "BlockedByClient" };
      if (!isWriteMethod(paused.request.method)) return undefined;
      gate.admit(stoppedAs(paused));
      return "later";
    },
  });
  return interceptor.switchTo(true);
}

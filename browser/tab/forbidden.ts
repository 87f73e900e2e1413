// A frame can come to a page that the URL policy forbids without a request that was seen: it was there before the gateway,
// or a browser that the gateway did not launch had prefetched it.
import { quoted, type TabwireError } from "../../rpc/errors.js";
import { ignore } from "../cdp/errors.js";
import type { Frame } from "../frames/frame.js";
import type { FrameTree } from "../frames/tree.js";
import { originOf, type UrlPolicy } from "../network/url-policy.js";

export const isForbidden = (policy: UrlPolicy, { failed, url }: Frame): boolean => !failed && !policy.permits(url);

/** Why the tab may not be read, if one of its frames shows such a page. */
export function forbiddenPageIn(policy: UrlPolicy, frames: Pick<FrameTree, "all">): TabwireError | undefined {
  const frame = policy.restricts ? frames.all().find((each) => isForbidden(policy, each)) : undefined;
  return frame && policy.refusal(`The tab has come to ${quoted(originOf(frame.url) ?? frame.url)}, which may not be opened.`);
}

export function leave({ cdp, id }: Frame): void {
  cdp.send("Page.navigate", { url: "about:blank", frameId: id }).catch(ignore);
}

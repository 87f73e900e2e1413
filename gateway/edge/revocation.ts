import type { Grant } from "../tenants/grant.js";

/** Time for the last replies, and for a close code that says why. */
const GOODBYE_MS = 500;

/** A socket that is being upgraded, or the response to a request. */
interface Channel {
  destroy(): unknown;
  once(event: "close", listener: () => void): unknown;
}

/** Whatever route a connection is on, and whether or not its client takes the hint, it does not outlast its token's grant. */
export function closeWithGrant(grant: Grant, channel: Channel): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const stopListening = grant.onEnd(() => {
    timer = setTimeout(() => channel.destroy(), GOODBYE_MS);
  });
  channel.once("close", () => {
    stopListening();
    // A response that has ended leaves its socket to the next request, which may have another token.
    clearTimeout(timer);
  });
}

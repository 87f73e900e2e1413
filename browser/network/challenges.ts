// HTTP authentication. A browser asks for that in a window of its own, which no screencast shows.
import { clipped } from "../../lib/ring.js";
import type { Challenge } from "../../rpc/shapes.js";
import type { CdpSession } from "../cdp/connection.js";
import type { Frame } from "../frames/frame.js";
import { originOf } from "./url-policy.js";

const MAX_KEPT = 50;
const MAX_REALM = 200;
/** The schemes that a browser answers with a name and a password. CDP puts a repeated header's values on lines of their own. */
const TAKES_PASSWORD = /(^|,)\s*(basic|digest|ntlm|negotiate)\b/im;

/** A tab's latest requests whose last answer was a demand for a login. */
export class Challenges {
  /** By request id, which for a document is its loader's id too. */
  readonly #realms = new Map<string, string>();

  /** A full browser fails such a request, so only this event has its headers. */
  watch(session: CdpSession): void {
    session.on("Network.responseReceivedExtraInfo", ({ requestId, statusCode, headers }) => {
      this.#realms.delete(requestId);
      if (statusCode !== 401) return;
      const [, demand = ""] = Object.entries(headers).find(([name]) => name.toLowerCase() === "www-authenticate") ?? [];
      if (!TAKES_PASSWORD.test(demand)) return;
      this.#realms.set(requestId, clipped(/realm="([^"]*)"/i.exec(demand)?.[1] ?? "", MAX_REALM));
      if (this.#realms.size > MAX_KEPT) this.#realms.delete(this.#realms.keys().next().value as string);
    });
  }

  /** What the frame's document was refused for. */
  of({ loaderId = "", url }: Frame): Challenge | undefined {
    const [realm, origin] = [this.#realms.get(loaderId), originOf(url)];
    return realm !== undefined && origin ? { origin, realm } : undefined;
  }
}

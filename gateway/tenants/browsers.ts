// The browsers that a tenant's sessions run in. A launched one is the tenant's own, so tenants share no process.
import type { BrowserSource } from "../../browser/cdp/source.js";
import type { UrlPolicy } from "../../browser/network/url-policy.js";
import type { BrowserSettings } from "../../browser/settings.js";
import { Upstream } from "../../browser/upstream.js";
import { TabwireError } from "../../rpc/errors.js";

export class Browsers {
  /** For sessions with `allowDomains` on a gateway that has no policy, since confining a browser takes WebRTC from all its sessions. */
  #confined: Upstream | undefined;
  /** One for each session whose writes are held or denied. */
  readonly #gated = new Set<Upstream>();

  constructor(private readonly usual: Upstream[]) {}

  get all(): Upstream[] {
    return [...this.usual, ...(this.#confined ? [this.#confined] : []), ...this.#gated];
  }

  get settings(): BrowserSettings {
    return (this.usual[0] as Upstream).settings;
  }

  #launchGated({ source, settings }: Upstream, policy: UrlPolicy): Upstream {
    const gated = ((policy.restricts && source.confined?.()) || source).gated?.();
    if (!gated)
      throw new TabwireError("UNSUPPORTED", 'Writes "ask" and "deny" need a browser that the gateway launched.', {
        hint: "Any other browser sends what it holds when it loses the gateway. Start the gateway without --cdp or --user-browser.",
      });
    const upstream = new Upstream(gated, settings, true);
    this.#gated.add(upstream);
    return upstream;
  }

  /** Call once a session has closed. Ends its browser, if it had one to itself. */
  async release(upstream: Upstream): Promise<void> {
    if (!this.#gated.has(upstream)) return;
    await upstream.close();
    this.#gated.delete(upstream);
  }

  /** `loadOf` counts a browser's sessions. */
  pick(
    { attach, policy, isGated }: { attach: boolean; policy: UrlPolicy; isGated: boolean },
    loadOf: (upstream: Upstream) => number,
  ): Upstream {
    const first = this.usual[0] as Upstream;
    if (isGated) return this.#launchGated(first, policy);
    // The user's own tabs are in the first --cdp browser.
    if (attach) return first;
    if (policy.restricts && first.source.confined) {
      this.#confined ??= new Upstream(first.source.confined(), first.settings, true);
      return this.#confined;
    }
    const live = this.usual.filter((upstream) => upstream.available);
    return (live.length > 0 ? live : this.usual).reduce((best, each) => (loadOf(each) < loadOf(best) ? each : best));
  }
}

/** Returns the function that gives a tenant its browsers. Those that the gateway only connects to are shared by all. */
export function browsersFrom(sources: BrowserSource[], settings: BrowserSettings): (isOnDemand: boolean) => Browsers {
  const shared = sources.map((source) => (source.launched ? undefined : new Upstream(source, settings)));
  return (isOnDemand) =>
    new Browsers(sources.map((source, index) => shared[index] ?? new Upstream(source, settings, isOnDemand)));
}

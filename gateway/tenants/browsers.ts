// The browsers that a tenant's sessions run in. A launched one is the tenant's own, so tenants share no process.
import type { BrowserSource } from "../../browser/cdp/source.js";
import type { Engine } from "../../browser/engines/engine.js";
import type { UrlPolicy } from "../../browser/network/url-policy.js";
import type { BrowserSettings } from "../../browser/settings.js";
import { Upstream } from "../../browser/upstream.js";
import { TabwireError } from "../../rpc/errors.js";

export class Browsers {
  /** For sessions with `allowDomains` on a gateway that has no policy, since confining a browser takes WebRTC from all its sessions. */
  #confined: Upstream | undefined;
  /** Those that serve one session each: where its writes are held or denied, and where a connection holds only one page. */
  readonly #single = new Set<Upstream>();

  constructor(private readonly usual: Upstream[]) {}

  get all(): Upstream[] {
    return [...this.usual, ...(this.#confined ? [this.#confined] : []), ...this.#single];
  }

  get settings(): BrowserSettings {
    return (this.usual[0] as Upstream).settings;
  }

  /** The engine that a new session may find itself in, if any of the browsers is not Chromium. */
  get engine(): Engine | undefined {
    return this.usual.find((upstream) => upstream.engine)?.engine;
  }

  /** Lightpanda gives each connection a browser of its own, with one context and one page. */
  #connectAgain({ source, settings, engine }: Upstream): Upstream {
    const upstream = Object.assign(new Upstream(source, settings, true), { engine });
    this.#single.add(upstream);
    return upstream;
  }

  #launchGated({ source, settings }: Upstream, policy: UrlPolicy): Upstream {
    const gated = ((policy.restricts && source.confined?.()) || source).gated?.();
    if (!gated)
      throw new TabwireError("UNSUPPORTED", 'Writes "ask" and "deny" need a browser that the gateway launched.', {
        hint: "Any other browser sends what it holds when it loses the gateway. Start the gateway without --cdp or --user-browser.",
      });
    const upstream = new Upstream(gated, settings, true);
    this.#single.add(upstream);
    return upstream;
  }

  /** Call once a session has closed. Ends its browser or its connection, if it had one to itself. */
  async release(upstream: Upstream): Promise<void> {
    if (!this.#single.has(upstream)) return;
    await upstream.close();
    this.#single.delete(upstream);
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
    const loadOn = ({ source }: Upstream): number =>
      this.all.reduce((sum, each) => sum + (each.source === source ? loadOf(each) : 0), 0);
    const least = (live.length > 0 ? live : this.usual).reduce((best, each) => (loadOn(each) < loadOn(best) ? each : best));
    return least.engine ? this.#connectAgain(least) : least;
  }
}

/** Returns the function that gives a tenant its browsers. Those that the gateway only connects to are shared by all. */
export function browsersFrom(sources: BrowserSource[], settings: BrowserSettings): (isOnDemand: boolean) => Browsers {
  const shared = sources.map((source) => (source.launched ? undefined : new Upstream(source, settings)));
  return (isOnDemand) =>
    new Browsers(sources.map((source, index) => shared[index] ?? new Upstream(source, settings, isOnDemand)));
}

// The browsers that a tenant's sessions run in. A launched one is the tenant's own, so tenants share no process.
import type { BrowserSource } from "../../browser/cdp/source.js";
import type { UrlPolicy } from "../../browser/network/url-policy.js";
import type { BrowserSettings } from "../../browser/settings.js";
import { Upstream } from "../../browser/upstream.js";

export class Browsers {
  /** For sessions with `allowDomains` on a gateway that has no policy, since confining a browser takes WebRTC from all its sessions. */
  #confined: Upstream | undefined;

  constructor(private readonly usual: Upstream[]) {}

  get all(): Upstream[] {
    return this.#confined ? [...this.usual, this.#confined] : this.usual;
  }

  /** `loadOf` counts a browser's sessions. */
  pick({ attach, policy }: { attach: boolean; policy: UrlPolicy }, loadOf: (upstream: Upstream) => number): Upstream {
    const first = this.usual[0] as Upstream;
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
export function browsersFrom(sources: BrowserSource[], settings: BrowserSettings, hasManyTenants: boolean): () => Browsers {
  const shared = sources.map((source) => (source.launched ? undefined : new Upstream(source, settings)));
  return () => new Browsers(sources.map((source, index) => shared[index] ?? new Upstream(source, settings, hasManyTenants)));
}

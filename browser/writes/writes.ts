import type { Call } from "../../rpc/call.js";
import type { Policy } from "../../rpc/define.js";
import type { EventBody } from "../../rpc/events.js";
import type { Signal } from "../../rpc/signal.js";
import type { WriteRule } from "../../rpc/writes.js";
import type { CdpSession } from "../cdp/connection.js";
import type { TabSettings } from "../settings.js";
import { Announcements } from "./announcements.js";
import { WriteGate } from "./gate.js";
import type { GatedTab } from "./gated-tab.js";
import { stopRequests } from "./requests.js";
import { SocketStop } from "./sockets.js";
import { WritesWatch } from "./watch.js";

interface WritesOwner {
  readonly settings: TabSettings;
  readonly tabs: ReadonlySet<GatedTab>;
  readonly events: Signal<EventBody>;
}

/** A session's gate and the ways to it. A session that was opened with `writes: "allow"` has none of this. */
export class Writes {
  readonly gate: WriteGate;
  readonly announcements: Announcements;
  readonly sockets: SocketStop;

  constructor(
    rule: WriteRule,
    private readonly owner: WritesOwner,
  ) {
    this.gate = new WriteGate(rule, owner, owner.settings.limits.approvalMs);
    this.announcements = new Announcements(this.gate);
    this.sockets = new SocketStop(this.gate, this.announcements);
  }

  /** On each connection to the browser, before the session has a page in it. */
  enforce(browser: CdpSession): Promise<void> {
    return stopRequests(browser, this.gate, this.owner.settings.policy, this.owner.tabs);
  }

  /** A call that is there to wait also waits out a held form, where any other is refused. */
  async beforeCall(tab: GatedTab, call: Call, { waits }: Policy): Promise<void> {
    call.awaitsApprovals ||= !!waits;
    if (!call.awaitsApprovals || !this.gate.obstruction(tab)) return;
    const resume = call.pause("an admin to answer the page's held write");
    await tab.changed.until(call, () => !this.gate.obstruction(tab)).finally(resume);
  }

  watchAction(tab: GatedTab, call: Call): WritesWatch {
    return new WritesWatch(tab, call, this.gate, this.announcements);
  }
}

// The CDP sessions that one driver holds. An id that is not here is unknown to it, whoever else's it may be.
import { randomBytes } from "node:crypto";
import type { Protocol } from "devtools-protocol";
import type { CdpSession } from "../../browser/cdp/connection.js";
import { ignore } from "../../browser/cdp/errors.js";
import type { Tab } from "../../browser/tab/tab.js";
import { TabwireError } from "../../rpc/errors.js";
import { HeldInput } from "./held-input.js";
import type { Params } from "./message.js";
import { afterDialog, restoreTab } from "./restore.js";

export type TargetInfo = Protocol.Target.TargetInfo;
export type TargetFilter = Protocol.Target.TargetFilter;

const MAX_CHANNELS = 2000;

/** A CDP session as the driver knows it. */
export class Channel {
  readonly children = new Set<Channel>();
  /** The kinds of target that it has asked to hear of, and to be attached to. */
  discovers: TargetFilter | undefined;
  autoAttaches: { filter: TargetFilter; waits: boolean } | undefined;
  /** Settings that wait for another client's lease to end, by method. */
  readonly deferred = new Map<string, Params>();
  /** Lets a new target run. It stands until the driver has set that target up. */
  resume: (() => void) | undefined;
  readonly held = new HeldInput();
  isOpen = true;

  /** One with no `cdp` stands for the browser. Nothing that is sent on it goes to the browser as it is. */
  constructor(
    readonly id: string | undefined,
    readonly targetId: string,
    readonly parent?: Channel,
    readonly cdp?: CdpSession,
    readonly tab?: Tab,
  ) {
    parent?.children.add(this);
  }
}

interface Listener {
  /** An event for the driver. */
  emit(on: Channel, method: string, params: unknown): void;
  /** An event from the browser, which the driver may or may not be told. */
  heard(on: Channel, method: string, params: Params): void;
}

export class Channels {
  readonly root = new Channel(undefined, randomBytes(16).toString("hex").toUpperCase());
  /** The tabs whose viewport the driver has replaced. */
  readonly resized = new WeakSet<Tab>();
  readonly #byId = new Map<string, Channel>();
  readonly #detaching = new Set<Promise<unknown>>();

  constructor(private readonly listener: Listener) {}

  get all(): Channel[] {
    return [this.root, ...this.#byId.values()];
  }

  named(id: string | undefined): Channel | undefined {
    return id === undefined ? this.root : this.#byId.get(id);
  }

  requireRoom(): void {
    if (this.#byId.size >= MAX_CHANNELS)
      throw new TabwireError("LIMIT_EXCEEDED", `A driver may have ${MAX_CHANNELS} CDP sessions. Detach from some.`);
  }

  open(parent: Channel, targetInfo: TargetInfo, cdp?: CdpSession, tab?: Tab, resume?: () => void): Channel {
    const sessionId = cdp?.id ?? randomBytes(16).toString("hex").toUpperCase();
    const channel = new Channel(sessionId, targetInfo.targetId, parent, cdp, tab);
    channel.resume = resume;
    this.#byId.set(sessionId, channel);
    if (cdp) {
      cdp.onEvent = (method, params) => channel.isOpen && this.listener.heard(channel, method, (params ?? {}) as Params);
      cdp.onEnd = () => this.close(channel);
    }
    this.listener.emit(parent, "Target.attachedToTarget", {
      sessionId,
      targetInfo: { ...targetInfo, attached: true },
      waitingForDebugger: !!resume,
    });
    if (!parent.isOpen) this.close(channel);
    return channel;
  }

  close(channel: Channel): void {
    if (!channel.isOpen) return;
    for (const child of channel.children) this.close(child);
    const { id = "", parent, targetId, cdp, tab } = channel;
    channel.isOpen = false;
    if (tab && tab.viewportFrom === cdp) tab.viewportFrom = undefined;
    channel.resume?.();
    this.#byId.delete(id);
    parent?.children.delete(channel);
    if (parent) this.listener.emit(parent, "Target.detachedFromTarget", { sessionId: id, targetId });
    if (!cdp || cdp.ended) return;
    const detaching = this.#detach(channel, cdp).finally(() => this.#detaching.delete(detaching));
    this.#detaching.add(detaching);
  }

  /** Chromium undoes what a CDP session has set when it is detached: interception, scripts, emulation and pauses. */
  async #detach({ tab, targetId, held }: Channel, cdp: CdpSession): Promise<void> {
    if (tab) held.release(tab);
    const isOnTab = tab?.targetId === targetId;
    if (isOnTab) await afterDialog(tab);
    await cdp.parent?.send("Target.detachFromTarget", { sessionId: cdp.id }).catch(ignore);
    if (isOnTab && !this.all.some((other) => other.targetId === targetId)) restoreTab(tab, this.resized.delete(tab));
  }

  /** Resolves once the browser has let go of them all. */
  async closeAll(): Promise<void> {
    this.close(this.root);
    await Promise.all(this.#detaching);
  }
}

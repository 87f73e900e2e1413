// Most scripts begin by making a browser context. A driver may make one, and it is the session's own under another id.
import { randomBytes } from "node:crypto";
import type { TargetInfo } from "./channels.js";
import { type Params, refusal } from "./message.js";

export class ContextAlias {
  /** Undefined until the driver has made its context, and again once it has disposed of it. */
  id: string | undefined;
  #isUsed = false;
  /** Whether the driver last asked for a page there. The browser announces a page before its id is known to the asker. */
  #takesNewPages = false;
  readonly #pages = new Set<string>();

  create(method: string, { proxyServer }: Params): string {
    // A script that makes a second one counts on other cookies there, as for a second user.
    if (this.#isUsed)
      throw refusal(method, "a second context would share the first one's cookies. For other cookies, join another session.");
    if (proxyServer) throw refusal(method, "a session's proxy is set when the session is opened.");
    this.#isUsed = true;
    this.id = randomBytes(16).toString("hex").toUpperCase();
    return this.id;
  }

  /** Returns the pages that were in it. */
  dispose(): string[] {
    const pages = [...this.#pages];
    this.#pages.clear();
    this.id = undefined;
    this.#takesNewPages = false;
    return pages;
  }

  expectPageIn(browserContextId: unknown): void {
    this.#takesNewPages = !!this.id && browserContextId === this.id;
  }

  /** A popup is in its opener's context. */
  noteNewPage({ targetId, openerId }: TargetInfo): void {
    if (openerId ? this.#pages.has(openerId) : this.#takesNewPages) this.#pages.add(targetId);
  }

  forget(targetId: string): void {
    this.#pages.delete(targetId);
  }

  /** The params or the result of a message in the Target domain, as the driver is to see them. */
  shown({ targetInfo, targetInfos }: { targetInfo?: TargetInfo; targetInfos?: TargetInfo[] }): object {
    const placed = (info: TargetInfo): TargetInfo =>
      this.#pages.has(info.targetId) ? { ...info, browserContextId: this.id } : info;
    return targetInfo ? { targetInfo: placed(targetInfo) } : targetInfos ? { targetInfos: targetInfos.map(placed) } : {};
  }
}

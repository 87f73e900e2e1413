import type { EventData } from "../../rpc/events.js";
import type { CdpSession } from "../cdp/connection.js";
import { ignore } from "../cdp/errors.js";

/** Runs only while someone is watching. */
export class Screencast {
  /** A still page sends no frames, so a viewer who comes late starts from this one. */
  #latest: EventData<"screencast"> | undefined;
  #viewers = 0;
  #session: CdpSession | undefined;

  constructor(private readonly onFrame: (frame: EventData<"screencast">) => void) {}

  get latest(): EventData<"screencast"> | undefined {
    return this.#latest;
  }

  watch(session: CdpSession): void {
    this.#session = session;
    session.on("Page.screencastFrame", ({ sessionId, data, metadata }) => {
      session.send("Page.screencastFrameAck", { sessionId }).catch(ignore);
      if (this.#viewers === 0) return;
      this.#latest = { data, width: Math.round(metadata.deviceWidth), height: Math.round(metadata.deviceHeight) };
      this.onFrame(this.#latest);
    });
    if (this.#viewers > 0) queueMicrotask(() => this.#start());
  }

  #start(): void {
    this.#session?.send("Page.startScreencast", { format: "jpeg", quality: 70 }).catch(ignore);
  }

  /** Returns the function that stops watching. */
  hold(): () => void {
    if (this.#viewers++ === 0) this.#start();
    return () => {
      if (--this.#viewers > 0) return;
      this.#latest = undefined;
      this.#session?.send("Page.stopScreencast").catch(ignore);
    };
  }
}

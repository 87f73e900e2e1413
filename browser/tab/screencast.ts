import { messageOf } from "../../rpc/errors.js";
import type { EventBody, EventData } from "../../rpc/events.js";
import type { CdpSession } from "../cdp/connection.js";
import { hasFault, ignore } from "../cdp/errors.js";

const RETRY_MS = 100;
const LONGEST_RETRY_MS = 2000;
/** How long a start that was accepted may take to bring its first frame. */
const FIRST_FRAME_MS = 2000;
/** A tab that is changing its process refuses a few starts, which is no news. */
const QUIET_FAILURES = 6;

/** Runs only while someone is watching. */
export class Screencast {
  /** A still page sends no frames, so a viewer who comes late starts from this one. */
  #latest: EventData<"screencast"> | undefined;
  #viewers = 0;
  #session: CdpSession | undefined;
  /** Stands from a start until its first frame. */
  #starting: { timer?: ReturnType<typeof setTimeout> } | undefined;

  constructor(private readonly emit: (event: EventBody) => void) {}

  get latest(): EventData<"screencast"> | undefined {
    return this.#latest;
  }

  watch(session: CdpSession): void {
    this.#session = session;
    session.on("Page.screencastFrame", ({ sessionId, data, metadata }) => {
      session.send("Page.screencastFrameAck", { sessionId }).catch(ignore);
      if (this.#viewers === 0) return;
      this.#stopTrying();
      this.#latest = { data, width: Math.round(metadata.deviceWidth), height: Math.round(metadata.deviceHeight) };
      this.emit({ type: "screencast", data: this.#latest });
    });
    if (this.#viewers > 0) queueMicrotask(() => this.#start());
  }

  #stopTrying(): void {
    clearTimeout(this.#starting?.timer);
    this.#starting = undefined;
  }

  /** Only a frame proves a start, so it is tried again until one has come. */
  async #start(failures = 0): Promise<void> {
    const session = this.#session;
    this.#stopTrying();
    if (!session || session.ended || this.#viewers === 0) return;
    const starting: { timer?: ReturnType<typeof setTimeout> } = {};
    this.#starting = starting;
    const error: unknown = await session.send("Page.startScreencast", { format: "jpeg", quality: 70 }).then(ignore, (why) => why);
    if (this.#starting !== starting) return;
    const isHopeless = hasFault(error, "unsupported");
    if (isHopeless || (error && failures === QUIET_FAILURES))
      this.emit({ type: "warning", data: { message: `The tab's picture could not be started. ${messageOf(error)}` } });
    if (isHopeless) return;
    const again = (): void => {
      session.send("Page.stopScreencast").catch(ignore);
      this.#start(error ? failures + 1 : failures);
    };
    starting.timer = setTimeout(again, error ? Math.min(RETRY_MS * 2 ** failures, LONGEST_RETRY_MS) : FIRST_FRAME_MS);
  }

  /** Returns the function that stops watching. */
  hold(): () => void {
    if (this.#viewers++ === 0) this.#start();
    return () => {
      if (--this.#viewers > 0) return;
      this.#stopTrying();
      this.#latest = undefined;
      this.#session?.send("Page.stopScreencast").catch(ignore);
    };
  }
}

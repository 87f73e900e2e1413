import type { Protocol } from "devtools-protocol";
import { waitAtMost } from "../../../rpc/call.js";
import type { Point } from "../../../rpc/shapes.js";
import type { CdpSession } from "../../cdp/connection.js";
import { ignore } from "../../cdp/errors.js";

/** For a page that cannot answer, as while a navigation is pending. */
const ROUND_TRIP_MS = 250;
const NO_DATA: Protocol.Input.DragData = { items: [], dragOperationsMask: 0 };
/** No child frame is there, so the event goes to the frame whose session sends it. */
const OFF_SCREEN: Point = { x: -1, y: -1 };

/** What a pointer needs of its tab. */
export interface PointerHost {
  session(): CdpSession;
  /** The top page's, and that of each frame in another process. */
  sessions(): CdpSession[];
  modifiers(): number;
}

/**
 * The HTML5 drag that a page may start while the mouse moves with its left button down.
 * From that start the page ignores all mouse and key events, until it is told that the drag has ended.
 */
export class DragAndDrop {
  #data: Protocol.Input.DragData | undefined;
  #entered = false;
  #intercepting: { cdp: CdpSession; stopListening(): void } | undefined;
  #changedSession = false;

  constructor(
    private readonly host: PointerHost,
    private readonly onStart: () => void,
  ) {}

  get started(): boolean {
    return !!this.#data;
  }

  /** Keeps the drag from the operating system. It is on only while the button is down, or it would take a person's drags too. */
  intercept(): void {
    const cdp = this.host.session();
    if (this.#intercepting?.cdp === cdp) return;
    this.#changedSession = !!this.#intercepting;
    const stopListening = cdp.on("Input.dragIntercepted", ({ data }) => {
      this.#data = data;
      this.onStart();
    });
    this.#intercepting = { cdp, stopListening };
    cdp.send("Input.setInterceptDrags", { enabled: true }).catch(ignore);
  }

  /** The news of a start can come after the ack of the move that caused it, but not after the page's answer to one more command. */
  async hasStarted(): Promise<boolean> {
    if (this.started) return true;
    const answers = this.host.sessions().map((cdp) => cdp.send("Runtime.evaluate", { expression: "0" }));
    await waitAtMost(ROUND_TRIP_MS, Promise.allSettled(answers));
    return this.started;
  }

  #send(type: Protocol.Input.DispatchDragEventRequest["type"], { x, y }: Point, cdp = this.host.session()): Promise<unknown> {
    return cdp.send("Input.dispatchDragEvent", { type, x, y, data: this.#data ?? NO_DATA, modifiers: this.host.modifiers() });
  }

  /** Each process must be entered before it takes the drag, and CDP does not say which one a point lies in. */
  get #mustEnter(): boolean {
    return !this.#entered || this.host.sessions().length > 1;
  }

  moveTo(point: Point): Promise<unknown> {
    const entering = this.#mustEnter && this.#send("dragEnter", point);
    this.#entered = true;
    return Promise.all([entering, this.#send("dragOver", point)]);
  }

  /** Call once the last mouse event has been acknowledged. */
  async end(how: "drop" | "dragCancel", point: Point): Promise<void> {
    const started = await this.hasStarted();
    // The news of a start may have been lost with a CDP session.
    const isUnknown = this.#changedSession || !!this.#intercepting?.cdp.ended;
    if (started && how === "drop" && this.#mustEnter) await this.moveTo(point);
    if (started || isUnknown) {
      await this.#send(started ? how : "dragCancel", point);
      await this.#endInEveryProcess();
    }
    this.#intercepting?.stopListening();
    this.#intercepting?.cdp.send("Input.setInterceptDrags", { enabled: false }).catch(ignore);
  }

  /** The browser tells only the process under the pointer that a drag has ended, which need not be the one that started it. */
  async #endInEveryProcess(): Promise<void> {
    const sessions = this.host.sessions();
    if (sessions.length === 1) return;
    const ends = sessions.map((cdp) => this.#send("dragCancel", OFF_SCREEN, cdp));
    await waitAtMost(ROUND_TRIP_MS, Promise.allSettled(ends));
  }
}

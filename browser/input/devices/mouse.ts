import type { Protocol } from "devtools-protocol";
import { waitAtMost } from "../../../rpc/call.js";
import type { MouseButton, Point } from "../../../rpc/shapes.js";
import { CdpError, ignore, lostSession } from "../../cdp/errors.js";
import { DragAndDrop, type PointerHost } from "./drag-and-drop.js";

const BUTTON_BITS: Record<MouseButton, number> = { left: 1, right: 2, middle: 4 };
/** The ack of input that went to a frame which was then removed may never come. */
const DRAG_END_MS = 2000;

type MouseEvent = Omit<Protocol.Input.DispatchMouseEventRequest, "x" | "y">;
type Send = () => Promise<unknown>;

/** A tab's pointer, and who holds each button down. Sends without waiting, so that callers can pipeline. */
export class Mouse {
  #position: Point = { x: 0, y: 0 };
  readonly #held = new Map<MouseButton, string>();
  /** Set from the first move with the left button down until its release. */
  #drag: DragAndDrop | undefined;
  /** One whose end was lost with the CDP session. The next `release` cancels it. */
  #unendedDrag: DragAndDrop | undefined;
  /** Later events wait for this, since the page would ignore them. */
  #dragEnding: Promise<unknown> | undefined;

  constructor(private readonly host: PointerHost) {}

  /** Fixes the event's buttons and modifiers now, whenever it is sent. */
  #event({ x, y }: Point, event: MouseEvent): Send {
    this.#position = { x, y };
    let buttons = 0;
    for (const button of this.#held.keys()) buttons |= BUTTON_BITS[button];
    const request = event as Protocol.Input.DispatchMouseEventRequest;
    request.x = x;
    request.y = y;
    request.buttons = buttons;
    request.force = buttons ? 0.5 : undefined;
    request.modifiers = this.host.modifiers() || undefined;
    return () => this.host.session().send("Input.dispatchMouseEvent", request);
  }

  #inTurn(send: Send): Promise<unknown> {
    return this.#dragEnding ? this.#dragEnding.then(send) : send();
  }

  #newDrag(): DragAndDrop {
    const drag: DragAndDrop = new DragAndDrop(this.host, () => {
      // The page has ignored the moves since the start.
      if (this.#drag === drag) drag.moveTo(this.#position).catch(ignore);
    });
    return drag;
  }

  /** `release` is the mouse event that takes the end's place where no HTML5 drag is known to have started. */
  #endDrag(drag: DragAndDrop, how: "drop" | "dragCancel", release?: Send): Promise<unknown> {
    const point = this.#position;
    if (this.#drag === drag) this.#drag = undefined;
    const ended = this.#inTurn(async () => {
      try {
        if (!drag.started) await release?.();
        await drag.end(how, point);
      } catch (error) {
        if (!lostSession(error)) throw error;
        this.#unendedDrag = drag;
        // An earlier event of these may have arrived, so the release must not pass for one that can be sent again.
        throw new CdpError(error.fault, error.message, true);
      }
    });
    const ending: Promise<unknown> = waitAtMost(DRAG_END_MS, ended).then(() => {
      if (this.#dragEnding === ending) this.#dragEnding = undefined;
    });
    this.#dragEnding = ending;
    return ended;
  }

  /** Whether the left button is down and has moved. */
  get isDragging(): boolean {
    return !!this.#drag;
  }

  /** Whether the page has made an HTML5 drag of the moves that it has acknowledged. */
  async isHtml5Drag(): Promise<boolean> {
    return (await this.#drag?.hasStarted()) ?? false;
  }

  move(point: Point): Promise<unknown> {
    const send = this.#event(point, { type: "mouseMoved", button: this.#held.keys().next().value });
    if (!this.#held.has("left")) return this.#inTurn(send);
    this.#drag ??= this.#newDrag();
    const drag = this.#drag;
    return this.#inTurn(() => {
      if (drag.started) return drag.moveTo(point);
      drag.intercept();
      return send();
    });
  }

  down(point: Point, button: MouseButton, client: string, clickCount = 1): Promise<unknown> {
    // The release that follows a new press must not drop what an earlier one picked up.
    if (button === "left" && this.#drag) this.#endDrag(this.#drag, "dragCancel").catch(ignore);
    this.#held.set(button, client);
    return this.#inTurn(this.#event(point, { type: "mousePressed", button, clickCount }));
  }

  up(point: Point, button: MouseButton, clickCount = 1): Promise<unknown> {
    return this.#up(point, button, clickCount, "drop");
  }

  #up(point: Point, button: MouseButton, clickCount: number, dragEnd: "drop" | "dragCancel"): Promise<unknown> {
    this.#held.delete(button);
    const send = this.#event(point, { type: "mouseReleased", button, clickCount });
    return button === "left" && this.#drag ? this.#endDrag(this.#drag, dragEnd, send) : this.#inTurn(send);
  }

  wheel(point: Point, deltaX: number, deltaY: number): Promise<unknown> {
    return this.#inTurn(this.#event(point, { type: "mouseWheel", deltaX, deltaY }));
  }

  /** Lets go of some clients' buttons, and cancels their drag. It fails only where the session was lost, and can then be repeated. */
  async release(whose: (client: string) => boolean): Promise<void> {
    const unended = this.#unendedDrag;
    this.#unendedDrag = undefined;
    const theirs = [...this.#held].filter(([, holder]) => whose(holder));
    await Promise.all([
      unended && this.#endDrag(unended, "dragCancel"),
      ...theirs.map(([button]) => this.#up(this.#position, button, 1, "dragCancel")),
    ]).catch((error: unknown) => {
      if (lostSession(error)) throw error;
    });
  }
}

import type { Protocol } from "devtools-protocol";
import type { MouseButton, Point } from "../../../rpc/shapes.js";
import type { CdpSession } from "../../cdp/connection.js";
import { ignore } from "../../cdp/errors.js";

const BUTTON_BITS: Record<MouseButton, number> = { left: 1, right: 2, middle: 4 };

type MouseEvent = Omit<Protocol.Input.DispatchMouseEventRequest, "x" | "y">;

/** A tab's pointer, and who holds each button down. Sends without waiting, so that callers can pipeline. */
export class Mouse {
  #position: Point = { x: 0, y: 0 };
  readonly #held = new Map<MouseButton, string>();

  constructor(
    private readonly session: () => CdpSession,
    private readonly keyboard: { readonly modifiers: number },
  ) {}

  #send({ x, y }: Point, event: MouseEvent): Promise<unknown> {
    this.#position = { x, y };
    let buttons = 0;
    for (const button of this.#held.keys()) buttons |= BUTTON_BITS[button];
    const request = event as Protocol.Input.DispatchMouseEventRequest;
    request.x = x;
    request.y = y;
    request.buttons = buttons;
    request.force = buttons ? 0.5 : undefined;
    request.modifiers = this.keyboard.modifiers || undefined;
    return this.session().send("Input.dispatchMouseEvent", request);
  }

  move(point: Point): Promise<unknown> {
    return this.#send(point, { type: "mouseMoved", button: this.#held.keys().next().value });
  }

  down(point: Point, button: MouseButton, client: string, clickCount = 1): Promise<unknown> {
    this.#held.set(button, client);
    return this.#send(point, { type: "mousePressed", button, clickCount });
  }

  up(point: Point, button: MouseButton, clickCount = 1): Promise<unknown> {
    this.#held.delete(button);
    return this.#send(point, { type: "mouseReleased", button, clickCount });
  }

  wheel(point: Point, deltaX: number, deltaY: number): Promise<unknown> {
    return this.#send(point, { type: "mouseWheel", deltaX, deltaY });
  }

  /** An HTML5 drop takes the place of the button's release. */
  dropped(): void {
    this.#held.delete("left");
  }

  release(whose: (client: string) => boolean): Promise<unknown> {
    const theirs = [...this.#held].filter(([, holder]) => whose(holder));
    return Promise.all(theirs.map(([button]) => this.up(this.#position, button).catch(ignore)));
  }
}

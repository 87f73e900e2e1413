// The keys and buttons that a driver has down. As any client's, they are let go when it leaves or another takes the lease.
import type { Tab } from "../../browser/tab/tab.js";
import type { Params } from "./message.js";

const MAX_KEYS = 100;
/** A release here completes no click, and drops nothing. */
const OFF_SCREEN = { x: -1, y: -1 };
const CANCEL_DRAG = { type: "dragCancel", ...OFF_SCREEN, data: { items: [], dragOperationsMask: 0 } };

export class HeldInput {
  readonly #buttons = new Set<string>();
  readonly #keys = new Map<string, Params>();

  /** Call for each command that is sent. */
  note(method: string, { type, button, key, code, windowsVirtualKeyCode }: Params): void {
    if (method === "Input.dispatchMouseEvent" && /^(left|middle|right|back|forward)$/.test(String(button))) {
      if (type === "mousePressed") this.#buttons.add(String(button));
      if (type === "mouseReleased") this.#buttons.delete(String(button));
    }
    if (method === "Input.dispatchDragEvent" && (type === "drop" || type === "dragCancel")) this.#buttons.delete("left");
    if (method !== "Input.dispatchKeyEvent") return;
    const name = String(code || key);
    if (type === "keyUp") this.#keys.delete(name);
    else if (type !== "char" && this.#keys.size < MAX_KEYS) this.#keys.set(name, { key, code, windowsVirtualKeyCode });
  }

  /** It goes over the gateway's own CDP sessions, and the tab's next call waits for it. */
  release({ cdp, frames, cleanup }: Tab): void {
    const [buttons, keys] = [[...this.#buttons], [...this.#keys.values()]];
    if (buttons.length + keys.length === 0) return;
    this.#buttons.clear();
    this.#keys.clear();
    // A page in which a drag has started ignores all input until its own process hears of the end.
    const dragging = buttons.includes("left") ? frames.sessions : [];
    cleanup.start(async () => {
      await Promise.allSettled(dragging.map((each) => each.sendRaw("Input.dispatchDragEvent", CANCEL_DRAG)));
      await Promise.allSettled([
        ...buttons.map((button) => cdp.sendRaw("Input.dispatchMouseEvent", { type: "mouseReleased", button, ...OFF_SCREEN })),
        ...keys.map((key) => cdp.sendRaw("Input.dispatchKeyEvent", { type: "keyUp", ...key })),
      ]);
    });
  }
}

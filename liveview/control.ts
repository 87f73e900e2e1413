// "Take control": holds the tab's lease and passes on the person's mouse and keyboard.
import type { Params, Tab } from "../client/browser.js";
import { isKind } from "../rpc/errors.js";
import { byId, say } from "./page.js";

type PointerStep = Params<"input.pointer">["events"][number];

const LEASE_MS = 15_000;
const BUTTONS = ["left", "middle", "right"] as const;
const AT_ONCE = { waitUntil: "none" } as const;

export class Control {
  /** The tab's viewport, which the picture is a scaled copy of. */
  size = { width: 1, height: 1 };
  #tab: Tab | undefined;
  #renewal: ReturnType<typeof setInterval> | undefined;
  #moving = false;

  constructor() {
    const stage = byId("stage");
    stage.onmousedown = (event) =>
      this.#mouse(event, { type: "down", button: BUTTONS[event.button], count: Math.min(event.detail || 1, 3) });
    stage.onmouseup = (event) =>
      this.#mouse(event, { type: "up", button: BUTTONS[event.button], count: Math.min(event.detail || 1, 3) });
    // With capture, a release outside the picture still arrives.
    stage.onpointerdown = (event) => this.#tab && stage.setPointerCapture(event.pointerId);
    stage.onwheel = (event) => this.#mouse(event, { type: "wheel", dx: event.deltaX, dy: event.deltaY });
    stage.onmousemove = async (event) => {
      if (this.#moving) return;
      this.#moving = true;
      await this.#mouse(event, { type: "move" });
      this.#moving = false;
    };
    stage.oncontextmenu = () => !this.#tab;
    stage.onkeydown = (event) => this.#key(event);
    addEventListener("paste", (event) => {
      if (document.activeElement === stage)
        this.#tab?.type({ text: event.clipboardData?.getData("text") ?? "", ...AT_ONCE }).catch(say);
    });
    byId("bar").onsubmit = (event) => {
      event.preventDefault();
      this.#tab?.navigate({ url: byId<HTMLInputElement>("address").value }).catch(say);
    };
    addEventListener("pagehide", () => this.handBack());
  }

  get held(): boolean {
    return this.#tab !== undefined;
  }

  async take(tab: Tab): Promise<void> {
    // Only the admin token may take a lease from an agent.
    await tab.lease({ ttlMs: LEASE_MS, force: true }).catch((error: unknown) => {
      if (!isKind(error, "FORBIDDEN")) throw error;
      return tab.lease({ ttlMs: LEASE_MS });
    });
    this.#show(tab);
    this.#renewal = setInterval(() => tab.lease({ ttlMs: LEASE_MS }).catch(() => this.lost()), LEASE_MS / 3);
    byId("stage").focus();
  }

  handBack(): void {
    this.#tab?.release().catch(() => undefined);
    this.lost();
  }

  lost(): void {
    this.#show(undefined);
  }

  #show(tab: Tab | undefined): void {
    clearInterval(this.#renewal);
    this.#tab = tab;
    byId("control").textContent = tab ? "Hand back" : "Take control";
    byId("control").ariaPressed = String(!!tab);
    byId<HTMLInputElement>("address").readOnly = !tab;
    document.body.classList.toggle("controlling", !!tab);
    say(tab ? "You have control. Agents can read this tab, and cannot act on it." : "Watching.");
  }

  async #mouse(event: MouseEvent, step: Omit<PointerStep, "x" | "y">): Promise<void> {
    if (!this.#tab) return;
    event.preventDefault();
    if (step.type === "down") byId("stage").focus();
    const box = byId("picture").getBoundingClientRect();
    const x = ((event.clientX - box.x) / box.width) * this.size.width;
    const y = ((event.clientY - box.y) / box.height) * this.size.height;
    await this.#tab.pointer({ events: [{ ...step, x, y }], ...AT_ONCE }).catch(say);
  }

  #key(event: KeyboardEvent): void {
    const { key, ctrlKey, metaKey, altKey, shiftKey } = event;
    const isShortcut = (ctrlKey || metaKey) && !altKey;
    // The paste event brings this machine's clipboard.
    if (
      !this.#tab ||
      (isShortcut && key === "v") ||
      /^(Control|Meta|Alt|AltGraph|Shift|CapsLock|Dead|Process|Unidentified)$/.test(key)
    )
      return;
    event.preventDefault();
    const chord = [isShortcut && "Control", altKey && "Alt", shiftKey && "Shift", key === " " ? "Space" : key]
      .filter(Boolean)
      .join("+");
    const isText = [...key].length === 1 && !isShortcut;
    (isText ? this.#tab.type({ text: key, ...AT_ONCE }) : this.#tab.press({ key: chord, ...AT_ONCE })).catch(say);
  }
}

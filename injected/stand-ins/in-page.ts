// The part that runs in the page's own world.
import { replace } from "../main-world/replace.js";
import type { SocketNews } from "../wire.js";

/** What the isolated world asks the page's own to do to an element, or to say of it. */
type Errand = "focus" | "blur" | "select" | "input" | "change" | "isModal";
export type Ask = (errand: Errand, element: Element) => boolean;

const MAX_MESSAGE = 1000;

/** Lightpanda tells nothing of WebSockets. Settling needs their messages, and so does a flow, to know which press may save. */
function followSockets(tell: (news: SocketNews) => void): void {
  const ids = new WeakMap<WebSocket, string>();
  const news = (socket: WebSocket, event: SocketNews["event"], data: unknown): void =>
    tell({ event, id: ids.get(socket) ?? "", text: typeof data === "string" ? data.slice(0, MAX_MESSAGE) : "" });
  replace(WebSocket.prototype, "send", (real, self, args) => {
    const [socket, result] = [self as WebSocket, Reflect.apply(real, self, args)];
    if (!ids.has(socket)) {
      ids.set(socket, `socket ${Math.random()}`);
      socket.addEventListener("message", ({ data }) => news(socket, "FrameReceived", data));
      socket.addEventListener("close", () => news(socket, "Closed", ""));
    }
    news(socket, "FrameSent", args[0]);
    return result;
  });
}

/**
 * Runs in the page's own world, before its scripts. An event that the isolated world sets off would have the page's
 * `onchange` and the like compiled there, out of reach of the page's own names. So such events are set off from here.
 */
export function inPage(channel: string): void {
  // The page may replace any of these later.
  const { apply } = Reflect;
  const { Event, CustomEvent, HTMLInputElement: Input, HTMLAnchorElement: Anchor, performance: mailbox } = window;
  const { dispatchEvent: dispatch } = EventTarget.prototype;
  const { focus, blur } = HTMLElement.prototype;
  const [selectInput, selectArea] = [Input.prototype.select, HTMLTextAreaElement.prototype.select];
  const currentEvent = Object.getOwnPropertyDescriptor(window, "event")?.get as () => MouseEvent;
  // Lightpanda's `:modal` matches nothing.
  const modals = new WeakSet<object>();
  for (const name of ["show", "showModal"]) {
    replace(HTMLDialogElement.prototype, name, (real, self, args) => {
      modals[name === "show" ? "delete" : "add"](self as object);
      return apply(real, self, args);
    });
  }
  // Scripts often download through a link that is in no document, whose click no listener on the window hears.
  replace(HTMLElement.prototype, "click", (real, self, args) => {
    if (self instanceof Anchor && self.hasAttribute("download")) apply(dispatch, mailbox, [new Event(`${channel} download`)]);
    return apply(real, self, args);
  });
  followSockets((news) => apply(dispatch, mailbox, [new CustomEvent(`${channel} socket`, { detail: JSON.stringify(news) })]));
  const errands: Record<Errand, (element: Element) => unknown> = {
    focus: (element) => apply(focus, element, []),
    blur: (element) => apply(blur, element, []),
    select: (element) => apply(element instanceof Input ? selectInput : selectArea, element, []),
    input: (element) => apply(dispatch, element, [new Event("input", { bubbles: true, composed: true })]),
    change: (element) => apply(dispatch, element, [new Event("change", { bubbles: true })]),
    isModal: (element) => modals.has(element),
  };
  for (const [errand, run] of Object.entries(errands)) {
    mailbox.addEventListener(`${channel} ${errand}`, (given) => {
      if (run(apply(currentEvent, window, []).relatedTarget as Element)) given.preventDefault();
    });
  }
}

import type { TabwireEvent } from "../client/browser.js";
import { messageOf } from "../rpc/errors.js";

const FEED_LENGTH = 200;

export const byId = <T extends HTMLElement = HTMLElement>(id: string): T => document.getElementById(id) as T;

/** Strings become text nodes, so nothing that a page wrote is ever read as markup. */
export function make<K extends keyof HTMLElementTagNameMap>(tag: K, ...children: (Node | string)[]): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

export function say(news: unknown): void {
  byId("status").textContent = messageOf(news);
}

function summary(event: TabwireEvent): string {
  switch (event.type) {
    case "action": {
      const { method, kind, hit } = event.data;
      return [method, hit && `${hit.role} “${hit.name}”`, kind].filter(Boolean).join(" ");
    }
    case "navigated":
      return `went to ${event.data.url}`;
    case "dialog":
      return `${event.data.type}: ${event.data.message}`;
    case "download":
      return `download ${event.data.state}: ${event.data.filename}`;
    case "lease":
      return event.data.holder ? "has control" : "handed back control";
    default:
      return event.type.replace("client.", "").replace(".", " ");
  }
}

export function addToFeed(event: TabwireEvent): void {
  const feed = byId("feed");
  const item = make("li", ...(event.by ? [make("b", event.by)] : []), summary(event));
  if (event.type === "action") item.className = event.data.ok ? "ok" : "failed";
  feed.prepend(item);
  if (feed.children.length > FEED_LENGTH) feed.lastElementChild?.remove();
}

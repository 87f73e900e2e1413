import { define } from "./define.js";
import type { Ask } from "./in-page.js";

/** Lightpanda's selectors know neither of these states. */
export function standInForStates(ask: Ask): void {
  const { matches } = Element.prototype;
  const isModal = (element: Element): boolean => matches.call(element, "dialog[open]") && ask("isModal", element);
  const refused = new WeakSet<EventTarget>();
  addEventListener("invalid", (event) => refused.add(event.composedPath()[0] as EventTarget), true);
  define(Element.prototype, {
    matches(this: Element, selector: string) {
      if (selector === ":user-invalid") return refused.has(this) && matches.call(this, ":invalid");
      return (/^(dialog)?:modal$/.test(selector) && isModal(this)) || matches.call(this, selector);
    },
  });
  for (const { prototype } of [Document, DocumentFragment]) {
    const { querySelectorAll } = prototype;
    define(prototype, {
      querySelectorAll(this: ParentNode, selector: string) {
        const found = querySelectorAll.call(this, selector);
        if (!selector.startsWith("dialog:modal")) return found;
        return [...[...querySelectorAll.call(this, "dialog")].filter(isModal), ...found];
      },
    });
  }
  const { elementFromPoint } = Document.prototype;
  define(Document.prototype, {
    /** Lightpanda lets the pointer through to what is inert, or behind a modal dialog. */
    elementFromPoint(this: Document, x: number, y: number) {
      const found = elementFromPoint.call(this, x, y);
      const dialogs = [...this.getElementsByTagName("dialog")].filter(isModal);
      if (!found || Element.prototype.closest.call(found, "[inert]")) return found && this.body;
      return dialogs.length === 0 || dialogs.some((dialog) => dialog.contains(found)) ? found : dialogs.at(-1);
    },
  });
}

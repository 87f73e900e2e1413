export const byId = <T extends HTMLElement = HTMLElement>(id: string): T => document.getElementById(id) as T;

/** Strings become text nodes, so nothing that a page wrote is ever read as markup. */
export function make<K extends keyof HTMLElementTagNameMap>(tag: K, ...children: (Node | string)[]): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/** A screen reader says a live region's text again each time that it is set. */
export function setText(element: HTMLElement, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** Makes the parent's children those of the keys. One that stays is not made anew, so it keeps the focus. */
export function keyed(parent: HTMLElement, keys: string[], create: (key: string) => HTMLElement): HTMLElement[] {
  const old = new Map([...(parent.children as HTMLCollectionOf<HTMLElement>)].map((child) => [child.dataset.key, child]));
  for (const [key, child] of old) if (!keys.includes(key ?? "")) child.remove();
  return keys.map((key, index) => {
    const child = old.get(key) ?? create(key);
    child.dataset.key = key;
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
    return child;
  });
}

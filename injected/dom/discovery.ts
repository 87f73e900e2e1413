// Hears of listeners and shadow roots from the watcher in the page's own world (injected/main-world/discovery.ts).
import type { Listening } from "../../lib/listening.js";
import { adoptClosedRoot, isLive } from "./nodes.js";

let channel = "";
const knownRoots = new WeakSet<Node>();
let roots: WeakRef<ShadowRoot>[] = [];

/** True where the watcher vouches that it has told all. */
const ask = (question: string): boolean => !performance.dispatchEvent(new Event(`${channel} ${question}`, { cancelable: true }));

export function joinWatcher(name: string, onListening: (element: Element, listening: Listening | undefined) => void): void {
  channel = name;
  const on = <T>(news: string, take: (node: T) => void): void =>
    performance.addEventListener(`${channel} ${news}`, (event) => take((event as MouseEvent).relatedTarget as T));
  for (const listening of ["click", "press", undefined] as const)
    on<Element>(`listens ${listening ?? "none"}`, (element) => onListening(element, listening));
  on<ShadowRoot>("root", (root) => {
    knownRoots.add(root);
    roots.push(new WeakRef(root));
    if (root.mode === "closed") adoptClosedRoot(root);
  });
}

export const hearOfListeners = (): boolean => ask("listeners");

export const hearOfRoots = (): boolean => ask("roots");

/** Since this was last asked (injected/main-world/style-edits.ts). */
export const areRulesUnedited = (): boolean => ask("rules");

export const wasHeardOf = (root: Node): boolean => knownRoots.has(root);

/** Those that are in the document now. */
export function rootsHeardOf(): ShadowRoot[] {
  roots = roots.filter((root) => root.deref());
  return roots.map((root) => root.deref() as ShadowRoot).filter(isLive);
}

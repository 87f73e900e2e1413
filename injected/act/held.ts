// The element that the running action is about. Actions on a tab never interleave, so one is enough.
import { isLive } from "../dom/nodes.js";
import { Obstacle } from "../obstacle.js";
import { lookUp, wasRecycled } from "../refs/table.js";

type Held = { node: WeakRef<Element>; ref: number | undefined };

let held: Held | undefined;

export function hold(element: Element, ref?: number): void {
  held = { node: new WeakRef(element), ref };
}

/** The held element, or its copy if the action made the page redraw it. */
export const heldElement = (): Element => elementOf(held);

export const heldWasRecycled = (): boolean => held?.ref !== undefined && wasRecycled(held.ref, heldElement());

/** Goes on giving the element that is held now, whatever is held later. */
export function keepHeld(): () => Element {
  const kept = held;
  return () => elementOf(kept);
}

function elementOf(held: Held | undefined): Element {
  const node = held?.node.deref();
  const element = node && isLive(node) ? node : ((held?.ref === undefined ? undefined : lookUp(held.ref).element) ?? node);
  if (!element) throw new Obstacle("STALE_REF", "The element left the page during the action.", () => ({ candidates: [] }));
  return element;
}

// Which listeners make an element one that takes presses. CDP's list and the page's own watcher are judged alike.

/** Whether an element listens for the click itself, or only for the press or release. */
export type Listening = "click" | "press";

export const PRESS_EVENTS = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup", "contextmenu"];
/** A node that listens for this many kinds of event is a framework's root. */
const DELEGATOR_EVENT_KINDS = 16;

export function listeningFor(types: { size: number; has(type: string): boolean }): Listening | undefined {
  if (types.size >= DELEGATOR_EVENT_KINDS) return undefined;
  return types.has("click") ? "click" : PRESS_EVENTS.some((type) => types.has(type)) ? "press" : undefined;
}

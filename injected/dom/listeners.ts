// The listeners that stay on the window. document.open() erases them without a word, so they are checked before each call.
const CANARY = `tabwire ${Math.random()}`;
const kept: [type: string, listener: (event: Event) => void][] = [];

const answer = (event: Event): void => event.preventDefault();

/** In the capture phase, so that it sees each event before the page's elements do. */
export function listenForGood(type: string, listener: (event: Event) => void): void {
  if (kept.some(([keptType, keptListener]) => keptType === type && keptListener === listener)) return;
  kept.push([type, listener]);
  addEventListener(type, listener, { capture: true, passive: false });
}

export function restoreListeners(): void {
  if (!dispatchEvent(new Event(CANARY, { cancelable: true }))) return;
  addEventListener(CANARY, answer);
  for (const [type, listener] of kept) addEventListener(type, listener, { capture: true, passive: false });
}

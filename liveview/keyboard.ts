// The person's keys. They go to an unseen text field, since on-screen keyboards, dead keys and IMEs need one.
import { AT_ONCE, send, sendWithPickers, stopLoading, travel } from "./control.js";
import { byId } from "./dom.js";
import { changed, inControl, state, tell } from "./state.js";

/** An on-screen keyboard sends no Backspace where there is nothing to delete. */
const PADDING = "\u200b";
const DOUBLE_PRESS_MS = 500;
/** Keys that are closer than this belong to one text. */
const PAUSE_MS = 1000;
const NOT_KEYS = /^(Control|Meta|Alt|AltGraph|Shift|CapsLock|NumLock|Dead|Process|Unidentified)$/;
const TRAVELS: Record<string, "back" | "forward" | "reload" | undefined> = {
  "Alt+ArrowLeft": "back",
  "Alt+ArrowRight": "forward",
  "Control+[": "back",
  "Control+]": "forward",
  "Control+r": "reload",
  BrowserBack: "back",
  BrowserForward: "forward",
  F5: "reload",
};

const sink = byId<HTMLTextAreaElement>("keys");
let escapedAt = Number.NEGATIVE_INFINITY;
/** The tab that a composition began in. It is dropped if another is shown by its end. */
let composingIn: string | undefined;

let droppedAt = Number.NEGATIVE_INFINITY;

/** No key goes to a page that the person cannot see, nor the rest of a text whose start was dropped for that. */
function maySend(): boolean {
  if (!inControl()) return false;
  if (state.size && performance.now() - droppedAt >= PAUSE_MS) return true;
  droppedAt = performance.now();
  tell("The tab had no picture while you were typing, so your keys were not sent. Once it shows, pause or click, and go on.");
  return false;
}

function type(text: string): void {
  if (maySend()) send((tab, lease) => tab.type({ text, ...AT_ONCE, ...lease }));
}

async function press(key: string): Promise<void> {
  if (maySend()) await sendWithPickers((tab, options) => tab.press({ key, ...AT_ONCE, ...options }));
}

function reset(): void {
  sink.value = PADDING;
  sink.classList.remove("composing");
  composingIn = undefined;
}

function flush(): void {
  const [{ value }, isAstray] = [sink, composingIn !== undefined && composingIn !== state.shown?.tab];
  reset();
  if (isAstray || value === PADDING) return;
  if (value === "") press("Backspace");
  else type(value.replaceAll(PADDING, ""));
}

/** Over plain HTTP a page has no clipboard object, and may only answer a copy command. */
async function copyOut(chord: string): Promise<void> {
  const { client, shown } = state;
  if (!client || !shown) return;
  const read = async (): Promise<string> => (await client.call("clipboard.read", { session: shown.session })).text;
  // The session's clipboard is emptied first, to tell whether the key copied anything.
  const write = (text: string): Promise<unknown> => client.call("clipboard.write", { session: shown.session, text });
  const [before] = await Promise.all([read(), write(""), press(chord)]);
  const text = await read();
  if (!text) return void (await write(before));
  if (isSecureContext) return navigator.clipboard.writeText(text);
  const give = (event: ClipboardEvent): void => {
    event.preventDefault();
    event.clipboardData?.setData("text/plain", text);
  };
  addEventListener("copy", give, { once: true });
  document.execCommand("copy");
}

function leavesPicture({ key, timeStamp, repeat }: KeyboardEvent): boolean {
  const isSecondEscape = key === "Escape" && !repeat && timeStamp - escapedAt < DOUBLE_PRESS_MS;
  escapedAt = key === "Escape" ? timeStamp : Number.NEGATIVE_INFINITY;
  return key === "F6" || isSecondEscape;
}

function onKey(event: KeyboardEvent): void {
  const { key, ctrlKey, metaKey, altKey, shiftKey } = event;
  const isShortcut = (ctrlKey || metaKey) && !altKey;
  // The paste event brings this machine's clipboard.
  const isPaste = (isShortcut && key.toLowerCase() === "v") || (shiftKey && key === "Insert");
  if (!inControl() || event.isComposing || event.keyCode === 229 || isPaste || NOT_KEYS.test(key)) return;
  event.preventDefault();
  const chord = [isShortcut && "Control", altKey && "Alt", shiftKey && "Shift", key === " " ? "Space" : key]
    .filter(Boolean)
    .join("+");
  const way = TRAVELS[chord];
  if (leavesPicture(event)) byId(state.shown?.dialog ? "accept" : "control").focus();
  else if (key === "Escape" && state.loading) stopLoading();
  else if (way) travel(way);
  else if (/^Control\+[cx]$/.test(chord)) copyOut(chord).catch(tell);
  else if ([...key].length === 1 && !isShortcut && chord !== "Space") type(key);
  else press(chord);
}

/** A click ends a text. What is still being composed belongs to the field that had the focus before it. */
export function endText(): void {
  if (composingIn !== undefined) sink.blur();
  droppedAt = Number.NEGATIVE_INFINITY;
}

export const focusKeys = (): void => sink.focus({ preventScroll: true });

export function passKeys(): void {
  reset();
  sink.onkeydown = onKey;
  sink.oninput = (event) => (event as InputEvent).isComposing || flush();
  sink.addEventListener("compositionstart", () => {
    composingIn = state.shown?.tab;
    sink.classList.add("composing");
  });
  sink.addEventListener("compositionend", flush);
  sink.onpaste = (event) => {
    event.preventDefault();
    const text = event.clipboardData?.getData("text/plain");
    if (text && maySend()) send((tab, lease) => tab.paste({ text, ...AT_ONCE, ...lease }));
  };
  let hadControl = false;
  changed.on(() => {
    if (inControl() === hadControl) return;
    hadControl = inControl();
    reset();
    // Once control is lost the field keeps the focus, so that the rest of a password presses no button.
    if (hadControl && matchMedia("(pointer: fine), (pointer: none)").matches) focusKeys();
  });
}

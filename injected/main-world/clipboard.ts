// A browser has one clipboard for all its sessions, so what a page copies is told to the gateway, which keeps one for each.
import type { ClipboardContent } from "../wire.js";
import { replace } from "./replace.js";

const MAX_CHARS = 5_000_000;
const ANSWER_MS = 5000;

function selectedText(): string {
  let field = document.activeElement;
  while (field?.shadowRoot?.activeElement) field = field.shadowRoot.activeElement;
  const { value, selectionStart, selectionEnd, type } = (field ?? {}) as Partial<HTMLInputElement>;
  if (type === "password") return "";
  return (
    (typeof selectionStart === "number" && value?.slice(selectionStart, selectionEnd ?? undefined)) || String(getSelection())
  );
}

function cancel(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** On Linux the middle button pastes what was last selected anywhere in the browser. One that we launch has that turned off. */
function refuseMiddlePaste(): void {
  let followsMiddleButton = false;
  for (const type of ["pointerdown", "pointerup", "keydown"]) {
    const note = (event: Event): void => {
      if (event.isTrusted)
        followsMiddleButton = (event as PointerEvent).button === 1 || (followsMiddleButton && type !== "keydown");
    };
    addEventListener(type, note, true);
  }
  addEventListener("paste", (event) => followsMiddleButton && event.isTrusted && cancel(event), true);
}

/** A payload is a letter and then its content: t for text, h for the HTML that goes with it, r to ask for both, and p to ask whether reading is permitted. */
export function keepClipboard(channel: string, tell: (payload: string) => void, isShared: boolean): void {
  const copied = (kind: "t" | "h", content: unknown): void => tell(kind + String(content).slice(0, MAX_CHARS));
  let isGateways = false;
  performance.addEventListener(`${channel} copying`, (event) => {
    isGateways = (event as CustomEvent<boolean>).detail;
  });

  function onCopy(event: ClipboardEvent): void {
    const { isTrusted, clipboardData } = event;
    if (!isTrusted || isGateways || !clipboardData) return;
    // The page script knows which fields hold a secret, and cancels this where the selection is in one.
    if (!performance.dispatchEvent(new Event("beforecopy", { cancelable: true }))) {
      cancel(event);
      return;
    }
    if (selectedText()) copied("t", selectedText());
    replace(clipboardData, "setData", (real, self, args) => {
      Reflect.apply(real, self, args);
      const [text, html] = [clipboardData.getData("text/plain"), clipboardData.getData("text/html")];
      copied("t", text);
      if (html) copied("h", html);
    });
  }
  addEventListener("copy", onCopy, true);
  addEventListener("cut", onCopy, true);
  if (!isShared) refuseMiddlePaste();
  if (typeof Clipboard === "undefined") return;

  const { prototype } = Clipboard;
  replace(prototype, "writeText", async (real, self, args) => {
    if (isShared) await Reflect.apply(real, self, args);
    copied("t", args[0]);
  });
  replace(prototype, "write", async (real, self, args) => {
    if (isShared) await Reflect.apply(real, self, args);
    const [item] = args[0] as ClipboardItem[];
    const read = async (type: string): Promise<string> => (item?.types.includes(type) ? (await item.getType(type)).text() : "");
    const [text, html] = [await read("text/plain"), await read("text/html")];
    copied("t", text);
    if (html) copied("h", html);
  });
  if (isShared) return;

  const denial = (): DOMException => new DOMException("Read permission denied.", "NotAllowedError");
  const askGateway = <T>(question: "r" | "p"): Promise<T> =>
    new Promise((resolve, reject) => {
      const signal = AbortSignal.timeout(ANSWER_MS);
      signal.addEventListener("abort", () => reject(denial()));
      const hear = (event: Event): void => resolve((event as CustomEvent<T>).detail);
      performance.addEventListener(`${channel} clipboard ${question}`, hear, { once: true, signal });
      tell(question);
    });
  // A frame of another origin also needs its parent's allow="clipboard-read".
  const isGranted = async (): Promise<boolean> =>
    (window === top || !!Reflect.get(document, "featurePolicy")?.allowsFeature("clipboard-read")) && askGateway<boolean>("p");
  /** In place of the browser's prompt: without the permission only the top page may read, and only just after input. */
  const ask = async (): Promise<ClipboardContent> => {
    if ((window === top && navigator.userActivation.isActive) || (await isGranted())) return askGateway("r");
    throw denial();
  };
  replace(Permissions.prototype, "query", async (real, self, args) => {
    const status = (await Reflect.apply(real, self, args)) as PermissionStatus;
    const isOurs = (args[0] as { name: string }).name === "clipboard-read" && (await isGranted());
    return isOurs ? Object.defineProperty(status, "state", { value: "granted" }) : status;
  });
  replace(prototype, "readText", async () => (await ask()).text);
  replace(prototype, "read", async () => {
    const { text, html } = await ask();
    const blob = (content: string, type: string): Record<string, Blob> => ({ [type]: new Blob([content], { type }) });
    return [new ClipboardItem({ ...blob(text, "text/plain"), ...(html && blob(html, "text/html")) })];
  });
}

// What a browser does with a key or a click once the page has let it, and Lightpanda leaves undone without a word.
import type { Lacked } from "../wire.js";
import { isTextField } from "./typing.js";

const lacking = (what: string): Lacked => ({
  message: `Lightpanda cannot ${what}.`,
  hint: "Use a gateway on Chromium for this.",
});
export const DOWNLOAD = lacking("download a file");
export const RICH_TEXT = lacking("edit text outside an input or a textarea");

export function isEditable(element: Element): boolean {
  const value = Element.prototype.closest.call(element, "[contenteditable]")?.getAttribute("contenteditable");
  return typeof value === "string" && value !== "false";
}

const unchanged = (how: string): Lacked => ({
  message: `Lightpanda does not change this control by ${how}.`,
  hint: ["Use ", { method: "input.select" }, ", ", { method: "input.check" }, " or ", { method: "input.fill" }, "."],
});
const BY_KEYS = unchanged("its keys");
const BY_WORDS: Lacked = {
  message: "Lightpanda cannot go through a text by words or by lines.",
  hint: ["Give the whole text with ", { method: "input.fill" }, "."],
};
/** These do their work by a click, which Lightpanda makes of Space and Enter. */
const PRESSED_TYPES = /^(button|checkbox|file|image|radio|reset|submit)$/;

function undoneByKey({ key, ctrlKey, metaKey, altKey }: KeyboardEvent, target: Element): Lacked | undefined {
  const isText = [...key].length === 1 && !ctrlKey && !metaKey;
  const [isDeleting, isArrow] = [/^(Backspace|Delete)$/.test(key), key.startsWith("Arrow")];
  if (isEditable(target)) return isText || isDeleting || key === "Enter" ? RICH_TEXT : undefined;
  if (target instanceof HTMLInputElement && PRESSED_TYPES.test(target.type))
    return isArrow && target.type === "radio" ? BY_KEYS : undefined;
  const isControl = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
  if (!isTextField(target))
    return isControl && (isText || isDeleting || isArrow || /^(Home|End|Page(Up|Down))$/.test(key)) ? BY_KEYS : undefined;
  const isVertical = /^Arrow(Up|Down)$/.test(key);
  if (isVertical && target.type === "number") return BY_KEYS;
  const isByWord = (ctrlKey || metaKey || altKey) && (isDeleting || isArrow);
  const isByLine = isVertical && target instanceof HTMLTextAreaElement;
  return target.value && (isByWord || isByLine) ? BY_WORDS : undefined;
}

function undoneByClick(event: MouseEvent, target: Element): Lacked | undefined {
  const isIn = (selector: string): boolean =>
    event.composedPath().some((node) => node instanceof Element && Element.prototype.matches.call(node, selector));
  if (event.type === "auxclick") return event.button === 1 && isIn("a[href]") ? lacking("open a second tab") : undefined;
  if (isIn("select option, input[type=range]")) return unchanged("a click");
  if (isIn("a[download]")) return DOWNLOAD;
  if (isIn("button[popovertarget], input[popovertarget], button[commandfor]"))
    return lacking("carry out a button's popovertarget or commandfor");
  return target instanceof HTMLInputElement && target.type === "file" ? lacking("choose a file") : undefined;
}

export function watchForUndone(report: (lacked: Lacked) => void): void {
  function watch(event: Event): void {
    const path = event.composedPath();
    const [target] = path;
    if (!(target instanceof Element)) return;
    const lacked = event instanceof KeyboardEvent ? undoneByKey(event, target) : undoneByClick(event as MouseEvent, target);
    if (!lacked) return;
    // Whether the page lets it is known after the last listener, and the page may stop the event anywhere on its way up.
    const { type } = event;
    const release = (): void => {
      for (const node of path) node.removeEventListener(type, atEnd);
    };
    const atEnd = (heard: Event): void => {
      if (!heard.cancelBubble && heard.currentTarget !== path.at(-1)) return;
      release();
      if (heard.defaultPrevented) return;
      report(lacked);
      // What Lightpanda would make of the key is another edit than the one meant.
      if (heard instanceof KeyboardEvent) heard.preventDefault();
    };
    for (const node of path) node.addEventListener(type, atEnd);
    setTimeout(release);
  }
  for (const type of ["keydown", "click", "auxclick"]) addEventListener(type, watch, true);
}

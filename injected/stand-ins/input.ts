// Focus, keys and clicks: what Lightpanda can be helped to do, and the refusal of what it would leave undone.
import type { Lacked } from "../wire.js";
import { define } from "./define.js";
import type { Ask } from "./in-page.js";

declare const tabwireReport: (report: string) => void;

export class Lack extends Error {
  constructor(readonly lacked: Lacked) {
    super(lacked.message);
  }
}

const lacking = (what: string): Lacked => ({
  message: `Lightpanda cannot ${what}.`,
  hint: "Use a gateway on Chromium for this.",
});
const DOWNLOAD = lacking("download a file");
const RICH_TEXT = lacking("edit text outside an input or a textarea");

function isEditable(element: Element): boolean {
  const value = Element.prototype.closest.call(element, "[contenteditable]")?.getAttribute("contenteditable");
  return typeof value === "string" && value !== "false";
}

/** What a browser does with a key or a click once the page has let it, and Lightpanda leaves undone without a word. */
function leftUndone(event: Event, target: Element): Lacked | undefined {
  if (event.type === "auxclick")
    return (event as MouseEvent).button === 1 && Element.prototype.closest.call(target, "a[href]")
      ? lacking("open a second tab")
      : undefined;
  if (!(event instanceof KeyboardEvent)) {
    if (event.composedPath().some((node) => node instanceof HTMLAnchorElement && node.hasAttribute("download"))) return DOWNLOAD;
    return target.matches("input[type=file]") ? lacking("choose a file") : undefined;
  }
  const isText = [...event.key].length === 1 && !event.ctrlKey && !event.metaKey;
  if (isEditable(target)) return isText || /^(Backspace|Delete|Enter)$/.test(event.key) ? RICH_TEXT : undefined;
  const isStepped = target.matches("select, input[type=radio], input[type=range], input[type=number]");
  if ((isStepped && /^Arrow(Up|Down)$/.test(event.key)) || (isText && target.matches("select")))
    return {
      message: "Lightpanda does not change this control by its keys.",
      hint: ["Use ", { method: "input.select" }, ", ", { method: "input.check" }, " or ", { method: "input.fill" }, "."],
    };
  return undefined;
}

export function standInForInput(channel: string, ask: Ask): void {
  define(HTMLElement.prototype, {
    get isContentEditable() {
      return isEditable(this as unknown as Element);
    },
    // Every verb that enters text begins by giving the focus, so it is refused before any input.
    focus(this: Element) {
      if (isEditable(this)) throw new Lack(RICH_TEXT);
      ask("focus", this);
    },
    blur(this: Element) {
      ask("blur", this);
    },
    dispatchEvent(this: Element, { type }: Event) {
      if (type !== "input" && type !== "change") throw new Lack(RICH_TEXT);
      return ask(type, this);
    },
  });
  for (const { prototype } of [HTMLInputElement, HTMLTextAreaElement]) {
    define(prototype, {
      select(this: Element) {
        ask("select", this);
      },
    });
  }
  define(Selection.prototype, {
    /** The page script uses it only to put the caret at the end of an email or number field, which has no range to set. */
    modify() {
      const field = document.activeElement;
      if (!(field instanceof HTMLInputElement) || !field.value) return;
      const { type } = field;
      field.type = "text";
      field.setSelectionRange(field.value.length, field.value.length);
      field.type = type;
    },
  });
  // Lightpanda takes any text for a colour, and makes black of those that it does not know.
  const { supports } = CSS;
  const isColour = (text: string): boolean =>
    ["#000000", "#ffffff"].some((before) => {
      const pen = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
      pen.fillStyle = before;
      pen.fillStyle = text;
      return pen.fillStyle !== before;
    });
  define(CSS, { supports: (name: string, value: string) => (name === "color" ? isColour(value) : supports(name, value)) });
  performance.addEventListener(`${channel} download`, () => tabwireReport(JSON.stringify({ lacked: DOWNLOAD })));
  define(Document.prototype, {
    /** The page script uses it only to put back the text of a field that refused a new one. */
    execCommand(command: string, _: boolean, data: string) {
      const field = document.activeElement;
      if (command !== "insertText" || !(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return false;
      field.value = data;
      return field.dispatchEvent(new InputEvent("input", { bubbles: true, composed: true, inputType: command, data }));
    },
  });
  for (const type of ["keydown", "click", "auxclick"]) {
    addEventListener(type, (event) => {
      const [target] = event.composedPath();
      const lacked = !event.defaultPrevented && target instanceof Element && leftUndone(event, target);
      if (lacked) tabwireReport(JSON.stringify({ lacked }));
    });
  }
}

// Focus, keys and clicks: what Lightpanda can be helped to do, and the refusal of what it would leave undone.
import type { Lacked } from "../wire.js";
import { define } from "./define.js";
import type { Ask } from "./in-page.js";
import { asText, standInForCaret, standInForTyping } from "./typing.js";
import { DOWNLOAD, isEditable, RICH_TEXT, watchForUndone } from "./undone.js";

declare const tabwireReport: (report: string) => void;

export class Lack extends Error {
  constructor(readonly lacked: Lacked) {
    super(lacked.message);
  }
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
  standInForCaret();
  const dropDraft = standInForTyping();
  for (const { prototype } of [HTMLInputElement, HTMLTextAreaElement]) {
    define(prototype, {
      select(this: Element) {
        dropDraft();
        ask("select", this);
      },
    });
  }
  define(Selection.prototype, {
    /** The page script uses it only to put the caret at the end of an email or number field, which has no range to set. */
    modify() {
      const field = document.activeElement;
      if (!(field instanceof HTMLInputElement) || !field.value) return;
      asText(field, () => field.setSelectionRange(field.value.length, field.value.length));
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
  watchForUndone((lacked) => tabwireReport(JSON.stringify({ lacked })));
}

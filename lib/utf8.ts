import { isUtf8 } from "node:buffer";

/** The characters of the bytes 0x80 to 0x9f in windows-1252. Every other byte is its own code point. */
const HIGH_CONTROLS = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

export function asWindows1252(text: string): Buffer {
  const latin1 = text.replace(/[^\0-\xff]/g, (mark) =>
    HIGH_CONTROLS.includes(mark) ? String.fromCharCode(0x80 + HIGH_CONTROLS.indexOf(mark)) : "\xff",
  );
  return Buffer.from(latin1, "latin1");
}

/**
 * Chromium gives a body that names no charset as windows-1252, and never as bytes, while a page's `fetch` reads it as UTF-8.
 * A body with a byte order mark comes decoded already, and is left as it is.
 */
export function rereadAsUtf8(text: string): string {
  const bytes = asWindows1252(text);
  return isUtf8(bytes) ? bytes.toString() : text;
}

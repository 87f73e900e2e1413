import { heldElement, hold } from "../act/held.js";
import { requireEnabled } from "../act/readiness.js";
import { inputType, is } from "../dom/nodes.js";
import { resolve } from "../refs/target.js";
import type { PageApi } from "../wire.js";
import { announceChange, invalidValue } from "./values.js";

export function bytesOf(base64: string): Uint8Array<ArrayBuffer> {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

let chooserInput: Element | undefined;

/** The input behind a file chooser is often detached, so it is held strongly until it has its files. */
export function adoptFileInput(input: Element): void {
  chooserInput = input;
}

export const holdFileInput: PageApi["holdFileInput"] = (target) => {
  const { element, matchLevel } = resolve(target);
  const input = is(element, "label") ? (element.control ?? element) : element;
  const direct = inputType(input) === "file";
  chooserInput = undefined;
  if (direct) {
    requireEnabled(input);
    hold(input);
  }
  return { direct, matchLevel };
};

/** Files are made in the page, so no name ever touches a disk and the browser may be on another machine. */
export const setFiles: PageApi["setFiles"] = (files) => {
  const input = (chooserInput ?? heldElement()) as HTMLInputElement;
  chooserInput = undefined;
  if (files.length > 1 && !input.multiple) throw invalidValue(input, "it takes one file");
  const transfer = new DataTransfer();
  for (const { name, mimeType, data } of files) transfer.items.add(new File([bytesOf(data)], name, { type: mimeType }));
  input.files = transfer.files;
  // Read back before the events: pages often empty the input as soon as they have the files.
  const names = [...input.files].map((file) => file.name);
  announceChange(input);
  return names;
};

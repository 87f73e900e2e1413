import type { Upload } from "../../rpc/shapes.js";
import { type PageAction, StepState } from "../act/action.js";
import { requireEnabled } from "../act/readiness.js";
import { is } from "../dom/nodes.js";
import { Obstacle } from "../obstacle.js";
import { resolve } from "../refs/target.js";
import type { Matched, PageTarget } from "../wire.js";
import { announceChange, invalidValue } from "./values.js";

export function bytesOf(base64: string): Uint8Array<ArrayBuffer> {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

/** The input behind a file chooser is often in no document, so no ref could stand for it. */
export class FileInput extends StepState {
  readonly kind = "fileInput";

  constructor(
    action: PageAction,
    readonly input: HTMLInputElement,
  ) {
    super(action);
  }
}

export function findFileInput(action: PageAction, target: PageTarget): Matched<{ input?: FileInput }> {
  const { element, match } = resolve(target, action);
  const input = is(element, "label") ? (element.control ?? element) : element;
  if (!is(input, "input") || input.type !== "file") return { match };
  requireEnabled(input);
  action.willInput(input, target.client, true);
  return { input: new FileInput(action, input), match };
}

export function chooserInput(action: PageAction): FileInput {
  const input = action.adopted;
  if (!input || !is(input, "input")) throw new Obstacle("STALE_REF", "The file input left the page.", () => ({ candidates: [] }));
  return new FileInput(action, input);
}

/** Files are made in the page, so no name ever touches a disk and the browser may be on another machine. */
export function setFiles({ input }: FileInput, files: Upload[]): string[] {
  if (files.length > 1 && !input.multiple) throw invalidValue(input, "it takes one file");
  const transfer = new DataTransfer();
  for (const { name, mimeType, data } of files) transfer.items.add(new File([bytesOf(data)], name, { type: mimeType }));
  input.files = transfer.files;
  // Read back before the events: pages often empty the input as soon as they have the files.
  const names = [...input.files].map((file) => file.name);
  announceChange(input);
  return names;
}

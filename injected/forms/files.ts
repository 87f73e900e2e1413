import type { Upload } from "../../rpc/shapes.js";
import { type PageAction, StepState } from "../act/action.js";
import { proven, readBack, unproven } from "../act/proof.js";
import { centreOf } from "../act/reach.js";
import { notReady, requireEnabled } from "../act/readiness.js";
import type { Target } from "../act/target.js";
import { elementAt } from "../dom/layout.js";
import { contains, is } from "../dom/nodes.js";
import { Obstacle } from "../obstacle.js";
import { resolve } from "../refs/target.js";
import { report } from "../report.js";
import type { Conclusion, Matched, PageTarget } from "../wire.js";
import { watchListing } from "./file-names.js";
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
function transferOf(files: Upload[], keepsFolders = false): DataTransfer {
  const transfer = new DataTransfer();
  for (const { name, mimeType, data } of files)
    transfer.items.add(new File([bytesOf(data)], keepsFolders ? name : name.replace(/.*\//s, ""), { type: mimeType }));
  return transfer;
}

const ANSWER_MS = 500;
/** Each name is a search of the whole page. */
const MAX_LISTED = 20;

type Taken = Promise<Conclusion<{ files: string[] }>>;

const namesOf = (files: FileList | null): string[] => [...(files ?? [])].map(({ name }) => name);

export async function setFiles({ input, action }: FileInput, channel: string, files: Upload[]): Taken {
  const takesFolder = input.webkitdirectory;
  if (files.length > 1 && !input.multiple && !takesFolder) throw invalidValue(input, "it takes one file");
  const dataTransfer = transferOf(files, takesFolder);
  if (takesFolder) performance.dispatchEvent(new DragEvent(`${channel} folderFiles`, { dataTransfer }));
  input.files = dataTransfer.files;
  // Read before the events: pages often empty the input as soon as they have the files.
  const held = namesOf(input.files);
  const isListed = watchListing(held.slice(0, MAX_LISTED));
  announceChange(input);
  if (held.length !== files.length) return readBack(action, 0, () => invalidValue(input, "it took no files"));
  // A page empties the input both when it takes the files and when it turns them down.
  const isTaken = (): boolean => input.files?.length === held.length || isListed();
  const keeping = { state: () => String(isTaken()), before: "" };
  return readBack(action, ANSWER_MS, () => (isTaken() ? proven : unproven)({ files: held }), keeping);
}

export function watchFilePicker({ signal }: PageAction, channel: string): void {
  performance.addEventListener(`${channel} pickerOpened`, () => report("filePicker"), { signal });
  performance.dispatchEvent(new Event(`${channel} watchPicker`));
  signal.addEventListener("abort", () => performance.dispatchEvent(new Event(`${channel} endPicker`)));
}

export function pickFiles({ element, action }: Target, channel: string, files: Upload[]): Taken {
  // A drag event is the one kind that carries files from this world to the page's.
  const dataTransfer = transferOf(files);
  const offer = new DragEvent(`${channel} pickFiles`, { dataTransfer, cancelable: true });
  if (performance.dispatchEvent(offer)) throw invalidValue(element, "it takes one file");
  return readBack(action, 0, () => proven({ files: namesOf(dataTransfer.files) }));
}

/** Many pages cancel every drop at the document, only to keep the browser from opening the file. There it must show an effect. */
export async function dropFiles({ element, rect, action }: Target, files: Upload[]): Taken {
  const { x: clientX, y: clientY } = centreOf(rect);
  const dataTransfer = transferOf(files);
  /** Where the event was cancelled, if it was. */
  const send = (type: string): "element" | "document" | undefined => {
    const inner = elementAt({ x: clientX, y: clientY });
    const event = new DragEvent(type, { dataTransfer, clientX, clientY, bubbles: true, cancelable: true, composed: true });
    let reachedTopUncancelled = false;
    const see = (): void => {
      reachedTopUncancelled = !event.defaultPrevented;
    };
    document.documentElement.addEventListener(type, see);
    (inner && contains(element, inner) ? inner : element).dispatchEvent(event);
    document.documentElement.removeEventListener(type, see);
    return event.defaultPrevented ? (reachedTopUncancelled ? "document" : "element") : undefined;
  };
  const refusal = notReady(
    "NOT_EDITABLE",
    element,
    "takes no files",
    "it is no file input, opened no file chooser, and took no drop",
  );
  send("dragenter");
  if (!send("dragover")) {
    send("dragleave");
    throw refusal;
  }
  const names = namesOf(dataTransfer.files);
  const isListed = watchListing(names);
  let hasChanged = false;
  const observer = new MutationObserver(() => {
    hasChanged = true;
  });
  observer.observe(document, { subtree: true, childList: true, characterData: true });
  try {
    if (send("drop") !== "element" && !(await action.until(ANSWER_MS, () => hasChanged))) throw refusal;
  } finally {
    observer.disconnect();
  }
  // A script may yet turn the files down, so only a page that comes to list them has taken them.
  return readBack(action, ANSWER_MS, () => (isListed() ? proven : unproven)({ files: names }));
}

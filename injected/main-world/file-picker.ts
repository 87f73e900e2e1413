// CDP cannot give files to showOpenFilePicker, so during an upload it is replaced with one that returns the client's.
import { replace } from "./replace.js";

function handleTo(file: File): FileSystemFileHandle {
  const permission = async ({ mode }: { mode?: string } = {}): Promise<string> => (mode === "readwrite" ? "denied" : "granted");
  const members = {
    kind: "file",
    name: file.name,
    getFile: async () => file,
    queryPermission: permission,
    requestPermission: permission,
  };
  return Object.create(FileSystemFileHandle.prototype, Object.getOwnPropertyDescriptors(members));
}

/** No script can make a file with a relative path. So its real name is the path, as a form sends it, and the page is shown both parts. */
function showAsInFolder(file: File): void {
  const path = file.name;
  Object.defineProperties(file, { name: { value: path.split("/").at(-1) }, webkitRelativePath: { value: path } });
}

export function offerFilePicker(channel: string): void {
  performance.addEventListener(`${channel} folderFiles`, (event) => {
    for (const file of (event as DragEvent).dataTransfer?.files ?? []) showAsInFolder(file);
  });
  performance.addEventListener(`${channel} watchPicker`, () => {
    const upload = new AbortController();
    const on = (name: string, listener: (event: Event) => void): void =>
      performance.addEventListener(`${channel} ${name}`, listener, { signal: upload.signal });
    const putBack = replace(
      window,
      "showOpenFilePicker",
      (_real, _self, [options]) =>
        new Promise((resolve, reject) => {
          on("pickFiles", (event) => {
            const files = [...((event as DragEvent).dataTransfer?.files ?? [])];
            if (files.length > 1 && !(options as { multiple?: boolean } | undefined)?.multiple) return;
            event.preventDefault();
            resolve(files.map(handleTo));
          });
          upload.signal.addEventListener("abort", () => reject(new DOMException("The user aborted a request.", "AbortError")));
          performance.dispatchEvent(new Event(`${channel} pickerOpened`));
        }),
    );
    on("endPicker", () => {
      putBack();
      upload.abort();
    });
  });
}

// The browser's save picker is a window that no client can see, so what a page writes through it becomes a download.
import { replace } from "./replace.js";

const KEEP_URL_MS = 60_000;

function download(file: File): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: file.name }).click();
  AbortSignal.timeout(KEEP_URL_MS).addEventListener("abort", () => URL.revokeObjectURL(href));
}

const isCommand = (chunk: FileSystemWriteChunkType): chunk is WriteParams =>
  typeof chunk === "object" && "type" in chunk && !("arrayBuffer" in chunk);

const resized = (blob: Blob, size: number): Blob =>
  new Blob([blob.slice(0, size), new Uint8Array(Math.max(0, size - blob.size))]);

function writableOn(start: Blob, onClose: (content: Blob) => void): WritableStream {
  let content = start;
  let cursor = 0;
  const stream = new WritableStream<FileSystemWriteChunkType>({
    write(chunk) {
      const { type, data, position, size }: WriteParams = isCommand(chunk) ? chunk : { type: "write", data: chunk };
      cursor = position ?? cursor;
      if (type === "truncate") {
        content = resized(content, size ?? 0);
        cursor = Math.min(cursor, content.size);
      } else if (type === "write") {
        const added = new Blob([data ?? ""]);
        content = new Blob([resized(content, cursor), added, content.slice(cursor + added.size)]);
        cursor += added.size;
      }
    },
    close: () => onClose(content),
  });
  const write = (chunk: FileSystemWriteChunkType): Promise<void> => {
    const writer = stream.getWriter();
    const written = writer.write(chunk);
    writer.releaseLock();
    return written;
  };
  return Object.assign(stream, {
    write,
    seek: (position: number) => write({ type: "seek", position }),
    truncate: (size: number) => write({ type: "truncate", size }),
  });
}

function handleNamed(name: string): FileSystemFileHandle {
  let file = new File([], name);
  const save = (content: Blob): void => {
    file = new File([content], name, { type: "application/octet-stream" });
    download(file);
  };
  const permission = async (): Promise<string> => "granted";
  const members = {
    kind: "file",
    name,
    getFile: async () => file,
    createWritable: async (options?: FileSystemCreateWritableOptions) =>
      writableOn(options?.keepExistingData ? file : new Blob(), save),
    queryPermission: permission,
    requestPermission: permission,
  };
  return Object.create(FileSystemFileHandle.prototype, Object.getOwnPropertyDescriptors(members));
}

interface SaveOptions {
  suggestedName?: string;
  types?: { accept?: Record<string, string | string[]> }[];
}

export function saveAsDownload(): void {
  replace(window, "showSaveFilePicker", async (_real, _self, [options]) => {
    const { suggestedName, types } = (options ?? {}) as SaveOptions;
    const [extension = ""] = Object.values(types?.[0]?.accept ?? {}).flat();
    return handleNamed(suggestedName || `download${extension}`);
  });
}

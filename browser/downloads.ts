import { randomUUID } from "node:crypto";
import { mkdir, open, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Protocol } from "devtools-protocol";
import type { Call } from "../rpc/call.js";
import { TabwireError } from "../rpc/errors.js";
import type { EventBody } from "../rpc/events.js";
import type { Result } from "../rpc/methods/index.js";
import { Signal } from "../rpc/signal.js";
import { invalidParams } from "../rpc/validate.js";
import type { CdpSession } from "./cdp/connection.js";
import { ignore } from "./cdp/errors.js";

const CHUNK_BYTES = 1024 * 1024;
const MAX_DOWNLOADS = 1000;

interface Download {
  download: string;
  filename: string;
  tab: string;
  state: "started" | "completed" | "failed";
  size: number;
  path: string;
}

interface DownloadOptions {
  /** The browser is the user's own, and saves downloads where it always does. */
  attach: boolean;
  /** It runs on this machine, so its files can be read. */
  isLocal: boolean;
  maxBytes: number;
}

interface DownloadOwner {
  readonly id: string | undefined;
  readonly events: Signal<EventBody>;
  root(): Promise<CdpSession>;
}

/** A name with no folder in it, safe for a client to save under. */
export function plainFileName(name: string): string {
  const last = name.split(/[/\\]/).at(-1) ?? "";
  return last.replace(/\p{Cc}/gu, "").replace(/^\.+$/, "") || "file";
}

/** A session's downloads. The browser names each file by its id, so no page's file name reaches the disk. */
export class Downloads {
  readonly #folder = join(tmpdir(), `tabwire-downloads-${randomUUID()}`);
  readonly #downloads = new Map<string, Download>();
  readonly #changed = new Signal();

  constructor(
    private readonly options: DownloadOptions,
    private readonly context: DownloadOwner,
  ) {}

  async enable(root: CdpSession): Promise<void> {
    const { options } = this;
    if (!options.attach) await mkdir(this.#folder, { mode: 0o700, recursive: true });
    const where = options.attach
      ? ({ behavior: "default" } as const)
      : ({ behavior: "allowAndName", downloadPath: this.#folder } as const);
    await root
      .send("Browser.setDownloadBehavior", { ...where, browserContextId: this.context.id, eventsEnabled: true })
      .catch(ignore);
  }

  list(): { download: string; filename: string }[] {
    return [...this.#downloads.values()].map(({ download, filename }) => ({ download, filename }));
  }

  /** Where a download that has completed is kept. */
  pathOf(id: string): string {
    const download = this.#downloads.get(id);
    if (download?.state !== "completed")
      throw new TabwireError("NOT_FOUND", "The download failed, or went past maxDownloadBytes.");
    return download.path;
  }

  begin(
    tab: string,
    { guid, suggestedFilename }: Protocol.Browser.DownloadWillBeginEvent,
  ): { download: string; filename: string } | undefined {
    if (this.#downloads.has(guid)) return undefined;
    const named = { download: guid, filename: plainFileName(suggestedFilename) };
    const download: Download = {
      ...named,
      tab,
      state: "started",
      size: 0,
      path: join(this.#folder, plainFileName(guid)),
    };
    this.#downloads.set(guid, download);
    const [oldest] = this.#downloads.values();
    if (oldest && this.#downloads.size > MAX_DOWNLOADS) {
      this.#downloads.delete(oldest.download);
      if (!this.options.attach) rm(oldest.path, { force: true }).catch(ignore);
    }
    this.#announce(download);
    return named;
  }

  /** Keeps a file of the gateway's own, to be read like a download. */
  async offer(filename: string, content: string): Promise<string> {
    const download = randomUUID();
    const path = join(this.#folder, download);
    await mkdir(this.#folder, { mode: 0o700, recursive: true });
    await writeFile(path, content);
    const earlier = [...this.#downloads.values()].filter((each) => each.tab === "" && each.filename === filename);
    this.#downloads.set(download, { download, filename, tab: "", state: "completed", size: 0, path });
    // The one before the last may still be being read.
    for (const old of earlier.slice(0, -1)) {
      this.#downloads.delete(old.download);
      await rm(old.path, { force: true });
    }
    return download;
  }

  progress({ guid, state, receivedBytes, filePath }: Protocol.Browser.DownloadProgressEvent): void {
    const download = this.#downloads.get(guid);
    if (download?.state !== "started") return;
    const { options } = this;
    download.size = receivedBytes;
    const kept = [...this.#downloads.values()].reduce((sum, each) => sum + (each.state === "failed" ? 0 : each.size), 0);
    if (kept > options.maxBytes && !options.attach) {
      this.context
        .root()
        .then((root) => root.send("Browser.cancelDownload", { guid, browserContextId: this.context.id }))
        .catch(ignore);
      rm(download.path, { force: true }).catch(ignore);
      download.state = "failed";
    } else if (state === "inProgress") return;
    else download.state = state === "completed" ? state : "failed";
    if (options.attach && options.isLocal && filePath) download.path = filePath;
    this.#announce(download);
  }

  /** Their progress would never be heard of again. */
  failRunning(): void {
    for (const download of this.#downloads.values()) {
      if (download.state !== "started") continue;
      download.state = "failed";
      this.#announce(download);
    }
  }

  #announce({ download, filename, state, size, tab }: Download): void {
    this.context.events.emit({
      type: "download",
      tab,
      data: { download, filename, state, size: state === "completed" ? size : undefined },
    });
    this.#changed.emit();
  }

  async read(call: Call, id: string, offset: number): Promise<Result<"download.read">> {
    const download = this.#downloads.get(id) as Download;
    call.progress.waitingFor = "the download's last byte";
    await this.#changed.until(call, () => download.state !== "started");
    if (download.state === "failed") {
      throw new TabwireError("NOT_FOUND", "The download failed, or went past maxDownloadBytes.", {
        hint: "Start it again; in a new session, if this one's downloads have used up the limit.",
      });
    }
    const file = await open(download.path).catch(() => {
      throw new TabwireError("UNSUPPORTED", "The browser saved the download where the gateway cannot read it.", {
        hint: "Run the gateway on the browser's machine and as its user.",
      });
    });
    try {
      const { size } = await file.stat();
      if (offset > size) throw invalidParams(`Param "offset" is past the download's ${size} bytes.`);
      const { buffer, bytesRead } = await file.read({
        buffer: Buffer.alloc(Math.min(CHUNK_BYTES, size - offset)),
        position: offset,
      });
      const end = offset + bytesRead;
      return {
        data: buffer.toString("base64", 0, bytesRead),
        size,
        filename: download.filename,
        nextOffset: end < size ? end : undefined,
      };
    } finally {
      await file.close();
    }
  }

  async dispose(): Promise<void> {
    this.failRunning();
    await rm(this.#folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

// Downloads stay the session's, in its folder and under its limit. A driver that names a folder gets a copy of each there.
import { constants, copyFile } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import type { Protocol } from "devtools-protocol";
import type { CdpSession } from "../../browser/cdp/connection.js";
import type { BrowserContext } from "../../browser/context.js";
import { plainFileName } from "../../browser/downloads.js";
import { messageOf } from "../../rpc/errors.js";
import type { Channel } from "./channels.js";
import { type Params, refusal } from "./message.js";

export class DriverDownloads {
  #wish: { channel: Channel; folder: string | undefined; namesById: boolean; hasEvents: boolean } | undefined;
  /** The session's running downloads, with the names that their pages gave them. */
  readonly #running = new Map<string, string>();

  constructor(
    private readonly context: BrowserContext,
    private readonly emit: (on: Channel, method: string, params: unknown) => void,
  ) {}

  /** `root` is the gateway's own CDP session, which hears of every session's downloads. Returns the functions that stop this. */
  watch(root: CdpSession): (() => void)[] {
    return [
      root.on("Browser.downloadWillBegin", (event) => {
        if (!this.context.downloads.list().some(({ download }) => download === event.guid)) return;
        this.#running.set(event.guid, plainFileName(event.suggestedFilename));
        this.#tell("Browser.downloadWillBegin", event);
      }),
      root.on("Browser.downloadProgress", (event) => this.#progressed(event)),
    ];
  }

  configure(channel: Channel, method: string, { behavior, downloadPath, eventsEnabled }: Params): void {
    if (behavior === "deny") throw refusal(method, "the session's other clients need their downloads.");
    const folder = behavior === "default" ? undefined : String(downloadPath);
    this.#wish = { channel, folder, namesById: behavior === "allowAndName", hasEvents: eventsEnabled === true };
  }

  isRunning(guid: unknown): boolean {
    return this.#running.has(String(guid));
  }

  #tell(method: string, event: object): void {
    if (this.#wish?.hasEvents) this.emit(this.#wish.channel, method, event);
  }

  async #progressed({ filePath: _, ...event }: Protocol.Browser.DownloadProgressEvent): Promise<void> {
    const { guid, state } = event;
    const name = this.#running.get(guid);
    if (name === undefined) return;
    if (state !== "inProgress") this.#running.delete(guid);
    const { folder, namesById } = this.#wish ?? {};
    if (state !== "completed" || folder === undefined) return this.#tell("Browser.downloadProgress", event);
    const filePath = join(folder, namesById ? plainFileName(guid) : name);
    try {
      if (!isAbsolute(folder)) throw new Error("Its downloadPath is not a full path.");
      // The folder is not made: one that is missing is on the driver's machine, and not on this one.
      await copyFile(this.context.downloads.pathOf(guid), filePath, constants.COPYFILE_EXCL);
      this.#tell("Browser.downloadProgress", { ...event, filePath });
    } catch (error) {
      const message = `A driver got no copy of the download ${guid}, which the session still has. ${messageOf(error)}`;
      this.context.events.emit({ type: "warning", data: { message } });
      this.#tell("Browser.downloadProgress", { ...event, state: "canceled" });
    }
  }
}

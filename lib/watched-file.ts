// A file that is read again whenever it changes. It is polled by its path, since a watcher follows the inode: that misses
// a link which is pointed elsewhere, as Kubernetes does with a mounted secret, and any change on a network disk.
import { readFileSync, statSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { textOf } from "./json-file.js";

const POLL_MS = 500;

export interface FileListener {
  /** Throws to refuse the text. It is then offered again at each poll, since what was wrong may lie in another file. */
  take(text: string): void;
  /** Told once of each problem. */
  refused(problem: string): void;
}

export class WatchedFile {
  readonly firstText: string;
  /** Undefined after a refusal, so that the listener hears of the mended file even where it is as it was. */
  #taken: Buffer | undefined;
  #lastRead: Buffer | undefined;
  #problem: string | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** A pipe, such as the shell's `<(command)`, can be read only once. */
  #isWatched: boolean;

  constructor(readonly path: string) {
    this.#taken = readFileSync(path);
    this.#isWatched = statSync(path).isFile();
    this.firstText = textOf(this.#taken, path);
  }

  watch(listener: FileListener): void {
    if (this.#isWatched) this.#timer = setTimeout(() => this.#poll(listener).then(() => this.watch(listener)), POLL_MS);
  }

  async #poll({ take, refused }: FileListener): Promise<void> {
    const earlier = this.#lastRead;
    this.#lastRead = undefined;
    try {
      if (!(await stat(this.path)).isFile()) throw new Error(`${this.path} is not a file.`);
      const bytes = await readFile(this.path);
      this.#lastRead = bytes;
      // What differs from the last poll may still be being written.
      if (!this.#isWatched || !earlier?.equals(bytes) || this.#taken?.equals(bytes)) return;
      take(textOf(bytes, this.path));
      this.#taken = bytes;
      this.#problem = undefined;
    } catch (error) {
      const { message } = error as Error;
      if (message !== this.#problem) refused(message);
      this.#taken = undefined;
      this.#problem = message;
    }
  }

  close(): void {
    this.#isWatched = false;
    clearTimeout(this.#timer);
  }
}

// A tenant's profiles: one file of Playwright's storage state for each.
import { mkdir, open, readdir, rename, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { ignore } from "../../browser/cdp/errors.js";
import { checked, readJson } from "../../lib/json-file.js";
import type { Call } from "../../rpc/call.js";
import { messageOf, quoted, TabwireError } from "../../rpc/errors.js";
import { type StorageState, storageState } from "../../rpc/shapes.js";
import { invalidParams } from "../../rpc/validate.js";
import { ProfileLock } from "./profile-lock.js";

const MAX_FILE_NAME = 200;
const POLL_MS = 100;

/** A name as one part of a path, whatever it holds. */
export const fileNameOf = (name: string): string =>
  encodeURIComponent(name.toWellFormed().normalize()).replace(
    /[!'()*.~]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );

export interface HeldProfile {
  readonly saved: StorageState;
  save(state: StorageState): Promise<void>;
  release(): Promise<void>;
}

/** A reader sees the old file or the new one, and never a part. */
async function replaceFile(path: string, text: string): Promise<void> {
  const draft = `${path}.tmp`;
  await rm(draft, { force: true });
  const file = await open(draft, "wx", 0o600);
  try {
    await file.writeFile(text);
    await file.sync();
  } finally {
    await file.close();
  }
  await rename(draft, path);
}

function read(path: string): StorageState {
  try {
    const written = readJson(path);
    // Every field of a storage state is optional, so any other JSON would pass for an empty one.
    if (typeof written !== "object" || written === null || !("cookies" in written))
      throw new Error(`${path} holds no storage state.`);
    return checked(storageState, written, path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return { cookies: [], origins: [] };
    throw invalidParams(`The profile's file is damaged. ${messageOf(error)}`).with({
      hint: ["It was left as it is. Repair it, or remove it with ", { method: "profile.delete" }, "."],
    });
  }
}

export class Profiles {
  constructor(private readonly folder: string) {}

  #pathOf(name: string): string {
    if (fileNameOf(name).length > MAX_FILE_NAME) throw invalidParams('Param "profile" is too long for a file name.');
    return join(this.folder, `${fileNameOf(name)}.json`);
  }

  /** Waits only for as long as it takes to see whether the holder is alive. */
  async #lock(call: Call, name: string): Promise<ProfileLock> {
    const lock = new ProfileLock(`${this.#pathOf(name)}.lock`);
    await mkdir(this.folder, { recursive: true, mode: 0o700 }).catch((error: unknown) => {
      throw new TabwireError("UNSUPPORTED", `The profiles' folder cannot be made: ${messageOf(error)}`, {
        hint: "Set --profiles-dir.",
      });
    });
    call.progress.waitingFor = "the profile's holder to show whether it is alive";
    const first = await lock.tryTaking();
    for (let holder = first; holder; holder = await lock.tryTaking()) {
      if (holder.isOurs || holder.refreshedAt !== first?.refreshedAt)
        throw new TabwireError(
          "PROFILE_IN_USE",
          `The profile ${quoted(name)} is held by ${holder.isOurs ? "another session" : "another gateway"}.`,
        );
      await call.sleep(POLL_MS);
    }
    if (call.reason) await lock.release();
    call.throwIfAborted();
    return lock;
  }

  async hold(call: Call, name: string): Promise<HeldProfile> {
    const [path, lock] = [this.#pathOf(name), await this.#lock(call, name)];
    let lastText: string | undefined;
    try {
      return {
        saved: read(path),
        async save(state) {
          const text = `${JSON.stringify(state)}\n`;
          if (text === lastText) return;
          if (!(await lock.isHeld())) throw new Error("another gateway has taken it over");
          await replaceFile(path, text);
          lastText = text;
        },
        release: () => lock.release(),
      };
    } catch (error) {
      await lock.release();
      throw error;
    }
  }

  async list(): Promise<{ profile: string; savedAt: number }[]> {
    const names = ((await readdir(this.folder).catch(ignore)) ?? [])
      .filter((file) => /^(?:[\w-]|%[\dA-F]{2})+\.json$/.test(file))
      .sort();
    const files = await Promise.all(names.map((file) => stat(join(this.folder, file)).catch(ignore)));
    return names.flatMap((file, index) =>
      files[index] ? [{ profile: decodeURIComponent(file.slice(0, -5)), savedAt: Math.round(files[index].mtimeMs) }] : [],
    );
  }

  async delete(call: Call, name: string): Promise<void> {
    const lock = await this.#lock(call, name);
    try {
      await rm(this.#pathOf(name)).catch(() => {
        throw new TabwireError("NOT_FOUND", `There is no profile ${quoted(name)}.`, {
          hint: [{ method: "profile.list" }, " lists them."],
        });
      });
      await rm(`${this.#pathOf(name)}.tmp`, { force: true });
    } finally {
      await lock.release();
    }
  }
}

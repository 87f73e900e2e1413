// A tenant's profiles: one file of Playwright's storage state for each.
import { mkdir, readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { ignore } from "../../browser/cdp/errors.js";
import { checked, readJson } from "../../lib/json-file.js";
import { holderOf, type Lock, takeLock } from "../../lib/lock.js";
import type { Call } from "../../rpc/call.js";
import { messageOf, quoted, TabwireError } from "../../rpc/errors.js";
import { type StorageState, storageState } from "../../rpc/storage-state.js";
import { invalidParams } from "../../rpc/validate.js";

const MAX_FILE_NAME = 200;

/** A name as one part of a path, whatever it holds. */
export const fileNameOf = (name: string): string =>
  encodeURIComponent(name.toWellFormed().normalize()).replace(
    /[!'()*.~]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );

export interface HeldProfile {
  readonly saved: StorageState;
  /** What its file has that cannot be loaded. */
  readonly warnings: string[];
  save(text: string): Promise<void>;
  release(): Promise<void>;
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

/** Version 0.1 wrote "[secret NAME]" into a host that held a secret. No browser takes that, so the profile could not be opened. */
function withoutRedactedHosts(state: StorageState): Pick<HeldProfile, "saved" | "warnings"> {
  const isRedacted = (host = ""): boolean => host.includes("[secret ");
  const hosts = new Set(
    [...state.cookies.map(({ domain }) => domain), ...state.origins.map(({ origin }) => origin)].filter(isRedacted),
  );
  const cookies = state.cookies.filter(({ domain }) => !isRedacted(domain));
  return {
    saved: { ...state, cookies, origins: state.origins.filter(({ origin }) => !isRedacted(origin)) },
    warnings: [...hosts].map(
      (host) => `What the profile held for ${host} was left out: its name was not saved whole. Log in there again.`,
    ),
  };
}

export class Profiles {
  /** By the file's path: the name of the session that holds it, or none while it is being deleted. */
  readonly #held = new Map<string, string | undefined>();

  constructor(private readonly folder: string) {}

  #pathOf(name: string): string {
    if (fileNameOf(name).length > MAX_FILE_NAME) throw invalidParams('Param "profile" is too long for a file name.');
    return join(this.folder, `${fileNameOf(name)}.json`);
  }

  async #lock(call: Call, name: string, session?: string): Promise<Lock> {
    const path = this.#pathOf(name);
    const inUse = (holder: string, diagnostics?: { session?: string }): TabwireError =>
      new TabwireError("PROFILE_IN_USE", `The profile ${quoted(name)} is held by ${holder}.`, { diagnostics });
    const other = this.#held.get(path);
    if (other !== undefined) throw inUse(`the session ${quoted(other)}`, { session: other });
    if (this.#held.has(path)) throw inUse("a call that is deleting it");
    this.#held.set(path, session);
    try {
      await mkdir(this.folder, { recursive: true, mode: 0o700 });
      call.progress.waitingFor = "the profile's holder to show whether it is alive";
      const lock = await takeLock(path, (ms) => call.sleep(ms));
      if (!lock) throw inUse(["another gateway", await holderOf(path)].filter(Boolean).join(", "));
      if (call.reason) await lock.release();
      call.throwIfAborted();
      await this.#removeDrafts(path);
      return { ...lock, release: () => lock.release().finally(() => this.#held.delete(path)) };
    } catch (error) {
      this.#held.delete(path);
      if (error instanceof TabwireError) throw error;
      throw new TabwireError("UNSUPPORTED", `The profiles' folder cannot be written: ${messageOf(error)}`, {
        hint: "Free some space there, or set --profiles-dir.",
      });
    }
  }

  /** A gateway that was killed while it saved has left a part of the login beside the file. */
  async #removeDrafts(path: string): Promise<void> {
    const files = ((await readdir(this.folder).catch(ignore)) ?? []).map((file) => join(this.folder, file));
    const drafts = files.filter((file) => file.replace(/\.(\d+|tmp)$/, "") === path && file !== path);
    await Promise.allSettled(drafts.map((draft) => rm(draft)));
  }

  async hold(call: Call, name: string, session: string): Promise<HeldProfile> {
    const [path, lock] = [this.#pathOf(name), await this.#lock(call, name, session)];
    try {
      return {
        ...withoutRedactedHosts(read(path)),
        async save(text) {
          if (!(await lock.isHeld())) throw new Error("another gateway has taken it over");
          await writeFileAtomic(path, text, { mode: 0o600 });
        },
        release: lock.release,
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
    } finally {
      await lock.release();
    }
  }
}

// The one folder that the MCP tools may read from and write to.
import { mkdir, realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { homeFolder } from "../../lib/home.js";
import { quoted, TabwireError } from "../../rpc/errors.js";

const SYSTEM_FOLDER =
  /^(\/private)?\/((etc|proc|sys|dev|boot|s?bin|lib\w*|System|Library|Applications|usr(\/local)?\/(s?bin|lib\w*|etc|share))(\/|$)|(usr|usr\/local|var|var\/(lib|log)|opt|srv|run|mnt|media|tmp|home|Users|Volumes)$)|^\w:\\(Windows|Program Files[^\\]*|ProgramData)(\\|$)|^\w:\\$/i;

function holds(folder: string, path: string): boolean {
  const inside = relative(folder, path);
  return inside.split(sep)[0] !== ".." && !isAbsolute(inside);
}

/** Desktop clients start their servers in the root or the home folder, which nobody chose to share. */
const isTooWide = (folder: string): boolean =>
  SYSTEM_FOLDER.test(folder) || [homedir(), homeFolder()].some((path) => holds(folder, path));

export class Folder {
  readonly #path: string;

  constructor(chosen: string | undefined) {
    this.#path = resolve(chosen ?? (isTooWide(process.cwd()) ? join(homeFolder(), "downloads") : "."));
  }

  /** Makes the folder if need be. */
  async path(): Promise<string> {
    await mkdir(this.#path, { recursive: true, mode: 0o700 });
    return this.#path;
  }

  /** A page can talk a model into uploading anything, so only files under the folder may be read. */
  async fileAt(written: string): Promise<string> {
    const folder = await realpath(await this.path());
    const real = await realpath(resolve(folder, written));
    if (holds(folder, real)) return real;
    throw new TabwireError("FORBIDDEN", `${quoted(written)} is outside ${this.#path}.`, {
      hint: "Copy it there, or start tabwire mcp with --files.",
    });
  }
}

// What `tabwire serve` leaves for local clients: its token, and the address that it is listening on.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

export const savedFolder = (): string =>
  process.env.TABWIRE_HOME || join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "tabwire");
export const savedPath = (name: "token" | "url"): string => join(savedFolder(), name);

export function readSaved(name: "token" | "url"): string | undefined {
  try {
    return readFileSync(savedPath(name), "utf8").trim() || undefined;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

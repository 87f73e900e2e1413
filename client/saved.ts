// What `tabwire serve` leaves for local clients: its token, and the address that it is listening on.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { homeFolder } from "../lib/home.js";

export const savedPath = (name: "token" | "url"): string => join(homeFolder(), name);

export function readSaved(name: "token" | "url"): string | undefined {
  try {
    return readFileSync(savedPath(name), "utf8").trim() || undefined;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

// Shortens a snapshot's reply to a patch, where the gateway still has the one before.
import { isWorthKeeping, patchBetween } from "../lib/patch.js";
import type { PageRequest } from "./wire.js";

let last: { id: number; json: string } | undefined;

export function shortened(json: string, { id, base }: PageRequest): string {
  if (id === undefined) return json;
  const old = last?.id === base ? last?.json : undefined;
  last = isWorthKeeping(json) ? { id, json } : undefined;
  if (!old || !last) return json;
  const patch = patchBetween(old, json);
  const newChars = patch.reduce((sum, piece) => sum + (typeof piece === "string" ? piece.length : 0), 0);
  // New text is escaped once more in a patch.
  return newChars * 2 < json.length ? JSON.stringify(patch) : json;
}

import * as v from "valibot";
import { checked, parseJsonText } from "../../lib/json-file.js";
import { integer, name, ROLES } from "../../rpc/define.js";
import { writeMode, writePattern, writePatterns } from "../../rpc/writes.js";

export const isToken = (text: string): boolean => /^[\x21-\x7e]+$/.test(text);

const entry = v.strictObject({
  token: v.pipe(v.string(), v.trim(), v.check(isToken, "must be printable ASCII, with no spaces, and not empty")),
  tenant: v.pipe(v.string(), v.trim(), name),
  role: v.pipe(v.string(), v.trim(), v.toLowerCase(), v.picklist(ROLES)),
  name: v.optional(v.pipe(v.string(), v.trim(), name)),
  maxSessions: v.optional(integer(1)),
  maxConnections: v.optional(integer(1)),
  writes: v.optional(v.pipe(v.string(), v.trim(), v.toLowerCase(), writeMode)),
  allowWrites: v.optional(writePatterns),
});

export type TokenEntry = v.InferOutput<typeof entry>;

const FIELDS = Object.keys({ ...entry.entries, ...writePattern.entries });

export function parseTokens(text: string, path: string, { hidesNames = false } = {}): TokenEntry[] {
  const entries = checked(v.array(entry), parseJsonText(text, path), path, hidesNames ? FIELDS : undefined);
  for (const [index, { token, tenant, maxSessions }] of entries.entries()) {
    const same = entries.findIndex((other) => other.token === token);
    if (same < index) throw new Error(`In ${path}, ${index}.token is the same as ${same}.token.`);
    const limit = entries.findIndex((other) => other.tenant === tenant && other.maxSessions !== undefined);
    if (maxSessions !== undefined && maxSessions !== entries[limit]?.maxSessions)
      throw new Error(`In ${path}, ${index}.maxSessions differs from ${limit}.maxSessions, and a tenant has one limit.`);
  }
  return entries;
}

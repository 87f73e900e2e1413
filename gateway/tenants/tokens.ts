import * as v from "valibot";
import { checked, readJson } from "../../lib/json-file.js";
import { integer, name, ROLES } from "../../rpc/define.js";
import { writeMode, writePatterns } from "../../rpc/writes.js";

const entry = v.strictObject({
  token: v.pipe(
    v.string(),
    v.trim(),
    v.check((token) => /^[\x21-\x7e]+$/.test(token), "must be printable ASCII, with no spaces, and not empty"),
  ),
  tenant: v.pipe(v.string(), v.trim(), name),
  role: v.pipe(v.string(), v.trim(), v.toLowerCase(), v.picklist(ROLES)),
  name: v.optional(v.pipe(v.string(), v.trim(), name)),
  maxSessions: v.optional(integer(1)),
  maxConnections: v.optional(integer(1)),
  writes: v.optional(v.pipe(v.string(), v.trim(), v.toLowerCase(), writeMode)),
  allowWrites: v.optional(writePatterns),
});

export type TokenEntry = v.InferOutput<typeof entry>;

export function readTokens(path: string): TokenEntry[] {
  const entries = checked(v.array(entry), readJson(path), path);
  for (const [index, { token, tenant, maxSessions }] of entries.entries()) {
    const same = entries.findIndex((other) => other.token === token);
    if (same < index) throw new Error(`In ${path}, ${index}.token is the same as ${same}.token.`);
    const limit = entries.findIndex((other) => other.tenant === tenant && other.maxSessions !== undefined);
    if (maxSessions !== undefined && maxSessions !== entries[limit]?.maxSessions)
      throw new Error(`In ${path}, ${index}.maxSessions differs from ${limit}.maxSessions, and a tenant has one limit.`);
  }
  return entries;
}

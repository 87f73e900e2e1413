// Cookies and storage, as a client gives them and as a profile keeps them.
import * as v from "valibot";
import { jsonObject } from "./define.js";

const keyPath = { keyPath: v.optional(v.string()), keyPathArray: v.optional(v.array(v.string())) };
const anything = v.optional(v.unknown());
const database = v.object({
  name: v.string(),
  version: v.number(),
  stores: v.array(
    v.object({
      name: v.string(),
      autoIncrement: v.optional(v.boolean()),
      ...keyPath,
      records: v.array(v.object({ key: anything, keyEncoded: anything, value: anything, valueEncoded: anything })),
      indexes: v.array(
        v.object({ name: v.string(), ...keyPath, multiEntry: v.optional(v.boolean()), unique: v.optional(v.boolean()) }),
      ),
    }),
  ),
});
export type Database = v.InferOutput<typeof database>;

const SAME_SITE = ["Strict", "Lax", "None"] as const;

const cookie = v.object({
  name: v.string(),
  value: v.string(),
  url: v.optional(v.string()),
  domain: v.optional(v.string()),
  path: v.optional(v.string()),
  expires: v.optional(v.number()),
  httpOnly: v.optional(v.boolean()),
  secure: v.optional(v.boolean()),
  sameSite: v.optional(v.picklist(SAME_SITE)),
  partitionKey: v.optional(v.string()),
  _crHasCrossSiteAncestor: v.optional(v.boolean()),
  /** `name=value` in base64, where its bytes are not UTF-8 and JSON cannot hold them. */
  _bytes: v.optional(v.string()),
});
export type Cookie = v.InferOutput<typeof cookie>;

/** Also with the fields of the extension API, which cookie editors export. */
export const givenCookie = v.object({
  ...cookie.entries,
  sameSite: v.nullish(v.picklist([...SAME_SITE, "strict", "lax", "none", "no_restriction", "unspecified"])),
  partitionKey: v.nullish(
    v.union([v.string(), v.object({ topLevelSite: v.nullish(v.string()), hasCrossSiteAncestor: v.optional(v.boolean()) })]),
  ),
  expirationDate: v.nullish(v.number()),
  expiry: v.nullish(v.number()),
  hostOnly: v.optional(v.boolean()),
  session: v.optional(v.boolean()),
});
export type GivenCookie = v.InferOutput<typeof givenCookie>;

const items = v.array(v.object({ name: v.string(), value: v.string() }));
export type Items = v.InferOutput<typeof items>;

const origins = v.optional(
  v.array(
    v.looseObject({
      origin: v.string(),
      localStorage: items,
      sessionStorage: v.optional(items),
      indexedDB: v.optional(v.array(database)),
    }),
  ),
  [],
);

/** Playwright's format. Fields that later versions add are left out with a warning, not refused. */
export const storageState = v.looseObject({ cookies: v.optional(v.array(cookie), []), origins });
export type StorageState = v.InferOutput<typeof storageState>;
export type OriginState = StorageState["origins"][number];

/** The text of a cookies.txt, a bare list of cookies, or a storage state. */
export const givenStorageState = v.union([
  v.string(),
  v.array(jsonObject),
  v.looseObject({ cookies: v.optional(v.array(givenCookie), []), origins }),
]);
export type GivenStorageState = v.InferOutput<typeof givenStorageState>;

/** One origin's local storage or IndexedDB, as the page gives it to the gateway. */
export interface Reading {
  origin: string;
  json: string;
  /** The databases that were left out, and those that lack a record with a Blob or a CryptoKey. */
  tooLarge: string[];
  incomplete: string[];
}

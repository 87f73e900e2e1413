// IndexedDB's values in Playwright's encoding, for what plain JSON cannot hold. It has two forms for a container:
// `{a}` and `{o}`, which every version reads, and lists that start with a tag, which newer versions write.
const TYPED_ARRAYS = {
  i8: Int8Array,
  ui8: Uint8Array,
  ui8c: Uint8ClampedArray,
  i16: Int16Array,
  ui16: Uint16Array,
  i32: Int32Array,
  ui32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
  bi64: BigInt64Array,
  bui64: BigUint64Array,
};
const CONSTANTS: Record<string, unknown> = {
  undefined,
  null: null,
  NaN: Number.NaN,
  Infinity: 1 / 0,
  "-Infinity": -1 / 0,
  "-0": -0,
};

interface Encoded {
  v?: string;
  d?: string;
  bi?: string;
  r?: { p: string; f: string };
  e?: { n: string; m: string; s: string };
  ta?: { b: string; k: keyof typeof TYPED_ARRAYS };
  ab?: { b: string };
  a?: unknown[];
  o?: { k: string; v: unknown }[];
  id?: number;
  ref?: number;
}

/** Thrown for a Blob, a key of the Web Crypto API and the like, which the format has no form for. */
export class Unencodable {}

/** Chromium has had this since version 140. TypeScript does not know it yet. */
const toBase64 = (bytes: Uint8Array): string => (bytes as Uint8Array & { toBase64(): string }).toBase64();
const fromBase64 = (text: string): ArrayBuffer => Uint8Array.from(atob(text), (character) => character.charCodeAt(0)).buffer;
const isPlainObject = (value: object): boolean => Object.getPrototypeOf(value) === Object.prototype;

export function isJson(value: unknown, seen = new Set<unknown>()): boolean {
  if (typeof value === "number") return Number.isFinite(value) && !Object.is(value, -0);
  if (typeof value !== "object" || value === null)
    return value === null || typeof value === "string" || typeof value === "boolean";
  if (seen.has(value) || !(Array.isArray(value) || isPlainObject(value))) return false;
  seen.add(value);
  return Object.values(value).every((each) => isJson(each, seen));
}

function encodeIn(form: "tagged" | "keyed", value: unknown, ids: Map<unknown, number>): unknown {
  const constant = Object.keys(CONSTANTS).find((name) => Object.is(CONSTANTS[name], value));
  if (constant) return { v: constant };
  if (typeof value === "bigint") return { bi: String(value) };
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof Date) return { d: value.toJSON() };
  if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } };
  if (value instanceof Error) return { e: { n: value.name, m: value.message, s: value.stack ?? "" } };
  if (value instanceof ArrayBuffer) return { ab: { b: toBase64(new Uint8Array(value)) } };
  for (const [k, Type] of Object.entries(TYPED_ARRAYS))
    if (value instanceof Type)
      return { ta: { b: toBase64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)), k } };
  if (ids.has(value)) return { ref: ids.get(value) };
  const id = ids.set(value, ids.size + 1).size;
  const inner = (each: unknown): unknown => encodeIn(form, each, ids);
  if (Array.isArray(value)) return form === "tagged" ? ["a", ...Array.from(value, inner)] : { a: Array.from(value, inner), id };
  if (isPlainObject(value))
    return form === "tagged"
      ? ["o", ...Object.entries(value).flat().map(inner)]
      : { o: Object.entries(value).map(([k, each]) => ({ k, v: inner(each) })), id };
  if (form === "tagged" && value instanceof Map) return ["m", ...[...value].flat().map(inner)];
  if (form === "tagged" && value instanceof Set) return ["s", ...Array.from(value, inner)];
  throw new Unencodable();
}

/** Only the tagged form has a Map and a Set. */
export function encode(value: unknown): unknown {
  try {
    return encodeIn("keyed", value, new Map());
  } catch {
    return encodeIn("tagged", value, new Map());
  }
}

/** A plain assignment would take the key `__proto__` for the prototype. */
const put = (whole: object, key: unknown, value: unknown): unknown =>
  Object.defineProperty(whole, String(key), { value, enumerable: true, writable: true, configurable: true });

function decodeTagged([tag, ...items]: unknown[], objects: Map<unknown, unknown>): unknown {
  const whole = tag === "m" ? new Map() : tag === "s" ? new Set() : tag === "a" ? [] : {};
  objects.set(objects.size + 1, whole);
  const values = items.map((item) => decode(item, objects));
  for (const [index, value] of values.entries()) {
    if (whole instanceof Set) whole.add(value);
    else if (Array.isArray(whole)) put(whole, index, value);
    else if (index % 2 === 0) continue;
    else if (whole instanceof Map) whole.set(values[index - 1], value);
    else put(whole, values[index - 1], value);
  }
  return whole;
}

export function decode(value: unknown, objects = new Map<unknown, unknown>()): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return decodeTagged(value, objects);
  const { v, d, bi, r, e, ta, ab, a, o, id, ref } = value as Encoded;
  if (v !== undefined) return CONSTANTS[v];
  if (d !== undefined) return new Date(d);
  if (bi !== undefined) return BigInt(bi);
  if (r) return new RegExp(r.p, r.f);
  if (e) return Object.assign(new Error(e.m), { name: e.n, stack: e.s });
  if (ta) return new TYPED_ARRAYS[ta.k](fromBase64(ta.b));
  if (ab) return fromBase64(ab.b);
  if (ref !== undefined) return objects.get(ref);
  const whole: object = a ? [] : {};
  objects.set(id, whole);
  for (const { k, v: each } of o ?? a?.map((item, index) => ({ k: index, v: item })) ?? []) put(whole, k, decode(each, objects));
  return whole;
}

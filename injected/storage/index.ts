// Bundled on its own. Reads and writes one origin's local storage and IndexedDB, from an isolated world of a page there.
import type { Database, OriginState, Reading } from "../../rpc/storage-state.js";
import { decode, encode, isJson, Unencodable } from "./values.js";

type Store = Database["stores"][number];

const BATCH_CHARS = 1_000_000;

const outcomeOf = <T>(request: IDBRequest<T>): Promise<T> =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

const pathOf = ({ keyPath }: IDBObjectStore | IDBIndex): object =>
  Array.isArray(keyPath) ? { keyPathArray: keyPath } : { keyPath: keyPath ?? undefined };
const field = (name: string, value: unknown): object =>
  isJson(value) && value !== null ? { [name]: value } : { [`${name}Encoded`]: encode(value) };

/** What is left of the characters that may be read, and how many records had no form in JSON. */
interface Tally {
  room: number;
  unencodable: number;
}

class TooLarge {}

/** Reads in batches that grow while they stay small, so that a large store is given up on before it is all in memory. */
async function readRecords(store: IDBObjectStore, tally: Tally): Promise<Store["records"]> {
  const records: Store["records"] = [];
  let range: IDBKeyRange | undefined;
  for (let count = 4; ; ) {
    const [keys, values] = await Promise.all([outcomeOf(store.getAllKeys(range, count)), outcomeOf(store.getAll(range, count))]);
    const { room } = tally;
    for (const [index, value] of values.entries()) {
      try {
        const record = { ...(store.keyPath === null && field("key", keys[index])), ...field("value", value) };
        tally.room -= JSON.stringify(record).length;
        records.push(record);
      } catch (error) {
        if (!(error instanceof Unencodable)) throw error;
        tally.unencodable++;
      }
      if (tally.room < 0) throw new TooLarge();
    }
    if (keys.length < count) return records;
    range = IDBKeyRange.lowerBound(keys.at(-1), true);
    if (room - tally.room < BATCH_CHARS) count *= 4;
  }
}

async function readStore(store: IDBObjectStore, tally: Tally): Promise<Store> {
  const indexes = [...store.indexNames]
    .map((name) => store.index(name))
    .map((index) => ({ name: index.name, ...pathOf(index), multiEntry: index.multiEntry, unique: index.unique }));
  return {
    name: store.name,
    autoIncrement: store.autoIncrement,
    ...pathOf(store),
    records: await readRecords(store, tally),
    indexes,
  };
}

async function readDatabase(name: string, tally: Tally): Promise<Database> {
  const opening = indexedDB.open(name);
  // It has just been deleted, and opening must not make it again.
  opening.onupgradeneeded = () => opening.transaction?.abort();
  const database = await outcomeOf(opening);
  try {
    const names = [...database.objectStoreNames];
    const transaction = names.length > 0 ? database.transaction(names) : undefined;
    const stores: Store[] = [];
    for (const each of names) stores.push(await readStore((transaction as IDBTransaction).objectStore(each), tally));
    return { name, version: database.version, stores };
  } finally {
    database.close();
  }
}

export function localStorageOf(): Reading {
  const items = Array.from({ length: localStorage.length }, (_, index) => {
    const name = Storage.prototype.key.call(localStorage, index) as string;
    return { name, value: Storage.prototype.getItem.call(localStorage, name) as string };
  });
  return { origin, json: JSON.stringify(items), tooLarge: [], incomplete: [] };
}

/** A database that does not fit in what is left of `maxChars` is left out whole. */
export async function indexedDBOf(maxChars: number): Promise<Reading> {
  const [databases, tooLarge, incomplete]: [Database[], string[], string[]] = [[], [], []];
  let room = maxChars;
  for (const name of (await indexedDB.databases()).flatMap(({ name }) => name ?? [])) {
    const tally = { room, unencodable: 0 };
    try {
      databases.push(await readDatabase(name, tally));
      room = tally.room;
      if (tally.unencodable > 0) incomplete.push(name);
    } catch (error) {
      if (!(error instanceof TooLarge)) throw error;
      tooLarge.push(name);
    }
  }
  return { origin, json: JSON.stringify(databases), tooLarge, incomplete };
}

async function writeDatabase({ name, version, stores }: Database): Promise<void> {
  await outcomeOf(indexedDB.deleteDatabase(name));
  const opening = indexedDB.open(name, version);
  opening.onupgradeneeded = () => {
    for (const { name: storeName, autoIncrement, keyPath, keyPathArray, indexes, records } of stores) {
      const store = opening.result.createObjectStore(storeName, { autoIncrement, keyPath: keyPathArray ?? keyPath });
      for (const index of indexes) store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? "", index);
      for (const { key, keyEncoded, value, valueEncoded } of records)
        store.put(
          valueEncoded === undefined ? value : decode(valueEncoded),
          (keyEncoded === undefined ? key : decode(keyEncoded)) as IDBValidKey,
        );
    }
  };
  (await outcomeOf(opening)).close();
}

export async function write(json: string): Promise<void> {
  const state: OriginState = JSON.parse(json);
  for (const { name, value } of state.localStorage) Storage.prototype.setItem.call(localStorage, name, value);
  for (const database of state.indexedDB ?? []) await writeDatabase(database);
}

// Bundled on its own. Reads and writes one origin's local storage and IndexedDB, from an isolated world of a page there.
import type { Database, OriginState } from "../../rpc/shapes.js";
import { decode, encode, isJson, Unencodable } from "./values.js";

type Store = Database["stores"][number];

const outcomeOf = <T>(request: IDBRequest<T>): Promise<T> =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

const pathOf = ({ keyPath }: IDBObjectStore | IDBIndex): object =>
  Array.isArray(keyPath) ? { keyPathArray: keyPath } : { keyPath: keyPath ?? undefined };
const field = (name: string, value: unknown): object =>
  isJson(value) && value !== null ? { [name]: value } : { [`${name}Encoded`]: encode(value) };

async function readStore(store: IDBObjectStore): Promise<Store> {
  const indexes = [...store.indexNames].map((name) => store.index(name));
  const described = indexes.map((index) => ({
    name: index.name,
    ...pathOf(index),
    multiEntry: index.multiEntry,
    unique: index.unique,
  }));
  const [keys, values] = await Promise.all([outcomeOf(store.getAllKeys()), outcomeOf(store.getAll())]);
  const records = values.flatMap((value, index) => {
    try {
      return [{ ...(store.keyPath === null && field("key", keys[index])), ...field("value", value) }];
    } catch (error) {
      if (error instanceof Unencodable) return [];
      throw error;
    }
  });
  return { name: store.name, autoIncrement: store.autoIncrement, ...pathOf(store), records, indexes: described };
}

async function readDatabase(name: string): Promise<Database> {
  const opening = indexedDB.open(name);
  // It has just been deleted, and opening must not make it again.
  opening.onupgradeneeded = () => opening.transaction?.abort();
  const database = await outcomeOf(opening);
  try {
    const names = [...database.objectStoreNames];
    const transaction = names.length > 0 ? database.transaction(names) : undefined;
    const stores = Promise.all(names.map((each) => readStore((transaction as IDBTransaction).objectStore(each))));
    return { name, version: database.version, stores: await stores };
  } finally {
    database.close();
  }
}

export async function read(withDatabases: boolean): Promise<string> {
  const items = Array.from({ length: localStorage.length }, (_, index) => {
    const name = Storage.prototype.key.call(localStorage, index) as string;
    return { name, value: Storage.prototype.getItem.call(localStorage, name) as string };
  });
  const names = withDatabases ? (await indexedDB.databases()).flatMap(({ name }) => name ?? []) : undefined;
  const state: OriginState = { origin, localStorage: items, indexedDB: names && (await Promise.all(names.map(readDatabase))) };
  return JSON.stringify(state);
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

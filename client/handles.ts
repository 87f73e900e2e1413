import { isTabMethod, METHOD_NAMES, type MethodName, type Params, type Result, type TabMethod } from "../rpc/methods/index.js";
import { type ShortName, shortNameOf } from "../rpc/short-names.js";
import type { EventStream } from "./events.js";

export interface CallOptions {
  signal?: AbortSignal;
}

/** Params may be left out where none is required. */
export type Args<P> = Record<string, never> extends P ? [params?: P, options?: CallOptions] : [params: P, options?: CallOptions];

export interface Caller {
  call<M extends MethodName>(method: M, ...args: Args<Params<M>>): Promise<Result<M>>;
  events(params: Params<"events.subscribe">, options?: CallOptions): Promise<EventStream>;
}

export type Tab = { readonly id: string } & {
  [M in TabMethod as ShortName<M>]: (...args: Args<Omit<Params<M>, "tab">>) => Promise<Result<M>>;
};

export function tabHandle(caller: Caller, id: string): Tab {
  const call = caller.call.bind(caller) as (method: MethodName, params: object, options?: CallOptions) => Promise<unknown>;
  const methods = METHOD_NAMES.filter(isTabMethod).map((method) => [
    shortNameOf(method),
    (params?: object, options?: CallOptions) => call(method, { ...params, tab: id }, options),
  ]);
  return { id, ...Object.fromEntries(methods) };
}

export interface Session {
  readonly name: string;
  readonly epoch: string;
  readonly created: boolean;
  /** What was left out of its storage state, and why. */
  readonly warnings: string[];
  /** Its first tab. */
  readonly tab: Tab;
  openTab(url?: string, options?: CallOptions): Promise<Tab>;
  tabs(options?: CallOptions): Promise<Result<"tab.list">["tabs"]>;
  storageState(options?: CallOptions & { indexedDB?: boolean }): Promise<Result<"session.storageState">>;
  configure(params: Omit<Params<"session.configure">, "session">, options?: CallOptions): Promise<Result<"session.configure">>;
  /** Returns the route's id. */
  route(params: Omit<Params<"network.route">, "session">, options?: CallOptions): Promise<string>;
  unroute(route?: string, options?: CallOptions): Promise<void>;
  har(options?: CallOptions & { bodies?: boolean }): Promise<Result<"session.har">>;
  /** Returns the download's id. */
  trace(options?: CallOptions): Promise<string>;
  readClipboard(options?: CallOptions): Promise<string>;
  writeClipboard(text: string, options?: CallOptions): Promise<void>;
  events(filter?: Omit<Params<"events.subscribe">, "session">, options?: CallOptions): Promise<EventStream>;
  close(options?: CallOptions): Promise<void>;
}

export function sessionHandle(caller: Caller, { session, tab, created, epoch, warnings = [] }: Result<"session.open">): Session {
  return {
    name: session,
    epoch,
    created,
    warnings,
    tab: tabHandle(caller, tab),
    openTab: async (url, options) => tabHandle(caller, (await caller.call("tab.open", { session, url }, options)).tab),
    tabs: async (options) => (await caller.call("tab.list", { session }, options)).tabs,
    storageState: (options) => caller.call("session.storageState", { session, indexedDB: options?.indexedDB }, options),
    configure: (params, options) => caller.call("session.configure", { ...params, session }, options),
    route: async (params, options) => (await caller.call("network.route", { ...params, session }, options)).route,
    async unroute(route, options) {
      await caller.call("network.unroute", { session, route }, options);
    },
    har: (options) => caller.call("session.har", { session, bodies: options?.bodies }, options),
    trace: async (options) => (await caller.call("session.trace", { session }, options)).download,
    readClipboard: async (options) => (await caller.call("clipboard.read", { session }, options)).text,
    async writeClipboard(text, options) {
      await caller.call("clipboard.write", { session, text }, options);
    },
    events: (filter, options) => caller.events({ epoch, ...filter, session }, options),
    async close(options) {
      await caller.call("session.close", { session }, options);
    },
  };
}

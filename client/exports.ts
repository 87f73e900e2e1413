export type { ErrorKind } from "../rpc/errors.js";
export { TabwireError } from "../rpc/errors.js";
export type { TabwireEvent } from "../rpc/events.js";
export type { MethodName, Params, Result } from "../rpc/methods/index.js";
export type { Client, ConnectOptions } from "./client.js";
export type { EventStream } from "./events.js";
export type { Session, Tab } from "./handles.js";

import type { Limits } from "../rpc/limits.js";

/** The options of `serve`. Each is also a flag of `tabwire serve`. */
export interface ServeOptions extends Partial<Limits> {
  /** Default 9777. 0 takes a free port. */
  port?: number;
  /** Default 127.0.0.1. */
  host?: string;
  /** The admin token. Default: a generated one, which the returned gateway holds. */
  token?: string;
  agentToken?: string;
  observerToken?: string;
  /** Browsers to connect to. With none, one is launched. */
  cdp?: string[];
  /** The browser to launch. */
  browser?: string;
  browserArg?: string[];
  headed?: boolean;
  allowOrigin?: string[];
  allowHost?: string[];
  allowDomain?: string[];
  blockDomain?: string[];
  allowScheme?: string[];
  /** A pino level. Default: info. */
  logLevel?: string;
}

export interface Gateway {
  /** `ws://HOST:PORT/rpc` */
  url: string;
  token: string;
  /** Lets running calls finish, then closes the sessions and any browser that it launched. */
  close(): Promise<void>;
}

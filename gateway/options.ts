import type { Limits } from "../rpc/limits.js";
import type { WriteMode, WritePattern } from "../rpc/writes.js";

/** The options of `serve`. Each is also a flag of `tabwire serve`. */
export interface ServeOptions extends Partial<Limits> {
  /** Default 9777. 0 takes a free port. */
  port?: number;
  /** Default 127.0.0.1. */
  host?: string;
  /** The admin token. Default: a generated one, which the returned gateway holds. */
  token?: string;
  /** The path of a file that holds the admin token. Like `tokens` and `secrets`, it is read again when it changes. */
  tokenFile?: string;
  agentToken?: string;
  observerToken?: string;
  /** The path of a JSON file of tenants' tokens. */
  tokens?: string;
  /** The path of a JSON file of secrets. */
  secrets?: string;
  /** Leaves to admin tokens all that could show a secret in spite of redaction. */
  guardSecrets?: boolean;
  /** The loosest rule for writes that an agent may work under. Default: allow. */
  writes?: WriteMode;
  /** The writes that an agent may let pass unasked. */
  allowWrite?: WritePattern[];
  /** The file that the audit log is added to, or "-" for stdout. */
  audit?: string;
  /** Default: `profiles` in Tabwire's home. */
  profilesDir?: string;
  /** Browsers to connect to. With none, one is launched. */
  cdp?: string[];
  /** Sent to those browsers, each as "Name: value". */
  cdpHeader?: string[];
  /** Use the Chrome that the user has open: true, or its user data folder. */
  userBrowser?: boolean | string;
  /** The browser to launch. */
  browser?: string;
  browserArg?: string[];
  headed?: boolean;
  allowOrigin?: string[];
  allowHost?: string[];
  allowDomain?: string[];
  blockDomain?: string[];
  allowScheme?: string[];
  /** Lets a gateway that is not bound to loopback reach loopback, private and link-local addresses. */
  allowPrivate?: boolean;
  /** New sessions are refused with less memory available. 0 refuses none. Default: a tenth of all, and at most 1 GiB. */
  minFreeMemoryBytes?: number;
  /** A pino level. Default: info. */
  logLevel?: string;
}

export interface Gateway {
  /** `ws://HOST:PORT/rpc` */
  url: string;
  /** The admin token that it started with. */
  token: string;
  /** As `gateway.drain`. */
  drain(deadlineMs?: number): { sessions: number };
  /** Resolves when a drain is over. The gateway then closes by itself. */
  drained: Promise<void>;
  /** How long ago its last client left. It is 0 while there is a client or a session. */
  idleMs(): number;
  /** Lets running calls finish, then closes the sessions and any browser that it launched. */
  close(): Promise<void>;
}

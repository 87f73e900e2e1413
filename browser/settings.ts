import type { KnownSecret, SecretEdit } from "../injected/wire.js";
import type { Budget } from "../lib/ring.js";
import type { TabwireError } from "../rpc/errors.js";
import type { Limits } from "../rpc/limits.js";
import type { EnvironmentOptions, ProxyOptions } from "../rpc/methods/environment.js";
import type { Viewport } from "../rpc/shapes.js";
import type { WriteRule } from "../rpc/writes.js";
import type { OperatorsProxy } from "./network/proxy.js";
import type { UrlPolicy } from "./network/url-policy.js";

export type { KnownSecret, SecretEdit };

/** What the gateway's operator chose. */
export interface BrowserSettings {
  limits: Limits;
  policy: UrlPolicy;
  /** The browser was launched with a proxy, which a session's own would replace. */
  operatorsProxy: OperatorsProxy | undefined;
  /** Why there can be no more tabs just now, in any session. */
  tabRefusal(): TabwireError | undefined;
  warn(message: string, error?: unknown): void;
}

/** The secrets of a session's tenant, and the passwords that were typed in the session. */
export interface SecretSource {
  /** The text to enter. Throws unless the secret may go into a document of that origin. */
  reveal(name: string, origin: string): string;
  redact(text: string): string;
  /** Whether a named secret has been entered in the session, so that a page may show it. */
  readonly hasEntered: boolean;
  /** Someone has typed a password in the session. */
  readonly hasPasswords: boolean;
  /** Whether the text holds a named secret. */
  showsSecret(text: string): boolean;
  /** A field that holds a password or a secret has a new value. */
  edited(edit: SecretEdit): void;
  /** What has been entered on that origin, where a later page may fill a field with it. */
  knownOn(origin: string): KnownSecret[];
}

/** What a session's creator chose. */
export interface ContextOptions {
  viewport: Viewport | undefined;
  attach: boolean;
  /** The gateway's, or a narrower one. */
  policy: UrlPolicy;
  /** Undefined where every write is allowed, for good. Otherwise the session must have its browser to itself. */
  writeRule: WriteRule | undefined;
  recordNetwork: boolean;
  environment: EnvironmentOptions;
  proxy: ProxyOptions | undefined;
  secrets: SecretSource;
  /** Shared by all that the tenant's pages can make the gateway keep. */
  logBudget: Budget;
}

export interface TabSettings extends BrowserSettings, ContextOptions {
  /** The gateway launched the browser, so it has our flags. */
  launched: boolean;
  isMac(): boolean;
  /** Why a request failed, given the browser's own word for it. */
  explainFailure(url: string, errorText: string): string;
}

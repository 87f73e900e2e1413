import type { Limits } from "../rpc/limits.js";
import type { EnvironmentOptions, ProxyOptions } from "../rpc/methods/environment.js";
import type { Viewport } from "../rpc/shapes.js";
import type { UrlPolicy } from "./network/url-policy.js";

/** What the gateway's operator chose. */
export interface BrowserSettings {
  limits: Limits;
  policy: UrlPolicy;
  /** The browser was launched with a proxy, which a session's own would replace. */
  hasOwnProxy: boolean;
  warn(message: string, error?: unknown): void;
}

/** The secrets of a session's tenant. */
export interface SecretSource {
  /** The text to enter. Throws unless the secret may go into a document of that origin. */
  reveal(name: string, origin: string): string;
  redact(text: string): string;
}

/** What a session's creator chose. */
export interface ContextOptions {
  viewport: Viewport | undefined;
  attach: boolean;
  recordNetwork: boolean;
  environment: EnvironmentOptions;
  proxy: ProxyOptions | undefined;
  secrets: SecretSource;
}

export interface TabSettings extends BrowserSettings, ContextOptions {
  /** The gateway launched the browser, so it has our flags. */
  launched: boolean;
  isMac(): boolean;
}

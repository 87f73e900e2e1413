import type { Limits } from "../rpc/limits.js";
import type { Viewport } from "../rpc/shapes.js";
import type { UrlPolicy } from "./url-policy.js";

/** What the gateway's operator chose. */
export interface BrowserSettings {
  limits: Limits;
  policy: UrlPolicy;
  warn(message: string, error?: unknown): void;
}

/** What a session's creator chose. */
export interface ContextOptions {
  viewport: Viewport | undefined;
  attach: boolean;
  recordNetwork: boolean;
}

export interface TabSettings extends BrowserSettings, ContextOptions {
  /** The gateway launched the browser, so it has our flags. */
  launched: boolean;
}

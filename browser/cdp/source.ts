import type { Transport } from "./transport.js";

/** A way to reach a browser, used again after each loss. */
export interface BrowserSource {
  /** Safe to show: it holds no credentials. */
  name: string;
  launched: boolean;
  /** Each connection may be billed, or asks a person for leave, so none is made that nobody needs. */
  costly?: boolean;
  /** `say` tells the user what it is waiting for. */
  open(say: (message: string) => void): Promise<Transport>;
  /** The same browser, launched so that a URL policy can hold in it. Undefined where it is that already, or cannot be. */
  confined?(): BrowserSource;
  /** The same browser, launched so that a rule for writes can hold in it. */
  gated?(): BrowserSource;
  /** Starts the browser for the first `open`. Returns the function that stops it, should that never come. */
  startEarly?(): () => Promise<void>;
}

export const isOnThisMachine = ({ launched, name }: BrowserSource): boolean =>
  launched || /\/\/(localhost|127\.0\.0\.1|\[::1\])(:|$)/.test(name);

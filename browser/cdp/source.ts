import type { Transport } from "./transport.js";

/** A way to reach a browser, used again after each loss. */
export interface BrowserSource {
  /** Safe to show: it holds no credentials. */
  name: string;
  launched: boolean;
  /** Each connection may be billed, or asks a person for leave, so none is made that nobody needs. */
  costly?: boolean;
  open(): Promise<Transport>;
}

// Tabwire is written for Chromium. An engine is another browser that speaks CDP, and all that sets it apart.
import type { Lacked } from "../../injected/wire.js";
import type { Request } from "../../rpc/validate.js";

export interface Engine {
  /** Its name and version. */
  product: string;
  /** For whoever opens a session there. */
  notice: string;
  /** Why no gateway with a URL policy may use it. */
  policyRefusal: string;
  /** Why no other driver may join a session there. */
  driverRefusal: string;
  /** Added to the error where it turns a connection away. */
  whenBusy: string;
  /** Why the call cannot be made, if it cannot. `tabs` counts those that its session has open. */
  lackOf(request: Request, tabs: number): Lacked | undefined;
}

import type { METHODS } from "../rpc/methods/index.js";
import { accountHandlers } from "./accounts.js";
import { actingHandlers } from "./acting.js";
import { approvalHandlers } from "./approvals.js";
import { flowHandlers } from "./flows.js";
import { gatewayHandlers } from "./gateway.js";
import { readingHandlers } from "./reading.js";
import { sessionHandlers } from "./sessions.js";
import type { Handlers } from "./types.js";

/** A method with no handler does not compile. */
export const HANDLERS: Handlers<typeof METHODS> = {
  ...sessionHandlers,
  ...readingHandlers,
  ...actingHandlers,
  ...accountHandlers,
  ...approvalHandlers,
  ...flowHandlers,
  ...gatewayHandlers,
};

import type { CdpSession } from "./connection.js";
import { ignore } from "./errors.js";

export const AUTO_ATTACH = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true };

/** Resumes a target that auto-attach has paused, and detaches from it. */
export function detach(session: CdpSession): void {
  session
    .send("Runtime.runIfWaitingForDebugger")
    .catch(ignore)
    .then(() => session.parent?.send("Target.detachFromTarget", { sessionId: session.id }))
    .catch(ignore);
}

/** Closes a page that no client is to have. It may be gone already. */
export async function closeTarget(session: CdpSession, targetId: string): Promise<void> {
  await session.parent?.send("Target.closeTarget", { targetId }).catch(ignore);
}

import { TabwireError } from "../rpc/errors.js";
import type { flowMethods } from "../rpc/methods/flows.js";
import type { Handlers } from "./types.js";

export const flowHandlers: Handlers<typeof flowMethods> = {
  "recording.start"(_, { tab, services }) {
    services.sessionOf(tab).startRecording(tab);
    return {};
  },

  async "recording.stop"({ variables = {} }, { tab, call, services }) {
    const session = services.sessionOf(tab);
    await session.recordingOf(tab)?.conclude(call);
    call.throwIfAborted();
    return session.stopRecording(tab, variables);
  },

  async "session.trace"({ session }, { services }) {
    const { trace, context } = await services.session(session);
    if (!trace)
      throw new TabwireError("NOT_FOUND", "This session keeps no trace.", {
        hint: [{ give: "trace", to: "session.open" }, " when you create a session."],
      });
    return { download: await context.downloads.offer("trace.html", trace.html()) };
  },
};

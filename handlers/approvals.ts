import type { approvalMethods } from "../rpc/methods/approvals.js";
import type { Handlers } from "./types.js";

export const approvalHandlers: Handlers<typeof approvalMethods> = {
  "approval.list": async ({ session }, { services }) => (await services.session(session)).writes.list(),

  "approval.wait"({ approval }, { call, services }) {
    call.progress.waitingFor = "an admin to answer";
    return services.awaitApproval(approval);
  },

  "approval.answer": (params, { services }) => services.answerApproval(params),
};

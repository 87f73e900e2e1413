import * as v from "valibot";
import { defaulted, described, method, milliseconds, name, optional, READ } from "../define.js";
import { hitInRecord, session } from "../shapes.js";
import { approvalState, heldWrite, writeMode, writePatterns } from "../writes.js";

const approval = described(name, "From effects.approvals, the approval event or approval.list.");

const outcome = { allowed: described(v.boolean(), "Whether the write was sent."), state: approvalState };

export const approvalMethods = {
  "approval.list": method({
    description: "List the writes that wait for an admin's answer, oldest first.",
    params: { session },
    result: {
      approvals: v.array(
        v.object({
          ...heldWrite.entries,
          tab: optional(v.string(), "Missing for a worker's write that followed no call."),
          body: optional(v.string(), "As text, with secrets and passwords redacted."),
          contentType: v.optional(v.string()),
          truncated: optional(v.literal(true), "Present where body or url is only a part of what would be sent."),
          by: optional(v.string(), "The client whose call it followed. Missing where the page wrote by itself."),
          hit: optional(hitInRecord, "What that call acted on."),
          expiresAt: described(v.number(), "Milliseconds since 1970."),
        }),
      ),
      writes: writeMode,
      allowWrites: writePatterns,
    },
    policy: READ,
  }),
  "approval.wait": method({
    description: "Wait until a held write has been answered, or has expired.",
    params: { approval, timeoutMs: defaulted(milliseconds(1), 330_000, "How long to wait.") },
    result: outcome,
    policy: READ,
    errors: ["NOT_FOUND"],
  }),
  "approval.answer": method({
    description: "Let a held write go, or deny it.",
    params: {
      approval,
      allow: described(v.boolean(), "Whether to send it."),
      remember: optional(v.boolean(), "With allow: add its method and URL to the session's allowWrites."),
    },
    result: outcome,
    policy: { role: "admin", changes: true },
    errors: ["NOT_FOUND"],
    check: ({ allow, remember }) => (remember && !allow ? '"remember" goes with "allow": true.' : undefined),
  }),
};

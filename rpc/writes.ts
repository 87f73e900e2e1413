// The shapes of writes and approvals.
import * as v from "valibot";
import { described, optional } from "./define.js";

/** Loosest first. */
export const WRITE_MODES = ["allow", "ask", "deny"] as const;
export const writeMode = v.picklist(WRITE_MODES);
export type WriteMode = v.InferOutput<typeof writeMode>;

export const MAX_WRITE_PATTERNS = 1000;

const filled = v.pipe(v.string(), v.regex(/\S/, "It must not be blank."), v.maxLength(10_000));

export const writePattern = v.strictObject({ url: filled, method: v.optional(filled), body: v.optional(filled) });
export type WritePattern = v.InferOutput<typeof writePattern>;
export const writePatterns = v.pipe(v.array(writePattern), v.maxLength(MAX_WRITE_PATTERNS));

export interface WriteRule {
  writes: WriteMode;
  allowWrites: WritePattern[];
}

export const writeOptions = {
  writes: optional(writeMode, "For requests that may change something: send them (the default), ask an admin, or deny them."),
  allowWrites: optional(
    writePatterns,
    "The writes that pass unasked, each as {url, method?, body?}, where * stands for anything.",
  ),
};

export const write = v.object({ method: described(v.string(), "WEBSOCKET for the opening of a socket."), url: v.string() });
export const heldWrite = v.object({ approval: v.string(), ...write.entries });
export type HeldWrite = v.InferOutput<typeof heldWrite>;

/** A write is withdrawn where its page gave it up, or its session or browser ended. Only an allowed one was sent. */
export const approvalState = v.picklist(["pending", "allowed", "denied", "expired", "withdrawn"]);
export type ApprovalState = v.InferOutput<typeof approvalState>;

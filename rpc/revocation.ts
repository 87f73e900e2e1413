import { isKind, TabwireError } from "./errors.js";

/** The WebSocket close code for a token that was revoked. There is no use in connecting with it again. */
export const TOKEN_REVOKED = 4401;

const REVOKED = "The token has been revoked.";

export const tokenRevoked = (): TabwireError =>
  new TabwireError("FORBIDDEN", REVOKED, {
    hint: "Connect with a current token from the gateway's operator. With one of the same tenant, the sessions are still there.",
  });

export const isRevocation = (error: unknown): boolean => isKind(error, "FORBIDDEN") && error.message === REVOKED;

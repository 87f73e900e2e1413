// CDP's messages as a driver sends and gets them.
import type { RawError } from "../../browser/cdp/connection.js";
import { messageOf, TabwireError } from "../../rpc/errors.js";

export type Params = Record<string, unknown>;

export interface Command {
  id: number;
  method: string;
  params: Params;
  sessionId: string | undefined;
}

export type Answer = { result: unknown } | { error: RawError };

const [PARSE_ERROR, INVALID_REQUEST, SERVER_ERROR] = [-32700, -32600, -32000];

/** Drivers know these by Chromium's own words. Another session's id gets the same as one that never was. */
export const NO_SESSION: RawError = { code: -32001, message: "Session with given id not found." };
export const noTarget = (): TabwireError => new TabwireError("NOT_FOUND", "No target with given id found");

export const refusal = (method: string, why: string): TabwireError =>
  new TabwireError("FORBIDDEN", `Tabwire refuses ${method}: ${why}`);

export const errorFrom = (error: unknown): RawError => ({ code: SERVER_ERROR, message: messageOf(error) });

export const isObject = (value: unknown): value is Params => typeof value === "object" && value !== null && !Array.isArray(value);

export function parseCommand(text: string): Command | { id?: number; error: RawError } {
  let message: unknown;
  try {
    message = JSON.parse(text);
  } catch {
    return { error: { code: PARSE_ERROR, message: "The message is not JSON." } };
  }
  const { id, method, params, sessionId } = isObject(message) ? message : ({} as Params);
  if (typeof id !== "number" || !Number.isSafeInteger(id))
    return { error: { code: INVALID_REQUEST, message: 'A command is an object with an integer "id".' } };
  const invalid = (problem: string): { id: number; error: RawError } => ({
    id,
    error: { code: INVALID_REQUEST, message: problem },
  });
  if (typeof method !== "string" || !/^[A-Za-z]{1,50}\.[A-Za-z]{1,100}$/.test(method))
    return invalid('"method" must be a name such as Page.navigate.');
  const [given, on] = [params ?? {}, sessionId ?? ""];
  if (!isObject(given)) return invalid('"params" must be an object.');
  if (typeof on !== "string") return invalid('"sessionId" must be a string.');
  return { id, method, params: given, sessionId: on || undefined };
}

/** The browser answers a message that it cannot parse with no id, which would leave the command unanswered for good. */
export function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((each) => isDeeperThan(each, levels - 1));
}

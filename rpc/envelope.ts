import {
  createJSONRPCErrorResponse,
  type JSONRPCID,
  type JSONRPCRequest,
  type JSONRPCResponse,
  JSONRPCServer,
} from "json-rpc-2.0";
import { type ErrorData, type ErrorKind, quoted, TabwireError } from "./errors.js";
import { parseMessage } from "./ids.js";
import type { Limits } from "./limits.js";
import { METHOD_NAMES, type MethodName } from "./methods/index.js";

/** Whoever sent the message. `run` must start the call before it returns, so that calls keep their order. */
export interface Dispatcher {
  run(method: MethodName, params: unknown, id: JSONRPCID | undefined): Promise<unknown>;
  cancel(id: unknown): void;
}

/** Turns a JSON-RPC message into calls, and their outcomes into the reply. Guards where the library is too lenient. */
export class Envelope {
  readonly #server = new JSONRPCServer<Dispatcher>({ errorListener: () => {} });
  readonly #limits: Limits;

  constructor(limits: Limits) {
    this.#limits = limits;
    for (const name of METHOD_NAMES) {
      this.#server.addMethodAdvanced(name, ({ id, params }, dispatcher) =>
        dispatcher.run(name, params, id).then((result) => (id === undefined ? null : { jsonrpc: "2.0", id, result })),
      );
    }
    this.#server.addMethod("$/cancelRequest", (params, dispatcher) => {
      dispatcher.cancel(params?.id);
      return {};
    });
    this.#server.handleMethodNotFound = async ({ id, method }) =>
      id === undefined ? null : refusal(id, "METHOD_NOT_FOUND", `There is no method ${quoted(method)}.`);
    this.#server.mapErrorToJSONRPCErrorResponse = (id, error: unknown) =>
      error instanceof TabwireError
        ? createJSONRPCErrorResponse(id, error.code, error.message, error.data)
        : refusal(id, "INTERNAL_ERROR", "Internal error.");
  }

  /** The reply's text, or undefined where the message held only notifications. */
  async receive(text: string, dispatcher: Dispatcher): Promise<string | undefined> {
    let message: unknown;
    try {
      message = parseMessage(text);
    } catch {
      return serialise(refusal(null, "PARSE_ERROR", "The message is not valid JSON."));
    }
    if (!Array.isArray(message)) return this.#answer(message, dispatcher, { bytes: this.#limits.maxResultBytes });
    if (message.length === 0) return serialise(refusal(null, "INVALID_REQUEST", "The batch is empty."));
    if (message.length > this.#limits.maxBatch) {
      return serialise(refusal(null, "LIMIT_EXCEEDED", `A batch may hold ${this.#limits.maxBatch} calls (maxBatch).`));
    }
    const room = { bytes: this.#limits.maxResultBytes };
    const replies = (await Promise.all(message.map((request) => this.#answer(request, dispatcher, room)))).filter(Boolean);
    return replies.length > 0 ? `[${replies.join(",")}]` : undefined;
  }

  async #answer(request: unknown, dispatcher: Dispatcher, room: { bytes: number }): Promise<string | undefined> {
    const fault = requestFault(request);
    if (fault) return replyText(refusal(idOf(request), "INVALID_REQUEST", fault));
    const { id, method, params } = request as JSONRPCRequest;
    const { maxDepth, maxResultBytes } = this.#limits;
    const response = deeperThan(params, maxDepth)
      ? refusal(id ?? null, "LIMIT_EXCEEDED", `Params may nest ${maxDepth} levels deep (maxDepth).`)
      : await this.#server.receive({ jsonrpc: "2.0", id, method, params }, dispatcher);
    if (!response || id === undefined) return undefined;
    const reply = replyText(response);
    const size = Buffer.byteLength(reply);
    if (size > room.bytes) {
      const { inputSent, step }: Partial<ErrorData> = response.error?.data ?? {};
      const message = `The call ran, but the reply is over ${maxResultBytes} bytes (maxResultBytes).`;
      return replyText(refusal(id, "LIMIT_EXCEEDED", message, { inputSent, step }));
    }
    room.bytes -= size;
    return reply;
  }
}

/** JSON.stringify writes a lone surrogate as an escape, which many parsers refuse. */
export function serialise(message: unknown): string {
  const json = JSON.stringify(message);
  if (!json.includes("\\ud")) return json;
  return json.replace(/\\\\|\\ud[89a-f][0-9a-f]{2}/g, (sequence) => (sequence === "\\\\" ? sequence : "\ufffd"));
}

/** Every call gets a reply, even one whose outcome is too long or too deep to be written as JSON. */
function replyText(response: JSONRPCResponse): string {
  const { id } = response;
  if (typeof id === "bigint") return replyText({ ...response, id: 0 }).replace('"id":0', `"id":${id}`);
  try {
    return serialise(response);
  } catch {
    return serialise(refusal(id, "LIMIT_EXCEEDED", "The call ran, but its reply is too large to send."));
  }
}

function refusal(
  id: JSONRPCID,
  kind: ErrorKind,
  message: string,
  data?: Partial<ErrorData>,
): JSONRPCResponse & { error: object } {
  return { jsonrpc: "2.0", id, error: new TabwireError(kind, message, data).toJSON() };
}

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;
const isId = (id: unknown): id is JSONRPCID =>
  id === null || typeof id === "string" || typeof id === "bigint" || Number.isFinite(id);
const idOf = (request: unknown): JSONRPCID => (isObject(request) && isId(request.id) ? request.id : null);

function requestFault(request: unknown): string | undefined {
  if (!isObject(request) || Array.isArray(request)) return "A request must be an object.";
  if (request.jsonrpc !== "2.0") return '"jsonrpc" must be "2.0".';
  if (typeof request.method !== "string") return '"method" must be a string.';
  if (request.id !== undefined && !isId(request.id)) return '"id" must be a string, a number or null.';
  if (request.params !== undefined && !isObject(request.params)) return '"params" must be an object.';
  return undefined;
}

function deeperThan(value: unknown, levels: number): boolean {
  if (!isObject(value)) return false;
  return levels === 0 || Object.values(value).some((child) => deeperThan(child, levels - 1));
}

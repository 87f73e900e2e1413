import type { Duplex, Readable, Writable } from "node:stream";

/** What is left of a message that was too large to read: its two ends, which say whose it was. */
export interface Oversized {
  head: string;
  tail: string;
}

export interface Transport {
  send(message: string): void;
  listen(onMessage: (message: string | Oversized) => void, onClose: () => void): void;
  close(): Promise<void>;
  /** Of a socket. It grows while a long message is still on its way. */
  bytesReceived?(): number;
  /** Of a browser that the gateway launched. */
  pid?: number;
  /** The end of what that browser wrote to stderr, which explains a failed start. */
  stderrTail?(): string;
}

/** A page decides how large some messages are. Parsing a larger one would stall every session, or exhaust the heap. */
export const MAX_MESSAGE_BYTES = 128 * 1024 * 1024;
/** A WebSocket message cannot be dropped as it comes. This is well past the 256 MiB that Chromium itself will send. */
const MAX_FRAME_BYTES = 1024 * 1024 * 1024;
const END_BYTES = 200;

const endsOf = (bytes: Buffer): Oversized => ({
  head: bytes.toString("utf8", 0, END_BYTES),
  tail: bytes.subarray(-END_BYTES).toString(),
});

/** Holds writes until the end of the tick, so that a burst leaves in one system call. */
export function batchWrites(stream: Writable): void {
  if (stream.writableCorked > 0) return;
  stream.cork();
  process.nextTick(() => stream.uncork());
}

export function pipeTransport(input: Writable, output: Readable, close: () => Promise<void>): Transport {
  // A broken pipe also closes, which is where it is handled.
  input.on("error", () => {});
  output.on("error", () => {});
  return {
    send(message) {
      batchWrites(input);
      input.write(`${message}\0`);
    },
    listen(onMessage, onClose) {
      let held: Buffer[] = [];
      let size = 0;
      const hold = (part: Buffer): void => {
        size += part.length;
        held.push(part);
        if (size > MAX_MESSAGE_BYTES) held.splice(2, held.length - 4);
      };
      output.on("data", (chunk: Buffer) => {
        let start = 0;
        // Split on bytes: a chunk may end inside a character.
        for (let end = chunk.indexOf(0); end >= 0; start = end + 1, end = chunk.indexOf(0, start)) {
          hold(chunk.subarray(start, end));
          const bytes = held.length > 1 ? Buffer.concat(held) : (held[0] as Buffer);
          const message = size > MAX_MESSAGE_BYTES ? endsOf(bytes) : bytes.toString();
          held = [];
          size = 0;
          onMessage(message);
        }
        if (start < chunk.length) hold(chunk.subarray(start));
      });
      if (output.closed) setImmediate(onClose);
      else output.on("close", onClose);
    },
    close,
  };
}

export class HttpRefusal extends Error {
  readonly retryAfterMs: number | undefined;

  constructor(
    readonly status: number,
    retryAfter: string | null | undefined,
  ) {
    super(`it answered ${status}`);
    const ms = /^\d+$/.test(retryAfter ?? "") ? Number(retryAfter) * 1000 : Date.parse(retryAfter ?? "") - Date.now();
    this.retryAfterMs = Number.isNaN(ms) ? undefined : ms;
  }
}

export async function socketTransport(url: string, timeoutMs: number, headers?: Record<string, string>): Promise<Transport> {
  const { WebSocket } = await import("ws");
  const socket = new WebSocket(url, { perMessageDeflate: false, maxPayload: MAX_FRAME_BYTES, headers });
  let stream: Duplex | undefined;
  let bytes = 0;
  await new Promise((opened, failed) => {
    const fail = (error: Error): void => {
      clearTimeout(timer);
      failed(error);
      socket.terminate();
    };
    const timer = setTimeout(() => fail(new Error(`it timed out after ${timeoutMs} ms`)), timeoutMs);
    socket.on("upgrade", (response) => {
      stream = response.socket;
    });
    socket.on("unexpected-response", (_, { statusCode = 0, headers: sent }) =>
      fail(new HttpRefusal(statusCode, sent["retry-after"])),
    );
    socket.on("error", fail).on("open", () => opened(clearTimeout(timer)));
  });
  stream?.on("data", (chunk: Buffer) => {
    bytes += chunk.length;
  });
  return {
    send(message) {
      if (stream) batchWrites(stream);
      socket.send(message);
    },
    listen(onMessage, onClose) {
      socket.on("message", (data: Buffer) => onMessage(data.length > MAX_MESSAGE_BYTES ? endsOf(data) : data.toString()));
      socket.on("close", onClose);
    },
    bytesReceived: () => bytes,
    close: async () => socket.terminate(),
  };
}

import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { WebSocket } from "ws";

export interface Transport {
  send(message: string): void;
  listen(onMessage: (message: string) => void, onClose: () => void): void;
  close(): Promise<void>;
  /** Of a browser that the gateway launched. */
  pid?: number;
  /** The end of what that browser wrote to stderr, which explains a failed start. */
  lastWords?(): string;
}

const MAX_MESSAGE_BYTES = 512 * 1024 * 1024;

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
      output.on("data", (chunk: Buffer) => {
        let start = 0;
        // Split on bytes: a chunk may end inside a character.
        for (let end = chunk.indexOf(0); end >= 0; start = end + 1, end = chunk.indexOf(0, start)) {
          const last = chunk.subarray(start, end);
          const whole = held.length > 0 ? Buffer.concat([...held, last]) : last;
          held = [];
          onMessage(whole.toString());
        }
        if (start < chunk.length) held.push(chunk.subarray(start));
      });
      output.on("close", onClose);
    },
    close,
  };
}

export async function socketTransport(url: string, timeoutMs: number): Promise<Transport> {
  const socket = new WebSocket(url, { perMessageDeflate: false, maxPayload: MAX_MESSAGE_BYTES, handshakeTimeout: timeoutMs });
  let stream: Writable | undefined;
  socket.on("upgrade", (response) => {
    stream = response.socket;
  });
  socket.on("error", () => {});
  await once(socket, "open");
  return {
    send(message) {
      if (stream) batchWrites(stream);
      socket.send(message);
    },
    listen(onMessage, onClose) {
      socket.on("message", (data) => onMessage(data.toString()));
      socket.on("close", onClose);
    },
    close: async () => socket.terminate(),
  };
}

import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, onTestFinished, vi } from "vitest";
import { startGateway } from "./gateway.js";

/** A folder that goes with the test. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "tabwire-test-"));
  // The browser of a gateway that was killed may still be writing there.
  onTestFinished(() => vi.waitFor(() => rmSync(folder, { recursive: true, force: true }), 15_000));
  return folder;
}

/** A port that was this test's a moment ago, and is free now. */
export async function vacatedPort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A gateway that goes with the test. */
export async function scratchGateway(args, options) {
  const gateway = await startGateway(args, options);
  onTestFinished(gateway.stop);
  return gateway;
}

/** For a whole test file. Returns the path. */
export function fileOf(name, content) {
  const folder = mkdtempSync(join(tmpdir(), "tabwire-test-"));
  afterAll(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  if (content !== undefined) writeFileSync(join(folder, name), JSON.stringify(content));
  return join(folder, name);
}

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { startGateway } from "./gateway.js";

/** A folder that goes with the test. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "tabwire-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** A gateway that goes with the test. */
export async function scratchGateway(args, options) {
  const gateway = await startGateway(args, options);
  onTestFinished(gateway.stop);
  return gateway;
}

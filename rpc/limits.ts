const MIB = 1024 * 1024;

/** Each limit is also a flag, a variable, an option of `serve` and a row in the reference. */
export const LIMITS = {
  maxMessageBytes: [48 * MIB, "Bytes in one incoming message. Past it: close code 1009, or HTTP 413."],
  maxDepth: [64, "Levels of nesting in params."],
  maxBatch: [1000, "Calls in one batch."],
  maxInFlight: [2000, "Unanswered calls on one connection."],
  maxConnections: [2000, "Open connections, of which half are set aside evenly for the tenants. Past it: HTTP 503."],
  maxSessions: [200, "Open sessions, of which half are set aside evenly for the tenants."],
  maxTabs: [100, "Tabs in one session. Popups past it are closed."],
  maxUploadBytes: [32 * MIB, "Bytes of files in one upload."],
  maxDownloadBytes: [1024 * MIB, "Bytes of downloads kept for one session. A download past it fails."],
  maxStorageBytes: [1024 * MIB, "Bytes of IndexedDB, caches and files that one session's pages may store in a launched browser."],
  maxResultBytes: [48 * MIB, "Bytes in one reply."],
  maxBacklogBytes: [8 * MIB, "Bytes of events waiting for a slow reader. Past it: close code 1013."],
  maxKeys: [500_000, "Idempotency keys that one session may use in 5 minutes. A call with one more is refused."],
  maxScripts: [16, "Scripts that one tenant runs at once."],
  maxScriptCpuMs: [5000, "Time that one script may compute, not counting its steps."],
  maxScriptMemoryBytes: [64 * MIB, "Bytes of memory for one script. It gets 16 MiB at least."],
  maxScriptSteps: [5000, "Steps of one script."],
  maxScriptOutputBytes: [4 * MIB, "Bytes that one script logs and returns. A log line counts as 100 more."],
  eventBuffer: [5000, "Events kept for replay in one session, and as many console and network events."],
  logBuffer: [1000, "Console entries, and network entries, kept for one tab."],
  heartbeatMs: [10_000, "Time between pings. A client silent for three is dropped, and a --cdp browser silent for one."],
  connectTimeoutMs: [15_000, "Time to wait for a --cdp browser to take a connection."],
  browserIdleMs: [60_000, "Time that a tenant's own browser runs on after its last session."],
  tenantGraceMs: [30_000, "Time that a tenant's sessions are kept after its last token has been revoked."],
  approvalMs: [300_000, "Time that a held write waits for an answer, before it is denied."],
  mcpReplyMs: [50_000, "Time after which an MCP tool replies that it is still running. Keep it under the client's timeout."],
  drainMs: [10_000, "Time that running calls get to finish after SIGTERM."],
} as const;

export type Limits = Record<keyof typeof LIMITS, number>;
export const LIMIT_NAMES = Object.keys(LIMITS) as (keyof Limits)[];

export function limitsFrom(chosen: Partial<Limits>): Limits {
  return Object.fromEntries(LIMIT_NAMES.map((name) => [name, chosen[name] ?? LIMITS[name][0]])) as Limits;
}

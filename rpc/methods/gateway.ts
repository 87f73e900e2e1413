import * as v from "valibot";
import { described, integer, jsonObject, method, milliseconds, optional, READ, ROLES } from "../define.js";
import { EVENT_TYPES } from "../events.js";
import { session, tab } from "../shapes.js";

export const gatewayMethods = {
  "events.subscribe": method({
    description: "Receive a session's events as event notifications. A second call replaces the first.",
    params: {
      session,
      tab: optional(v.string(), "Only this tab's events, and those of the whole session."),
      types: optional(v.array(v.picklist(EVENT_TYPES)), "Default: all but console, network, screencast and replay."),
      since: optional(integer(0, Number.MAX_SAFE_INTEGER), "First replay what came after this seq."),
      epoch: optional(v.string(), "The epoch that since belongs to."),
    },
    result: { seq: v.number(), epoch: v.string(), missed: v.boolean() },
    policy: { ...READ, pageless: true },
    check: ({ types, tab }) => (types?.includes("screencast") && tab === undefined ? 'A screencast needs a "tab".' : undefined),
    escalate: ({ types }) => ({ exposes: types?.includes("screencast") }),
  }),
  "events.unsubscribe": method({
    description: "Stop receiving a session's events.",
    params: { session },
    result: {},
    policy: READ,
  }),
  "gateway.status": method({
    description: "Report the version, runtime, browsers, counts and limits.",
    params: {},
    result: {
      version: v.string(),
      runtime: v.string(),
      role: described(v.picklist(ROLES), "Of the caller's token."),
      upstreams: v.array(
        v.object({
          name: v.string(),
          connected: v.boolean(),
          product: v.optional(v.string()),
          pid: v.optional(v.number()),
          sessions: v.number(),
        }),
      ),
      counts: v.object({ connections: v.number(), sessions: v.number(), tabs: v.number() }),
      draining: optional(v.literal(true), "It takes no new session."),
      tenants: optional(
        v.array(
          v.object({
            tenant: v.string(),
            connections: v.number(),
            sessions: v.number(),
            tabs: v.number(),
            browsers: v.number(),
            browserMemoryBytes: optional(v.number(), "PSS. Known for launched browsers on Linux."),
          }),
        ),
        "Every tenant, for the gateway's own admin.",
      ),
      memory: optional(
        v.object({
          of: v.picklist(["machine", "cgroup"]),
          totalBytes: v.number(),
          availableBytes: v.number(),
          minFreeBytes: v.number(),
        }),
        "The nearest bound on memory, for the gateway's own admin.",
      ),
      limits: v.record(v.string(), v.number()),
    },
    policy: READ,
  }),
  "gateway.drain": method({
    description: "Take no new session, serve those that are open, and exit once the last has ended.",
    params: { deadlineMs: optional(milliseconds(), "Exit after this long, closing the sessions that are left. Default: never.") },
    result: { sessions: described(v.number(), "How many are still open, of all tenants.") },
    policy: { role: "admin", changes: true, unconfined: true },
  }),
  "cdp.send": method({
    description: "Pass a raw CDP command to a tab over the shared socket. The result is the command's own.",
    params: { tab, method: described(v.string(), "Such as Page.getLayoutMetrics."), params: optional(jsonObject, "Its params.") },
    result: {},
    policy: { role: "admin", changes: true, unconfined: true },
    errors: ["CDP_ERROR", "UNSUPPORTED"],
  }),
  "rpc.discover": method({
    description: "Return the OpenRPC document for this gateway.",
    params: {},
    result: { openrpc: v.string(), info: jsonObject, methods: v.array(jsonObject), components: jsonObject },
    policy: READ,
  }),
};

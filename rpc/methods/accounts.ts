import * as v from "valibot";
import { CHANGE, described, integer, jsonObject, method, name, optional, READ } from "../define.js";
import { session, tab } from "../shapes.js";
import { headers } from "./environment.js";

export const accountMethods = {
  "profile.list": method({
    description: "List the saved profiles.",
    params: {},
    result: { profiles: v.array(v.object({ profile: v.string(), savedAt: described(v.number(), "Milliseconds since 1970.") })) },
    policy: { role: "agent" },
  }),
  "profile.delete": method({
    description: "Delete a profile that no session holds.",
    params: { profile: described(name, "Its name.") },
    result: {},
    policy: CHANGE,
    errors: ["NOT_FOUND", "PROFILE_IN_USE"],
  }),
  "secret.list": method({
    description: "List the secrets that input.fill and input.type can enter, and where.",
    params: {},
    result: { secrets: v.array(v.object({ name: v.string(), domains: v.array(v.string()) })) },
    policy: { role: "agent" },
  }),
  "network.route": method({
    description: "Block or mock the session's requests that match. The latest route that matches wins.",
    params: {
      session,
      url: described(v.pipe(v.string(), v.maxLength(10_000)), "Part of the URL, or a whole pattern where * stands for anything."),
      method: optional(name, "Only this HTTP method."),
      resourceType: optional(name, "Only this type, such as document, image, script, fetch or xhr."),
      times: optional(integer(1), "How many requests it serves. Default: all."),
      abort: optional(v.literal(true), "Fail the request."),
      fulfill: optional(
        v.strictObject({
          status: v.optional(integer(200, 599)),
          headers: v.optional(headers),
          body: v.optional(v.string(), ""),
          base64: v.optional(v.boolean()),
        }),
        "Answer with {status?, headers?, body, base64?}.",
      ),
    },
    result: { route: v.string() },
    policy: CHANGE,
    check: ({ abort, fulfill }) => (!abort === !fulfill ? 'Give "abort" or "fulfill".' : undefined),
    escalate: ({ fulfill }) => fulfill && { exposes: true, intercepts: true },
  }),
  "network.unroute": method({
    description: "Remove a route.",
    params: { session, route: optional(v.string(), "Default: all.") },
    result: {},
    policy: CHANGE,
    errors: ["NOT_FOUND"],
  }),
  "page.request": method({
    description: "Read a request's headers and body, with credentials masked.",
    params: { tab, request: described(v.string(), "A request from page.network.") },
    result: {
      method: v.string(),
      url: v.string(),
      headers: v.record(v.string(), v.string()),
      body: v.optional(v.string()),
      base64: optional(v.literal(true), "Present where the body is no text, and comes as base64."),
    },
    policy: { ...READ, waits: true },
    errors: ["NOT_FOUND"],
  }),
  "session.har": method({
    description: "Export the requests that are still in the tabs' logs as HAR 1.2, with credentials masked.",
    params: { session, bodies: optional(v.boolean(), "Include the bodies that the browser still holds.") },
    result: { log: jsonObject },
    policy: READ,
  }),
};

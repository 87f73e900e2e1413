import * as v from "valibot";
import { CHANGE, defaulted, described, integer, jsonObject, method, milliseconds, optional } from "../define.js";
import { flow, variableName, variableValues } from "../flow.js";
import { session, tab } from "../shapes.js";

export const flowMethods = {
  "recording.start": method({
    description: "Start recording what any client does in this tab and its popups.",
    params: { tab },
    result: {},
    policy: { ...CHANGE, pageless: true },
  }),
  "recording.stop": method({
    description: "Stop recording, and get the flow.",
    params: {
      tab,
      variables: optional(
        v.record(variableName, v.pipe(v.string(), v.minLength(1), v.maxLength(10_000))),
        "By name, texts that become variables wherever they were typed or name a target or its record.",
      ),
    },
    result: { flow, warnings: optional(v.array(v.string()), "What will not replay as it was done, and which step commits.") },
    policy: { ...CHANGE, pageless: true },
    errors: ["NOT_FOUND"],
  }),
  "tab.replay": method({
    description: "Run a flow as a unit. It stops where a target is missing or in doubt, with step, results and candidates.",
    params: {
      tab,
      flow: described(jsonObject, "From recording.stop."),
      variables: optional(variableValues, "A text for each variable, or for one of type files a list of {name, data}."),
      from: defaulted(integer(0), 0, "The step to start at, from 0."),
      waitMs: defaulted(milliseconds(), 5000, "How long each step waits for its target, its effects and its proof."),
      pauseForApprovals: optional(v.boolean(), "Do not count the wait for an admin's answer against a timeoutMs that is given."),
    },
    result: { results: described(v.array(v.unknown()), "One for each step that ran.") },
    policy: { ...CHANGE, pageless: true },
    errors: ["ELEMENT_NOT_FOUND", "AMBIGUOUS_TARGET", "NO_DIALOG", "EFFECT_MISSING", "WRITE_DENIED"],
  }),
  "session.trace": method({
    description: "Write what a session opened with trace has done as one HTML file, to read with download.read.",
    params: { session },
    result: { download: v.string() },
    policy: { role: "agent", exposes: true },
    errors: ["NOT_FOUND"],
  }),
};

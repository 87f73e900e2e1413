// Calls every method that the gateway describes, so that a new one cannot be left out of a sweep.
import { expect } from "vitest";
import { inlined } from "../../scripts/inlined.mjs";

/** Rules across params, which the schemas do not show. */
export const ALSO = [
  {},
  { selector: "#f" },
  { selector: "#f", value: "x" },
  { text: "x" },
  { abort: true },
  { from: { x: 1, y: 1 }, to: { x: 1, y: 1 } },
];

/** The least that a schema takes. */
export function sample({ type, enum: choices, anyOf, required = [], properties, minimum = 0 }) {
  if (choices) return choices[0];
  if (anyOf) return sample(anyOf[0]);
  if (type === "object") return Object.fromEntries(required.map((name) => [name, sample(properties[name])]));
  return { string: "x", boolean: true, array: [] }[type] ?? minimum;
}

/** One call with the least params, and one more for each choice, each switch and each value in `given`. */
function variantsOf(params, given) {
  const valuesOf = ({ name, schema }) =>
    name in given ? [given[name]].flat() : (schema.enum ?? (schema.type === "boolean" ? [true] : []));
  const least = Object.fromEntries(
    params.filter(({ required }) => required).map((param) => [param.name, valuesOf(param)[0] ?? sample(param.schema)]),
  );
  const patience = params.some(({ name }) => name === "waitMs") ? { waitMs: 0 } : {};
  // The switches that every action has change nothing of what it can reach.
  const varied = params.filter(({ name }) => !/^(keepFailure|brief|force|waitUntil|minMatch|format|attach)$/.test(name));
  const others = varied.flatMap((param) =>
    valuesOf(param).flatMap((value) => (least[param.name] === value ? [] : { [param.name]: value })),
  );
  return [{}, ...others].map((more) => ({ ...least, ...patience, ...more }));
}

/** These wait for what never comes. */
const WAITS = /^(tab\.(wait|help)|page\.wait)$/;
const lateness = ({ name }) =>
  ["events.unsubscribe", "page.navigate", "page.reload", "page.back", "page.forward", "tab.close", "session.close"].indexOf(name);

/** `given` has a value, or a list of values, for params of those names. */
export async function callEverything(peer, given) {
  // A drain reaches no page, and would end the gateway that the sweep runs on.
  const methods = inlined(await peer.call("rpc.discover")).methods.filter(({ name }) => name !== "gateway.drain");
  const reads = methods.filter(({ name }) => !name.startsWith("input.") && lateness({ name }) < 0 && name !== "session.open");
  // The reads come before the input changes the page, and again after.
  const order = [
    ...reads,
    ...methods.toSorted((a, b) => lateness(a) - lateness(b) || b.name.startsWith("input.") - a.name.startsWith("input.")),
  ];
  for (const { name, params } of order) {
    let isUnderstood = false;
    for (const variant of variantsOf(params, given)) {
      for (const more of ALSO) {
        const answer = await peer
          .call(name, { ...variant, ...more, timeoutMs: WAITS.test(name) ? 150 : 20_000 })
          .catch((error) => error);
        if (answer.kind === "INVALID_PARAMS") continue;
        isUnderstood = true;
        break;
      }
    }
    expect(isUnderstood, `${name} needs params that the sweep does not give`).toBe(true);
  }
}

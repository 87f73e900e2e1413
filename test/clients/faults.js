// What every client promises when its connection fails, as data. test/support/faults.js says what each step does.
import { button } from "../support/fixture.js";

const upTo = (count) => Array.from({ length: count }, (_, index) => index);
const SAVE = { selector: "button" };

export const FAULTS = {
  "through cuts, every click happens once and every event arrives once, in order": [
    { listen: { types: ["action"] } },
    ...upTo(10).flatMap((round) => [
      ...upTo(4).map((index) => ({ start: index, method: "input.click", params: { x: 10 + round * 4 + index, y: 15 } })),
      { finish: round % 3 },
      { proxy: "cut" },
      ...upTo(4).map((index) => ({ finish: index })),
    ]),
    { until: "seen.length", is: 40 },
    ...upTo(40).map((index) => ({ next: { event: { data: { point: { x: 10 + index } } }, missed: false } })),
  ],
  "a resent call that had failed does not run after the calls behind it": [
    { page: `${button("Drop", "Drop", "id=drop disabled")}<button id=all onclick="drop.disabled = false">All</button>` },
    { call: "page.snapshot" },
    { proxy: "loseReplies" },
    { start: "drop", method: "input.click", params: { selector: "#drop", waitMs: 0 } },
    { start: "all", method: "input.click", params: { selector: "#all" } },
    { start: "diff", method: "page.snapshot", params: { diff: true } },
    { until: "drop.disabled", is: false },
    { proxy: "cut" },
    { finish: "drop", error: { kind: "ELEMENT_DISABLED" } },
    { finish: "all" },
    { finish: "diff", includes: '+ [1] button "Drop"' },
    { until: "seen", is: [] },
  ],
  "a call can be cancelled after a reconnect": [
    { start: "click", method: "input.click", params: { selector: "#late", waitMs: 20_000 } },
    { call: "session.list" },
    { proxy: "cut" },
    { call: "session.list" },
    { cancel: "click" },
    { finish: "click", error: { kind: "CANCELLED" } },
    // The tab is free at once, so the first call has ended too.
    { call: "page.evaluate", params: { expression: "1", timeoutMs: 10_000 }, result: { value: 1 } },
  ],
  "a stream ends with its session": [
    { listen: { types: ["tab.closed"] } },
    { call: "session.close" },
    { next: { event: { type: "tab.closed" } } },
    { next: { event: null } },
  ],
  "a stream says when it has missed events": [
    { listen: { types: ["action"], since: 1, epoch: "of-another-session" } },
    { call: "input.click", params: SAVE },
    { next: { event: { type: "action" }, missed: true } },
  ],
  "a gateway that goes silent is found, and one that stays away fails the call": [
    { connect: { heartbeatMs: 300, reconnectMs: 1000 } },
    { proxy: "goSilent" },
    { call: "input.click", params: SAVE },
    { call: "page.evaluate", params: { expression: "seen" }, result: { value: ["Save"] } },
    { proxy: "close" },
    { call: "page.snapshot", error: { kind: "DISCONNECTED" } },
    { call: "input.click", params: SAVE, error: { kind: "DISCONNECTED", inputSent: "no" } },
  ],
  "a call is not sent after its deadline": [
    { proxy: "stall" },
    { proxy: "cut" },
    { call: "input.click", params: { ...SAVE, timeoutMs: 100 }, error: { kind: "TIMEOUT" } },
    { proxy: "resume" },
    { call: "page.evaluate", params: { expression: "seen" }, result: { value: [] } },
  ],
  "a message that is too large fails alone": [
    { call: "page.evaluate", params: { expression: " ".repeat(200_000) }, error: { kind: "LIMIT_EXCEEDED" } },
    { call: "input.click", params: SAVE },
    { until: "seen", is: ["Save"] },
  ],
  "a client rejoins its session under its name": [
    { connect: { client: "ada" } },
    { proxy: "cut" },
    { call: "session.list", result: { sessions: [{ clients: ["ada"] }] } },
  ],
  "a call is sent again with the params that it was made with": [
    { proxy: "cut" },
    {
      start: "first",
      method: "page.evaluate",
      params: { expression: "saw('first')" },
      afterwards: { expression: "saw('second')" },
    },
    { finish: "first" },
    { until: "seen", is: ["first"] },
  ],
};

import * as v from "valibot";
import { ACT, CHANGE, defaulted, described, integer, method, optional, READ, repeatable } from "../define.js";
import {
  brief,
  checkOptionalTarget,
  checkTarget,
  compound,
  consoleEntry,
  elementTarget,
  frame,
  hasElement,
  leaseId,
  loadState,
  match,
  networkEntry,
  refMatch,
  tab,
} from "../shapes.js";

export const TARGET_ERRORS = ["ELEMENT_NOT_FOUND", "AMBIGUOUS_TARGET", "STALE_REF", "INVALID_SELECTOR", "NOT_FOUND"] as const;

const loading = {
  waitUntil: defaulted(loadState, "domcontentloaded", "How far the page must have loaded."),
  settle: optional(v.boolean(), "Also wait, under a cap, for the requests and DOM changes that follow."),
  leaseId,
};
const navigation = {
  result: {
    url: v.string(),
    title: v.string(),
    status: described(v.nullable(v.number()), "The HTTP status; null where there was no response."),
    hint: optional(v.string(), "Where the server or a proxy wants a login: the option that gives one."),
    download: v.optional(v.object({ download: v.string(), filename: v.string() })),
    settled: optional(v.literal(false), "Present where the page was still busy when settle gave up."),
  },
  policy: { ...ACT, revives: true },
  errors: ["NAVIGATION_FAILED", "URL_BLOCKED"],
} as const;

const budget = {
  maxChars: defaulted(integer(1), 20_000, "Cut the text here and return a cursor."),
  cursor: optional(v.string(), "Continue a text that was cut."),
};
const unseen = optional(v.boolean(), "Also text that no person can see, marked unseen.");
const since = optional(integer(0, Number.MAX_SAFE_INTEGER), "Only entries after this seq.");
const WAIT_CONDITIONS = ["text", "selector", "url", "expression", "networkIdle"] as const;

export const readingMethods = {
  "page.navigate": method({
    description: "Load a URL. A URL that turns out to be a download returns it in download.",
    params: { tab, url: described(v.string(), "With no scheme: https, or http for a local host, an IP or a port."), ...loading },
    ...navigation,
  }),
  "page.back": method({ description: "Go back in the tab's history.", params: { tab, ...loading }, ...navigation }),
  "page.forward": method({ description: "Go forward in the tab's history.", params: { tab, ...loading }, ...navigation }),
  "page.reload": method({ description: "Load the page again.", params: { tab, ...loading }, ...navigation }),
  "page.authenticate": method({
    description: "Answer the page's HTTP authentication, and load it again. The browser keeps a login that is accepted.",
    params: {
      tab,
      origin: described(v.string(), "Whom the login is for. It is refused where another origin asks."),
      username: described(v.pipe(v.string(), v.maxLength(1000)), "The user's name."),
      password: described(v.pipe(v.string(), v.maxLength(1000)), "It is redacted from then on, as a typed password is."),
      ...loading,
    },
    ...navigation,
    errors: [...navigation.errors, "NOT_FOUND"],
  }),
  "page.snapshot": method({
    description: 'Read the page as text. What can be acted on is a line like [7] button "Pay", where 7 is its ref.',
    params: {
      tab,
      interactive: optional(v.boolean(), "Only what can be acted on."),
      viewport: optional(v.boolean(), "Only what is on screen."),
      unseen,
      ref: described(elementTarget.ref, "Only this element's subtree."),
      minMatch: elementTarget.minMatch,
      ...budget,
      diff: optional(v.boolean(), "Only lines added (+) and removed (-) since this client's last snapshot."),
      brief,
      inlineCompounds: optional(v.boolean(), "Also describe each compound on its line: its options, format and bounds."),
      // A diff moves its baseline, so a repeat with no key would come back empty.
      ...repeatable,
    },
    result: {
      url: v.string(),
      title: v.string(),
      text: v.string(),
      compounds: v.record(v.string(), compound),
      cursor: v.optional(v.string()),
      noBaseline: optional(
        v.literal(true),
        "With diff: no earlier snapshot is kept for this client, so every line counts as added.",
      ),
      ...refMatch,
    },
    policy: READ,
    errors: ["STALE_REF", "NOT_FOUND"],
  }),
  "page.find": method({
    description: "Find elements by any of selector, text and role, and get refs for them.",
    params: {
      tab,
      selector: elementTarget.selector,
      text: optional(v.string(), "Part of the name or text, in any case."),
      role: optional(v.string(), "A role, as in snapshots."),
      frame: described(frame, "A frame from page.frames. Default: all."),
      unseen,
      limit: defaulted(integer(0, 10_000), 50, "How many matches to describe."),
    },
    result: {
      total: v.number(),
      matches: v.array(
        v.object({ ...match.entries, unseen: optional(v.literal(true), "It is laid out, but no person can see it.") }),
      ),
    },
    policy: READ,
    errors: ["INVALID_SELECTOR", "NOT_FOUND"],
    check: ({ selector, text, role }) => ((selector ?? text ?? role) ? undefined : 'Give "selector", "text" or "role".'),
  }),
  "page.get": method({
    description: "Read one element's text, value, HTML, attributes or tree.",
    params: {
      tab,
      ...elementTarget,
      what: described(v.picklist(["text", "value", "html", "attributes", "tree"]), "What to read."),
      maxDepth: defaulted(integer(0, 50), 10, "For tree: levels below the element."),
      maxNodes: defaulted(integer(1, 20_000), 500, "For tree: nodes in all. A node that was cut has truncated: true."),
    },
    result: { value: v.unknown(), ...refMatch },
    policy: READ,
    errors: TARGET_ERRORS,
    check: checkTarget,
  }),
  "page.read": method({
    description: "Read the page, or one element, as Markdown with link addresses.",
    params: { tab, ...elementTarget, unseen, ...budget },
    result: { markdown: v.string(), cursor: v.optional(v.string()), ...refMatch },
    policy: READ,
    errors: TARGET_ERRORS,
    check: checkOptionalTarget,
  }),
  "page.table": method({
    description: "Read a table or grid as rows of cell texts. Default: the page's only table.",
    params: {
      tab,
      ...elementTarget,
      maxRows: defaulted(integer(1, 100_000), 1000, "The most rows to return."),
      scroll: optional(v.boolean(), "Scroll through a grid that draws only some rows, and then back (agent token)."),
      ...repeatable,
    },
    result: {
      columns: described(v.array(v.string()), "Empty where the table has no header."),
      rows: v.array(v.array(v.string())),
      total: optional(v.number(), "How many rows the table has, where that is known."),
      complete: described(v.boolean(), "Whether these are all of its rows and columns."),
      pager: optional(v.string(), "The text of the pager beside it, where these rows are one page of several."),
      ...refMatch,
    },
    policy: READ,
    errors: TARGET_ERRORS,
    check: checkOptionalTarget,
    escalate: (params) => (params.scroll ? CHANGE : undefined),
  }),
  "page.screenshot": method({
    description: "Take a picture of the viewport, the full page or one element.",
    params: {
      tab,
      ...elementTarget,
      fullPage: optional(v.boolean(), "The whole page."),
      format: defaulted(v.picklist(["png", "jpeg", "webp"]), "png", "The image format."),
      annotate: optional(v.boolean(), "Draw refs on the picture."),
      scale: defaulted(v.pipe(v.number(), v.minValue(0.1), v.maxValue(8)), 1, "Image pixels for each CSS pixel."),
      maxSide: optional(integer(1), "Lower the scale until neither side has more pixels than this."),
    },
    result: {
      data: described(v.string(), "Base64."),
      mimeType: v.string(),
      width: v.number(),
      height: v.number(),
      scale: described(v.number(), "Image pixels for each CSS pixel. Lower than asked where the picture would be huge."),
      cut: optional(
        v.array(v.object({ ref: v.number(), shown: v.number(), height: v.number() })),
        "With fullPage: regions that scroll by themselves, with how many pixels of their height the picture shows.",
      ),
      ...refMatch,
    },
    policy: { ...READ, exposes: true },
    errors: [...TARGET_ERRORS, "ELEMENT_HIDDEN", "UNSUPPORTED"],
    check: (params) => (params.fullPage && hasElement(params) ? 'Give "fullPage" or a target.' : checkOptionalTarget(params)),
  }),
  "page.pdf": method({
    description: "Print the page to PDF.",
    params: { tab },
    result: { data: described(v.string(), "Base64.") },
    policy: { ...READ, exposes: true },
    errors: ["UNSUPPORTED"],
  }),
  "page.frames": method({
    description: "List the tab's frames, parents first.",
    params: { tab },
    result: { frames: v.array(v.object({ frame: v.string(), url: v.string(), parent: v.optional(v.string()) })) },
    policy: READ,
  }),
  "page.evaluate": method({
    description: "Run JavaScript in the page's own world, awaiting a promise.",
    params: {
      tab,
      expression: described(v.string(), "An expression; with args, a function."),
      args: optional(v.array(v.unknown()), "JSON arguments for the function."),
      frame,
    },
    result: { value: described(v.unknown(), "The result as JSON; null for undefined.") },
    policy: { ...CHANGE, exposes: true, injects: true },
    errors: ["EVALUATION_FAILED", "NOT_FOUND"],
  }),
  "page.wait": method({
    description: "Wait for one of: text, a visible selector, a URL, an expression (agent token), or an idle network.",
    params: {
      tab,
      text: optional(v.string(), "Visible text, in any case."),
      selector: elementTarget.selector,
      url: optional(v.string(), "Part of the URL, or a whole pattern where * stands for anything."),
      expression: optional(v.string(), "JavaScript that becomes truthy."),
      networkIdle: optional(v.boolean(), "No request in flight for 500 ms."),
      unseen,
      gone: optional(v.boolean(), "Wait for the opposite."),
      frame: described(frame, "A frame from page.frames. Default: all for text, otherwise the top one."),
      diff: optional(v.boolean(), "Also return what changed since this client last looked."),
      brief,
      ...repeatable,
    },
    result: {
      changes: optional(v.string(), "With diff."),
      unseen: optional(v.literal(true), "The text is there, but no person can see it."),
    },
    policy: { ...READ, waits: true },
    errors: ["INVALID_SELECTOR", "EVALUATION_FAILED", "NOT_FOUND"],
    check: (params) =>
      WAIT_CONDITIONS.filter((key) => params[key] !== undefined && params[key] !== false).length === 1
        ? undefined
        : `Give exactly one of ${WAIT_CONDITIONS.map((key) => `"${key}"`).join(", ")}.`,
    escalate: (params) => (params.expression === undefined ? undefined : { ...CHANGE, exposes: true, injects: true }),
  }),
  "page.console": method({
    description: "List the tab's latest console messages and uncaught errors.",
    params: { tab, filter: optional(v.string(), "Part of the text, or a level such as error."), since },
    result: { entries: v.array(consoleEntry) },
    policy: { ...READ, pageless: true },
  }),
  "page.network": method({
    description: "List the tab's latest requests.",
    params: { tab, filter: optional(v.string(), "Part of the URL, or a method, type or status."), since },
    result: { entries: v.array(networkEntry) },
    policy: { ...READ, pageless: true },
  }),
  "page.response": method({
    description: "Read a response, waiting for its last byte. Credentials in headers are masked.",
    params: { tab, request: described(v.string(), "A request from page.network.") },
    result: { status: v.number(), headers: v.record(v.string(), v.string()), body: v.string(), base64: v.boolean() },
    policy: { ...READ, waits: true },
    errors: ["NOT_FOUND"],
  }),
};

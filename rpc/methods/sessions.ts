import * as v from "valibot";
import { CHANGE, defaulted, described, method, milliseconds, name, optional, type Policy, READ } from "../define.js";
import { challenge, clipboardText, dialog, leaseId, session, tab, viewport } from "../shapes.js";
import { givenStorageState, storageState } from "../storage-state.js";
import { writeMode, writeOptions } from "../writes.js";
import { environment, proxy } from "./environment.js";

const STORAGE_FORMS =
  "Cookies and storage in Playwright's format, a list of cookies as extensions export them, or a cookies.txt.";
const force = optional(v.boolean(), "Close now, without waiting for the calls ahead.");

/** Each lets the caller run a script on a site, or stand between the browser and it. */
const interception = (params: { initScript?: string; proxy?: object; ignoreHTTPSErrors?: boolean }): Partial<Policy> =>
  params.initScript || params.proxy || params.ignoreHTTPSErrors ? { exposes: true, intercepts: true } : {};

export const sessionMethods = {
  "session.open": method({
    description: "Create an isolated browser context, or join the one with this name. Observers can only join.",
    params: {
      name: optional(name, "Default: a generated name."),
      create: defaulted(v.boolean(), true, "With false, fail where the session does not exist."),
      client: optional(name, "This client's name, which owns its leases and diff baselines."),
      viewport: optional(viewport, "Default: 1280×720. Used only on creation."),
      storageState: optional(givenStorageState, `${STORAGE_FORMS} Used only on creation.`),
      idleMs: optional(milliseconds(1), "How long the session lives with no client. Default: 10 minutes."),
      attach: optional(v.boolean(), "Join the tabs and logins that a --cdp browser already has."),
      recordNetwork: defaulted(v.boolean(), true, "With false, requests are watched only while something needs them."),
      profile: optional(name, "Keep the session's cookies and storage under this name, and start from what it holds."),
      trace: optional(v.boolean(), "Keep each call, with a picture, for session.trace. Used only on creation."),
      proxy: optional(proxy, "A proxy: {server, bypass?, username?, password?}."),
      allowDomains: optional(
        v.pipe(v.array(name), v.maxLength(1000)),
        "Allow only these domains and their subdomains, of those that the gateway allows. Used only on creation.",
      ),
      ...writeOptions,
      ...environment,
    },
    result: {
      session: v.string(),
      tab: v.string(),
      created: v.boolean(),
      epoch: v.string(),
      warnings: optional(v.array(v.string()), "What was left out, and why."),
    },
    policy: { role: "observer", changes: true },
    errors: ["SESSION_NOT_FOUND", "BROWSER_LOST", "UNSUPPORTED", "PROFILE_IN_USE", "URL_BLOCKED"],
    check: ({ attach, profile, proxy, allowDomains }) =>
      attach && (profile ?? proxy ?? allowDomains)
        ? 'The user\'s own tabs cannot take a "profile", a "proxy" or "allowDomains".'
        : undefined,
    escalate: (params) => ({ unconfined: params.attach, ...interception(params) }),
  }),
  "session.configure": method({
    description: "Change a session's environment, in its open tabs and its later ones, or add to its cookies and storage.",
    params: {
      session,
      viewport: optional(viewport, "The new size."),
      storageState: optional(givenStorageState, `${STORAGE_FORMS} They are added to what it has.`),
      ...writeOptions,
      ...environment,
    },
    result: { warnings: optional(v.array(v.string()), "What was left out, and why.") },
    policy: CHANGE,
    errors: ["TAB_LEASED", "UNSUPPORTED"],
    escalate: interception,
  }),
  "session.list": method({
    description: "List the sessions, with their tabs' ids and their clients' names.",
    params: {},
    result: {
      sessions: v.array(
        v.object({
          session: v.string(),
          tabs: v.array(v.string()),
          clients: v.array(v.string()),
          writes: optional(writeMode, "Missing where it is allow."),
        }),
      ),
    },
    policy: READ,
  }),
  "session.close": method({
    description: "Close a session and its tabs. The tabs of an attached session stay open in their browser.",
    params: { session, force },
    result: { warnings: optional(v.array(v.string()), "What its profile could not keep, and why.") },
    policy: CHANGE,
    errors: ["TAB_LEASED"],
  }),
  "session.storageState": method({
    description:
      "Save cookies and local storage in Playwright's storageState format. Only an admin may, where they hold a secret.",
    params: { session, indexedDB: optional(v.boolean(), "Include IndexedDB.") },
    result: storageState.entries,
    policy: { role: "agent", exposes: true },
  }),
  "clipboard.read": method({
    description: "Read what was last copied in the session. Each session has its own clipboard.",
    params: { session },
    result: { text: v.string() },
    policy: { role: "agent" },
  }),
  "clipboard.write": method({
    description: "Put text on the session's clipboard, for the paste key or a page's Paste button.",
    params: { session, text: described(clipboardText, "The text.") },
    result: {},
    policy: CHANGE,
  }),
  "tab.open": method({
    description: "Open a tab in a session.",
    params: { session, url: optional(v.string(), "A page to load.") },
    result: { tab: v.string() },
    policy: CHANGE,
    errors: ["NAVIGATION_FAILED", "URL_BLOCKED"],
  }),
  "tab.list": method({
    description: "List a session's tabs, oldest first.",
    params: { session },
    result: {
      tabs: v.array(
        v.object({
          tab: v.string(),
          url: v.string(),
          title: v.string(),
          opener: v.optional(v.string()),
          leasedBy: v.optional(v.string()),
          dialog: v.optional(v.object({ ...dialog.entries, defaultText: v.optional(v.string()) })),
          crashed: v.optional(v.literal(true)),
          discarded: optional(v.literal(true), "The user's browser has unloaded its page. The next call on it loads that again."),
          challenge: optional(challenge, "The page was refused for want of HTTP authentication. See page.authenticate."),
          help: optional(v.object({ client: v.string(), message: v.string() }), "Who is waiting in tab.help, and for what."),
        }),
      ),
    },
    policy: READ,
  }),
  "tab.close": method({
    description: "Close a tab, even one whose page no longer answers.",
    params: { tab, force },
    result: {},
    policy: { ...CHANGE, pageless: true, closes: true },
  }),
  "tab.wait": method({
    description: "Wait for this tab's popup to be open, or for this tab to close.",
    params: { tab, for: described(v.picklist(["popup", "closed"]), "What to wait for.") },
    result: { tab: v.string() },
    policy: { ...READ, pageless: true, waits: true },
    onClosedTab: (params) => (params.for === "closed" ? { tab: params.tab } : undefined),
  }),
  "tab.lease": method({
    description: "Reserve a tab across several calls. Other clients can still read it. Call again to renew.",
    params: {
      tab,
      ttlMs: defaulted(milliseconds(1), 30_000, "How long the lease lasts."),
      waitMs: defaulted(milliseconds(), 0, "How long to wait for another client's lease to end."),
      force: optional(v.boolean(), "Take the lease from its holder. Needs the admin token."),
      leaseId: described(leaseId, "Only renew this lease, and fail if it has ended."),
      person: optional(
        v.boolean(),
        "A person is taking control: the lease extends to new popups, and input under it is refused once its page has gone.",
      ),
    },
    result: {
      expiresAt: described(v.number(), "Milliseconds since 1970."),
      leaseId: described(v.string(), "The same while it is renewed."),
    },
    policy: { ...CHANGE, pageless: true, waits: true, leases: true },
    escalate: (params) => (params.force ? { role: "admin" } : undefined),
  }),
  "tab.release": method({
    description: "End this client's lease.",
    params: { tab, done: optional(v.boolean(), "For a person's lease: they have done what tab.help asked.") },
    result: {},
    policy: { ...CHANGE, pageless: true },
  }),
  "tab.help": method({
    description: "Ask a person to step in, as for a login. It shows in the live view, and returns once they have handed back.",
    params: {
      tab,
      message: described(v.pipe(v.string(), v.minLength(1), v.maxLength(2000)), "What the person should do."),
      timeoutMs: defaulted(milliseconds(1), 300_000, "How long to wait for them."),
    },
    result: {
      helped: described(v.boolean(), "False if nobody had handed back by the deadline."),
      by: optional(v.string(), "The person's client name. With helped false, they still have control."),
      closed: optional(v.literal(true), "The tab was a popup, and closed while the person had control."),
    },
    policy: { ...CHANGE, pageless: true, waits: true, leases: true },
  }),
};

import { ignore } from "../../browser/cdp/errors.js";
import { legibleText, type Picture, passwordsHeld, smallPicture } from "../../browser/snapshot/trace-picture.js";
import type { Tab } from "../../browser/tab/tab.js";
import { identify } from "../../flows/describe-target.js";
import { MIN_LENGTH } from "../../lib/redaction/matcher.js";
import { clipped } from "../../lib/ring.js";
import { type Call, withDeadline } from "../../rpc/call.js";
import { messageOf, TabwireError, withoutLogin } from "../../rpc/errors.js";
import type { EventBody } from "../../rpc/events.js";
import type { ActionResult } from "../../rpc/methods/acting.js";
import type { ParsedParams, Result } from "../../rpc/methods/index.js";
import type { Point, Target } from "../../rpc/shapes.js";
import type { Request } from "../../rpc/validate.js";
import type { SessionSecrets } from "../secrets/session-secrets.js";
import { type Entry, traceHtml } from "./html.js";

const MAX_ENTRIES = 2000;
const MAX_PICTURE_CHARS = 16_000_000;
const MAX_TEXT = 4000;
const MAX_PROBLEMS = 20;
const PICTURE_MS = 1500;
/** The params that are shown. None holds what is typed, a script, a cookie or a header. */
const SHOWN_PARAMS = [
  "url",
  "selector",
  "find",
  "ref",
  "x",
  "y",
  "options",
  "checked",
  "accept",
  "secret",
  "button",
  "dx",
  "dy",
  "what",
  "for",
  "message",
  "origin",
  "approval",
  "allow",
  "remember",
  "modifiers",
];

const KEYS = /^input\.(type|press|key|paste)$/;
/** A live view sends these all the time. */
const POLLS = /^(tab\.list|approval\.list|session\.trace)$/;

/** Kinds of call that come by the hundred. A client's run of one kind is one entry. */
type Run = "typing" | "pointer moves";

function runOf({ name, params }: Request, isPerson: boolean): Run | undefined {
  if (isPerson && KEYS.test(name)) return "typing";
  const isMove = name === "input.pointer" && !(params as ParsedParams<typeof name>).events.some(({ type }) => type === "down");
  return isMove ? "pointer moves" : undefined;
}

const isUpkeep = ({ name, params }: Request): boolean =>
  POLLS.test(name) || (name === "tab.lease" && params.leaseId !== undefined);

function paramsText({ name, params }: Request): string {
  const all = params as unknown as Record<string, unknown>;
  // A key that is one character may be a part of a password.
  const isNamedKey = /\p{L}{2}$|(ctrl|control|meta|cmd)\+/iu.test(String(all.key ?? ""));
  const names = [...SHOWN_PARAMS, ...(isNamedKey ? ["key"] : []), ...(/^page\.(find|wait)$/.test(name) ? ["text"] : [])];
  const shown = (param: string): string => JSON.stringify(param === "url" ? withoutLogin(String(all.url)) : all[param]);
  return names.flatMap((param) => (all[param] === undefined ? [] : `${param}=${shown(param)}`)).join(" ");
}

/** A request for help that nobody answered returns in the ordinary way, and is no success. */
function unanswered({ helped, by }: Result<"tab.help">): Pick<Entry, "outcome" | "message"> | undefined {
  if (helped) return undefined;
  return { outcome: "unanswered", message: by ? `${by} still had control at the deadline.` : "Nobody came in time." };
}

/** Who makes a call on a tab, and the person who has control of that tab, if any has. */
export interface Turn {
  client: string;
  person: string | undefined;
  tab: Tab;
  call: Call;
}

/** What a session's clients did, and what came of it. */
export class Trace {
  readonly #entries: Entry[] = [];
  readonly #dropped = { calls: 0, pictures: 0, problems: 0 };
  #pictureChars = 0;

  constructor(
    private readonly session: string,
    private readonly secrets: Pick<SessionSecrets, "redactForTrace" | "hidesAnything">,
  ) {}

  /** A text is redacted now, since a session remembers only its latest passwords, and again when the trace is read. */
  #kept(text: string, max = MAX_TEXT): string {
    const redacted = this.secrets.redactForTrace(clipped(text, 2 * MAX_TEXT));
    return redacted.length > max || text.length > 2 * MAX_TEXT ? `${clipped(redacted, max)}… (cut)` : redacted;
  }

  #begin(client: string, method: string, params: string, tab?: Tab): Entry {
    const entry: Entry = { time: Date.now(), client, method, tab: tab?.id, params: this.#kept(params), problems: [] };
    if (this.#entries.push(entry) > MAX_ENTRIES) {
      this.#pictureChars -= this.#entries.shift()?.picture?.jpeg.length ?? 0;
      this.#dropped.calls++;
    }
    return entry;
  }

  /** Notes the outcome of the work, and passes it on. */
  async #end(entry: Entry, work: Promise<unknown>): Promise<unknown> {
    try {
      const result = await work;
      const { hit, point, changes, effects = {} } = (result ?? {}) as Partial<ActionResult>;
      const { navigated, dialog, download, approvals = [], deniedWrites = [] } = effects;
      const happened = [
        navigated && `Navigated to ${navigated.url}`,
        dialog && `Dialog: ${dialog.message}`,
        download && `Download: ${download.filename}`,
        ...approvals.map(({ approval, method, url }) => `Held for approval ${approval}: ${method} ${url}`),
        ...deniedWrites.map(({ method, url }) => `Denied: ${method} ${url}`),
      ];
      Object.assign(entry, { outcome: "ok", point, changes: this.#kept([...happened, changes].filter(Boolean).join("\n")) });
      if (entry.method === "tab.help") Object.assign(entry, unanswered(result as Result<"tab.help">));
      entry.target ??= hit && this.#kept(`${hit.role} ${JSON.stringify(hit.name)}`);
      return result;
    } catch (error) {
      const { kind = "INTERNAL_ERROR", changes = "", diagnostics } = error instanceof TabwireError ? error.data : {};
      const point = diagnostics?.clickedPoint as Point | undefined;
      Object.assign(entry, { outcome: kind, message: this.#kept(messageOf(error)), changes: this.#kept(changes), point });
      throw error;
    } finally {
      entry.ms = Date.now() - entry.time;
    }
  }

  /** For a call that takes no tab. */
  note(client: string, request: Request, run: () => Promise<unknown>): Promise<unknown> {
    return isUpkeep(request) ? run() : this.#end(this.#begin(client, request.name, paramsText(request)), run());
  }

  /** Names the target with its record. */
  async #identify(entry: Entry, { tab, call }: Turn, { name, params }: Request): Promise<void> {
    const {
      value,
      text = value,
      action,
      from,
      waitMs = 0,
      ...target
    } = params as unknown as Target & Record<string, string | undefined>;
    if (!name.startsWith("input.") || name === "input.pointer" || action === "up") return;
    const described = await identify(tab, call, (from as Target | undefined) ?? target, text ? Number(waitMs) : 0).catch(ignore);
    if (!described) return;
    const { role, name: label, record: [record] = [] } = described.locator;
    entry.target = this.#kept(`${role} ${JSON.stringify(label)}${record ? ` in ${JSON.stringify(record)}` : ""}`);
  }

  async #takePicture(entry: Entry, { tab, call: parent }: Turn): Promise<void> {
    const take = async (call: Call): Promise<Picture | undefined> => {
      const picture = await smallPicture(tab, call);
      // Nobody typed a password that the page filled in, or copied from a field that shows it, so the session does not know it.
      const { values, isRevealed } = await passwordsHeld(tab, call);
      const held = values.filter(({ length }) => length >= MIN_LENGTH);
      const text = this.secrets.hidesAnything || held.length > 0 ? await legibleText(tab, call) : "";
      const isSafe =
        !isRevealed &&
        text !== undefined &&
        this.secrets.redactForTrace(text) === text &&
        !held.some((each) => text.includes(each));
      entry.withheld = !isSafe;
      return isSafe ? picture : undefined;
    };
    if (tab.obstruction() || parent.reason) return;
    entry.picture = await withDeadline(Math.min(PICTURE_MS, parent.remainingMs / 4), take).catch(ignore);
    this.#pictureChars += entry.picture?.jpeg.length ?? 0;
    for (const old of this.#entries) {
      if (this.#pictureChars <= MAX_PICTURE_CHARS) break;
      this.#pictureChars -= old.picture?.jpeg.length ?? 0;
      this.#dropped.pictures += old.picture ? 1 : 0;
      old.picture = undefined;
    }
  }

  /** The client's latest entry, where that is a run of the same kind in which nothing failed. Otherwise a new one. */
  #entryFor(run: Run, { client, tab }: Turn): Entry {
    const last = this.#entries.findLast((entry) => entry.client === client);
    return last?.method === run && last.tab === tab.id && !last.message ? last : this.#begin(client, run, "", tab);
  }

  /** An action's picture is taken just before its input, so that the mark is on what it reached. Any other is taken after. */
  async follow(
    turn: Turn,
    request: Request,
    work: (beforeFirstInput?: () => Promise<void>) => Promise<unknown>,
  ): Promise<unknown> {
    const { client, person, tab } = turn;
    if (isUpkeep(request)) return work();
    const run = runOf(request, client === person);
    if (run) return this.#end(this.#entryFor(run, turn), work());
    const entry = this.#begin(client, request.name, paramsText(request), tab);
    // A person would have to wait for each picture, and what they type is not for the trace's readers.
    if (person !== undefined) return this.#end(entry, work());
    let wantsPicture = !!request.policy.action && !/^input\.(pointer|key)$/.test(request.name);
    const picture = async (): Promise<void> => {
      if (!wantsPicture) return;
      wantsPicture = false;
      await this.#takePicture(entry, turn);
    };
    if (!tab.obstruction()) await this.#identify(entry, turn, request);
    return this.#end(entry, work(picture)).finally(picture);
  }

  /** Puts a console error or a failed request with the tab's latest call. */
  heard({ type, tab, data }: EventBody): void {
    const isFailed = type === "network" && (data.error || (data.status ?? 0) >= 400);
    const problem = isFailed
      ? `${data.method} ${data.url} ${data.error ?? data.status}`
      : type === "console" && data.level === "error" && data.text;
    const entry = problem ? (this.#entries.findLast((each) => each.tab === tab) ?? this.#entries.at(-1)) : undefined;
    if (!problem || !entry) return;
    if (entry.problems.length < MAX_PROBLEMS) entry.problems.push(this.#kept(problem, 500));
    else this.#dropped.problems++;
  }

  html(): string {
    return traceHtml(this.session, this.#entries, this.#dropped, this.secrets.redactForTrace);
  }
}

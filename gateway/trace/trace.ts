import { ignore } from "../../browser/cdp/errors.js";
import { legibleText, type Picture, passwordsHeld, smallPicture } from "../../browser/snapshot/trace-picture.js";
import type { Tab } from "../../browser/tab/tab.js";
import { identify } from "../../flows/describe-target.js";
import { MIN_SOUGHT_PASSWORD, passwordsIn } from "../../flows/passwords.js";
import { clipped } from "../../lib/ring.js";
import { type Call, withDeadline } from "../../rpc/call.js";
import { messageOf, TabwireError, withoutLogin } from "../../rpc/errors.js";
import type { EventBody } from "../../rpc/events.js";
import type { ActionResult } from "../../rpc/methods/acting.js";
import type { ParsedParams } from "../../rpc/methods/index.js";
import type { Point, Target } from "../../rpc/shapes.js";
import type { Request } from "../../rpc/validate.js";
import { Redactor } from "../secrets/redactor.js";
import { type Entry, traceHtml } from "./html.js";

const MAX_ENTRIES = 2000;
const MAX_PICTURE_CHARS = 16_000_000;
const MAX_TEXT = 4000;
const MAX_PROBLEMS = 20;
const MAX_PASSWORDS = 1000;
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
];

const short = (text: string): string => (text.length > MAX_TEXT ? `${clipped(text, MAX_TEXT)}… (cut)` : text);

function paramsText({ name, params }: Request): string {
  const all = params as unknown as Record<string, unknown>;
  // A key that is one character may be a part of a password.
  const isNamedKey = /\p{L}{2}$|(ctrl|control|meta|cmd)\+/iu.test(String(all.key ?? ""));
  const names = [...SHOWN_PARAMS, ...(isNamedKey ? ["key"] : []), ...(/^page\.(find|wait)$/.test(name) ? ["text"] : [])];
  const shown = (param: string): string => JSON.stringify(param === "url" ? withoutLogin(String(all.url)) : all[param]);
  return short(names.flatMap((param) => (all[param] === undefined ? [] : `${param}=${shown(param)}`)).join(" "));
}

/** What a session's clients did, and what came of it. */
export class Trace {
  readonly #entries: Entry[] = [];
  readonly #dropped = { calls: 0, pictures: 0, problems: 0 };
  /** A page may echo a password that was typed, or put it in a URL. */
  readonly #passwords = new Redactor();
  readonly #typed = new Set<string>();
  #pictureChars = 0;

  constructor(
    private readonly session: string,
    private readonly secrets: { readonly redactor: Redactor },
  ) {}

  #redact = (text: string): string => this.#passwords.text(this.secrets.redactor.text(text));

  begin(client: string, request: Request, tab?: Tab): Entry {
    const entry: Entry = {
      time: Date.now(),
      client,
      method: request.name,
      tab: tab?.id,
      params: paramsText(request),
      problems: [],
    };
    if (this.#entries.push(entry) > MAX_ENTRIES) {
      this.#pictureChars -= this.#entries.shift()?.picture?.jpeg.length ?? 0;
      this.#dropped.calls++;
    }
    return entry;
  }

  /** Notes the outcome of the work, and passes it on. */
  async end(entry: Entry, work: Promise<unknown>): Promise<unknown> {
    try {
      const result = await work;
      const { hit, point, changes, effects = {} } = (result ?? {}) as Partial<ActionResult>;
      const { navigated, dialog, download } = effects;
      const happened = [
        navigated && `Navigated to ${navigated.url}`,
        dialog && `Dialog: ${dialog.message}`,
        download && `Download: ${download.filename}`,
      ];
      Object.assign(entry, { outcome: "ok", point, changes: short([...happened, changes].filter(Boolean).join("\n")) });
      entry.target ??= hit && `${hit.role} ${JSON.stringify(hit.name)}`;
      return result;
    } catch (error) {
      const { kind = "INTERNAL_ERROR", changes = "", diagnostics } = error instanceof TabwireError ? error.data : {};
      const point = diagnostics?.clickedPoint as Point | undefined;
      Object.assign(entry, { outcome: kind, message: short(messageOf(error)), changes: short(changes), point });
      throw error;
    } finally {
      entry.ms = Date.now() - entry.time;
    }
  }

  hide(password: string): void {
    if (password.trim().length < MIN_SOUGHT_PASSWORD || this.#typed.has(password) || this.#typed.size >= MAX_PASSWORDS) return;
    this.#typed.add(password);
    this.#passwords.add("password", password.slice(0, 1000));
  }

  /** Keys and corrections add up to a password that no call held whole. */
  async #learnPasswords(tab: Tab, call: Call): Promise<void> {
    for (const value of (await passwordsHeld(tab, call)).values) this.hide(value);
  }

  /** Names the target with its record, and learns of a password before the page can show it. */
  async #identify(entry: Entry, tab: Tab, call: Call, { name, params }: Request): Promise<void> {
    const {
      value,
      text = value,
      key,
      action,
      from,
      waitMs = 0,
      ...target
    } = params as unknown as Target & Record<string, string | undefined>;
    if (!name.startsWith("input.") || action === "up") return;
    if (name === "input.pointer") {
      const presses = (params as ParsedParams<typeof name>).events.some(({ type }) => type === "down");
      return void (presses && (await this.#learnPasswords(tab, call).catch(ignore)));
    }
    const described = await identify(tab, call, (from as Target | undefined) ?? target, text ? Number(waitMs) : 0).catch(ignore);
    const record = described?.locator.record?.[0];
    if (described)
      entry.target = short(
        `${described.locator.role} ${JSON.stringify(described.locator.name)}${record ? ` in ${JSON.stringify(record)}` : ""}`,
      );
    const isKeyOfPassword = described?.isPassword && [key, text].some((each) => [...(each ?? "")].length === 1);
    if (text && described) for (const password of passwordsIn(text, described, name === "input.type")) this.hide(password);
    // Not at each key, which would make a password of every start of one.
    if (!isKeyOfPassword) await this.#learnPasswords(tab, call).catch(ignore);
  }

  async #takePicture(entry: Entry, tab: Tab, parent: Call): Promise<void> {
    const take = async (call: Call): Promise<Picture | undefined> => {
      const picture = await smallPicture(tab, call);
      const { isRevealed } = await passwordsHeld(tab, call);
      const text = this.secrets.redactor.isEmpty && this.#passwords.isEmpty ? "" : await legibleText(tab, call);
      const isSafe = !isRevealed && text !== undefined && this.#redact(text) === text;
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

  /** An action's picture is taken just before its input, so that the mark is on what it reached. Any other is taken after. */
  async follow(
    entry: Entry,
    tab: Tab,
    call: Call,
    request: Request,
    run: (beforeFirstInput?: () => Promise<void>) => Promise<unknown>,
  ): Promise<unknown> {
    // A person's every key and mouse move would otherwise wait for a picture.
    let wantsPicture = !!request.policy.action && !/^input\.(pointer|key)$/.test(request.name);
    const picture = async (): Promise<void> => {
      if (!wantsPicture) return;
      wantsPicture = false;
      await this.#takePicture(entry, tab, call);
    };
    if (!tab.obstruction()) await this.#identify(entry, tab, call, request);
    return this.end(entry, run(picture)).finally(picture);
  }

  /** Puts a console error or a failed request with the tab's latest call. */
  heard({ type, tab, data }: EventBody): void {
    const isFailed = type === "network" && (data.error || (data.status ?? 0) >= 400);
    const problem = isFailed
      ? `${data.method} ${data.url} ${data.error ?? data.status}`
      : type === "console" && data.level === "error" && data.text;
    const entry = problem ? (this.#entries.findLast((each) => each.tab === tab) ?? this.#entries.at(-1)) : undefined;
    if (!problem || !entry) return;
    if (entry.problems.length < MAX_PROBLEMS) entry.problems.push(problem.length > 500 ? `${clipped(problem, 500)}…` : problem);
    else this.#dropped.problems++;
  }

  html(): string {
    return traceHtml(this.session, this.#entries, this.#dropped, this.#redact);
  }
}

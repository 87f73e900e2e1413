// One socket of another driver, such as Playwright. Every command passes `#carryOut`, and every answer and event `#send`.
import type { Protocol } from "devtools-protocol";
import { ignore } from "../../browser/cdp/errors.js";
import type { Redactor } from "../../lib/redaction/redactor.js";
import { withDeadline } from "../../rpc/call.js";
import { DEFAULT_TIMEOUT_MS } from "../../rpc/define.js";
import { messageOf, TabwireError } from "../../rpc/errors.js";
import { isRefusal } from "../audit.js";
import type { Connection, Edge } from "../edge/connection.js";
import type { Peer } from "../peer.js";
import { typistOf } from "../request.js";
import type { Session } from "../sharing/session.js";
import { browserCommand, unknownCommand, type View } from "./browser-commands.js";
import { type Channel, Channels } from "./channels.js";
import { DriverDownloads } from "./downloads.js";
import {
  type Answer,
  type Command,
  errorFrom,
  isDeeperThan,
  isObject,
  NO_SESSION,
  type Params,
  parseCommand,
} from "./message.js";
import { kindOf } from "./page-commands.js";
import { answerFor, followLeases, relayToPage } from "./page-relay.js";
import { redactedFor } from "./redaction.js";
import { VisibleTargets } from "./targets.js";
import { Turns } from "./turns.js";

const [NORMAL, GOING_AWAY, INTERNAL_ERROR] = [1000, 1001, 1011];
const MAX_REASON_CHARS = 120;
/** A connection may have this many messages of the largest size unanswered. */
const PENDING_MESSAGES = 3;
/** Chromium parses no more than 300 levels. */
const MAX_DEPTH = 250;

export class Driver {
  readonly #client: string;
  readonly #channels = new Channels({
    emit: (on, method, params) => this.#emit(on, method, params),
    heard: (on, method, params) => this.#heard(on, method, params),
  });
  readonly #opening: Promise<unknown>;
  readonly #stops: (() => unknown)[] = [];
  #view: View | undefined;
  #unanswered = 0;
  #hasLeft = false;
  #redactors: { sessions: Redactor; own: Redactor } | undefined;

  constructor(
    private readonly peer: Peer,
    private readonly connection: Connection,
    private readonly session: Session,
    private readonly edge: Edge,
  ) {
    this.#client = peer.join(session);
    peer.left.on(() => this.#leave());
    this.#opening = withDeadline(DEFAULT_TIMEOUT_MS, () => this.#open()).catch((error: unknown) =>
      this.#hangUp(INTERNAL_ERROR, messageOf(error)),
    );
  }

  async #open(): Promise<void> {
    const { session, peer } = this;
    const { context, events } = session;
    const turns = new Turns(peer, session, this.#client);
    const [closes, leases] = [() => this.#hangUp(GOING_AWAY, "The session has closed."), () => turns.leaseChanged.emit()];
    for (const [type, notify] of [
      ["session.closed", closes],
      ["lease", leases],
    ] as const) {
      const listener = { notify };
      events.listen(listener, { types: [type] }, undefined);
      this.#stops.push(() => events.stop(listener));
    }
    peer.caller.tenant.audit?.requireWritable();
    this.#audit("connect", undefined, "ok");
    await session.ready;
    context.upstream.markUsed();
    const root = await context.root();
    const browser = root.connection.session((await root.send("Target.attachToBrowserTarget")).sessionId);
    browser.onEnd = () => this.#hangUp(INTERNAL_ERROR, "The connection to the browser dropped. Connect again.");
    const emit = this.#emit.bind(this);
    const targets = new VisibleTargets(context, browser, this.#channels, emit);
    const downloads = new DriverDownloads(context, emit);
    const view = {
      session,
      browser,
      channels: this.#channels,
      targets,
      turns,
      downloads,
      windows: new Map(),
      setsPermissions: false,
    };
    this.#view = view;
    if (this.#hasLeft) return this.#release(view);
    // What it leaves in a page may write later, so from now on even an admin who has taken control is asked.
    if (session.writes.gate) session.writes.gate.hasAgentsCode = true;
    context.startHolds.add(targets.hold);
    this.#stops.push(
      () => context.startHolds.delete(targets.hold),
      turns.leaseChanged.on(() => followLeases(view)),
      session.tabAdded.on(({ tab }) => targets.consider(tab.targetId)),
      session.tabRemoved.on(({ tab }) => targets.withdraw(tab.targetId)),
      context.events.on(({ type, tab = "" }) => type === "dialog" && turns.dialogOpened(session.tabs.get(tab)?.tab)),
      ...downloads.watch(root),
    );
    await targets.watch();
  }

  /** Answers are sent from here, in their place among the events, so this has none to return. */
  async receive(text: string): Promise<undefined> {
    const command = parseCommand(text);
    if ("error" in command) return void this.connection.reply(JSON.stringify(command));
    const { peer } = this;
    this.#unanswered++;
    peer.pendingBytes += text.length;
    try {
      await this.#opening;
      if (this.#view && !this.#hasLeft) await this.#carryOut(this.#view, command);
    } finally {
      this.#unanswered--;
      peer.pendingBytes -= text.length;
    }
  }

  #requireRoom({ params }: Command): void {
    const { maxInFlight, maxMessageBytes } = this.edge.limits;
    if (this.#unanswered > maxInFlight || this.peer.pendingBytes > maxMessageBytes * PENDING_MESSAGES)
      throw new TabwireError("LIMIT_EXCEEDED", `Too many commands are unanswered (maxInFlight is ${maxInFlight}).`);
    if (isDeeperThan(params, MAX_DEPTH)) throw new TabwireError("LIMIT_EXCEEDED", `Params may have ${MAX_DEPTH} levels.`);
  }

  async #carryOut(view: View, command: Command): Promise<void> {
    const { id, method, params, sessionId } = command;
    const channel = this.#channels.named(sessionId);
    const reply = (answer: Answer): void => this.#send("reply", method, { id, sessionId }, answer);
    if (!channel) return reply({ error: NO_SESSION });
    if (method === "Browser.close") {
      reply({ result: {} });
      return this.#hangUp(NORMAL, "The session goes on.");
    }
    const { cdp } = channel;
    const ofBrowser = browserCommand(method);
    const kind = cdp && !ofBrowser ? kindOf(method, params) : undefined;
    const changes = ofBrowser ? ofBrowser.changes : kind !== undefined && kind !== "passive";
    const answer = (given: Answer): void => {
      if (changes) this.#audit(method, channel, "error" in given ? "CDP_ERROR" : "ok");
      reply("result" in given ? { result: this.#aliased(method, given.result) } : given);
    };
    try {
      this.#requireRoom(command);
      if (changes) this.peer.caller.tenant.audit?.requireWritable();
      this.session.context.upstream.markUsed();
      if (ofBrowser) answer({ result: (await ofBrowser.run(view, { channel, method, params })) ?? {} });
      else if (cdp && kind) await relayToPage(view, { channel, cdp, kind, method, params, answer });
      else throw unknownCommand(method);
    } catch (error) {
      const isKnown = error instanceof TabwireError;
      if (!isKnown) this.edge.observer.fault("A driver's command failed unexpectedly", error);
      const outcome = isKnown ? error.kind : "INTERNAL_ERROR";
      if (changes || isRefusal(outcome)) this.#audit(method, channel, outcome);
      reply(isKnown ? answerFor(method, error) : { error: errorFrom("Internal error.") });
    }
  }

  #heard(channel: Channel, method: string, params: Params): void {
    const { targets, turns } = this.#view as View;
    if (method === "Target.attachedToTarget") targets.adopt(channel, params as unknown as Protocol.Target.AttachedToTargetEvent);
    else if (method === "Page.javascriptDialogOpening" || method === "Page.javascriptDialogClosed") {
      // The gateway's own CDP session hears of it first, unless that was attached again after this one.
      if (method === "Page.javascriptDialogOpening" && !channel.tab?.dialog) turns.dialogOpened(channel.tab);
      if (turns.ownsDialog(channel.tab)) this.#emit(channel, method, params);
    } else if (method === "oversized") this.#hangUp(INTERNAL_ERROR, "The browser sent an event that was too large to pass on.");
    // What a driver hears of targets comes from `VisibleTargets` and `Channels` alone.
    else if (!/^(Target|Browser)\./.test(method)) this.#emit(channel, method, params);
  }

  #emit({ id: sessionId, isOpen }: Channel, method: string, params: unknown): void {
    if (isOpen) this.#send("event", method, { method, sessionId }, { params: this.#aliased(method, params) });
  }

  #aliased(method: string, content: unknown): unknown {
    return method.startsWith("Target.") && isObject(content)
      ? { ...content, ...this.#view?.targets.alias.shown(content) }
      : content;
  }

  #send(as: "reply" | "event", method: string, head: object, body: object): void {
    if (this.#hasLeft) return;
    const { secrets } = this.session;
    // As with page.evaluate, a driver may read a password that it typed itself.
    if (this.#redactors?.sessions !== secrets.redactor)
      this.#redactors = { sessions: secrets.redactor, own: secrets.redactorFor(typistOf(this.peer.caller, this.#client)) };
    const text = JSON.stringify({ ...head, ...(redactedFor(method, body, this.#redactors.own) as object) });
    if (as === "reply") this.connection.reply(text);
    else this.connection.notify(text, "live");
  }

  #audit(method: string, channel: Channel | undefined, outcome: string): void {
    const { tenant, token } = this.peer.caller;
    const { name: session, secrets } = this.session;
    const { id: tab, url } = channel?.tab ?? {};
    tenant.audit?.write(
      { tenant: tenant.name, token: token.name, client: this.#client, session, tab, method, url, outcome },
      secrets.redact,
    );
  }

  #hangUp(code: number, reason: string): void {
    if (this.#hasLeft) return;
    this.connection.close(code, reason.replace(/[^ -~]/g, " ").slice(0, MAX_REASON_CHARS));
    this.#leave();
    // Leaving publishes an event, which must not come between the listeners of the one that led here.
    queueMicrotask(() => this.peer.disconnect());
  }

  #leave(): void {
    if (this.#hasLeft) return;
    this.#hasLeft = true;
    for (const stop of this.#stops) stop();
    if (this.#view) this.#release(this.#view).catch(ignore);
  }

  async #release({ browser, setsPermissions }: View): Promise<void> {
    const { context } = this.session;
    const root = browser.connection.root;
    await this.#channels.closeAll();
    await root.send("Target.detachFromTarget", { sessionId: browser.id });
    // The browser has now dropped all permissions of a context in which that CDP session had set any.
    if (setsPermissions) await context.grantPermissions(root);
  }
}

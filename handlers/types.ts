import type { BrowserContext } from "../browser/context.js";
import type { Actor } from "../browser/input/action.js";
import type { Tab } from "../browser/tab/tab.js";
import type { Call } from "../rpc/call.js";
import type { MethodName, ParsedParams, Result, TabMethod, UnitMethod } from "../rpc/methods/index.js";
import type { WriteRule } from "../rpc/writes.js";

export type LeaseTerms = Pick<ParsedParams<"tab.lease">, "ttlMs" | "waitMs" | "force" | "leaseId" | "person">;

export interface TabLease {
  readonly holder: string | undefined;
  take(call: Call, client: string, terms: LeaseTerms): Promise<Result<"tab.lease">>;
  /** Throws where another client holds it. */
  require(client: string): void;
  release(isDone: boolean): void;
}

export interface SharedSession {
  readonly name: string;
  readonly epoch: string;
  readonly context: BrowserContext;
  readonly clients: string[];
  readonly trace: { html(): string } | undefined;
  readonly writes: { readonly rule: WriteRule; list(): Promise<Result<"approval.list">> };
  leaseOf(tab: Tab): TabLease | undefined;
  helpWantedIn(tab: Tab): { client: string; message: string } | undefined;
  extendToOpener(tab: Tab): void;
  askForHelp(call: Call, tab: Tab, client: string, message: string): Promise<Result<"tab.help">>;
  startRecording(tab: Tab): void;
  recordingOf(tab: Tab): { conclude(call: Call): Promise<void> } | undefined;
  stopRecording(tab: Tab, variables: Record<string, string>): Result<"recording.stop">;
}

/** What the gateway does for a handler, on behalf of the connection that called. */
export interface Services {
  sessions(): SharedSession[];
  session(name: string): Promise<SharedSession>;
  sessionOf(tab: Tab): SharedSession;
  /** Throws where another client has leased one of its tabs. */
  unleased(name: string): Promise<SharedSession>;
  readonly profiles: { list(): Promise<Result<"profile.list">["profiles"]>; delete(call: Call, name: string): Promise<void> };
  readonly secrets: { list(): Result<"secret.list">["secrets"] };
  join(session: SharedSession): void;
  openSession(call: Call, params: ParsedParams<"session.open">, intercepts: boolean): Promise<Result<"session.open">>;
  /** Returns what its profile could not keep. */
  closeSession(call: Call, params: ParsedParams<"session.close">): Promise<string[]>;
  openTab(call: Call, session: string): Promise<Tab>;
  /** Runs work on a tab in a turn of this client's, so that what it causes is put down to that client. */
  inTurn<T>(call: Call, tab: Tab, work: () => Promise<T>): Promise<T>;
  changeWrites(session: string, rule: Partial<WriteRule>): Promise<void>;
  awaitApproval(approval: string): Promise<Result<"approval.wait">>;
  answerApproval(params: ParsedParams<"approval.answer">): Promise<Result<"approval.answer">>;
  subscribe(params: ParsedParams<"events.subscribe">): Result<"events.subscribe">;
  unsubscribe(session: string): void;
  status(): Promise<Result<"gateway.status">>;
  drain(deadlineMs: number | undefined): Result<"gateway.drain">;
}

export interface HandlerContext {
  call: Call;
  services: Services;
  /** The caller is no admin, and the call's policy says `intercepts`. */
  intercepts?: boolean;
}

export interface TabHandlerContext extends HandlerContext, Actor {
  lease: TabLease;
}

export type Handler<M extends MethodName> = (
  params: ParsedParams<M>,
  context: M extends TabMethod ? TabHandlerContext : HandlerContext,
) => Result<M> | Promise<Result<M>>;

/** The gateway itself runs the methods that are made of other calls. */
export type HandledMethod = Exclude<MethodName, UnitMethod>;

export type Handlers<Definitions> = { [M in keyof Definitions & HandledMethod]: Handler<M> };

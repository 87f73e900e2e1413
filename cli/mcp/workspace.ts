import type { Client } from "../../client/node.js";
import { isKind } from "../../rpc/errors.js";
import { isUnit, METHODS, type MethodName, type Params, type Result } from "../../rpc/methods/index.js";
import { Signal } from "../../rpc/signal.js";
import { saveDownload } from "../files.js";
import { mayLoadPage } from "../loads-page.js";
import type { Folder } from "./folder.js";
import { Pager } from "./pager.js";

/** Enough for a profile's last save. */
const CLOSE_MS = 12_000;

/** What loads a page, and so can use a new session: a URL that the model gave, or a job that seems to have one. */
type Loader = "url" | "job";

export const loaderIn = (job: unknown): Loader | undefined => (mayLoadPage(job) ? "job" : undefined);

export interface WorkspaceOptions {
  session: string;
  /** Its client's name. */
  name: string;
  sessionOptions?: Partial<Params<"session.open">>;
  /** The client may have worked in this session before, through a gateway that is gone. */
  mayHaveBegun?: boolean;
  /** None for a client on another machine. */
  folder?: Folder;
  /** `say` tells the user why it takes long. */
  connect(say: (line: string) => void): Promise<Client>;
  /** With all the token's rights, for what the user asked for and the model did not. */
  connectAsUser?(): Promise<Client>;
}

/** One MCP client's connection, session and current tab. Nothing starts until a tool needs it. */
export class Workspace {
  readonly session: string;
  readonly name: string;
  readonly folder: Folder | undefined;
  readonly pager = new Pager();
  readonly progress = new Signal<string>();
  tab: string | undefined;
  /** The address of a private gateway's live view. It holds the token, so it is for the user and never for the model. */
  liveView: string | undefined;
  #client: Promise<Client> | undefined;
  #warnings: string[] = [];
  #hasBegun: boolean;

  constructor(private readonly options: WorkspaceOptions) {
    this.session = options.session;
    this.name = options.name;
    this.folder = options.folder;
    this.#hasBegun = !!options.mayHaveBegun;
  }

  client(): Promise<Client> {
    this.#client ??= this.options
      .connect((line) => this.progress.emit(line))
      .catch((error: unknown) => {
        this.#client = undefined;
        throw error;
      });
    return this.#client;
  }

  /** Where the client had given up on the gateway before this call, it connects anew. */
  async call<M extends MethodName>(method: M, params: object, signal?: AbortSignal, isRetry = false): Promise<Result<M>> {
    const connecting = this.client();
    const call = (await connecting).call as (method: M, params: object, options: object) => Promise<Result<M>>;
    try {
      return await call(method, params, { signal });
    } catch (error) {
      if (!isKind(error, "DISCONNECTED")) throw this.#explained(error);
      if (this.#client === connecting) this.#client = undefined;
      if (isRetry || error.data.inputSent !== "no") throw error;
      return this.call(method, params, signal, true);
    }
  }

  #explained(error: unknown): unknown {
    if (!isKind(error, "SESSION_NOT_FOUND")) return error;
    this.tab = undefined;
    return error.with({ hint: "If there was one, its tabs are gone. Navigate to a URL to start a new one." });
  }

  /**
   * Joins the session, and returns its first tab. Once work has begun, only a call that loads a page gets a new session,
   * and only if the model no longer counts on a tab of the old one.
   */
  async join(loader?: Loader): Promise<string> {
    const create = !this.#hasBegun || (!!loader && this.tab === undefined);
    const opening = { ...this.options.sessionOptions, name: this.session, create };
    // The user's own --proxy or --init-script must not count as the agent's, which would keep secrets out of the session.
    const isUsersOwn = METHODS["session.open"].escalate?.(opening)?.intercepts;
    const {
      tab,
      created,
      warnings = [],
    } = await (isUsersOwn
      ? this.asUser((client) => client.call("session.open", opening)).catch((error: unknown) =>
          Promise.reject(this.#explained(error)),
        )
      : this.call("session.open", opening));
    if (this.tab === undefined) this.#warnings = warnings;
    if (created && this.#hasBegun && loader === "job") this.#warnings.push("No session was open, so this ran in a new one.");
    this.#hasBegun = true;
    return tab;
  }

  async asUser<T>(work: (client: Client) => Promise<T>): Promise<T> {
    const agent = await this.client();
    const user = await this.options.connectAsUser?.();
    return work(user ?? agent).finally(() => user?.close());
  }

  takeWarnings(): string[] {
    return this.#warnings.splice(0);
  }

  async currentTab(loader?: Loader): Promise<string> {
    this.tab ??= await this.join(loader);
    return this.tab;
  }

  async onTab<M extends MethodName>(method: M, params: object, signal?: AbortSignal): Promise<Result<M>> {
    const tab = await this.currentTab(method === "page.navigate" ? "url" : loaderIn(isUnit(method) && params));
    try {
      return await this.call(method, { ...params, tab }, signal);
    } catch (error) {
      if (!isKind(error, "TAB_NOT_FOUND")) throw error;
      this.tab = undefined;
      const why: unknown = await this.call("tab.list", { session: this.session }).catch((other: unknown) => other);
      if (isKind(why, "SESSION_NOT_FOUND")) throw why.with({ inputSent: error.data.inputSent, committed: error.data.committed });
      throw error.with({ hint: "The next call goes to the session's first tab. Take a snapshot." });
    }
  }

  async saveTrace(file: string | undefined): Promise<void> {
    if (!file || !this.#client) return;
    await this.asUser(async (client) => {
      const { download } = await client.call("session.trace", { session: this.session });
      await saveDownload(client, download, () => file, true);
    });
  }

  async close(endsSession: boolean): Promise<void> {
    const client = await this.#client?.catch(() => undefined);
    const signal = AbortSignal.timeout(CLOSE_MS);
    const closing = endsSession ? client?.call("session.close", { session: this.session, force: true }, { signal }) : undefined;
    for (const warning of (await closing?.catch(() => undefined))?.warnings ?? []) console.error(`Warning: ${warning}`);
    client?.close();
  }
}

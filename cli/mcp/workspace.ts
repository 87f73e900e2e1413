import { randomBytes } from "node:crypto";
import { realpath } from "node:fs/promises";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { type Client, connect } from "../../client/node.js";
import type { Gateway, ServeOptions } from "../../gateway/index.js";
import { isKind, quoted, TabwireError } from "../../rpc/errors.js";
import type { MethodName, Result } from "../../rpc/methods/index.js";

export interface McpOptions extends ServeOptions {
  session?: string;
  files?: string;
}

/** One MCP client's gateway, session and current tab. Nothing starts until a tool needs it. */
export class Workspace {
  readonly session: string;
  readonly folder: string;
  tab: string | undefined;
  #client: Promise<Client> | undefined;
  #gateway: Gateway | undefined;
  readonly #ownsSession: boolean;
  readonly #serveOptions: ServeOptions;
  readonly #name = `mcp-${randomBytes(3).toString("hex")}`;

  constructor({ session, files = ".", ...serveOptions }: McpOptions) {
    this.session = session ?? this.#name;
    this.#ownsSession = session === undefined;
    this.folder = resolve(files);
    this.#serveOptions = serveOptions;
  }

  client(): Promise<Client> {
    this.#client ??= this.#connect().catch((error: unknown) => {
      this.#client = undefined;
      throw error;
    });
    return this.#client;
  }

  async #connect(): Promise<Client> {
    const identity = { client: this.#name, session: this.session };
    const options = this.#serveOptions;
    // A rule such as --allow-domain would not hold on someone else's gateway.
    if (Object.keys(options).every((name) => name === "browser" || name === "browserArg")) {
      try {
        return await connect(identity);
      } catch (error) {
        if (process.env.TABWIRE_URL) throw error;
      }
    }
    if (!this.#ownsSession) console.error(`Running a gateway of its own, so no other client can join ${quoted(this.session)}.`);
    if (!options.cdp && !options.browser)
      await (await import("../../browser/launch/install.js")).installBrowser(!!options.headed, console.error);
    this.#gateway ??= await (await import("../../gateway/index.js")).serve({ ...options, port: 0, logLevel: "warn" });
    return connect({ ...identity, url: this.#gateway.url, token: this.#gateway.token });
  }

  async currentTab(): Promise<string> {
    this.tab ??= (await (await this.client()).call("session.open", { name: this.session })).tab;
    return this.tab;
  }

  async onTab<M extends MethodName>(method: M, params: object, signal?: AbortSignal): Promise<Result<M>> {
    const call = (await this.client()).call as (method: M, params: object, options: object) => Promise<Result<M>>;
    try {
      return await call(method, { ...params, tab: await this.currentTab() }, { signal });
    } catch (error) {
      if (isKind(error, "DISCONNECTED")) this.#client = undefined;
      if (!isKind(error, "TAB_NOT_FOUND", "DISCONNECTED")) throw error;
      this.tab = undefined;
      throw error.with({ hint: "The next call goes to the session's first tab. Take a snapshot." });
    }
  }

  /** A page can talk a model into uploading anything, so only files under the folder may be read. */
  async fileAt(path: string): Promise<string> {
    const real = await realpath(resolve(this.folder, path));
    const inside = relative(await realpath(this.folder), real);
    if (inside.split(sep)[0] !== ".." && !isAbsolute(inside)) return real;
    throw new TabwireError("FORBIDDEN", `${quoted(path)} is outside ${this.folder}.`, {
      hint: "Copy it there, or start tabwire mcp with --files.",
    });
  }

  async close(): Promise<void> {
    const client = await this.#client?.catch(() => undefined);
    const signal = AbortSignal.timeout(2000);
    if (this.#ownsSession)
      await client?.call("session.close", { session: this.session, force: true }, { signal }).catch(() => undefined);
    client?.close();
    await this.#gateway?.close();
  }
}

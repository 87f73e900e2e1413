// `tabwire mcp`: one client on stdio, with the gateway that the CLI would find, or one of its own.
import { randomBytes } from "node:crypto";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { type Client, connect } from "../../client/node.js";
import type { Gateway, ServeOptions } from "../../gateway/options.js";
import { messageOf, quoted } from "../../rpc/errors.js";
import { liveViewAt } from "../live-view.js";
import { Folder } from "./folder.js";
import { mcpServer } from "./server.js";
import { Workspace, type WorkspaceOptions } from "./workspace.js";

export interface StdioOptions {
  sessionOptions: Omit<WorkspaceOptions["sessionOptions"], "trace"> & { trace?: string };
  session?: string;
  files?: string;
  replyMs: number;
  serveOptions: ServeOptions;
}

/** A browser may still be installing, which is not worth waiting for. */
const STOP_MS = 15_000;

async function ownGateway(options: ServeOptions, say: (line: string) => void): Promise<Gateway> {
  const tell = (line: string): void => {
    console.error(line);
    say(line);
  };
  if (options.userBrowser) say("If your browser asks, press Allow.");
  else if (!options.cdp && !options.browser) {
    if (options.headed) (await import("../../browser/launch/launch.js")).requireDisplay(options.browserArg ?? []);
    await (await import("../../browser/launch/install.js")).installBrowser({ headed: options.headed }, tell);
  }
  return (await import("../../index.js")).serve({ ...options, port: 0, logLevel: "warn" });
}

export function serveStdioMcp({
  session,
  files,
  replyMs,
  sessionOptions: { trace, ...sessionOptions },
  serveOptions,
}: StdioOptions): void {
  const name = `mcp-${randomBytes(3).toString("hex")}`;
  const identity = { client: name, session: session ?? name };
  let gateway: Gateway | undefined;

  async function reachGateway(say: (line: string) => void, role?: "agent"): Promise<Client> {
    // A rule such as --allow-domain would not hold on someone else's gateway.
    if (!gateway && Object.keys(serveOptions).every((option) => option === "browser" || option === "browserArg")) {
      try {
        return await connect({ ...identity, role });
      } catch (error) {
        if (process.env.TABWIRE_URL) throw error;
      }
    }
    if (session !== undefined && !gateway)
      console.error(`Running a gateway of its own, so no other client can join ${quoted(session)}.`);
    gateway ??= await ownGateway(serveOptions, say);
    workspace.liveView = liveViewAt(gateway.url, gateway.token);
    return connect({ ...identity, url: gateway.url, token: gateway.token, role });
  }

  const workspace: Workspace = new Workspace({
    session: identity.session,
    name,
    sessionOptions: { ...(serveOptions.userBrowser && { attach: true }), ...sessionOptions, trace: trace ? true : undefined },
    folder: new Folder(files),
    connect: (say) => reachGateway(say, "agent"),
    connectAsUser: () => reachGateway(() => {}),
  });
  let stopping = false;
  const stop = (): void => {
    if (stopping) return;
    stopping = true;
    setTimeout(() => process.exit(1), STOP_MS);
    workspace
      .saveTrace(trace)
      .catch((error: unknown) => console.error(`The trace was not saved: ${messageOf(error)}`))
      .then(() => workspace.close(session === undefined))
      .then(() => gateway?.close())
      .finally(() => process.exit(0));
  };
  process.stdin.on("end", stop).on("error", stop);
  process.stdout.on("error", stop);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, stop);
  serveStdio(() => mcpServer(workspace, replyMs));
}

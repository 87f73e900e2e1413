import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OlderClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OlderStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as OlderHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, onTestFinished } from "vitest";
import { BIN, cleanEnv, TOKEN } from "./gateway.js";
import { scratchFolder } from "./scratch.js";

const INFO = { name: "test", version: "1" };

/** The specification's own clients, by the revision that each speaks. */
export const REVISIONS = {
  "2025-11-25": { create: () => new OlderClient(INFO), Stdio: OlderStdio, Http: OlderHttp },
  "2026-07-28": {
    create: () => new Client(INFO, { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
    Stdio: StdioClientTransport,
    Http: StreamableHTTPClientTransport,
  },
};

async function connected(client, transport) {
  await client.connect(transport);
  onTestFinished(() => client.close());
  const attempt = (name, input) => client.callTool({ name, arguments: input });
  const use = async (name, input) => {
    const { content, isError } = await attempt(name, input);
    expect(isError, content[0].text).toBeUndefined();
    return content[0].text;
  };
  return { client, transport, attempt, use };
}

export const envFor = ({ url }) => ({ TABWIRE_URL: url, TABWIRE_TOKEN: TOKEN });

export async function startMcp(env, { args = [], cwd = scratchFolder(), revision = "2025-11-25" } = {}) {
  const { create, Stdio } = REVISIONS[revision];
  const transport = new Stdio({
    command: process.execPath,
    args: [BIN, "mcp", ...args],
    env: cleanEnv(env),
    cwd,
    stderr: "ignore",
  });
  return { ...(await connected(create(), transport)), cwd };
}

export function httpMcp(url, { token = TOKEN, revision = "2025-11-25" } = {}) {
  const { create, Http } = REVISIONS[revision];
  return connected(create(), new Http(new URL(url), { requestInit: { headers: { authorization: `Bearer ${token}` } } }));
}

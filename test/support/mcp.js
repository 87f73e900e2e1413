import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OlderClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OlderStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as OlderHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, onTestFinished } from "vitest";
import { BIN, cleanEnv, TOKEN } from "./gateway.js";
import { scratchFolder } from "./scratch.js";

const INFO = { name: "test", version: "1" };

/** The specification's own clients, by the revision that each speaks. */
export const REVISIONS = {
  "2025-11-25": {
    create: (capabilities) => new OlderClient(INFO, { capabilities }),
    elicits: ElicitRequestSchema,
    Stdio: OlderStdio,
    Http: OlderHttp,
  },
  "2026-07-28": {
    elicits: "elicitation/create",
    create: (capabilities) => new Client(INFO, { capabilities, versionNegotiation: { mode: { pin: "2026-07-28" } } }),
    Stdio: StdioClientTransport,
    Http: StreamableHTTPClientTransport,
  },
};

/** With `elicit`, the client's user answers questions. */
function clientOf(revision, elicit) {
  const { create, elicits } = REVISIONS[revision];
  const client = create(elicit ? { elicitation: {} } : {});
  if (elicit) client.setRequestHandler(elicits, ({ params }) => elicit(params));
  return client;
}

async function connected(client, transport) {
  await client.connect(transport);
  onTestFinished(() => client.close());
  // The older client takes a result's schema before its options.
  const attempt = (name, input, options) =>
    client.callTool({ name, arguments: input }, ...(client instanceof OlderClient ? [undefined, options] : [options]));
  const use = async (name, input, options) => {
    const { content, isError } = await attempt(name, input, options);
    expect(isError, content[0].text).toBeUndefined();
    return content[0].text;
  };
  return { client, transport, attempt, use };
}

export const envFor = ({ url }) => ({ TABWIRE_URL: url, TABWIRE_TOKEN: TOKEN });

export async function startMcp(
  env,
  { args = [], cwd = scratchFolder(), revision = "2025-11-25", elicit, stderr = "ignore" } = {},
) {
  const { Stdio } = REVISIONS[revision];
  const transport = new Stdio({
    command: process.execPath,
    args: [BIN, "mcp", ...args],
    env: cleanEnv(env),
    cwd,
    stderr,
  });
  return { ...(await connected(clientOf(revision, elicit), transport)), cwd };
}

export function httpMcp(url, { token = TOKEN, revision = "2025-11-25", elicit } = {}) {
  const { Http } = REVISIONS[revision];
  return connected(
    clientOf(revision, elicit),
    new Http(new URL(url), { requestInit: { headers: { authorization: `Bearer ${token}` } } }),
  );
}

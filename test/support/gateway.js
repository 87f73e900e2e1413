// Starts the built gateway as its own process, and speaks to it over a bare WebSocket.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { WebSocket } from "ws";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));
export const BIN = `${ROOT}dist/tabwire.js`;
export const TOKEN = "test-admin-0123456789abcdef";

/** The permissions that the docs give for Deno. The whole suite runs under them. */
export const DENO = [
  `${ROOT}node_modules/.bin/deno`,
  "run",
  "--allow-net",
  "--allow-env",
  "--allow-read",
  "--allow-write",
  "--allow-run",
  "--allow-sys=uid,gid,homedir,hostname",
];

export const cleanEnv = (more) => ({
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !name.startsWith("TABWIRE_") || name === "TABWIRE_BROWSER"),
  ),
  ...more,
});

export function spawnTabwire(args, { env, runtime = process.env.TEST_RUNTIME, cwd, bin = BIN } = {}) {
  const [command, ...rest] = [...(runtime === "deno" ? DENO : [process.execPath]), bin, ...args];
  const child = spawn(command, rest, { stdio: ["ignore", "pipe", "pipe"], detached: true, env: cleanEnv(env), cwd });
  const run = { child, stdout: "", stderr: "", exited: once(child, "close").then(([code]) => code) };
  child.stdout.setEncoding("utf8").on("data", (text) => (run.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (run.stderr += text));
  // To the group, since Deno runs under a launcher.
  run.signal = (name) => {
    try {
      process.kill(-child.pid, name);
    } catch {
      // Already gone.
    }
  };
  return run;
}

export async function runTabwire(args, options) {
  const run = spawnTabwire(args, options);
  const code = await run.exited;
  return { code, stdout: run.stdout, stderr: run.stderr };
}

export async function startGateway(args = [], { token = TOKEN, ...options } = {}) {
  const headed = process.env.TEST_HEADED ? ["--headed"] : [];
  const run = spawnTabwire(["serve", "--port", "0", ...headed, ...(token ? ["--token", token] : []), ...args], options);
  run.url = await new Promise((found, failed) => {
    run.child.stdout.on("data", () => {
      const url = /^listening (\S+)\n/m.exec(run.stdout)?.[1];
      if (url) found(url);
    });
    run.exited.then(() => failed(new Error(`The gateway exited: ${run.stderr}`)));
  });
  run.http = run.url.replace("ws:", "http:").replace("/rpc", "");
  run.port = Number(new URL(run.url).port);
  run.connect = (more) => connectTo(run.url, more);
  run.stop = async () => {
    run.signal("SIGTERM");
    const timer = setTimeout(() => run.signal("SIGKILL"), 15_000);
    await run.exited;
    clearTimeout(timer);
  };
  return run;
}

export async function connectTo(url, { token = TOKEN, client, role, headers, ...options } = {}) {
  const address = new URL(url);
  if (client) address.searchParams.set("client", client);
  if (role) address.searchParams.set("role", role);
  const socket = new WebSocket(address, {
    headers: { authorization: `Bearer ${token}`, ...headers },
    perMessageDeflate: false,
    ...options,
  });
  await once(socket, "open");
  const pending = new Map();
  const peer = { socket, events: [], unclaimed: [], lastId: 0 };
  peer.closed = new Promise((done) => socket.on("close", (code, reason) => done({ code, reason: String(reason) })));
  socket.on("error", () => {});
  socket.on("close", () => {
    for (const call of pending.values()) call.reject(new Error("socket closed"));
  });
  socket.on("message", (data) => {
    const message = JSON.parse(data);
    const call = pending.get(message.id);
    pending.delete(message.id);
    if (message.method === "event") peer.events.push(message.params);
    else if (!call) peer.unclaimed.push(message);
    else if (message.error)
      call.reject(Object.assign(new Error(message.error.message), { code: message.error.code }, message.error.data));
    else call.resolve(message.result);
  });
  peer.call = (method, params = {}) =>
    new Promise((resolve, reject) => {
      pending.set(++peer.lastId, { resolve, reject });
      socket.send(JSON.stringify({ jsonrpc: "2.0", id: peer.lastId, method, params }));
    });
  peer.cancel = (id = peer.lastId) => socket.send(JSON.stringify({ jsonrpc: "2.0", method: "$/cancelRequest", params: { id } }));
  peer.close = () => socket.terminate();
  return peer;
}

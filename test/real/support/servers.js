// What every application's starter needs: a free loopback port, a fresh data folder, and a process that is stopped again.
import { execFile, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

const START_MS = 90_000;

/** A data folder and an address for one run. */
export async function reserve(name) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return { home: mkdtempSync(join(tmpdir(), `tabwire-${name}-`)), port, url: `http://127.0.0.1:${port}` };
}

export function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

/** A function that calls a REST API. It gives parsed JSON or else text, and throws on an error status. */
export const restClient =
  (base, headers) =>
  async (path, body, method = body ? "POST" : "GET") => {
    const response = await fetch(base + path, {
      method,
      headers: { accept: "application/json", "content-type": "application/json", ...headers },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} gave ${response.status}: ${text}`);
    return text && response.headers.get("content-type")?.includes("json") ? JSON.parse(text) : text;
  };

/** Runs a server until `ready` resolves, and gives the function that stops it and, unless `keep`, removes its `home`. */
export async function serve(command, args, { home, ready, env, user, keep = false }) {
  const child = spawn(command, args, {
    cwd: home,
    env: { PATH: dirname(command) + delimiter + process.env.PATH, HOME: home, LANG: "C.UTF-8", ...env },
    stdio: ["ignore", "pipe", "pipe"],
    ...user,
  });
  let log = "";
  let running = true;
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (log += text));
  const exited = once(child, "exit")
    .catch((error) => (log += error.message))
    .then(() => (running = false));

  async function stop() {
    child.kill("SIGTERM");
    const timer = setTimeout(() => child.kill("SIGKILL"), 15_000);
    await exited;
    clearTimeout(timer);
    if (!keep) rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  }

  for (const deadline = Date.now() + START_MS; running && Date.now() < deadline; await sleep(100)) {
    const [{ status }] = await Promise.allSettled([ready()]);
    if (status === "fulfilled") return stop;
  }
  await stop();
  throw new Error(`${command} did not start:\n${log}`);
}

/** Runs a command to its end, and gives what it printed. */
export async function output(command, args, env) {
  const options = { env: { PATH: process.env.PATH, LANG: "C.UTF-8", ...env }, timeout: START_MS, maxBuffer: 64 << 20 };
  const { stdout } = await promisify(execFile)(command, args, options).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

/** The cookies that a response leaves, in the form that a `storageState` takes. */
export function cookiesOf(response, url) {
  const latest = new Map(response.headers.getSetCookie().map((cookie) => /^([^=]+)=([^;]*)/.exec(cookie).slice(1)));
  return [...latest].filter(([, value]) => value).map(([name, value]) => ({ name, value, url }));
}

export const cookieHeader = (cookies) => cookies.map(({ name, value }) => `${name}=${value}`).join("; ");

const filesIn = (path) =>
  statSync(path).isDirectory()
    ? readdirSync(path)
        .sort()
        .flatMap((name) => filesIn(join(path, name)))
    : [path];

/**
 * A data folder that `fill` makes once, for each instance to copy. It is kept with the installed program, under a hash of
 * the files and folders in `sources`, so that a change to any of them makes a new one.
 */
export async function template({ prefix }, sources, fill) {
  const hash = createHash("sha256");
  for (const file of sources.flatMap(filesIn)) hash.update(readFileSync(file));
  const folder = join(prefix, `template-${hash.digest("hex").slice(0, 12)}`);
  if (existsSync(folder)) return folder;
  const draft = mkdtempSync(join(prefix, "draft-"));
  try {
    await fill(draft);
    renameSync(draft, folder);
  } catch (error) {
    // Another test file may have made the same one meanwhile.
    if (!existsSync(folder)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return folder;
}

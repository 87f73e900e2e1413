// What can be checked of deploy/ with no container engine and no running systemd.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, mkdirSync, readFileSync } from "node:fs";
import { userInfo } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { certificate } from "../support/certificate.js";
import { driver } from "../support/fixture.js";
import { cleanEnv, connectTo, ROOT, TOKEN } from "../support/gateway.js";
import { scratchFolder } from "../support/scratch.js";

const env = Object.fromEntries(
  Object.entries(cleanEnv()).filter(([name]) => !/^npm_(package|lifecycle|config_local)/.test(name)),
);
const run = (command, args, options) => promisify(execFile)(command, args, { cwd: ROOT, env, ...options });

test("systemd finds no fault in the unit", async () => {
  expect(await run("systemd-analyze", ["verify", "deploy/tabwire.service"])).toEqual({ stdout: "", stderr: "" });
});

test("the Compose file is valid, and gives HAProxy a configuration that it takes, with the gateways' addresses", async () => {
  const folder = scratchFolder();
  const CERT = certificate(folder).path;
  const config = await run("docker-compose", ["-f", "deploy/compose.yaml", "config", "--format", "json"], {
    env: { ...env, CONFIG: folder, CERT },
  });
  const { haproxy, gateway1, gateway2 } = JSON.parse(config.stdout).services;
  expect([haproxy.environment.GATEWAY_1, haproxy.environment.GATEWAY_2]).toEqual(
    [gateway1, gateway2].map(({ networks }) => `${networks.default.ipv4_address}:9777`),
  );
  const checked = await run("haproxy", ["-c", "-f", join(haproxy.volumes[0].source, "haproxy.cfg")], {
    env: { PATH: `${process.env.PATH}:/usr/sbin`, ...haproxy.environment, CERT },
  });
  expect(checked.stderr).toBe("");
});

/** Runs the Dockerfile's steps with its paths under `root`. Returns what it says of the image. */
async function build(root, user) {
  const moved = (text) => text.replace(/(?<=^|[ =])\/(src|opt|usr\/local|var\/lib)\b/g, `${root}$&`);
  const image = { variables: {} };
  let cwd = root;
  const steps = {
    WORKDIR(path) {
      mkdirSync(path, { recursive: true });
      cwd = path;
    },
    async COPY(args) {
      const [to, from] = args.split(" ").reverse();
      mkdirSync(to, { recursive: true });
      if (from !== ".") return run("sh", ["-c", `cp ${from} ${to}`]);
      const { stdout } = await run("git", ["ls-files", "-coz", "--exclude-standard"]);
      for (const file of stdout.split("\0").filter(Boolean)) cpSync(join(ROOT, file), join(to, file));
    },
    // The machine's packages are left as they are: apt only says whether it could install these.
    RUN: (line) =>
      run("sh", ["-c", /apt-get install [^&]*/.exec(line)?.[0].concat(" --simulate") ?? line.replace("-o node", `-o ${user}`)], {
        cwd,
      }),
    ENV: (pairs) => Object.assign(image.variables, Object.fromEntries(pairs.split(" ").map((pair) => pair.split("=")))),
  };
  for (const [, instruction, args] of readFileSync(`${ROOT}deploy/Dockerfile`, "utf8").matchAll(/^([A-Z]+) (.*)/gm))
    image[instruction] = steps[instruction] ? await steps[instruction](moved(args)) : args;
  return image;
}

test("the image's steps make a gateway that runs as a user with the sandbox on, and that drains when it is stopped", async () => {
  const root = scratchFolder();
  chmodSync(root, 0o755);
  const { uid, gid } = userInfo().uid === 0 ? { uid: 65534, gid: 65534 } : userInfo();
  const image = await build(root, uid);
  expect(image.USER).toBe("node");
  const PATH = `${root}/usr/local/bin:${dirname(process.execPath)}:/usr/bin:/bin`;
  const local = { TABWIRE_HOST: "127.0.0.1", TABWIRE_PORT: "0", TABWIRE_TOKEN: TOKEN, TABWIRE_LOG_LEVEL: "warn" };
  const gateway = spawn("setpriv", ["--no-new-privs", ...JSON.parse(image.CMD)], {
    uid,
    gid,
    cwd: "/",
    env: { PATH, HOME: image.variables.TABWIRE_HOME, ...image.variables, ...local },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(gateway, "exit");
  onTestFinished(() => gateway.kill() && exited);
  const peer = await connectTo(/listening (\S+)/.exec(await Promise.race([once(gateway.stdout, "data"), exited]))[1]);
  const page = driver(peer, await peer.call("session.open", { profile: "kept" }));
  expect(await page.eval("1 + 1")).toBe(2);

  const [browser] = (await peer.call("gateway.status")).upstreams;
  const renderers = (await run("pgrep", ["-g", browser.pid, "-f", "type=renderer"])).stdout.trim().split("\n");
  for (const pid of renderers) {
    const status = readFileSync(`/proc/${pid}/status`, "utf8");
    // It has a filter on its system calls, and a PID namespace of its own.
    expect(status).toMatch(/^Seccomp:\s+2/m);
    expect(status).toMatch(/^NSpid:\s+\d+\s+\d+/m);
  }

  gateway.kill(image.STOPSIGNAL);
  await expect.poll(() => peer.call("gateway.status"), { timeout: 15_000 }).toMatchObject({ draining: true });
  await peer.call("session.close", { session: page.session });
  expect(await exited).toEqual([0, null]);
});

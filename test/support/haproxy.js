// Gateways behind real HAProxy, with deploy/haproxy.cfg.
import { spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { connect as connectSocket } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { certificate } from "./certificate.js";
import { connectTo, ROOT } from "./gateway.js";
import { scratchFolder, scratchGateway } from "./scratch.js";

export const patiently = (read) => expect.poll(read, { timeout: 180_000, interval: 50 });

/** Each process has a loopback address of its own, so that its port is still free when it is replaced. */
export async function fleet(flags = [], size = 2) {
  const folder = scratchFolder();
  const network = `127.${randomInt(1, 255)}.${randomInt(1, 255)}`;
  const { path, ca } = certificate(folder, [`${network}.101`, `${network}.102`]);
  const gateways = [];
  const addressOf = (index) => `${network}.${index + 1}`;

  async function start(index) {
    const own = ["--host", addressOf(index), "--port", "9777", "--profiles-dir", join(folder, "profiles")];
    gateways[index] = await scratchGateway([...own, ...flags], { env: { TMPDIR: folder } });
  }

  async function asAdmin(index, method, params, token) {
    const peer = await gateways[index].connect({ token });
    return peer.call(method, params).finally(peer.close);
  }

  /** With `peers`, as the first or second of two. */
  async function startHaproxy({ number = 1, peers = false } = {}) {
    const host = `${network}.${100 + number}`;
    const [config, master] = [join(folder, `haproxy${number}.cfg`), join(folder, `master${number}`)];
    // For clients in this process, which cannot be given the certificate.
    const withPlainPort = `frontend tabwire\n  bind ${host}:8080\n`;
    writeFileSync(config, readFileSync(`${ROOT}deploy/haproxy.cfg`, "utf8").replace("frontend tabwire\n", withPlainPort));
    const env = {
      PATH: `${process.env.PATH}:/usr/sbin`,
      LISTEN: `${host}:8443`,
      CERT: path,
      GATEWAY_1: `${addressOf(0)}:9777`,
      GATEWAY_2: `${addressOf(1)}:9777`,
      ...(peers && { PEER_NAME: `haproxy${number}`, PEER_1: `${network}.101:9778`, PEER_2: `${network}.102:9778` }),
    };
    const child = spawn("haproxy", ["-W", "-S", master, "-f", config], { env, stdio: ["ignore", "ignore", "pipe"] });
    const exited = once(child, "exit");
    const stop = () => child.kill() && exited;
    onTestFinished(stop);
    const ask = (command) => text(connectSocket(master).end(`${command}\n`)).catch(() => "");
    const worker = async () => /^Pid: (\d+)/m.exec(await ask("@1 show info"))?.[1];
    await Promise.race([patiently(worker).toBeDefined(), text(child.stderr).then((said) => expect.unreachable(said))]);
    const dial = (session, more) => connectTo(`wss://${host}:8443/rpc?session=${encodeURIComponent(session)}`, { ca, ...more });
    return {
      url: `ws://${host}:8080/rpc`,
      http: `http://${host}:8080`,
      env: { TABWIRE_URL: `wss://${host}:8443`, NODE_EXTRA_CA_CERTS: path },
      dial,
      stop,
      async enter(name, { token, ...params } = {}) {
        const peer = await dial(name, { token });
        return { peer, ...(await peer.call("session.open", { name, ...params })) };
      },
      /** The gateways in its stick table, entry by entry. */
      table: async () =>
        [...(await ask("@1 show table balancers/by_owner")).matchAll(/key=(\w+).* server_key=(\w+)/g)]
          .map(([, key, server]) => `${key} ${server}`)
          .sort(),
      isUp: async (index) =>
        new RegExp(`^\\d+ gateways \\d+ gateway${index + 1} \\S+ 2 `, "m").test(await ask("@1 show servers state")),
      /** As three checks that time out would, but at once. */
      markDown: (index) => ask(`@1 set server gateways/gateway${index + 1} health down`),
      add: (index) => appendFileSync(config, `  server gateway${index + 1} ${addressOf(index)}:9777\n`),
      async reload() {
        // It hands its tables over only once it has stopped waiting for others', which these two flags say.
        await patiently(async () =>
          /id=balancers .*flags=0x(\w+)/.exec(await ask("@1 show peers"))?.[1].match(/[37bf]$/),
        ).toBeTruthy();
        const before = await worker();
        child.kill("SIGUSR2");
        await patiently(async () => ((await worker()) ?? before) !== before).toBe(true);
      },
    };
  }

  await Promise.all(Array.from({ length: size }, (_, index) => start(index)));
  return {
    addressOf,
    gateways,
    start,
    startHaproxy,
    drain: (index) => asAdmin(index, "gateway.drain"),
    sessionsOn: async (index, token) => (await asAdmin(index, "session.list", {}, token)).sessions.map(({ session }) => session),
  };
}

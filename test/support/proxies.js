import { once } from "node:events";
import { connect, createServer } from "node:net";
import { WebSocket, WebSocketServer } from "ws";

/** Stands between the gateway and a real browser, to make the faults that a browser will not. */
export async function startCdpProxy(browserUrl) {
  // `admit` plays a hosted service: it may take its time, or refuse with [status, headers].
  const verifyClient = async ({ req }, done) => {
    const refusal = await proxy.admit?.(req);
    done(!refusal, refusal?.[0], "Refused", refusal?.[1]);
  };
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0, verifyClient });
  await once(server, "listening");
  const proxy = { url: `ws://127.0.0.1:${server.address().port}`, commands: [], connections: 0, intercept: undefined };
  const links = new Set();
  server.on("connection", (near) => {
    const far = new WebSocket(browserUrl, { perMessageDeflate: false });
    const link = { near, far, silent: false };
    const opened = once(far, "open").catch(() => {});
    links.add(link);
    proxy.connections++;
    near.on("message", async (data) => {
      const command = JSON.parse(data);
      proxy.commands.push(command);
      const error = proxy.intercept?.(command, link);
      if (error) return near.send(JSON.stringify({ id: command.id, sessionId: command.sessionId, error }));
      await opened;
      if (!link.silent) far.send(String(data));
    });
    far.on("message", (data) => {
      if (link.silent || proxy.withhold?.(JSON.parse(data), link)) return;
      if (proxy.latencyMs) setTimeout(() => near.send(String(data)), proxy.latencyMs);
      else near.send(String(data));
    });
    for (const socket of [near, far]) {
      socket
        .on("error", () => {})
        .on("close", () => {
          near.terminate();
          far.terminate();
          links.delete(link);
        });
    }
  });
  proxy.cut = () => {
    for (const { near } of links) near.terminate();
  };
  proxy.goSilent = () => {
    for (const link of links) link.silent = true;
  };
  proxy.sendToBrowser = (command) => {
    for (const { far } of links) far.send(JSON.stringify({ id: 2_000_000_000, ...command }));
  };
  proxy.close = () => {
    proxy.cut();
    server.close();
  };
  return proxy;
}

/** Stands between a client and the gateway. */
export async function startTcpProxy(port) {
  const pairs = new Set();
  let isStalled = false;
  const server = createServer({ noDelay: true }, (near) => {
    if (isStalled) return near.destroy();
    const pair = [near, connect({ port, host: "127.0.0.1", noDelay: true })];
    pairs.add(pair);
    near.pipe(pair[1]).pipe(near);
    for (const socket of pair) socket.on("error", () => {}).on("close", () => cutPair(pair));
  });
  const cutPair = (pair) => {
    pairs.delete(pair);
    for (const socket of pair) socket.destroy();
  };
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 2048 }), "listening");
  const cut = (share = 1) => [...pairs].filter(() => Math.random() < share).map(cutPair).length;
  return {
    url: `ws://127.0.0.1:${server.address().port}/rpc`,
    cut,
    loseReplies() {
      for (const [, far] of pairs) far.unpipe();
    },
    /** Holds what is sent, as a network that is down does. Returns the function that lets it arrive. */
    stall() {
      const held = [...pairs];
      isStalled = true;
      for (const socket of held.flat()) socket.unpipe();
      return () => {
        isStalled = false;
        for (const [near, far] of held) near.pipe(far).pipe(near);
      };
    },
    goSilent() {
      for (const socket of [...pairs].flat()) socket.unpipe();
    },
    close() {
      cut();
      server.close();
    },
  };
}

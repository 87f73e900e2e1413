import { WebSocketServer } from "ws";
import { eventually } from "./fixture.js";

/** A path on the site that notes each request to it, as "METHOD ?query body". */
export function inbox(site, respond = (response) => response.end("<title>Done</title>Saved")) {
  const got = [];
  const path = site.add(async (request, response) => {
    const chunks = [];
    for await (const chunk of request) chunks.push(chunk);
    got.push([request.method, /\?.*/.exec(request.url)?.[0], Buffer.concat(chunks).toString()].filter(Boolean).join(" "));
    response.setHeader("content-type", "text/html");
    respond(response, request);
  });
  return { got, path, url: site.origin + path };
}

/** A WebSocket server that counts the connections made to its port, and greets each socket. */
export async function socketServer(onTestFinished) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await new Promise((done) => server.on("listening", done));
  const facts = { connections: 0, origin: `ws://127.0.0.1:${server.address().port}` };
  server._server.on("connection", () => facts.connections++);
  server.on("connection", (socket) => socket.send("hello"));
  onTestFinished(() => {
    for (const socket of server.clients) socket.terminate();
    server.close();
  });
  return facts;
}

export const pending = async (peer, session) => (await peer.call("approval.list", { session })).approvals;

/** Waits until that many writes are held, and returns them. */
export async function held(peer, session, count = 1) {
  await eventually(() => pending(peer, session)).toHaveLength(count);
  return pending(peer, session);
}

/** A script that posts, and tells the page's `seen` the status or "failed". */
export const post = (url, body = "") =>
  `fetch('${url}', { method: 'POST', body: '${body}' }).then((r) => saw(r.status), () => saw('failed'))`;

/** A program that answers each of a session's held writes as it comes. Returns those that it has been asked about. */
export async function answerAll(admin, session, allow = true) {
  const asked = [];
  admin.socket.on("message", (message) => {
    const { type, data, session: name } = JSON.parse(message).params ?? {};
    if (type !== "approval" || name !== session || data.state !== "pending") return;
    asked.push(data);
    // Its page may give it up first.
    admin.call("approval.answer", { approval: data.approval, allow }).catch(() => {});
  });
  await admin.call("events.subscribe", { session, types: ["approval"] });
  return asked;
}

// The least that a gateway can be: a process that turns each message into one click, with no checks at all.
import { WebSocketServer } from "ws";
import { burst } from "../input.mjs";
import { rawCdp } from "./raw-cdp.mjs";

const page = await rawCdp(process.argv[2]);
const server = new WebSocketServer({ host: "127.0.0.1", port: 0 }, () => process.send(`ws://127.0.0.1:${server.address().port}`));
server.on("connection", (socket) =>
  socket.on("message", async (data) => {
    const { id, method } = JSON.parse(data);
    // A checked click cannot do without one question to the page before it.
    if (method === "askAndClick") await page.send("Runtime.evaluate", { expression: "0" });
    await burst(page);
    socket.send(JSON.stringify({ id, result: {} }));
  }),
);
process.on("disconnect", () => process.exit());

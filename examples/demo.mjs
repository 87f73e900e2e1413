// npm run demo: embeds a gateway, drives a local page, and prints each call with its time.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { serve } from "tabwire";
import { connect } from "tabwire/client";

const html = readFileSync(new URL("shop.html", import.meta.url));
const shop = createServer((_, response) => response.writeHead(200, { "content-type": "text/html" }).end(html));
await once(shop.listen(0, "127.0.0.1"), "listening");

const gateway = await serve({ port: 0, logLevel: "warn" });
const client = await connect(gateway);

async function call(method, params = {}) {
  const started = performance.now();
  const result = await client.call(method, params);
  const { tab: _tab, ...shown } = params;
  console.log(`${(performance.now() - started).toFixed(1).padStart(7)} ms  ${method} ${JSON.stringify(shown)}`);
  const text = result.text ?? result.changes;
  if (text) console.log(text.replace(/^/gm, "              "));
  return result;
}

try {
  const { tab } = await call("session.open");
  await call("page.navigate", { tab, url: `127.0.0.1:${shop.address().port}` });
  const { text } = await call("page.snapshot", { tab });
  const ref = (name) => Number(new RegExp(`\\[(\\d+)\\] \\w+ "${name}"`).exec(text)[1]);
  await call("input.fill", { tab, ref: ref("City"), value: "Oslo" });
  await call("input.select", { tab, ref: ref("Tea"), options: ["Sencha"] });
  await call("input.check", { tab, ref: ref("Gift wrap"), checked: true });
  await call("input.click", { tab, ref: ref("Order") });
  await call("page.snapshot", { tab, diff: true });
} finally {
  client.close();
  await gateway.close();
  shop.close();
}

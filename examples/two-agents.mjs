// Two agents on one tab: one fills in the form under a lease, and the other waits its turn, checks it and sends it.
//   node examples/two-agents.mjs URL_OF_shop.html
import { connect } from "tabwire/client";

const [writer, checker] = await Promise.all(["writer", "checker"].map((client) => connect({ client })));
const [writing, checking] = await Promise.all([writer, checker].map((client) => client.session({ name: "shared-order" })));
const events = await checking.events({ types: ["action"] });

async function write({ tab }) {
  await tab.navigate({ url: process.argv[2] });
  await tab.fill({ selector: "[name=city]", value: "Oslo" });
  await tab.check({ selector: "[name=gift]", checked: true });
  await tab.release();
}

async function check({ tab }) {
  await tab.lease({ waitMs: 20_000 });
  const { value } = await tab.get({ selector: "[name=city]", what: "value" });
  if (value !== "Oslo") throw new Error(`The city is ${value}.`);
  return (await tab.click({ selector: "button", settle: true })).changes;
}

await writing.tab.lease();
const [, changes] = await Promise.all([write(writing), check(checking)]);
for await (const { by, data } of events) {
  console.log(`${by}: ${data.method}`);
  if (by === "checker") break;
}
console.log(changes);

await checking.close();
writer.close();
checker.close();

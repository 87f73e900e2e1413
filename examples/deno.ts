// deno run --allow-net --allow-env --allow-read --allow-sys=homedir examples/deno.ts URL_OF_shop.html
import { connect, TabwireError } from "tabwire/client";

const client = await connect();
const session = await client.session();
const { tab } = session;

await tab.navigate({ url: Deno.args[0] });
await tab.fill({ selector: "[name=city]", value: "Bergen" });
try {
  await tab.select({ selector: "select", options: ["Sensha"], waitMs: 0 });
} catch (error) {
  if (!(error instanceof TabwireError) || error.kind !== "OPTION_NOT_FOUND") throw error;
  // The error lists the nearest options first.
  const [nearest] = (error.data.diagnostics as { available: { label: string }[] }).available;
  await tab.select({ selector: "select", options: [nearest.label] });
}
console.log((await tab.click({ selector: "button", settle: true })).changes);

await session.close();
client.close();

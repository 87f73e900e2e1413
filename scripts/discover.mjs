import { serve } from "tabwire";
import { connect } from "tabwire/client";

/** The built gateway's OpenRPC document. */
export async function discover() {
  const gateway = await serve({ port: 0, logLevel: "silent" });
  const client = await connect(gateway);
  const document = await client.call("rpc.discover");
  client.close();
  await gateway.close();
  return document;
}

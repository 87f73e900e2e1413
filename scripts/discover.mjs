import { serve } from "tabwire";
import { connect } from "tabwire/client";

/** The built gateway's OpenRPC document, with each param under its own name: `for`, and not `for_`. */
export async function discover() {
  const gateway = await serve({ port: 0, logLevel: "silent" });
  const client = await connect(gateway);
  const document = await client.call("rpc.discover");
  client.close();
  await gateway.close();
  for (const param of document.methods.flatMap(({ params }) => params)) param.name = param.name.replace(/_$/, "");
  return document;
}

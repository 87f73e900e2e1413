import { sendRaw } from "../browser/tab/evaluate.js";
import type { gatewayMethods } from "../rpc/methods/gateway.js";
import { openRpcDocument } from "../rpc/openrpc.js";
import type { Handlers } from "./types.js";

let document: ReturnType<typeof openRpcDocument> | undefined;

export const gatewayHandlers: Handlers<typeof gatewayMethods> = {
  "events.subscribe": (params, { services }) => services.subscribe(params),

  "events.unsubscribe"({ session }, { services }) {
    services.unsubscribe(session);
    return {};
  },

  "gateway.status": (_, { services }) => services.status(),
  "gateway.drain": ({ deadlineMs }, { services }) => services.drain(deadlineMs),
  "cdp.send": ({ method, params }, { tab, call }) => sendRaw(tab, call, method, params),

  "rpc.discover"() {
    document ??= openRpcDocument();
    return document;
  },
};

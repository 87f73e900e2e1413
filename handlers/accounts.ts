import { readRequest } from "../browser/network/bodies.js";
import { exportHar } from "../browser/network/har.js";
import type { accountMethods } from "../rpc/methods/accounts.js";
import type { Handlers } from "./types.js";

export const accountHandlers: Handlers<typeof accountMethods> = {
  "profile.list": async (_, { services }) => ({ profiles: await services.profiles.list() }),

  async "profile.delete"({ profile }, { call, services }) {
    await services.profiles.delete(call, profile);
    return {};
  },

  "secret.list": (_, { services }) => ({ secrets: services.secrets.list() }),

  async "network.route"(params, { services }) {
    const { environment } = (await services.unleased(params.session)).context;
    const route = environment.routes.add(params);
    await environment.update();
    return { route };
  },

  async "network.unroute"({ session, route }, { services }) {
    const { environment } = (await services.unleased(session)).context;
    environment.routes.remove(route);
    await environment.update();
    return {};
  },

  "page.request": ({ request }, { tab }) => readRequest(tab.network, request, tab.settings.secrets.redact),
  "session.har": async ({ session, bodies = false }, { call, services }) => ({
    log: await exportHar((await services.session(session)).context, call, bodies),
  }),
};

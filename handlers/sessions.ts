import { checkedEnvironment } from "../browser/environment.js";
import { storageStateFrom } from "../browser/storage/given.js";
import { loadStorage, saveStorage } from "../browser/storage/state.js";
import { navigate } from "../browser/tab/navigation.js";
import { waitForPopup } from "../browser/tab/wait.js";
import { type Call, withDeadline } from "../rpc/call.js";
import { isKind } from "../rpc/errors.js";
import type { sessionMethods } from "../rpc/methods/sessions.js";
import type { Handlers } from "./types.js";

const CLEAN_UP_MS = 5000;

export const sessionHandlers: Handlers<typeof sessionMethods> = {
  "session.open": (params, { call, services, intercepts = false }) => services.openSession(call, params, intercepts),

  "session.list": (_, { services }) => ({
    sessions: services.sessions().map(({ name, context, clients, writes: { rule } }) => ({
      session: name,
      tabs: [...context.tabs].map((tab) => tab.id),
      clients,
      writes: rule.writes === "allow" ? undefined : rule.writes,
    })),
  }),

  async "session.close"(params, { call, services }) {
    const warnings = await services.closeSession(call, params);
    return { warnings: warnings.length > 0 ? warnings : undefined };
  },

  "session.storageState": async ({ session, indexedDB }, { call, services }) =>
    saveStorage((await services.session(session)).context, call, indexedDB),

  async "session.configure"(params, { call, services }) {
    const changes = checkedEnvironment(params);
    const setsRule = (params.writes ?? params.allowWrites) !== undefined;
    const setsMore = Object.keys(changes).length > 0 || !!(params.viewport ?? params.storageState);
    // A lease must not keep anyone from stopping its holder's writes.
    const { context } = await (setsRule && !setsMore ? services.session(params.session) : services.unleased(params.session));
    if (setsRule) await services.changeWrites(params.session, params);
    if (setsRule && !setsMore) return {};
    const warnings = params.storageState ? await loadStorage(context, call, storageStateFrom(params.storageState)) : [];
    await context.configure(changes, params.viewport);
    return { warnings: warnings.length > 0 ? warnings : undefined };
  },

  "clipboard.read": async ({ session }, { services }) => ({ text: (await services.session(session)).context.clipboard.text }),

  async "clipboard.write"({ session, text }, { services }) {
    (await services.session(session)).context.clipboard.write(text.toWellFormed());
    return {};
  },

  async "tab.open"({ session, url }, { call, services }) {
    if (url !== undefined) (await services.session(session)).context.settings.policy.resolve(url);
    const tab = await services.openTab(call, session);
    try {
      // Under a call of its own, since a dialog aborts the load but not the opening.
      const load = (loading: Call, to: string): Promise<unknown> =>
        tab.perform(loading, { role: "agent" }, () => navigate(tab, loading, to, "domcontentloaded"));
      if (url !== undefined)
        await services.inTurn(call, tab, () => withDeadline(undefined, (loading) => load(loading, url), call));
    } catch (error) {
      if (isKind(error, "DIALOG_OPEN", "APPROVAL_PENDING")) return { tab: tab.id };
      // The caller never learns this tab's id, so it must not be left open.
      await withDeadline(CLEAN_UP_MS, (cleanUp) => tab.close(cleanUp));
      throw error;
    }
    return { tab: tab.id };
  },

  async "tab.list"({ session: name }, { services }) {
    const session = await services.session(name);
    const titles = await session.context.titles();
    return {
      tabs: [...session.context.tabs].map((tab) => ({
        tab: tab.id,
        url: tab.url,
        title: titles.get(tab.targetId) ?? "",
        opener: tab.opener,
        leasedBy: session.leaseOf(tab)?.holder,
        dialog: tab.dialog && { ...tab.dialog, defaultText: tab.dialogs.defaultPrompt?.slice(0, 10_000) || undefined },
        crashed: tab.state.crashed || undefined,
        discarded: !!tab.discard.entry || undefined,
        challenge: tab.challenges.of(tab.frames.main),
        help: session.helpWantedIn(tab),
      })),
    };
  },

  async "tab.close"(_, { tab, call }) {
    await tab.close(call);
    return {};
  },

  async "tab.wait"(params, { tab, call }) {
    if (params.for === "popup") return { tab: (await waitForPopup(tab, call)).id };
    call.progress.waitingFor = "the tab to close";
    await tab.changed.until(call, () => tab.closed);
    return { tab: tab.id };
  },

  async "tab.lease"(terms, { call, tab, client, lease, services }) {
    const taken = await lease.take(call, client, terms);
    if (terms.person && !tab.closed) services.sessionOf(tab).extendToOpener(tab);
    return taken;
  },

  "tab.help": ({ message }, { call, tab, client, services }) => services.sessionOf(tab).askForHelp(call, tab, client, message),

  "tab.release"({ done = false }, { lease }) {
    lease.release(done);
    return {};
  },
};

// The commands that reach past a page. Each one here is carried out for the driver's session alone, on whichever CDP session it
// came. Any other is refused.
import * as v from "valibot";
import type { CdpSession } from "../../browser/cdp/connection.js";
import { ignore } from "../../browser/cdp/errors.js";
import type { Tab } from "../../browser/tab/tab.js";
import { TabwireError } from "../../rpc/errors.js";
import type { Session } from "../sharing/session.js";
import type { Channel, Channels, TargetFilter } from "./channels.js";
import type { DriverDownloads } from "./downloads.js";
import { isObject, noTarget, type Params, refusal } from "./message.js";
import { DEFAULT_FILTER, type VisibleTargets } from "./targets.js";
import type { Turns } from "./turns.js";

/** One driver's view of the browser. */
export interface View {
  session: Session;
  /** A CDP session on the browser that is this driver's alone. */
  browser: CdpSession;
  channels: Channels;
  targets: VisibleTargets;
  turns: Turns;
  downloads: DriverDownloads;
  /** The windows that it has been told of, each by the tab that it asked about. */
  windows: Map<unknown, Tab>;
  setsPermissions: boolean;
}

interface Asked {
  channel: Channel;
  method: string;
  params: Params;
}

interface BrowserCommand {
  /** It goes in the audit log. */
  changes?: true;
  run(view: View, asked: Asked): unknown;
}

const FILTER = v.array(v.object({ type: v.optional(v.string()), exclude: v.optional(v.boolean()) }));

function filterIn({ method, params: { filter = DEFAULT_FILTER } }: Asked): TargetFilter {
  if (!v.is(FILTER, filter)) throw new TabwireError("INVALID_PARAMS", `${method}: "filter" is a list of {type, exclude}.`);
  return filter;
}

function requireFlat({ method, params }: Asked): void {
  if (params.flatten !== true) throw refusal(method, "it needs flatten: true.");
}

/** The session's context is the default one to a driver, so it is put in where a command names none. */
function inContext({ session: { context }, targets }: View, params: Params): Params {
  const { browserContextId: asked } = params;
  const isOwn = !asked || asked === context.id || asked === targets.alias.id;
  if (!isOwn) throw new TabwireError("NOT_FOUND", "Failed to find browser context with given id");
  return { ...params, browserContextId: context.id };
}

function tabIn({ targets }: View, { channel, params }: Asked): Tab {
  const tab = targets.tabOf(targets.named(params.targetId ?? channel.targetId));
  if (!tab) throw noTarget();
  return tab;
}

function changeContext(view: View, { method, params }: Asked): Promise<unknown> {
  const own = inContext(view, params);
  view.turns.requireFree(undefined);
  return view.browser.sendRaw(method, own);
}

/** Leave to read the browser's clipboard would show what other sessions copied. A page reads its session's without it. */
function changePermissions(view: View, asked: Asked): Promise<unknown> {
  const { permissions, permission } = asked.params;
  const params = { ...asked.params };
  if (Array.isArray(permissions))
    params.permissions = permissions.map((name) => (name === "clipboardReadWrite" ? "clipboardSanitizedWrite" : name));
  if (isObject(permission) && /^clipboard-/.test(String(permission.name))) params.permission = { name: "clipboard-write" };
  view.setsPermissions = true;
  return changeContext(view, { ...asked, params });
}

function windowIn({ windows }: View, { params }: Asked): Tab {
  const tab = windows.get(params.windowId);
  if (!tab || tab.closed) throw new TabwireError("NOT_FOUND", "Browser window not found");
  return tab;
}

const changeWindow: BrowserCommand = {
  changes: true,
  run(view, asked) {
    view.turns.requireFree(windowIn(view, asked));
    return view.browser.sendRaw(asked.method, asked.params);
  },
};

const setDownloadBehavior: BrowserCommand = {
  run: (view, { channel, method, params }) => view.downloads.configure(channel, method, inContext(view, params)),
};

async function createTarget(view: View, { params }: Asked): Promise<{ targetId: string }> {
  const { session, turns, targets } = view;
  const { context } = session;
  const url = context.settings.policy.resolve(String(inContext(view, params).url || "about:blank"));
  targets.alias.expectPageIn(params.browserContextId);
  const tab = await turns.during((call) => context.newTab(call, turns.client));
  await targets.announced(tab);
  // As in the browser, the answer does not wait for the page.
  if (url !== "about:blank") turns.inTurn(tab, "action", () => tab.cdp.send("Page.navigate", { url })).catch(ignore);
  return { targetId: tab.targetId };
}

const COMMANDS: Record<string, BrowserCommand> = {
  "Browser.getVersion": { run: ({ browser }) => browser.send("Browser.getVersion") },
  "Target.getBrowserContexts": {
    run: ({ session, targets: { alias } }) => ({
      browserContextIds: alias.id ? [alias.id] : [],
      defaultBrowserContextId: session.context.id,
    }),
  },
  "Target.createBrowserContext": {
    run: ({ targets }, { method, params }) => ({ browserContextId: targets.alias.create(method, params) }),
  },
  "Target.disposeBrowserContext": {
    run({ targets }, { method, params }) {
      if (!targets.alias.id || params.browserContextId !== targets.alias.id)
        throw refusal(method, "this driver did not make that context.");
      targets.disposeAlias();
    },
  },
  "Target.getTargets": { run: async ({ targets }, asked) => ({ targetInfos: await targets.list(filterIn(asked)) }) },
  "Target.getTargetInfo": {
    run({ targets, browser }, { channel, params }) {
      const targetInfo = targets.named(params.targetId ?? channel.targetId);
      return targetInfo.type === "browser"
        ? { targetInfo }
        : browser.send("Target.getTargetInfo", { targetId: targetInfo.targetId });
    },
  },
  "Target.setDiscoverTargets": {
    run: ({ targets }, asked) => targets.discover(asked.channel, asked.params.discover ? filterIn(asked) : undefined),
  },
  "Target.setAutoAttach": {
    run({ targets }, asked) {
      const { channel, method, params } = asked;
      if (params.autoAttach) requireFlat(asked);
      // A page's own auto-attach brings only its frames and workers.
      if (channel.cdp) return channel.cdp.sendRaw(method, params);
      const terms = { filter: filterIn(asked), waits: params.waitForDebuggerOnStart === true };
      return targets.autoAttach(channel, params.autoAttach ? terms : undefined);
    },
  },
  "Target.attachToTarget": {
    async run({ targets }, asked) {
      const info = targets.named(asked.params.targetId);
      requireFlat(asked);
      return { sessionId: (await targets.attach(asked.channel, info)).id };
    },
  },
  "Target.attachToBrowserTarget": {
    run: async ({ targets, channels }, { channel }) => ({
      sessionId: (await targets.attach(channel, targets.named(channels.root.targetId))).id,
    }),
  },
  "Target.detachFromTarget": {
    run({ channels }, { channel, params: { sessionId, targetId } }) {
      const child = [...channel.children].find((each) => (sessionId ? each.id === sessionId : each.targetId === targetId));
      if (!child) throw new TabwireError("NOT_FOUND", "No session with given id");
      channels.close(child);
    },
  },
  "Target.createTarget": { changes: true, run: createTarget },
  "Target.closeTarget": {
    changes: true,
    async run(view, asked) {
      const { turns } = view;
      const tab = tabIn(view, asked);
      if (tab.targetId !== asked.params.targetId) throw refusal(asked.method, "only a page can be closed.");
      await turns.inTurn(tab, "action", () => turns.during((call) => tab.close(call)));
      return { success: true };
    },
  },
  "Target.activateTarget": {
    run: (view, asked) => view.browser.send("Target.activateTarget", { targetId: tabIn(view, asked).targetId }),
  },
  "Browser.getWindowForTarget": {
    async run(view, asked) {
      const tab = tabIn(view, asked);
      const found = await view.browser.send("Browser.getWindowForTarget", { targetId: tab.targetId });
      for (const [id, { closed }] of view.windows) if (closed) view.windows.delete(id);
      view.windows.set(found.windowId, tab);
      return found;
    },
  },
  "Browser.getWindowBounds": { run: (view, asked) => windowIn(view, asked) && view.browser.sendRaw(asked.method, asked.params) },
  "Browser.setWindowBounds": changeWindow,
  "Browser.setContentsSize": changeWindow,
  "Storage.getCookies": { run: (view, { method, params }) => view.browser.sendRaw(method, inContext(view, params)) },
  "Storage.setCookies": { changes: true, run: changeContext },
  "Storage.clearCookies": { changes: true, run: changeContext },
  "Browser.grantPermissions": { changes: true, run: changePermissions },
  "Browser.setPermission": { changes: true, run: changePermissions },
  "Browser.resetPermissions": { changes: true, run: changePermissions },
  "Browser.setDownloadBehavior": setDownloadBehavior,
  "Page.setDownloadBehavior": setDownloadBehavior,
  "Browser.cancelDownload": {
    changes: true,
    run(view, asked) {
      if (!view.downloads.isRunning(asked.params.guid))
        throw new TabwireError("NOT_FOUND", "No download item found for the given GUID");
      return changeContext(view, asked);
    },
  },
};

export const browserCommand = (method: string): BrowserCommand | undefined =>
  Object.hasOwn(COMMANDS, method) ? COMMANDS[method] : undefined;

/** For a command that is neither here nor one for a page. */
export const unknownCommand = (method: string): TabwireError =>
  refusal(method, "it is not known to stay within this session, when sent on this CDP session.");

import { hearFromFrames } from "../browser/frames/discover.js";
import { readResponse } from "../browser/network/bodies.js";
import { changesBetween, lastLook, look, remember } from "../browser/settle/changes.js";
import { arriving } from "../browser/settle/settle.js";
import { briefDiff } from "../browser/snapshot/brief.js";
import { fullDiff, withNewOptions } from "../browser/snapshot/diff.js";
import { find } from "../browser/snapshot/find.js";
import { withinBudget } from "../browser/snapshot/memory.js";
import { linesOf, render } from "../browser/snapshot/render.js";
import { printToPdf, screenshot } from "../browser/snapshot/screenshot.js";
import { readMarkdown, takeSnapshot } from "../browser/snapshot/snapshot.js";
import { readTable } from "../browser/snapshot/table.js";
import { withoutFocus } from "../browser/snapshot/tree.js";
import { authenticate } from "../browser/tab/authenticate.js";
import { evaluate } from "../browser/tab/evaluate.js";
import { goThroughHistory, navigate, reload } from "../browser/tab/navigation.js";
import { locate } from "../browser/tab/target.js";
import { waitFor } from "../browser/tab/wait.js";
import type { readingMethods } from "../rpc/methods/reading.js";
import type { Handlers } from "./types.js";

export const readingHandlers: Handlers<typeof readingMethods> = {
  "page.navigate": ({ url, waitUntil, settle }, actor) =>
    arriving(actor, settle, () => navigate(actor.tab, actor.call, url, waitUntil)),
  "page.back": ({ waitUntil, settle }, actor) =>
    arriving(actor, settle, () => goThroughHistory(actor.tab, actor.call, -1, waitUntil)),
  "page.forward": ({ waitUntil, settle }, actor) =>
    arriving(actor, settle, () => goThroughHistory(actor.tab, actor.call, 1, waitUntil)),
  "page.reload": ({ waitUntil, settle }, actor) => arriving(actor, settle, () => reload(actor.tab, actor.call, waitUntil)),
  "page.authenticate": (params, actor) => arriving(actor, params.settle, () => authenticate(actor.tab, actor.call, params)),

  async "page.snapshot"(params, { tab, call, client, shown }) {
    const { interactive = false, viewport = false, ref, minMatch, diff = false, unseen = false } = params;
    const page = await shown.page(`snapshot ${tab.id}`, params, async () => {
      const { nodes, document, stamp, ...facts } = await takeSnapshot(
        tab,
        call,
        { interactive, viewport, unseen },
        { ref, minMatch },
      );
      // Only snapshots of the same kind are compared, or the diff would be of the options and not of the page.
      const baseline = JSON.stringify([tab.id, client, interactive, viewport, unseen, ref]);
      const before = shown.advance(baseline, { nodes, document })?.nodes;
      if (!interactive && !viewport && !unseen && ref === undefined)
        remember(tab, call, shown, { nodes: withoutFocus(nodes), document, stamp, isKnown: true });
      const lines = diff
        ? withNewOptions((params.brief ? briefDiff : fullDiff)(before ?? [], nodes), before ?? [])
        : linesOf(nodes);
      return { ...facts, ...render(lines, params.inlineCompounds), noBaseline: (diff && !before) || undefined };
    });
    return withinBudget(page, params.maxChars);
  },

  "page.find": (params, { tab, call }) => find(tab, call, params),

  async "page.get"(params, { tab, call }) {
    const { world, target } = await locate(tab, call, params);
    const { value, match } = await world.call(call, "get", target, params.what, {
      maxDepth: params.maxDepth,
      maxNodes: params.maxNodes,
    });
    return { value, ...match };
  },

  async "page.read"(params, { tab, call, shown }) {
    const { text, offset: _, ...rest } = await shown.page(`read ${tab.id}`, params, () => readMarkdown(tab, call, params));
    return { markdown: text, ...rest };
  },

  "page.table": (params, { tab, call }) => readTable(tab, call, params),

  async "page.screenshot"(params, { tab, call }) {
    const picture = await screenshot(tab, call, params);
    const cut = params.fullPage ? await tab.frames.main.world.call(call, "innerScrollers", call.client) : [];
    return cut.length > 0 ? { ...picture, cut } : picture;
  },

  "page.pdf": (_, { tab, call }) => printToPdf(tab, call),

  async "page.frames"(_, { tab, call }) {
    await hearFromFrames(tab, call);
    return { frames: tab.frames.all().map(({ name, url, parent }) => ({ frame: name, url, parent: parent?.name })) };
  },

  async "page.evaluate"({ expression, args, frame: name }, { tab, call }) {
    const frame = tab.frames.named(name);
    if (frame.parent && !frame.pageContext) await hearFromFrames(tab, call);
    return { value: await evaluate(frame, call, expression, args) };
  },

  async "page.wait"(params, { tab, call, client, lease, shown }) {
    // An expression can change the page, so it may not go on running once another client has the tab.
    const found = await waitFor(tab, call, params, () => params.expression !== undefined && lease.require(client));
    if (!params.diff) return found;
    const [last, now] = [lastLook(tab, call, shown), await look(tab, call)];
    remember(tab, call, shown, now);
    return { ...found, changes: changesBetween(last, now, params.brief) };
  },

  "page.console": ({ filter, since }, { tab }) => ({ entries: tab.console.list(filter, since) }),
  "page.network": ({ filter, since }, { tab }) => ({ entries: tab.network.list(filter, since) }),
  "page.response": ({ request }, { tab, call }) => readResponse(tab.network, call, request, tab.settings.secrets.redact),
};

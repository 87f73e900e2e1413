// Finds the one element that a flow's target means, in whichever frame, or says why there is none.

import { unlessNavigated } from "../browser/cdp/errors.js";
import { discover, inEachFrame } from "../browser/frames/discover.js";
import type { Frame } from "../browser/frames/frame.js";
import { isShown, placedInTop } from "../browser/frames/geometry.js";
import type { Tab } from "../browser/tab/tab.js";
import { locate } from "../browser/tab/target.js";
import type { PageApi } from "../injected/wire.js";
import { fitsText, missingInOrder, WILDCARD } from "../lib/pattern.js";
import type { Call } from "../rpc/call.js";
import { quoted, TabwireError } from "../rpc/errors.js";
import type { FlowTarget } from "../rpc/flow.js";
import type { Target } from "../rpc/shapes.js";
import { showsSecrets, textsWithSecrets, withAnyForSecrets } from "./secrets.js";
import { targetText } from "./text.js";

const POLL_MS = 50;
/** A list that is being redrawn may show a row twice for a moment. */
const DOUBT_MS = 500;
const MAX_LISTED = 10;
/** Of the elements that fit but for a secret. With more, the rest count as fitting, and the replay stops. */
const MAX_SIFTED = 500;

type Nearest = ReturnType<PageApi["nearlyFitting"]>;
type Found = ReturnType<PageApi["fitting"]> & { frame: Frame };

export const describeFrame = async (frame: Frame, call: Call): Promise<{ title: string; record: string[] }> =>
  (await frame.parent?.world.call(call, "describeFrame", frame.name)) ?? { title: "", record: [] };

export const pathOf = ({ url }: Frame): string => url.replace(/^\w+:\/\/[^/]*/, "").slice(0, 1000);

async function framesFor(tab: Tab, call: Call, frames: Set<Frame>, { frame: wanted }: FlowTarget): Promise<Frame[]> {
  const fits = async (frame: Frame): Promise<boolean> => {
    if (!wanted) return true;
    const { title, record } = await describeFrame(frame, call);
    const path = tab.settings.secrets.redact(pathOf(frame));
    const isNamedSo = fitsText(wanted.path ?? path, path) && fitsText(wanted.title ?? title, title);
    return isNamedSo && missingInOrder(wanted.record ?? [], record).length === 0 && isShown(frame, call);
  };
  const ofSort = [...frames].filter((frame) => !!frame.parent === !!wanted);
  return (await inEachFrame(ofSort, async (frame) => ((await fits(frame)) ? [frame] : []))).flat();
}

export async function framesFitting(tab: Tab, call: Call, frames: Set<Frame>, target: FlowTarget): Promise<Found[]> {
  const secrets = textsWithSecrets(target);
  const found = await inEachFrame(await framesFor(tab, call, frames, target), async (frame): Promise<Found> => {
    const limit = secrets.length > 0 ? MAX_SIFTED : MAX_LISTED;
    const { total, fitting: all } = await frame.world.call(call, "fitting", withAnyForSecrets(target), limit);
    const fitting = all.filter(({ texts }) => showsSecrets(secrets, texts, tab.settings.secrets.redact));
    return { frame, total: total - (all.length - fitting.length), fitting };
  });
  return found.filter(({ total }) => total > 0);
}

/** The params that aim an action at it, or else what is wrong. */
async function aim(tab: Tab, call: Call, target: FlowTarget, found: Found[]): Promise<Target | string> {
  const total = found.reduce((sum, each) => sum + each.total, 0);
  const [{ frame, fitting: [only] = [] } = {}] = found;
  if (!frame || !only) return "is not on the page";
  if (total > 1) return `fits ${total} elements`;
  if (target.ambiguous) return "could not be told from another when it was recorded";
  if (target.focused) return only.focused ? {} : "does not have the focus";
  if (!target.offset) return { ref: only.ref };
  const point = await frame.world.call(call, "pointOn", (await locate(tab, call, only)).target, target.offset);
  if (!point) return "does not show at its recorded offset";
  const [placed] = await placedInTop(frame, call, [{ rect: { ...point, w: 0, h: 0 } }]);
  return { x: placed?.rect.x, y: placed?.rect.y };
}

/** The elements that fit, or else the nearest, with what keeps the very nearest from fitting. */
async function nearestAmong(call: Call, frames: Set<Frame>, target: FlowTarget, found: Found[]): Promise<Nearest> {
  const lists = await inEachFrame(found.length > 0 ? found.map(({ frame }) => frame) : [...frames], async (frame) => {
    const fitting = found
      .find((each) => each.frame === frame)
      ?.fitting.map(({ focused: _, texts: _texts, ...suggestion }) => suggestion);
    const nearest: Nearest = fitting ? { candidates: fitting } : await frame.world.call(call, "nearlyFitting", target);
    return { ...nearest, candidates: await placedInTop(frame, call, nearest.candidates) };
  });
  return { ...lists.find(({ drift }) => drift), candidates: lists.flatMap(({ candidates }) => candidates).slice(0, MAX_LISTED) };
}

function differenceText({ rule, drift }: Nearest): string {
  if (!drift || rule === "sameLabel") return "";
  const [from, to] = [drift.from, drift.to].map((text) => text && quoted(text.replaceAll(WILDCARD, "{{*}}")));
  const difference = from && to ? `shows ${to} where the flow has ${from}` : from ? `does not show ${from}` : `also shows ${to}`;
  return ` The nearest ${difference}.${rule === "sameDetails" ? " If that may differ, write {{*}} for it in the flow." : ""}`;
}

export async function awaitTarget(tab: Tab, call: Call, target: FlowTarget, waitMs: number): Promise<Target> {
  call.progress.waitingFor = `the ${targetText(target)}`;
  const started = performance.now();
  // Leaves time to explain, so that the caller hears of the target and not of a timeout.
  const patienceMs = Math.min(waitMs, call.remainingMs * 0.8);
  const attempt = async (): Promise<Target | undefined> => {
    const frames = await discover(tab, call, { listeners: true });
    const found = await framesFitting(tab, call, frames, target);
    const outcome = await aim(tab, call, target, found);
    const waitedMs = performance.now() - started;
    // A frame that is too busy to answer may hold a second one.
    const hasUnheard = !!target.frame && frames.size < tab.frames.size && waitedMs < patienceMs;
    if (typeof outcome !== "string") return hasUnheard ? undefined : outcome;
    const isInDoubt = found.length > 1 || (found[0]?.total ?? 0) > 1 || (!!target.ambiguous && found.length > 0);
    if (waitedMs < Math.min(patienceMs, isInDoubt ? DOUBT_MS : patienceMs)) return undefined;
    const nearest = await nearestAmong(call, frames, target, found);
    const message = `The ${targetText(target)} ${outcome}.${differenceText(nearest)}`;
    throw new TabwireError(isInDoubt ? "AMBIGUOUS_TARGET" : "ELEMENT_NOT_FOUND", message, {
      candidates: nearest.candidates,
      diagnostics: nearest,
    });
  };
  for (;;) {
    const began = performance.now();
    const aimed = await attempt().catch(unlessNavigated);
    if (aimed) return aimed;
    await call.sleep(Math.max(POLL_MS, Math.min(500, performance.now() - began)));
  }
}

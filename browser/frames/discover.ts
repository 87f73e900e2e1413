// Tells each document what a script cannot see for itself: listeners, closed shadow roots, and which frame is which.
// CDP is asked only for what the watcher in the page's own world does not know (injected/main-world/discovery.ts).
import type { Protocol } from "devtools-protocol";
import type { Watched } from "../../injected/wire.js";
import { type Listening, listeningFor } from "../../lib/listening.js";
import type { Call } from "../../rpc/call.js";
import type { CdpSession } from "../cdp/connection.js";
import { hasFault, ignore } from "../cdp/errors.js";
import type { Tab } from "../tab/tab.js";
import type { Frame, World } from "./frame.js";

/** How long a child frame may take to show that it is alive. */
const FRAME_ANSWER_MS = 1000;
const MAX_LISTENERS = 20_000;
/** CDP cannot send a tree much deeper than this in one answer. */
const SCAN_DEPTH = 60;

const UNWATCHED: Watched = { listeners: false, roots: false };

/** What a document has been told so far. */
interface Told {
  frames: WeakSet<Frame>;
  /** The nodes that have a listener, by backend id. */
  listeners: Map<number, Listening>;
  /** Nodes that CDP counts and no closed shadow root explains. */
  unexplainedNodes: number;
  /** A count has shown that the parser made no closed shadow root, and the watcher tells of all others. */
  isCountDone?: boolean;
}

const told = new WeakMap<World, Told>();

function toldTo(world: World): Told {
  const known = told.get(world) ?? { frames: new WeakSet(), listeners: new Map(), unexplainedNodes: 0 };
  told.set(world, known);
  return known;
}

/** Runs in all frames at once. A child frame that goes away meanwhile is left out. */
export async function inEachFrame<T>(frames: Frame[], work: (frame: Frame) => Promise<T>): Promise<T[]> {
  const results = await Promise.all(frames.map((frame) => work(frame).then((result) => [result], unlessFrameWent(frame))));
  return results.flatMap((result) => result ?? []);
}

export const unlessFrameWent =
  (frame: Frame) =>
  (error: unknown): undefined => {
    if (frame.parent && hasFault(error, "context-gone", "detached", "stale-session", "refused")) return undefined;
    throw error;
  };

/** Tells the parent document which of its elements holds this frame. */
export async function introduce(frame: Frame): Promise<void> {
  const { parent } = frame;
  if (!parent || toldTo(parent.world).frames.has(frame)) return;
  const { world, cdp } = parent;
  const { backendNodeId } = await cdp.send("DOM.getFrameOwner", { frameId: frame.id });
  await world.adopt({ frame: frame.name }, [backendNodeId]);
  toldTo(world).frames.add(frame);
}

async function findListeners(frame: Frame): Promise<void> {
  const { world, cdp } = frame;
  const objectId = await world.pageDocument();
  const found = await cdp.send("DOMDebugger.getEventListeners", { objectId, depth: -1, pierce: true }).catch(ignore);
  const kinds = new Map<number, Set<string>>();
  for (const { backendNodeId, type } of found?.listeners ?? []) {
    if (backendNodeId) kinds.set(backendNodeId, (kinds.get(backendNodeId) ?? new Set<string>()).add(type));
  }
  const pressable = [...kinds].flatMap(([id, types]): [number, Listening][] => {
    const listening = listeningFor(types);
    return listening ? [[id, listening]] : [];
  });
  const now = new Map(pressable.slice(0, MAX_LISTENERS));
  const known = toldTo(world);
  const changed = [...new Set([...now.keys(), ...known.listeners.keys()])].filter(
    (id) => now.get(id) !== known.listeners.get(id),
  );
  for (const listening of ["click", "press", null] as const) {
    const ids = changed.filter((id) => (now.get(id) ?? null) === listening);
    if (ids.length > 0) await world.adopt({ listening }, ids);
  }
  known.listeners = now;
}

async function closedRootsUnder(cdp: CdpSession, start: Protocol.DOM.DescribeNodeRequest): Promise<number[]> {
  const { node: top } = await cdp.send("DOM.describeNode", { ...start, depth: SCAN_DEPTH, pierce: true });
  const roots: number[] = [];
  const deeper: Promise<number[]>[] = [];
  const nodes = [top];
  for (const node of nodes) {
    if (node.shadowRootType === "user-agent") continue;
    if (node.shadowRootType === "closed") roots.push(node.backendNodeId);
    if (node !== top && node.childNodeCount && !node.children)
      deeper.push(closedRootsUnder(cdp, { backendNodeId: node.backendNodeId }));
    else for (const child of [...(node.children ?? []), ...(node.shadowRoots ?? [])]) nodes.push(child);
  }
  return [...roots, ...(await Promise.all(deeper)).flat()];
}

/** CDP's count of a process's nodes, less its documents' own. Any difference is inside closed shadow roots. */
async function hiddenNodeCount(call: Call, cdp: CdpSession, frames: Frame[]): Promise<number | undefined> {
  const counting = inEachFrame(frames, (frame) => frame.world.call(call, "countNodes"));
  cdp.send("DOM.enable", {}).catch(ignore);
  const searching = cdp.send("DOM.performSearch", { query: "" }).catch(ignore);
  // Also drops the search's results.
  cdp.send("DOM.disable").catch(ignore);
  const [counts, search] = await Promise.all([counting, searching]);
  return search && counts.reduce((left, count) => left - count, search.resultCount);
}

/** Scanning the whole tree through CDP is slow, so it is done only when the counts say that there is something to find. */
async function findClosedRoots(call: Call, cdp: CdpSession, frames: Frame[], watched: Promise<Watched>): Promise<void> {
  const { world } = frames[0] as Frame;
  const known = toldTo(world);
  if (known.isCountDone && frames.length === 1 && (await watched).roots) return;
  const [hidden, { roots: areWatched }] = await Promise.all([hiddenNodeCount(call, cdp, frames), watched]);
  known.isCountDone ??= areWatched && hidden === 0 ? true : undefined;
  if (!hidden || hidden === known.unexplainedNodes) return;
  const found = await inEachFrame(frames, async (frame) => {
    const roots = await closedRootsUnder(cdp, { objectId: await frame.world.pageDocument() }).catch(() => []);
    if (roots.length > 0) await frame.world.adopt("closedRoots", roots);
    return roots.length;
  });
  known.isCountDone = found.some(Boolean) ? false : known.isCountDone;
  known.unexplainedNodes = found.some(Boolean) ? ((await hiddenNodeCount(call, cdp, frames)) ?? 0) : hidden;
}

async function answers(call: Call, frame: Frame): Promise<boolean> {
  const ping = Promise.resolve(frame.ready).then(() => frame.cdp.send("Runtime.evaluate", { expression: "0" }));
  return !!(await call.within(Math.min(FRAME_ANSWER_MS, call.remainingMs / 2), ping.catch(ignore)));
}

/** A frame in another process has its own CDP session, whose events can come after the parent's load. A ping flushes them. */
export async function hearFromFrames(tab: Tab, call: Call): Promise<void> {
  await Promise.all(tab.frames.all().map((frame) => frame.isRemote && answers(call, frame)));
}

/** Returns the frames that answer, parents first. */
export async function discover(tab: Tab, call: Call, { listeners }: { listeners: boolean }): Promise<Set<Frame>> {
  const answering = new Set<Frame>();
  const inProcess = async (root: Frame): Promise<void> => {
    if (root.parent && !(await answers(call, root))) return;
    const frames = tab.frames.all(root).filter((frame) => frame.cdp === root.cdp);
    const children = frames.flatMap((frame) => tab.frames.childrenOf(frame));
    for (const frame of frames) answering.add(frame);
    const watched = root.parent ? Promise.resolve(UNWATCHED) : root.world.call(call, "catchUp");
    await Promise.all([
      watched,
      findClosedRoots(call, root.cdp, frames, watched),
      listeners &&
        inEachFrame(frames, async (frame) => (frame === root && (await watched).listeners ? undefined : findListeners(frame))),
      inEachFrame(children, introduce),
      inEachFrame(
        children.filter((child) => child.isRemote),
        inProcess,
      ),
    ]);
  };
  await call.race(inProcess(tab.frames.main));
  return new Set(tab.frames.all().filter((frame) => answering.has(frame)));
}

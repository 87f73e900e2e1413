import { setImmediate } from "node:timers/promises";
import type { SightOptions, SnapshotOptions, TreeElement, TreeNode } from "../../injected/wire.js";
import { mapTexts } from "../../lib/map-texts.js";
import type { Call } from "../../rpc/call.js";
import type { RefMatch, Target } from "../../rpc/shapes.js";
import { hasElement } from "../../rpc/shapes.js";
import { discover, unlessFrameWent } from "../frames/discover.js";
import type { Frame, World } from "../frames/frame.js";
import type { Tab } from "../tab/tab.js";
import { locate } from "../tab/target.js";
import { nodeText } from "./render.js";

/** What a tab showed at one time. */
export interface View {
  nodes: TreeNode[];
  /** Which of the tab's documents it is of. */
  document: number;
  /** Of the top document. */
  stamp?: string;
  /** The client has been shown all of this document, and since then each change. */
  isKnown?: boolean;
}

export interface Snapshot extends View, RefMatch {
  url: string;
  title: string;
}

/** A frame that hangs after it was found alive. */
const FRAME_READ_MS = 10_000;

/** Reads the frame that belongs in a slot, or gives undefined where it does not answer. */
async function readSlot<T>(
  call: Call,
  answering: Set<Frame>,
  { role, slot }: TreeElement,
  read: (frame: Frame) => Promise<T>,
  nothing: T,
): Promise<T | undefined> {
  // A picture or a plug-in that is embedded has no frame, nor has an iframe in an engine that loads none.
  if ((role === "embed" || slot?.isUnloaded) && slot?.frame === undefined) return nothing;
  const frame = [...answering].find((each) => each.name === slot?.frame);
  return frame && call.within(FRAME_READ_MS, read(frame).catch(unlessFrameWent(frame)));
}

/** Whether a document's last discovery had nothing new to tell it. */
const steady = new WeakMap<World, boolean>();

type Options = Omit<SnapshotOptions, "target">;

/**
 * Discovery seldom has news for a page that has been read before. Then the walk goes in the same burst, ahead of the
 * page's next paint, and is done again only if there was news after all.
 */
export async function takeSnapshot(tab: Tab, call: Call, options: Options, subtree: Target = {}): Promise<Snapshot> {
  const { world } = tab.frames.main;
  const { adoptions } = world;
  const discovering = discover(tab, call, { listeners: true });
  const isSimple = steady.get(world) && tab.frames.size === 1 && !hasElement(subtree);
  const early = isSimple ? setImmediate().then(() => readFrames(tab, call, options, subtree, new Set())) : undefined;
  const [answering, snapshot] = await Promise.all([discovering, early]);
  steady.set(world, world.adoptions === adoptions);
  return snapshot && steady.get(world) ? snapshot : readFrames(tab, call, options, subtree, answering);
}

/** Redacts every text in the nodes, in place, since a budget or a diff could cut a secret in two. Returns the frames among them. */
function redactAll(nodes: TreeNode[], redact: (text: string) => string, frames: TreeElement[] = []): TreeElement[] {
  for (let index = 0; index < nodes.length; index++) {
    const node = nodes[index] as TreeNode;
    if (typeof node === "string") nodes[index] = redact(node);
    else {
      node.name &&= redact(node.name);
      node.states &&= mapTexts(node.states, redact);
      node.compound &&= mapTexts(node.compound, redact);
      if (node.slot?.address) node.slot.address = redact(node.slot.address);
      if (node.slot) frames.push(node);
      if (node.children) redactAll(node.children, redact, frames);
    }
  }
  return frames;
}

const withoutEmptyFrames = (nodes: TreeNode[]): TreeNode[] =>
  nodes.flatMap((node) => {
    if (typeof node === "string" || !node.children) return [node];
    return node.slot && node.children.length === 0 && !node.states
      ? []
      : [{ ...node, children: withoutEmptyFrames(node.children) }];
  });

async function readFrames(tab: Tab, call: Call, options: Options, subtree: Target, answering: Set<Frame>): Promise<Snapshot> {
  const snapshot: Snapshot = { url: tab.url, title: "", nodes: [], document: tab.frames.main.documents };
  const read = async ({ world, parent }: Frame, own: SnapshotOptions): Promise<TreeNode[]> => {
    const { nodes, title, stamp, match } = await world.call(call, "snapshot", { ...options, client: call.client, ...own });
    world.requireCurrent();
    if (!parent) Object.assign(snapshot, { title, stamp, document: tab.frames.main.documents });
    if (own.target) Object.assign(snapshot, match);
    const frames = redactAll(nodes, tab.settings.secrets.redact);
    await Promise.all(
      frames.map(async (node) => {
        const inner = { clip: node.slot?.clip, inUnseenFrame: own.inUnseenFrame || node.slot?.isUnseen };
        node.children = await readSlot(call, answering, node, (frame) => read(frame, inner), []);
        node.isSilent = node.children ? undefined : true;
        if (node.children?.length === 0 && node.slot?.address && !inner.inUnseenFrame) node.states = { src: node.slot.address };
      }),
    );
    return frames.some(({ children }) => children?.length === 0) ? withoutEmptyFrames(nodes) : nodes;
  };
  const start = hasElement(subtree) ? await locate(tab, call, subtree) : undefined;
  snapshot.nodes = await read(start?.world.frame ?? tab.frames.main, { target: start?.target });
  return snapshot;
}

export async function readMarkdown(
  tab: Tab,
  call: Call,
  params: Target & { unseen?: boolean },
): Promise<{ text: string } & RefMatch> {
  const answering = await discover(tab, call, { listeners: false });
  const start = hasElement(params) ? await locate(tab, call, params) : undefined;
  const join = async (parts: TreeNode[], outer: SightOptions): Promise<string> => {
    const texts = parts.map(async (part) => {
      if (typeof part === "string") return part;
      const { isUnseen, address } = part.slot ?? {};
      const options = { ...outer, inUnseenFrame: outer.inUnseenFrame || isUnseen };
      const inFrame = async ({ world }: Frame): Promise<string> =>
        join((await world.call(call, "markdown", undefined, options)).parts, options);
      const text = await readSlot(call, answering, part, inFrame, "");
      if (text === undefined) return `(${nodeText(part)} not answering)`;
      return text || (address && !options.inUnseenFrame ? `(${nodeText({ ...part, states: { src: address } })})` : "");
    });
    return (await Promise.all(texts)).filter(Boolean).join("\n\n");
  };
  const options = { unseen: params.unseen };
  const { parts, match } = await (start?.world ?? tab.frames.main.world).call(call, "markdown", start?.target, options);
  return { text: tab.settings.secrets.redact(await join(parts, options)), ...match };
}

import { setImmediate } from "node:timers/promises";
import type { FrameSlot, SnapshotOptions } from "../../injected/wire.js";
import type { Call } from "../../rpc/call.js";
import type { Compound, RefMatch, Target } from "../../rpc/shapes.js";
import { hasElement } from "../../rpc/shapes.js";
import { discover, unlessFrameWent } from "../frames/discover.js";
import type { Frame, World } from "../frames/frame.js";
import type { Tab } from "../tab/tab.js";
import { locate } from "../tab/target.js";

export interface Snapshot extends RefMatch {
  url: string;
  title: string;
  text: string;
  compounds: Record<string, Compound>;
  /** Of the top document. */
  stamp?: string;
}

/** A frame that hangs after it was found alive. */
const FRAME_READ_MS = 10_000;
const REF_LINE = /^( *)\[(\d+)\] /gm;

/** Reads the frame that belongs in a slot, or gives undefined where it does not answer. */
async function readSlot(
  call: Call,
  answering: Set<Frame>,
  slot: FrameSlot,
  read: (frame: Frame) => Promise<string>,
): Promise<string | undefined> {
  const frame = [...answering].find((each) => each.name === slot.frame);
  return frame && call.within(FRAME_READ_MS, read(frame).catch(unlessFrameWent(frame)));
}

/** Whether a document's last discovery had nothing new to tell it. */
const steady = new WeakMap<World, boolean>();

type Options = Omit<SnapshotOptions, "depth" | "target">;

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

async function readFrames(tab: Tab, call: Call, options: Options, subtree: Target, answering: Set<Frame>): Promise<Snapshot> {
  const snapshot: Snapshot = { url: tab.url, title: "", text: "", compounds: {} };
  const read = async ({ world, parent }: Frame, own: Partial<SnapshotOptions>): Promise<string> => {
    const { parts, compounds, title, stamp, match } = await world.call(call, "snapshot", {
      ...options,
      client: call.client,
      depth: 0,
      ...own,
    });
    if (!parent) Object.assign(snapshot, { title, stamp });
    if (own.target) Object.assign(snapshot, match);
    for (const { ref, compound } of compounds) snapshot.compounds[ref] = compound;
    const texts = parts.map(async (part) => {
      if (typeof part === "string")
        return part.replace(REF_LINE, (_, indent, ref) => `${indent}[${world.globalRef(Number(ref))}] `);
      const line = " ".repeat(part.depth) + part.label;
      const inner = await readSlot(call, answering, part, (frame) => read(frame, { depth: part.depth + 1, clip: part.clip }));
      return inner === undefined ? `${line} (not answering)` : inner && `${line}\n${inner}`;
    });
    return (await Promise.all(texts)).filter(Boolean).join("\n");
  };
  const start = hasElement(subtree) ? await locate(tab, call, subtree) : undefined;
  // Redacted here, since a budget or a diff could cut a secret in two.
  snapshot.text = tab.settings.secrets.redact(await read(start?.world.frame ?? tab.frames.main, { target: start?.target }));
  return snapshot;
}

export async function readMarkdown(tab: Tab, call: Call, target: Target): Promise<{ text: string } & RefMatch> {
  const answering = await discover(tab, call, { listeners: false });
  const start = hasElement(target) ? await locate(tab, call, target) : undefined;
  const join = async (parts: (string | FrameSlot)[]): Promise<string> => {
    const inFrame = async ({ world }: Frame): Promise<string> => join((await world.call(call, "markdown")).parts);
    const texts = parts.map(async (part) =>
      typeof part === "string" ? part : ((await readSlot(call, answering, part, inFrame)) ?? `(${part.label} not answering)`),
    );
    return (await Promise.all(texts)).filter(Boolean).join("\n\n");
  };
  const { parts, match } = await (start?.world ?? tab.frames.main.world).call(call, "markdown", start?.target);
  return { text: tab.settings.secrets.redact(await join(parts)), ...match };
}

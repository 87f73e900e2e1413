// The small pictures of a trace.
import type { Call } from "../../rpc/call.js";
import { discover, inEachFrame } from "../frames/discover.js";
import type { Tab } from "../tab/tab.js";

const WIDTH = 640;

export interface Picture {
  jpeg: string;
  /** The viewport's size, which a point is measured against. */
  width: number;
  height: number;
}

/** The browser shrinks a picture by changing the page's scale for a moment, which could misplace the click that follows. */
export async function smallPicture(tab: Tab, call: Call): Promise<Picture> {
  const { world } = tab.frames.main;
  const [{ data }, { w, h }] = await Promise.all([
    call.race(tab.cdp.send("Page.captureScreenshot", { format: "jpeg", quality: 80, optimizeForSpeed: true })),
    world.call(call, "view"),
  ]);
  return { jpeg: await world.call(call, "thumbnail", data, Math.min(WIDTH, w)), width: w, height: h };
}

/** Undefined where a frame does not answer. */
export async function legibleText(tab: Tab, call: Call): Promise<string | undefined> {
  const frames = [...(await discover(tab, call, { listeners: false }))];
  const texts = await inEachFrame(frames, (frame) => frame.world.call(call, "legibleText"));
  return texts.length === tab.frames.size ? texts.join("\n") : undefined;
}

export async function passwordsHeld(tab: Tab, call: Call): Promise<{ values: string[]; isRevealed: boolean }> {
  const frames = [...(await discover(tab, call, { listeners: false }))];
  const found = await inEachFrame(frames, (frame) => frame.world.call(call, "passwords"));
  return { values: found.flatMap(({ values }) => values), isRevealed: found.some(({ isRevealed }) => isRevealed) };
}

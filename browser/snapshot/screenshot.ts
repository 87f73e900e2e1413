import type { Protocol } from "devtools-protocol";
import type { Call } from "../../rpc/call.js";
import type { ParsedParams, Result } from "../../rpc/methods/index.js";
import { hasElement, type Rect, type RefMatch } from "../../rpc/shapes.js";
import { ignore } from "../cdp/errors.js";
import { discover, inEachFrame } from "../frames/discover.js";
import { isShown, placedInTop } from "../frames/geometry.js";
import type { Tab } from "../tab/tab.js";
import { type Located, locate } from "../tab/target.js";

type Options = ParsedParams<"page.screenshot">;

/** Past these, Chromium's textures and WebP give out. */
const MAX_SIDE = 16_000;
const MAX_PIXELS = 50_000_000;
const PAINT_MS = 2000;

type Box = { rect: Rect; match?: RefMatch };

async function elementBox(tab: Tab, call: Call, { world, target }: Located): Promise<Box> {
  const box = await world.call(call, "box", target);
  // A scroll reaches a parent in another process a frame later.
  if (world.frame.parent) await tab.frames.main.world.call(call, "frames", 2);
  return (await placedInTop(world.frame, call, [box]))[0] as typeof box;
}

async function capture(tab: Tab, call: Call, request: Protocol.Page.CaptureScreenshotRequest): Promise<string> {
  call.progress.waitingFor = "the page to paint";
  const capturing = tab.cdp.send("Page.captureScreenshot", request);
  // A tab that shares its window and is not in front may never paint.
  if (!(await call.within(PAINT_MS, capturing))) tab.cdp.send("Page.bringToFront").catch(ignore);
  return (await call.race(capturing)).data;
}

export async function screenshot(tab: Tab, call: Call, options: Options): Promise<Result<"page.screenshot">> {
  if (!hasElement(options)) return picture(tab, call, options);
  const located = await locate(tab, call, options);
  try {
    return await picture(tab, call, options, await elementBox(tab, call, located));
  } finally {
    located.world.tell("scrollBack").catch(ignore);
  }
}

async function picture(tab: Tab, call: Call, options: Options, element?: Box): Promise<Result<"page.screenshot">> {
  const { format, fullPage, annotate } = options;
  const [{ cssContentSize, cssVisualViewport }, page] = await Promise.all([
    tab.cdp.send("Page.getLayoutMetrics"),
    tab.frames.main.world.call(call, "view"),
  ]);
  const whole = { x: -page.x, y: -page.y, w: Math.max(cssContentSize.width, page.w), h: Math.max(cssContentSize.height, page.h) };
  const { x, y, w, h } = element?.rect ?? (fullPage ? whole : { ...page, x: 0, y: 0 });
  const clip = {
    x: Math.floor(x + page.x),
    y: Math.floor(y + page.y),
    width: Math.max(1, Math.round(w)),
    height: Math.max(1, Math.round(h)),
  };
  const scale = Math.min(
    options.scale,
    Math.min(options.maxSide ?? MAX_SIDE, MAX_SIDE) / Math.max(clip.width, clip.height),
    Math.sqrt(MAX_PIXELS / clip.width / clip.height),
  );
  const captureBeyondViewport = x < 0 || y < 0 || x + w > page.w || y + h > page.h;
  const mimeType = `image/${format}`;
  // The browser wants the clip in the screen's units, which a page's zoom makes differ from CSS pixels.
  const zoom = cssVisualViewport.zoom ?? 1;
  const zoomed = { x: clip.x * zoom, y: clip.y * zoom, width: clip.width * zoom, height: clip.height * zoom };
  let data = await capture(tab, call, { format, clip: { ...zoomed, scale: scale / page.pixelRatio }, captureBeyondViewport });
  if (annotate) {
    const frames = [...(await discover(tab, call, { listeners: true }))];
    const boxes = await inEachFrame(frames, async (frame) =>
      (await isShown(frame, call))
        ? placedInTop(frame, call, await frame.world.call(call, "boxes", !!frame.parent || !captureBeyondViewport))
        : [],
    );
    const labelled = boxes.flat().map(({ ref, rect }) => ({
      label: String(ref),
      rect: { x: (rect.x - x) * scale, y: (rect.y - y) * scale, w: rect.w * scale, h: rect.h * scale },
    }));
    data = await tab.frames.main.world.call(call, "annotate", data, mimeType, labelled);
  }
  const size = { width: Math.max(1, Math.round(clip.width * scale)), height: Math.max(1, Math.round(clip.height * scale)) };
  return { data, mimeType, ...size, scale, ...element?.match };
}

export async function printToPdf(tab: Tab): Promise<Result<"page.pdf">> {
  return { data: (await tab.cdp.send("Page.printToPDF", { printBackground: true })).data };
}

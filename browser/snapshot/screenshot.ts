import type { Protocol } from "devtools-protocol";
import type { Call } from "../../rpc/call.js";
import { TabwireError } from "../../rpc/errors.js";
import type { ParsedParams, Result } from "../../rpc/methods/index.js";
import { hasElement, type Rect, type RefMatch } from "../../rpc/shapes.js";
import { ignore } from "../cdp/errors.js";
import { discover, inEachFrame } from "../frames/discover.js";
import { isShown, placedInTop } from "../frames/geometry.js";
import type { Tab } from "../tab/tab.js";
import { type Located, locate } from "../tab/target.js";
import { legibleText } from "./trace-picture.js";

type Options = ParsedParams<"page.screenshot">;

/** Past these, Chromium's textures and WebP give out. */
const MAX_SIDE = 16_000;
const MAX_PIXELS = 50_000_000;
const PAINT_MS = 2000;

type Box = { rect: Rect; match?: RefMatch };

const mayChange = ({ rights }: Call): boolean => rights?.mayChange ?? true;

function requireChange(call: Call, why: string): void {
  if (mayChange(call)) return;
  throw new TabwireError("FORBIDDEN", `${why}, which an observer may not do, nor anyone while another client has the tab.`, {
    hint: ["Take a picture of the viewport, or read the page with ", { method: "page.read" }, "."],
  });
}

/** Fields draw dots for a secret. One in the page's own text cannot be hidden, so there is no picture of that. */
async function keepSecretsOut(tab: Tab, call: Call): Promise<void> {
  const { secrets } = tab.settings;
  if (!secrets.hasEntered && !secrets.hasPasswords) return;
  await inEachFrame([...(await discover(tab, call, { listeners: false }))], (frame) => frame.world.call(call, "maskFields"));
  if (call.rights?.maySeeSecrets) return;
  const text = await legibleText(tab, call);
  if (text === undefined ? !secrets.hasEntered : !secrets.showsSecret(text)) return;
  const cause = text === undefined ? "A frame did not answer, and may show a secret" : "The page shows a secret";
  throw new TabwireError("FORBIDDEN", `${cause}, so only an admin may have a picture of it.`, {
    hint: ["Read it with ", { method: "page.snapshot" }, "."],
  });
}

async function elementBox(tab: Tab, call: Call, { world, target }: Located): Promise<Box> {
  const box = await world.call(call, "box", target, mayChange(call));
  // A scroll reaches a parent in another process a frame later.
  if (world.frame.parent) await tab.frames.main.world.call(call, "frames", 2);
  return (await placedInTop(world.frame, call, [box]))[0] as typeof box;
}

async function capture(tab: Tab, call: Call, request: Protocol.Page.CaptureScreenshotRequest): Promise<string> {
  call.progress.waitingFor = "the page to paint";
  // After a picture, Chromium goes back to the viewport of the CDP session that took it.
  const taker = tab.viewportFrom ?? tab.cdp;
  const capturing = taker.send("Page.captureScreenshot", request).catch((error: unknown) => {
    if (taker === tab.cdp || !taker.ended) throw error;
    return tab.cdp.send("Page.captureScreenshot", request);
  });
  // A tab that shares its window and is not in front may never paint.
  if (!(await call.within(PAINT_MS, capturing)) && mayChange(call)) tab.cdp.send("Page.bringToFront").catch(ignore);
  return (await call.race(capturing)).data;
}

export async function screenshot(tab: Tab, call: Call, options: Options): Promise<Result<"page.screenshot">> {
  await keepSecretsOut(tab, call);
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
  if (captureBeyondViewport) requireChange(call, "A picture of more than the viewport resizes the page for a moment");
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

export async function printToPdf(tab: Tab, call: Call): Promise<Result<"page.pdf">> {
  requireChange(call, "Printing runs the page's print handlers");
  await keepSecretsOut(tab, call);
  return { data: (await tab.cdp.send("Page.printToPDF", { printBackground: true })).data };
}

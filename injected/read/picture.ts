import { requireVisible } from "../act/readiness.js";
import { rememberScroll, scrollIntoView } from "../act/scrolling.js";
import { isPassword, takesSecret } from "../aria/password.js";
import { area, clipOf, elementAt, intersect, rectOf, surfaceOf, viewportRect } from "../dom/layout.js";
import { contains } from "../dom/nodes.js";
import { everywhere } from "../dom/query.js";
import { visibleText } from "../dom/walk.js";
import { bytesOf } from "../forms/files.js";
import { Obstacle } from "../obstacle.js";
import { refOf } from "../refs/table.js";
import { resolve } from "../refs/target.js";
import type { PageApi } from "../wire.js";
import { actionableItems, outline } from "./outline.js";
import { readableRoot } from "./snapshot.js";

let undoScroll: (() => void) | undefined;

/** The element's box, once it is scrolled into view. */
export const box: PageApi["box"] = (target, mayScroll) => {
  const { element, match } = resolve(target);
  const surface = surfaceOf(element);
  requireVisible(surface);
  const rect = rectOf(surface);
  const isClear = (): boolean => {
    const { x, y, w, h } = intersect(rectOf(surface), clipOf(surface));
    const edges = [y + 1, y + h - 2].map((edge) => elementAt({ x: x + w / 2, y: edge }));
    return w * h >= area(rect) - 1 && edges.every((found) => !found || contains(surface, found) || contains(found, surface));
  };
  if (!mayScroll) {
    const shown = intersect(rect, clipOf(surface));
    if (area(shown) >= area(rect) - 1) return { rect, match };
    throw new Obstacle("OUTSIDE_VIEWPORT", "The element is not all in view, and this client may not scroll the page.").withHint(
      "Take a picture of the viewport.",
    );
  }
  undoScroll = rememberScroll(surface);
  if (window !== top) scrollIntoView(surface, "nearest");
  // Sticky bars sit at an edge.
  if (!isClear()) scrollIntoView(surface, "center");
  return { rect: rectOf(surface), match };
};

/** A picture is a read, and another client may be relying on where the page is. */
export function scrollBack(): void {
  undoScroll?.();
  undoScroll = undefined;
}

export const boxes: PageApi["boxes"] = (onScreenOnly) => {
  const root = readableRoot();
  const items = root ? actionableItems(outline(root, onScreenOnly ? viewportRect() : undefined)) : [];
  return items.map(({ element }) => ({ ref: refOf(element), rect: rectOf(surfaceOf(element)) }));
};

/** Draws on a copy of the picture, so the page is never touched. */
export const annotate: PageApi["annotate"] = async (image, mimeType, labelled) => {
  const bitmap = await createImageBitmap(new Blob([bytesOf(image)]));
  const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
  const pen = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  pen.drawImage(bitmap, 0, 0);
  pen.font = "bold 12px sans-serif";
  pen.textBaseline = "top";
  pen.strokeStyle = "#e0005a";
  for (const { label, rect } of labelled) {
    const [x, y] = [Math.max(0, rect.x), Math.max(0, rect.y - 12)];
    pen.strokeRect(rect.x, rect.y, rect.w, rect.h);
    pen.fillStyle = "#e0005a";
    pen.fillRect(x, y, pen.measureText(label).width + 4, 14);
    pen.fillStyle = "#fff";
    pen.fillText(label, x + 2, y + 1);
  }
  return encoded(canvas, { type: mimeType });
};

async function encoded(canvas: OffscreenCanvas, options: ImageEncodeOptions): Promise<string> {
  const reader = new FileReader();
  reader.readAsDataURL(await canvas.convertToBlob(options));
  await new Promise((done) => reader.addEventListener("loadend", done));
  return String(reader.result).replace(/^[^,]*,/, "");
}

export const thumbnail: PageApi["thumbnail"] = async (jpeg, width) => {
  const bitmap = await createImageBitmap(new Blob([bytesOf(jpeg)]), { resizeWidth: width, resizeQuality: "medium" });
  const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
  canvas.getContext("2d")?.drawImage(bitmap, 0, 0);
  return encoded(canvas, { type: "image/jpeg", quality: 0.6 });
};

export function legibleText(): string {
  const fields = everywhere("input:not([type=hidden]), textarea").filter((field) => !isPassword(field)) as HTMLInputElement[];
  return [document.documentElement ? visibleText(document.documentElement) : "", ...fields.map(({ value }) => value)].join("\n");
}

export const passwords: PageApi["passwords"] = () => {
  const fields = (everywhere("input") as HTMLInputElement[]).filter((field) => field.value && takesSecret(field));
  return { values: fields.map(({ value }) => value.slice(0, 1000)), isRevealed: fields.some(({ type }) => type !== "password") };
};

import { bytesOf } from "../act/files.js";
import { requireVisible } from "../act/readiness.js";
import { scrollIntoView } from "../act/scrolling.js";
import { area, clipOf, intersect, rectOf, surfaceOf, viewportRect } from "../dom/layout.js";
import { refOf } from "../refs/table.js";
import { resolve } from "../refs/target.js";
import type { PageApi } from "../wire.js";
import { actionableItems, outline } from "./outline.js";
import { readableRoot } from "./snapshot.js";

/** The element's box, once it is scrolled into view. */
export const box: PageApi["box"] = (target) => {
  const { element, matchLevel } = resolve(target);
  const surface = surfaceOf(element);
  requireVisible(surface);
  const rect = rectOf(surface);
  if (window !== top || area(intersect(rect, clipOf(surface))) < area(rect)) scrollIntoView(surface, "nearest");
  return { rect: rectOf(surface), matchLevel };
};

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
  const reader = new FileReader();
  reader.readAsDataURL(await canvas.convertToBlob({ type: mimeType }));
  await new Promise((done) => reader.addEventListener("loadend", done));
  return String(reader.result).replace(/^[^,]*,/, "");
};

import type { Rect } from "../../rpc/shapes.js";
import { rootOf } from "./nodes.js";
import { perPass } from "./pass.js";

const mappedImagesIn = perPass((root: ParentNode) => [...root.querySelectorAll<HTMLImageElement>("img[usemap]")]);

export function imageOf(region: HTMLAreaElement): HTMLImageElement | undefined {
  const map = region.closest("map");
  return mappedImagesIn(rootOf(region)).find(({ useMap }) => useMap.slice(1) === (map?.name || map?.id));
}

/** The box round an area's shape, given its image's. */
export function boundsOf({ shape, coords }: HTMLAreaElement, image: Rect): Rect {
  if (/^default$/i.test(shape)) return image;
  const numbers = (coords.match(/-?[\d.]+/g) ?? []).map(Number);
  const [x = 0, y = 0, radius = 0] = numbers;
  const corners = /^circ/i.test(shape) ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  if (corners.length < 4) return { ...image, w: 0, h: 0 };
  const [xs = [], ys = []] = [0, 1].map((axis) => corners.filter((_, index) => index % 2 === axis));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return { x: image.x + left, y: image.y + top, w: Math.max(...xs) - left, h: Math.max(...ys) - top };
}

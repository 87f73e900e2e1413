import type { Point } from "../../rpc/shapes.js";
import { isVisible, metric, rectOf, styleOf } from "./layout.js";
import { isLive, parentOf } from "./nodes.js";

const frameIds = new WeakMap<Element, string>();
const owners = new Map<string, WeakRef<Element>>();

export function adoptFrame(frame: string, owner: Element): void {
  for (const id of owners.keys()) if (!owners.get(id)?.deref()) owners.delete(id);
  frameIds.set(owner, frame);
  owners.set(frame, new WeakRef(owner));
}

export const frameIdOf = (element: Element): string | undefined => frameIds.get(element);

export function ownerOfFrame(frame: string): Element | undefined {
  const owner = owners.get(frame)?.deref();
  return owner && isLive(owner) ? owner : undefined;
}

export function showsFrame(frame: string): boolean {
  const owner = ownerOfFrame(frame);
  return !!owner && isVisible(owner);
}

/** The element's own rotation, scale and skew. */
function linearPart(element: Element): DOMMatrix {
  const { transform, rotate, scale, zoom } = styleOf(element);
  const [x = 1, y = x] = scale === "none" ? [] : scale.split(" ").map(Number);
  const turned = new DOMMatrix().scale(Number(zoom) || 1).rotate(/^[-\d.e]+deg$/.test(rotate) ? Number.parseFloat(rotate) : 0);
  const { a, b, c, d } = turned.scale(x, y).multiply(new DOMMatrix(transform));
  return new DOMMatrix([a, b, c, d, 0, 0]);
}

/** Maps a child frame's viewport onto this document's, through borders, padding and every ancestor's transform. */
export function frameMatrix(owner: Element): DOMMatrix {
  let linear = new DOMMatrix();
  for (let element: Element | undefined = owner; element; element = parentOf(element))
    linear = linearPart(element).multiply(linear);
  // An affine map keeps the centre, so the bounding box gives the translation.
  const box = rectOf(owner);
  const { offsetWidth, offsetHeight } = owner as HTMLElement;
  const { paddingLeft, paddingTop } = styleOf(owner);
  return new DOMMatrix()
    .translate(box.x + box.w / 2, box.y + box.h / 2)
    .multiply(linear)
    .translate(
      metric(owner, "clientLeft") + Number.parseFloat(paddingLeft) - offsetWidth / 2,
      metric(owner, "clientTop") + Number.parseFloat(paddingTop) - offsetHeight / 2,
    );
}

export function mapped(matrix: DOMMatrix, point: Point): Point {
  const { x, y } = matrix.transformPoint(point);
  return { x: Math.round(x * 100) / 100, y: Math.round(y * 100) / 100 };
}

// The node for a frame or an embedded document, whose content the gateway reads.
import { withoutLogin } from "../../rpc/errors.js";
import type { Rect } from "../../rpc/shapes.js";
import { frameIdOf, frameMatrix, mapped } from "../dom/frames.js";
import { intersect, rectOf } from "../dom/layout.js";
import { attr, cut, is, squash } from "../dom/nodes.js";
import { sightOf } from "../sight/sight.js";
import type { TreeElement } from "../wire.js";

/** A smaller frame with nothing to read in it is a beacon or a spacer. */
const MIN_DOCUMENT_SIDE = 100;
const MAX_ADDRESS = 500;

export const isEmbed = (element: Element): boolean => is(element, "embed") || is(element, "object");

function clipOf(owner: Element, clip: Rect): Rect {
  const { x, y, w, h } = intersect(rectOf(owner), clip);
  const inward = frameMatrix(owner).inverse();
  const [from, to] = [mapped(inward, { x, y }), mapped(inward, { x: x + w, y: y + h })];
  return { x: Math.min(from.x, to.x), y: Math.min(from.y, to.y), w: Math.abs(to.x - from.x), h: Math.abs(to.y - from.y) };
}

function addressOf(owner: Element): string | undefined {
  const { w, h } = rectOf(owner);
  const address = is(owner, "object") ? owner.data : (owner as HTMLIFrameElement).src;
  return (isEmbed(owner) || Math.min(w, h) >= MIN_DOCUMENT_SIDE) && /^(https?|blob):/.test(address)
    ? cut(withoutLogin(address), MAX_ADDRESS)
    : undefined;
}

export function frameNode(owner: Element, clip?: Rect): TreeElement {
  const name = squash(attr(owner, "aria-label") || attr(owner, "title") || attr(owner, "name") || "");
  return {
    role: isEmbed(owner) ? "embed" : "iframe",
    name: cut(name, 100) || undefined,
    slot: {
      frame: frameIdOf(owner),
      isUnloaded: (is(owner, "iframe") && !owner.contentWindow) || undefined,
      clip: clip && clipOf(owner, clip),
      isUnseen: sightOf(owner) === "unseen" || undefined,
      address: addressOf(owner),
    },
  };
}

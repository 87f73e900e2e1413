// The words that a person sees in a control or its popup, and the elements that hold them.
import { area, rectOf, styleOf, textRects } from "../dom/layout.js";
import { fold, parentNodeOf, squash } from "../dom/nodes.js";
import { walk } from "../dom/walk.js";

export interface Shown {
  text: string;
  holder: Element;
}

const PICTOGRAMS = /[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}\p{Co}✓]|\ufe0f|\u200d|\u200b/gu;

/** The form in which labels are compared: in any case and spacing, and without pictograms unless they are all there is. */
export const bare = (text: string): string => fold(text.replace(PICTOGRAMS, " ")) || fold(text.replaceAll("\u200b", ""));

export const hasWords = (text: string): boolean => /[\p{L}\p{N}]/u.test(text);

/** It is clipped to nothing or moved off the page, so that only a screen reader tells of it. */
export function isForScreenReaders(element: Element): boolean {
  const { position, clip, overflow } = styleOf(element);
  if (position !== "absolute" && position !== "fixed") return false;
  const { x, w, h } = rectOf(element);
  return clip !== "auto" || x + w + scrollX < 0 || ((w <= 1 || h <= 1) && overflow !== "visible");
}

/** Each element's own text, and each block's whole line. */
export function textsIn(root: Element, isLeftOut: (element: Element) => boolean = () => false): { own: Shown[]; lines: Shown[] } {
  const [own, lines] = [new Map<Element, string>(), new Map<Element, string>()];
  const add = (texts: Map<Element, string>, holder: Element, text: string): unknown =>
    texts.set(holder, (texts.get(holder) ?? "") + text);
  walk(root, root, {
    enter(element, block) {
      if (element !== root && (isLeftOut(element) || isForScreenReaders(element) || styleOf(element).opacity === "0"))
        return undefined;
      return styleOf(element).display === "inline" ? block : element;
    },
    text(node, block) {
      if (node.data.trim() && !textRects(node).some((box) => area(box) > 0 && box.x + box.w + scrollX > 0)) return;
      add(own, parentNodeOf(node) as Element, node.data);
      add(lines, block, node.data);
    },
  });
  const listed = (texts: Map<Element, string>): Shown[] =>
    [...texts].map(([holder, text]) => ({ text: squash(text.replaceAll("\u200b", "")), holder })).filter(({ text }) => text);
  return { own: listed(own), lines: listed(lines) };
}

// Where a text stands among what is shown, across the inline elements that may split it.

import { escapeRegExp } from "../../lib/escape.js";
import { blanked } from "../secrets/redaction.js";
import { is } from "./nodes.js";
import { isInline, walk } from "./walk.js";

/** Any white space in the text stands for any other. */
export const patternOf = (text: string, flags: string): RegExp =>
  new RegExp(text.split(/\s+/).map(escapeRegExp).join("\\s+"), flags);

/** Where the text stands in `whole`, but for within a secret. */
export const matchesIn = (whole: string, sought: string | RegExp): RegExpExecArray[] => [
  ...blanked(whole).matchAll(typeof sought === "string" ? patternOf(sought, "gu") : sought),
];

export function findText(root: Element, sought: string | RegExp): Range[] {
  const pieces: { node: Text; start: number }[] = [];
  let all = "";
  const boundary = (element: Element): Element => {
    if (!isInline(element) || is(element, "br")) all += "\n";
    return element;
  };
  walk(root, root, {
    enter: boundary,
    text(node) {
      pieces.push({ node, start: all.length });
      all += node.data;
    },
    leave: boundary,
  });
  return matchesIn(all, sought).flatMap(({ 0: found, index }) => {
    const end = index + found.length;
    const [first, last] = [
      pieces.find(({ node, start }) => start + node.length > index),
      pieces.findLast(({ start }) => start < end),
    ];
    if (!first || !last) return [];
    const range = new Range();
    range.setStart(first.node, Math.max(0, index - first.start));
    range.setEnd(last.node, Math.min(last.node.length, end - last.start));
    return [range];
  });
}

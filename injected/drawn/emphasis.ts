// The parts of a rich-text editor's text that are bold or italic.
import { styleOf } from "../dom/layout.js";
import { cut, squash } from "../dom/nodes.js";
import { isInline, walk } from "../dom/walk.js";
import type { States } from "../wire.js";

const MAX_EMPHASIS = 300;

export const isBold = (style: CSSStyleDeclaration): boolean => Number(style.fontWeight) >= 600;
const KINDS = { bold: isBold, italic: (style: CSSStyleDeclaration): boolean => style.fontStyle !== "normal" };

export function addEmphasis(editor: Element, states: States): void {
  // A code editor's bold is its own colouring of the syntax.
  if (styleOf(editor).fontFamily.includes("monospace")) return;
  for (const [kind, holds] of Object.entries(KINDS)) {
    if (holds(styleOf(editor))) continue;
    const runs = [""];
    walk(editor, true, {
      enter: (element) => isInline(element) || runs.push("") > 0,
      text({ data }, _, holder) {
        if (holds(styleOf(holder))) runs[runs.length - 1] += data;
        else runs.push("");
      },
    });
    const text = runs.map(squash).filter(Boolean).join(" … ");
    if (text) states[kind] = { inferred: cut(text, MAX_EMPHASIS) };
  }
}

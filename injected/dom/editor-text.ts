// The text of an editor, with the spaces and blank lines that its user put there.
import { editorAround, rectOf, styleOf } from "./layout.js";
import { attr, childrenOf, contains, is, textContentOf, within } from "./nodes.js";
import { perPass } from "./pass.js";
import { styleProbe } from "./probes.js";
import { everywhere } from "./query.js";
import { isInline, isRendered, walk } from "./walk.js";

export const keepsSpaces = styleProbe((style) => /^(pre|pre-wrap|break-spaces)$/.test(style.whiteSpace));

/** A line for each block and each break. Editors draw a space as a no-break space, so that it is not collapsed. */
export function keptText(root: Element): string {
  const lines: string[] = [];
  let line: string | undefined;
  const endBlock = (element: Element): void => {
    if (isInline(element) || line === undefined) return;
    lines.push(line.replace(/\n$/, ""));
    line = undefined;
  };
  walk(root, root, {
    enter(element) {
      if (element !== root && attr(element, "aria-hidden") === "true") return undefined;
      endBlock(element);
      if (is(element, "br")) line = `${line ?? ""}\n`;
      return element;
    },
    text({ data }, parent) {
      const text = keepsSpaces(parent) ? data : data.replace(/[ \t\r\n]+/g, " ").replace(line === undefined ? /^ / : /^$/, "");
      if (text) line = (line ?? "") + text;
    },
    leave: endBlock,
  });
  if (line !== undefined) lines.push(line.replace(/\n$/, ""));
  return lines
    .join("\n")
    .replaceAll("\u00a0", " ")
    .replace(/[\u200b\ufeff]/g, "");
}

/** Anything narrower than this share of an editor is its margin, with the line numbers. */
const MIN_TEXT_SHARE = 0.3;

function areStacked(blocks: Element[]): boolean {
  const boxes = blocks.map(rectOf);
  return boxes.length > 1 && boxes.every(({ x }) => x === boxes[0]?.x) && new Set(boxes.map(({ y }) => y)).size === boxes.length;
}

/** The lines that an editor has drawn, from the top. They are in the widest of its layers that has any text. */
function drawnLines(editor: Element, field: Element): Element[] {
  const minWidth = rectOf(editor).w * MIN_TEXT_SHARE;
  let layer: Element | undefined = editor;
  while (layer) {
    const children: Element[] = [...childrenOf(layer)].filter((child) => child !== field && isRendered(child));
    const blocks = children.filter((child) => !isInline(child));
    if (layer !== editor && blocks.length === 0) return [layer];
    const lines = blocks.filter((block) => rectOf(block).h > 0);
    if (layer !== editor && areStacked(lines)) return lines.sort((a, b) => rectOf(a).y - rectOf(b).y);
    const widthOf = (block: Element): number => Math.max(rectOf(block).w, block.scrollWidth);
    const withText = blocks.filter(
      (block) => widthOf(block) >= minWidth && styleOf(block).visibility === "visible" && textContentOf(block).trim(),
    );
    layer = withText.sort((a, b) => textContentOf(b).length - textContentOf(a).length)[0];
  }
  return [];
}

export const drawnText = (editor: Element, field: Element): string => drawnLines(editor, field).map(keptText).join("\n");

/** Of a long text, an editor draws only the lines that are in view. */
export function drawsOnlyPart(field: Element): boolean {
  const editor = editorAround(field);
  if (!editor) return within(field, ":scope > div:empty").some((spacer) => rectOf(spacer).h > 100);
  const [box, lines] = [rectOf(editor), drawnLines(editor, field)];
  const [first, last] = [lines[0], lines.at(-1)];
  if (!first?.parentElement || !last || first === last) return false;
  const { y, h } = rectOf(last);
  return rectOf(first).y - rectOf(first.parentElement).y > h * 2 || y + h > box.y + box.h + 1;
}

const editorsIn = perPass((_: Document): Element[] =>
  everywhere("textarea, [role=textbox]").flatMap((field) => editorAround(field) ?? []),
);

/** The editor that it is a part of, among those that draw their text by themselves. */
export const editorHolding = (element: Element): Element | undefined =>
  editorsIn(document).find((editor) => contains(editor, element));

// What a diff calls a record, so that a change can say where it is.
import type { TreeNode } from "../../injected/wire.js";
import { flatten, isRecord, roleOf, textOf } from "./tree.js";

const MAX_TITLE = 50;
const MAX_TITLE_PARTS = 3;
/** A larger box that opens with no heading is a part of the layout, and its first words do not name it. */
const MAX_UNTITLED_LINES = 30;
/** Every row has the same buttons and checkboxes, so their labels name it only where nothing else does. */
const NAMING_ROLES = /^(text|heading|link|clickable|img)$/;

function textsOf(record: TreeNode): string[] {
  const lines = flatten([record]).filter((node) => textOf(node) !== "");
  const heading = lines.slice(0, MAX_TITLE_PARTS).find((node) => roleOf(node) === "heading");
  if (!heading && lines.length > MAX_UNTITLED_LINES) return [];
  const naming = lines.filter((node) => node !== heading && NAMING_ROLES.test(roleOf(node)));
  const texts = [...(heading ? [heading] : []), ...(heading || naming.length > 0 ? naming : lines)].map(textOf);
  // A row's number or a pictogram is kept, but is not enough.
  const end = texts.findIndex((text) => /\p{L}/u.test(text)) + 1;
  return end > 1 ? [texts.slice(0, end).join(" "), ...texts.slice(end)] : texts;
}

const known = new WeakMap<object, string[]>();

function cachedTextsOf(node: TreeNode): string[] {
  if (typeof node === "string") return [node];
  if (!known.has(node)) known.set(node, textsOf(node).slice(0, MAX_TITLE_PARTS));
  return known.get(node) as string[];
}

export const firstWordsOf = (node: TreeNode): string => cachedTextsOf(node)[0] ?? "";

/** A node's first words, and as many more as it takes to tell it from the records beside it. */
export function titleOf(node: TreeNode, siblings: TreeNode[]): string {
  const texts = cachedTextsOf(node);
  let rivals = siblings.filter((other) => other !== node && isRecord(other));
  let count = 0;
  do {
    const index = count++;
    rivals = rivals.filter((other) => cachedTextsOf(other)[index] === texts[index]);
  } while (rivals.length > 0 && count < texts.length);
  const parts = texts.slice(0, rivals.length > 0 ? 1 : count);
  return parts.map((text) => (text.length > MAX_TITLE ? `${text.slice(0, MAX_TITLE).toWellFormed()}…` : text)).join(", ");
}

// Whether a page has come to list files. A refusal names a file too, but in a sentence or an alert.
import { findText } from "../dom/find-text.js";
import { styleOf } from "../dom/layout.js";
import { closest, matches, squash } from "../dom/nodes.js";
import { textsIn } from "./texts.js";

/** A number and its unit. */
const SIZE = /\d[\d.,]*\s*\p{L}{0,5}/gu;

function listings(name: string, names: string[]): number {
  return findText(document.documentElement, name).filter(({ startContainer }) => {
    const block = closest(startContainer.parentElement ?? undefined, (each) => styleOf(each).display !== "inline");
    if (!block || closest(block, (each) => matches(each, "[role=alert], [role=alertdialog]"))) return false;
    const line = textsIn(block).lines.find(({ holder }) => holder === block)?.text ?? "";
    const rest = names.reduce((text, each) => text.replaceAll(squash(each), " "), line);
    return rest !== line && !/\p{L}{2}/u.test(rest.replace(SIZE, " "));
  }).length;
}

/** Call before the page gets the files. The function that it returns says whether each is listed once more than then. */
export function watchListing(names: string[]): () => boolean {
  const longestFirst = names.toSorted((a, b) => b.length - a.length);
  const before = names.map((name) => listings(name, longestFirst));
  return () => names.every((name, index) => listings(name, longestFirst) > (before[index] ?? 0));
}

// The chips in which a dropdown shows several choices.
import { isInteractive } from "../aria/clickable.js";
import { isVisible } from "../dom/layout.js";
import { attr, closest, contains, fold, parentOf, tagOf, within } from "../dom/nodes.js";
import type { Shown } from "./dropdown.js";

const kindOf = (element: Element): string => `${tagOf(element)} ${attr(element, "class")}`;

const ownText = (element: Element): string =>
  [...element.childNodes]
    .flatMap((node) => (node.nodeType === Node.TEXT_NODE ? [node.nodeValue] : []))
    .join("")
    .trim();

/** The other chips: what is drawn just like the chip of one of these labels. It may have a button that removes it. */
export function chipsBeside(face: Shown[], labels: string[]): { text: string; remover?: Element }[] {
  const wanted = labels.map(fold);
  const known = face.filter(({ text }) => wanted.includes(text)).map(({ holder }) => holder);
  const holders = [...new Set(face.map(({ holder }) => holder))].filter(
    (holder) => ownText(holder) && !known.includes(holder) && known.some((other) => kindOf(other) === kindOf(holder)),
  );
  return holders.flatMap((holder) => {
    const holdsAnother = (box: Element): boolean =>
      [...known, ...holders].some((other) => other !== holder && contains(box, other));
    const chip = closest(holder, (each) => holdsAnother(parentOf(each) ?? each)) ?? holder;
    const parts = within(chip, "*").filter((part) => !contains(part, holder) && isVisible(part));
    const remover = parts.findLast(isInteractive) ?? parts.findLast((part) => tagOf(part) === "svg");
    return remover || attr(holder, "class") ? [{ text: ownText(holder), remover }] : [];
  });
}

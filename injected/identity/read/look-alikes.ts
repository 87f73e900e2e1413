// What on the page an element could be mistaken for: others with its id, its label, or its label but for a number.
import { roleOf } from "../../aria/roles.js";
import { attr, childrenOf, referencedBy, squash, tagOf, textContentOf, within } from "../../dom/nodes.js";
import { perPass } from "../../dom/pass.js";
import { everywhere, labelsOf } from "../../dom/query.js";
import { TEST_ID_ATTRIBUTES } from "../../dom/selector.js";
import { masked } from "../rules/numbers.js";
import { nearestRow } from "./records.js";

const ID_ATTRIBUTES = ["id", "name", ...TEST_ID_ATTRIBUTES];
/** Ids that a framework makes up, or that go by position, have digits or odd marks in them. */
const WRITTEN_ID = /^[\w-]+=\p{L}+(?:(?:[-. ]|_{1,2}|--|\]?\[)\p{L}+)*\]?$/u;

export function idsOf(element: Element): string[] {
  const ids: string[] = [];
  for (const name of ID_ATTRIBUTES) if (attr(element, name)) ids.push(`${name}=${attr(element, name)}`);
  return ids;
}

const holdersById = perPass(
  (name: string): Map<string, Element[]> => Map.groupBy(everywhere(`[${name}]`), (element) => `${name}=${attr(element, name)}`),
);

export const isStrongId = (id: string): boolean =>
  WRITTEN_ID.test(id) && holdersById(id.slice(0, id.indexOf("="))).get(id)?.length === 1;

/** A label that needs no layout, so that hidden look-alikes count too. */
export const plainLabel = perPass((element: Element): string => {
  const isField = /^(input|select|textarea)$/.test(tagOf(element));
  const sources = [...referencedBy(element, "aria-labelledby"), ...(isField ? labelsOf(element) : [])];
  const text = sources.length > 0 ? sources.map(textContentOf).join(" ") : isField ? "" : leadingText(element);
  const fallback =
    attr(element, "title") ?? attr(element, "placeholder") ?? (roleOf(element) === "button" ? attr(element, "value") : "");
  return squash(attr(element, "aria-label") || text).slice(0, 100) || fallback || "";
});

/** Reading all the text of every container would take time quadratic in the page's depth. */
function leadingText(element: Element): string {
  let inner = element;
  for (let hops = 0; childrenOf(inner).length > 0; hops++) {
    if (hops === 6 || childrenOf(inner).length > 30) return `<${attr(element, "class")}`;
    inner = childrenOf(inner)[0] as Element;
  }
  return textContentOf(element).slice(0, 400);
}

/** What a control with no label is drawn with: its first picture, or else the class that gives its innermost part a glyph. */
export function iconOf(element: Element): string {
  const [picture] = within(element, "img, use, path");
  if (picture)
    return (attr(picture, "d") ?? attr(picture, "src") ?? attr(picture, "href") ?? attr(picture, "xlink:href") ?? "").slice(
      0,
      300,
    );
  let inner = childrenOf(element)[0];
  while (inner && childrenOf(inner)[0]) inner = childrenOf(inner)[0];
  return (inner && attr(inner, "class")) ?? "";
}

export const elementsByTag = perPass((tag: string): Element[] => everywhere(CSS.escape(tag)));

const signatureOf = perPass(
  (element: Element): string => `${attr(element, "type")} ${attr(element, "href")} ${plainLabel(element) || iconOf(element)}`,
);
const groupsByTag = perPass((tag: string): Map<string, Element[]> => Map.groupBy(elementsByTag(tag), signatureOf));

export const lookAlikesOf = (element: Element): Element[] => groupsByTag(tagOf(element)).get(signatureOf(element)) ?? [element];

const labelsByPattern = perPass(
  (tag: string): Map<string, string[]> => Map.groupBy(new Set(elementsByTag(tag).map(plainLabel)), masked),
);

/** Within its own row, if it has one: every post in a feed may have its "Reply (3)". */
export function hasNumberedRival(element: Element): boolean {
  const label = plainLabel(element);
  const pattern = masked(label);
  if (pattern === label || (labelsByPattern(tagOf(element)).get(pattern)?.length ?? 0) <= 1) return false;
  const row = nearestRow(element);
  return (
    !row ||
    within(row, CSS.escape(tagOf(element))).some((other) => plainLabel(other) !== label && masked(plainLabel(other)) === pattern)
  );
}

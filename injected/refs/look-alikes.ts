// What on the page an element could be mistaken for: others with its id, its label, or its label but for a counter.
import { roleOf } from "../aria/roles.js";
import { attr, childrenOf, referencedBy, squash, tagOf, textContentOf, within } from "../dom/nodes.js";
import { perPass } from "../dom/pass.js";
import { everywhere, labelsOf } from "../dom/query.js";
import { looksGenerated, TEST_ID_ATTRIBUTES } from "../dom/selector.js";
import { withoutCounters } from "./numbers.js";
import { nearestRecord } from "./record.js";

const ID_ATTRIBUTES = ["id", "name", ...TEST_ID_ATTRIBUTES];
export const FIELD_TAGS = /^(input|select|textarea)$/;

export const idsOf = perPass((element: Element): string[] => {
  const ids: string[] = [];
  for (const name of ID_ATTRIBUTES) {
    const value = attr(element, name);
    if (value && !looksGenerated(value)) ids.push(`${name}=${value}`);
  }
  return ids;
});

// Ids such as row-3 go by position, so those that differ only in their numbers count as one.
export const idPattern = (id: string): string => id.replace(/\d+/g, "0");

const idCounts = perPass(
  (attribute: string): Map<string, number> =>
    tally(everywhere(`[${attribute}]`).map((element) => idPattern(`${attribute}=${attr(element, attribute)}`))),
);

function tally(keys: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

export const isUnique = (id: string): boolean => idCounts(id.slice(0, id.indexOf("="))).get(idPattern(id)) === 1;

/** A label that needs no layout, so that hidden look-alikes count too. */
export const plainLabel = perPass((element: Element): string => {
  const isField = FIELD_TAGS.test(tagOf(element));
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

export const elementsByTag = perPass((tag: string): Element[] => everywhere(CSS.escape(tag)));

const lookAlikeGroups = perPass((tag: string): Map<Element, Element[]> => {
  const groups = new Map<string, Element[]>();
  const byElement = new Map<Element, Element[]>();
  for (const element of elementsByTag(tag)) {
    const signature = `${attr(element, "type")} ${attr(element, "href")} ${plainLabel(element)}`;
    const group = groups.get(signature) ?? [];
    groups.set(signature, group);
    group.push(element);
    byElement.set(element, group);
  }
  return byElement;
});

export const lookAlikesOf = (element: Element): Element[] => lookAlikeGroups(tagOf(element)).get(element) ?? [element];

const digitPatterns = perPass(
  (tag: string): Map<string, number> =>
    tally([...new Set(elementsByTag(tag).map(plainLabel))].map((label) => withoutCounters(label))),
);

/** Within its own record, if it has one: every post in a feed may have its "Reply (3)". */
export function isCounterFree(element: Element): boolean {
  const label = plainLabel(element);
  const pattern = withoutCounters(label);
  if (!/\d/.test(label) || (digitPatterns(tagOf(element)).get(pattern) ?? 0) <= 1) return true;
  const record = nearestRecord(element);
  const isRival = (other: Element): boolean => plainLabel(other) !== label && withoutCounters(plainLabel(other)) === pattern;
  return !!record && !within(record, CSS.escape(tagOf(element))).some(isRival);
}

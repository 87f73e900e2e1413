import type { Hit, Suggestion } from "../../rpc/shapes.js";
import { isInteractive, shownRole } from "../aria/clickable.js";
import { nameOf } from "../aria/names.js";
import { roleOf } from "../aria/roles.js";
import { isVisible, rectOf, rounded, surfaceOf } from "../dom/layout.js";
import { attr, cut, fold, tagOf } from "../dom/nodes.js";
import { everywhere } from "../dom/query.js";
import { selectorOf, TEST_ID_ATTRIBUTES } from "../dom/selector.js";
import { type Fingerprint, nameIn, type Piece } from "../identity/fingerprint.js";
import { readRow, rowAround } from "../identity/read/record-text.js";
import { nearestRow } from "../identity/read/records.js";
import { type Reader, refOf } from "./table.js";

const SUGGESTIONS = 5;
const MAX_COMPARED = 5000;

export function describe(element: Element, reader?: Reader): Hit {
  return {
    ref: refOf(element, reader),
    role: shownRole(element),
    name: cut(nameOf(element), 100),
    selector: selectorOf(element),
  };
}

const shownText = (pieces: Piece[]): string =>
  pieces.flatMap(({ kind, text }) => (kind === "text" || kind === "heading" ? [text] : [])).join(" ");

/** The text of the element's row, which tells it from its look-alikes. */
export function recordTextOf(element: Element): string | undefined {
  const row = rowAround(element) ?? nearestRow(element);
  const text = row && shownText(readRow(row));
  return text && text !== nameOf(element) ? cut(text, 80) : undefined;
}

export function rowNameOf({ records, label }: Fingerprint): string | undefined {
  const names = records
    .filter(({ kind }) => /^(row|beside|box)$/.test(kind))
    .map((record) => shownText(nameIn(record, record.pieces)));
  return names.find((name) => name && !label.includes(name));
}

export function suggest(element: Element): Suggestion {
  const hit = describe(element);
  return { ...hit, text: hit.name, rect: rounded(rectOf(surfaceOf(element))), record: recordTextOf(element) };
}

function pairsOf(text: string): Set<string> {
  const padded = ` ${text} `;
  return new Set(Array.from({ length: padded.length - 1 }, (_, index) => padded.slice(index, index + 2)));
}

/** From 0 to 1: shared letter pairs, with a bonus where one text holds the other. */
export function similarity(wanted: string, found: string): number {
  const [a, b] = [fold(wanted).slice(0, 100), fold(found).slice(0, 100)];
  if (!a || !b) return 0;
  const [pairsA, pairsB] = [pairsOf(a), pairsOf(b)];
  const shared = [...pairsA].filter((pair) => pairsB.has(pair)).length;
  const overlap = (2 * shared) / (pairsA.size + pairsB.size);
  return b.includes(a) || (b.length > 2 && a.includes(b)) ? 0.5 + overlap / 2 : overlap;
}

export function best(pool: Element[], score: (element: Element) => number, floor: number): Element[] {
  return pool
    .slice(0, MAX_COMPARED)
    .map((element) => ({ element, score: score(element) }))
    .filter((entry) => entry.score >= floor && isVisible(surfaceOf(entry.element)))
    .sort((a, b) => b.score - a.score)
    .slice(0, SUGGESTIONS)
    .map((entry) => entry.element);
}

const CONTROLS = "a, button, input, select, textarea, summary, [role], [onclick], [tabindex], [contenteditable]";

/** What a selector that matched nothing may have meant, best first. */
export function similarTo(selector: string): Suggestion[] {
  const subject =
    selector
      .replace(/\[[^\]]*\]|\([^)]*\)/g, (part) => part.replace(/[\s>+~]/g, "\0"))
      .split(/[\s>+~]+/)
      .at(-1) ?? "";
  const tag = /^[a-z][\w-]*/i.exec(subject)?.[0].toLowerCase();
  const terms = [...subject.matchAll(/[#.]([\w\u0080-\uffff-]+)|=["']?([^"'\]]+)/g)].map((part) =>
    (part[1] ?? part[2] ?? "").replaceAll("\0", " "),
  );
  if (terms.length === 0 && tag) terms.push(tag);
  const pool = new Set([...everywhere(CONTROLS), ...everywhere("[id], [data-testid]"), ...everywhere("[class]")]);
  const score = (element: Element): number => {
    const interactive = isInteractive(element);
    const ids = ["id", "name", "placeholder", "type", "href", ...TEST_ID_ATTRIBUTES].flatMap((name) => attr(element, name) ?? []);
    const softer = [...(attr(element, "class")?.split(/\s+/, 8) ?? []), roleOf(element), interactive ? nameOf(element) : ""];
    const closeness = (term: string): number =>
      Math.max(...ids.map((id) => similarity(term, id)), ...softer.map((text) => 0.85 * similarity(term, text)));
    const mean = terms.reduce((sum, term) => sum + closeness(term), 0) / (terms.length || 1);
    return mean + (interactive ? 0.1 : 0) + (tagOf(element) === tag ? 0.25 : 0);
  };
  return best([...pool], score, 0.35).map(suggest);
}

/** What the holder of a stale ref may want instead, best first. */
export function candidatesFor(print: Fingerprint, original: Element | undefined): Suggestion[] {
  const sameRole = (element: Element): boolean => roleOf(element) === print.role && (print.role !== "" || isInteractive(element));
  const recordName = rowNameOf(print);
  const score = (element: Element): number =>
    (nameOf(element) === print.label ? 1 : similarity(print.label, nameOf(element))) +
    (recordName && recordTextOf(element)?.includes(recordName) ? 0.5 : 0) +
    (element === original || print.strongIds.includes(`id=${attr(element, "id")}`) ? 0.3 : 0);
  return best(everywhere(`${CSS.escape(print.tag)}, ${CONTROLS}`).filter(sameRole), score, 0.3).map(suggest);
}

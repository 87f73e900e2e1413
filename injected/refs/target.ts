import type { Drift, MatchLevel, RefMatch } from "../../rpc/shapes.js";
import type { PageAction } from "../act/action.js";
import { isVisible, surfaceOf } from "../dom/layout.js";
import { cut } from "../dom/nodes.js";
import { Obstacle } from "../obstacle.js";
import { selectForCaller } from "../secrets/selectors.js";
import type { PageTarget } from "../wire.js";
import { candidatesFor, rowNameOf, similarTo, suggest } from "./describe.js";
import { byDescription } from "./described.js";
import { type Lookup, lookUp } from "./table.js";

export interface Resolved {
  element: Element;
  match: RefMatch;
}

const STRENGTH: Record<MatchLevel, number> = { exact: 2, stable: 1, reidentified: 0 };

export const meets = (level: MatchLevel, minMatch: MatchLevel = "reidentified"): boolean => STRENGTH[level] >= STRENGTH[minMatch];

const STALE_REASONS = {
  expired: "is no longer known",
  changed: "has changed",
  gone: "is no longer on the page",
  ambiguous: "is gone, and what is left cannot be told from its look-alikes",
};

export function driftText({ from, to }: Drift): string {
  const [was, now] = [from, to].map((text) => JSON.stringify(cut(text, 80)));
  return from && to ? `${was} became ${now}` : from ? `${was} went` : `${now} was added`;
}

/** A read tells its client of a redraw with its result. An action does so only if it succeeds. */
export function resolve(target: PageTarget, action?: Pick<PageAction, "onSuccess">): Resolved {
  if (target.find) return { element: byDescription(target.find), match: {} };
  if (target.ref === undefined) return { element: bySelector(target.selector ?? "", target.nth), match: {} };
  const found = lookUp(target.ref, target.client);
  if (!found.element) throw staleRef(found);
  const { element, matchLevel, drift, rule } = found;
  if (!meets(matchLevel, target.minMatch)) {
    const change = drift ? driftText(drift) : "the page redrew it";
    const message = `The ref matches only as "${matchLevel}", and minMatch is "${target.minMatch}": ${change}.`;
    throw new Obstacle("STALE_REF", message, () => ({ candidates: [suggest(element)], drift }));
  }
  if (action) action.onSuccess(found.markTold);
  else found.markTold();
  return { element, match: { matchLevel, drift, rule } };
}

function staleRef({ print, why, original, drift, rule }: Extract<Lookup, { why: string }>): Obstacle {
  const row = print && rowNameOf(print);
  const what = print ? `The ${print.role || "element"} ${JSON.stringify(cut(print.label, 80))}` : "The element";
  const message = `${what}${row ? ` in ${JSON.stringify(cut(row, 60))}` : ""} ${STALE_REASONS[why]}${drift ? `: ${driftText(drift)}` : ""}.`;
  const obstacle = new Obstacle("STALE_REF", message, () => ({
    candidates: print ? candidatesFor(print, original) : [],
    drift,
    rule,
  }));
  return why === "gone" ? obstacle.transient() : obstacle;
}

function bySelector(selector: string, nth: number | undefined): Element {
  const all = selectForCaller(selector);
  const visible = all.length > 1 ? all.filter((element) => isVisible(surfaceOf(element))) : all;
  const pool = visible.length > 0 ? visible : all;
  const quoted = JSON.stringify(selector.slice(0, 200));
  const element = pool[nth ?? 0];
  if (!element) {
    const message =
      pool.length > 0 ? `${quoted} has ${pool.length} visible matches, so no nth ${nth}.` : `Nothing matches ${quoted}.`;
    throw new Obstacle("ELEMENT_NOT_FOUND", message, () => ({
      selector,
      similarElements: pool.length > 0 ? pool.slice(0, 10).map(suggest) : similarTo(selector),
    })).transient();
  }
  if (nth !== undefined || pool.length === 1) return element;
  const obstacle = new Obstacle("AMBIGUOUS_TARGET", `${quoted} matches ${pool.length} elements.`, () => ({
    selector,
    candidates: pool.slice(0, 10).map(suggest),
  }));
  // Of several hidden matches, one may be about to appear.
  throw visible.length === 0 ? obstacle.transient() : obstacle;
}

import type { MatchLevel } from "../../rpc/shapes.js";
import { isVisible, surfaceOf } from "../dom/layout.js";
import { select } from "../dom/query.js";
import { Obstacle } from "../obstacle.js";
import type { PageTarget } from "../wire.js";
import { candidatesFor, similarTo, suggest } from "./describe.js";
import { lookUp } from "./table.js";

export interface Resolved {
  element: Element;
  matchLevel?: MatchLevel;
}

const STRENGTH: Record<MatchLevel, number> = { exact: 2, stable: 1, reidentified: 0 };

const STALE_REASONS = {
  expired: "is no longer known",
  changed: "now has another label, or its row, form or page shows another record",
  gone: "is no longer on the page",
  ambiguous: "is gone, and what is left cannot be told from its look-alikes",
};

export function resolve(target: PageTarget): Resolved {
  return target.ref === undefined
    ? { element: bySelector(target.selector ?? "", target.nth) }
    : byRef(target.ref, target.minMatch);
}

function byRef(ref: number, minMatch: MatchLevel = "reidentified"): Resolved {
  const found = lookUp(ref);
  if (!found.element) {
    const { print, why, original } = found;
    const record = print?.scopes[0]?.key.find((text) => !text.startsWith("@"));
    const what = print ? `The ${print.role || "element"} ${JSON.stringify(print.label.slice(0, 80))}` : "The element";
    const obstacle = new Obstacle(
      "STALE_REF",
      `${what}${record ? ` in ${JSON.stringify(record.slice(0, 60))}` : ""} ${STALE_REASONS[why]}.`,
      () => ({
        candidates: print ? candidatesFor(print, original) : [],
      }),
    );
    throw why === "gone" ? obstacle.transient() : obstacle;
  }
  const { element, matchLevel } = found;
  if (STRENGTH[matchLevel] < STRENGTH[minMatch]) {
    throw new Obstacle("STALE_REF", `The ref matches only as "${matchLevel}", and minMatch is "${minMatch}".`, () => ({
      candidates: [suggest(element)],
    }));
  }
  found.keep();
  return { element, matchLevel };
}

function bySelector(selector: string, nth: number | undefined): Element {
  const all = select(selector);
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

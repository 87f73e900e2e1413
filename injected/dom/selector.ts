import { attr, childrenOf, cut, parentNodeOf, positionAmong, rootOf, tagOf } from "./nodes.js";
import { everywhere, ownerOf, seemedFlat, select } from "./query.js";

/** Whether a framework seems to have made the id up, so that it may differ after the next render. */
const looksGenerated = (id: string): boolean => /[:«»]|(^|-)_|\d{3}|\d[a-z]+\d/i.test(id);

export const TEST_ID_ATTRIBUTES = ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa"];

/** A short description such as `div#cookie.banner`. */
export function shortSelector(element: Element): string {
  const id = attr(element, "id");
  const classes = attr(element, "class")?.trim().split(/\s+/, 3).filter(Boolean) ?? [];
  return cut(`${tagOf(element)}${id ? `#${id}` : ""}${classes.map((name) => `.${name}`).join("")}`, 120);
}

function anchorsOf(element: Element): string[] {
  const id = attr(element, "id");
  const anchors = id && !looksGenerated(id) ? [`#${CSS.escape(id)}`] : [];
  for (const name of [...TEST_ID_ATTRIBUTES, "name", "aria-label"]) {
    const value = attr(element, name);
    if (value && value.length < 80)
      anchors.push(`${CSS.escape(tagOf(element))}[${name}="${CSS.escape(value).replaceAll("\\ ", " ")}"]`);
  }
  return anchors;
}

const MAX_STEPS = 40;

/** A selector that matches this element alone, or undefined where none can reach it. */
export function selectorOf(element: Element): string | undefined {
  const isFlat = seemedFlat() && rootOf(element) === document;
  const isUnique = (selector: string): boolean =>
    (isFlat ? document.querySelectorAll(selector) : everywhere(selector)).length === 1;
  let path = "";
  let step: Element | undefined = element;
  for (let count = 0; step && count < MAX_STEPS; count++, step = ownerOf(step)) {
    if ((rootOf(step) as ShadowRoot).mode === "closed") return undefined;
    const parent = parentNodeOf(step) as ParentNode | null;
    if (!parent) return undefined;
    const tag = CSS.escape(tagOf(step));
    const isTop = step === document.body || step === document.documentElement;
    const anchor = isTop ? tag : anchorsOf(step).find(isUnique);
    if (anchor) {
      const selector = anchor + path;
      // A host's own children and its shadow tree's can share a position.
      const sure = isFlat || (path === "" && rootOf(element) === document) ? [element] : select(selector);
      return sure.length === 1 && sure[0] === element ? selector : undefined;
    }
    const siblings = parent === rootOf(parent) ? parent.children : childrenOf(parent);
    path = ` > ${tag}${siblings.length > 1 ? `:nth-child(${positionAmong(siblings, step) + 1})` : ""}${path}`;
  }
  return undefined;
}

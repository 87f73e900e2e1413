// Where a page may look different since the last snapshot, as far as that can be told without asking for any style.
import { allRoots } from "./query.js";

/** Past this many, it is quicker to take the whole page for restyled. */
const MAX_ELEMENTS = 300;

let elements = new Set<Node>();
let lastSheets = "";

function note(mutations: MutationRecord[]): void {
  for (const { target } of mutations) if (elements.size <= MAX_ELEMENTS) elements.add(target);
  if (elements.size > MAX_ELEMENTS) observer.disconnect();
}

const observer = new MutationObserver(note);

export function ruleCount(sheet: CSSStyleSheet): number {
  try {
    return sheet.disabled ? -1 : sheet.cssRules.length;
  } catch {
    // A sheet from another origin cannot be read.
    return 0;
  }
}

/** The elements whose attributes changed or that were animated since the last call. Undefined where any may look different. */
export function takeRestyled(): Set<Node> | undefined {
  note(observer.takeRecords());
  const roots = allRoots();
  const animated = roots
    .flatMap((root) => root.getAnimations())
    .flatMap(({ effect }) => (effect as KeyframeEffect | null)?.target ?? []);
  const restyled = elements;
  for (const element of animated) restyled.add(element);
  elements = new Set(animated);
  for (const root of roots) observer.observe(root, { subtree: true, attributes: true });
  const rules = roots.map((root) => [...root.styleSheets, ...root.adoptedStyleSheets].map(ruleCount));
  const before = lastSheets;
  lastSheets = JSON.stringify([innerWidth, innerHeight, rules]);
  return lastSheets === before && restyled.size <= MAX_ELEMENTS ? restyled : undefined;
}

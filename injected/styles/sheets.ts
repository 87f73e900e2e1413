// Reads a document's style sheets for what their rules depend on.
import { perPass } from "../dom/pass.js";
import { addDependencies, type Dependencies, subjectsOf } from "./dependencies.js";

export type Root = Document | ShadowRoot;

export interface Conditions extends Dependencies {
  media: Set<string>;
  /** Selectors for all that is styled by the size of a container, which changes unannounced. */
  contained: Set<string>;
}

/** The states by which the browser's own style sheet shows and hides, and which set no attribute. */
const BUILT_IN_RULES = ":popover-open, :fullscreen";

export const sheetsOf = perPass((root: Root): CSSStyleSheet[] => [...root.styleSheets, ...root.adoptedStyleSheets]);

export function ruleCount(sheet: CSSStyleSheet): number {
  try {
    return sheet.disabled ? -1 : sheet.cssRules.length;
  } catch {
    // A sheet from another origin cannot be read.
    return 0;
  }
}

function addRules(rules: CSSRuleList, into: Conditions, inContainer: boolean): boolean {
  for (const rule of rules) {
    if (rule instanceof CSSStyleRule) {
      if (!addDependencies(rule.selectorText, into)) return false;
      if (inContainer) for (const subject of subjectsOf(rule.selectorText)) into.contained.add(subject);
    } else if (rule instanceof CSSImportRule) {
      if (!rule.styleSheet || !addSheet(rule.styleSheet, into)) return false;
    } else if (rule instanceof CSSMediaRule) into.media.add(rule.conditionText);
    // A scope has selectors of its own, and bare declarations have none to tell what they style.
    else if ("start" in rule || (inContainer && "style" in rule)) return false;
    const inner = rule instanceof CSSKeyframesRule ? undefined : (rule as Partial<CSSGroupingRule>).cssRules;
    if (inner?.length && !addRules(inner, into, inContainer || rule instanceof CSSContainerRule)) return false;
  }
  return true;
}

function addSheet(sheet: CSSStyleSheet, into: Conditions): boolean {
  into.media.add(sheet.media.mediaText);
  try {
    return addRules(sheet.cssRules, into, false);
  } catch {
    // It is from another origin.
    return false;
  }
}

/** Undefined where a sheet cannot be read, or has a rule that cannot be followed. */
export function conditionsOf(sheets: CSSStyleSheet[]): Conditions | undefined {
  const conditions: Conditions = {
    states: new Map(),
    placed: new Set(),
    media: new Set(["(prefers-color-scheme: dark)"]),
    contained: new Set(),
  };
  addDependencies(BUILT_IN_RULES, conditions);
  return [...new Set(sheets)].every((sheet) => addSheet(sheet, conditions)) ? conditions : undefined;
}

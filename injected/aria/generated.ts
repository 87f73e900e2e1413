// Text that CSS puts before or after an element, which is part of its name and of the page's text.

import { TokenType, tokenize } from "@csstools/css-tokenizer";
import { matches, rootOf } from "../dom/nodes.js";
import { perPass } from "../dom/pass.js";
import { always, styleProbe } from "../dom/probes.js";
import { allRoots } from "../dom/query.js";
import { sheetsOf } from "../styles/sheets.js";

const GENERATES_TEXT = /^@import|[^-]content: (?!"(\p{Co}| )?";|none|normal)/u;
const sheetFacts = new WeakMap<CSSStyleSheet, { count: number; rules: CSSRule[] }>();

/** The rules that put text in a pseudo-element. Undefined for a sheet from another origin, which cannot be read. */
function generatingRules(sheet: CSSStyleSheet): CSSRule[] | undefined {
  try {
    const { cssRules } = sheet;
    if (sheetFacts.get(sheet)?.count !== cssRules.length)
      sheetFacts.set(sheet, { count: cssRules.length, rules: generatingAmong(cssRules) });
    return sheetFacts.get(sheet)?.rules;
  } catch {
    return undefined;
  }
}

const generatingAmong = (rules: CSSRuleList): CSSRule[] =>
  [...rules]
    .filter(({ cssText }) => GENERATES_TEXT.test(cssText))
    .flatMap((rule) =>
      rule instanceof CSSConditionRule || rule instanceof CSSLayerBlockRule ? generatingAmong(rule.cssRules) : rule,
    );

/** Selects the elements that a rule gives text to. Undefined where that takes more than dropping the pseudo-element. */
function hostSelector(rule: CSSRule | undefined): string | undefined {
  if (!(rule instanceof CSSStyleRule) || rule.cssRules.length > 0 || /:host|::(part|slotted)/.test(rule.selectorText))
    return undefined;
  return rule.selectorText.replace(/(^|[\s>+~,])(?=::)/g, "$1*").replace(/::[\w-]+/g, "");
}

/** Undefined where any element may be one. Within :is, a selector that the browser does not know is no error. */
const hostSelectorIn = perPass((root: Document | ShadowRoot): string | undefined => {
  const selectors = sheetsOf(root).flatMap((sheet) => (generatingRules(sheet) ?? [undefined]).map(hostSelector));
  return selectors.includes(undefined) ? undefined : `:is(${selectors.join()})`;
});

const mayAnyBeHost = perPass((_: Document): boolean => allRoots().some((root) => hostSelectorIn(root) === undefined));

/** A pass that asks about this many elements is better off with one search of the page. */
const MANY = 100;
const asked = perPass((_: Document) => ({ count: 0 }));
const hostsIn = perPass(
  (_: Document): Set<Element> => new Set(allRoots().flatMap((root) => [...root.querySelectorAll(hostSelectorIn(root) ?? "*")])),
);

function mayBeHost(element: Element): boolean {
  if (mayAnyBeHost(document)) return true;
  return ++asked(document).count > MANY
    ? hostsIn(document).has(element)
    : matches(element, hostSelectorIn(rootOf(element)) ?? "*");
}

/** Asking every element for its pseudo-elements is a quarter of a snapshot, and needless where no style puts text in one. */
let generatesText: boolean | undefined;

/** Reads call this, and actions go by its last answer, so that both give an element the same name. */
export function lookForGeneratedText(): boolean {
  generatesText ||= allRoots().some((root) => sheetsOf(root).some((sheet) => generatingRules(sheet)?.length !== 0));
  return generatesText;
}

/** The strings of a `content` value. Those after a slash are its alternative text, and those in a function are not shown. */
function stringsIn(content: string): string {
  let [text, depth] = ["", 0];
  for (const token of tokenize({ css: content })) {
    if (token[0] === TokenType.Function) depth++;
    else if (token[0] === TokenType.CloseParen) depth--;
    else if (depth === 0 && token[0] === TokenType.String) text += token[4].value;
    else if (depth === 0 && token[1] === "/") text = "";
  }
  return text;
}

export function generatedText(style: CSSStyleDeclaration): string {
  if (!style.content.includes('"') || style.visibility !== "visible" || style.display === "none") return "";
  // Private-use characters are icon glyphs.
  return stringsIn(style.content).replace(/\p{Co}/gu, "");
}

const [textBefore, textAfter] = ["::before", "::after"].map((pseudo) =>
  styleProbe((_, element) => ((generatesText ?? lookForGeneratedText()) ? generatedText(getComputedStyle(element, pseudo)) : "")),
) as [(element: Element) => string, (element: Element) => string];

export const withGeneratedText = (element: Element, text: string): string => textBefore(element) + text + textAfter(element);

export const mayGenerateText = styleProbe(
  (_, element) => (generatesText ?? lookForGeneratedText()) && mayBeHost(element),
  always,
);

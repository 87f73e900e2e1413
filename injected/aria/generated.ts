// Text that CSS puts before or after an element, which is part of its name.

import { TokenType, tokenize } from "@csstools/css-tokenizer";
import { probe } from "../dom/probes.js";
import { allRoots } from "../dom/query.js";

const sheetFacts = new WeakMap<CSSStyleSheet, { rules: number; generates: boolean }>();

function sheetGeneratesText(sheet: CSSStyleSheet): boolean {
  try {
    const { cssRules } = sheet;
    if (sheetFacts.get(sheet)?.rules !== cssRules.length) {
      const generates = [...cssRules].some(({ cssText }) =>
        /^@import|[^-]content: (?!"(\p{Co}| )?";|none|normal)/u.test(cssText),
      );
      sheetFacts.set(sheet, { rules: cssRules.length, generates });
    }
    return sheetFacts.get(sheet)?.generates === true;
  } catch {
    // A sheet from another origin cannot be read.
    return true;
  }
}

/** Asking every element for its pseudo-elements is a quarter of a snapshot, and needless where no style puts text in one. */
let generatesText: boolean | undefined;

/** Reads call this, and actions go by its last answer, so that both give an element the same name. */
export function lookForGeneratedText(): boolean {
  generatesText ||= allRoots().some((root) => [...root.styleSheets, ...root.adoptedStyleSheets].some(sheetGeneratesText));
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

function generatedText(element: Element, pseudo: string): string {
  const style = getComputedStyle(element, pseudo);
  if (!style.content.includes('"') || style.visibility !== "visible" || style.display === "none") return "";
  // Private-use characters are icon glyphs.
  return stringsIn(style.content).replace(/\p{Co}/gu, "");
}

const [textBefore, textAfter] = ["::before", "::after"].map((pseudo) =>
  probe((_, element) => ((generatesText ?? lookForGeneratedText()) ? generatedText(element, pseudo) : "")),
) as [(element: Element) => string, (element: Element) => string];

export const withGeneratedText = (element: Element, text: string): string => textBefore(element) + text + textAfter(element);

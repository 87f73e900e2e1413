// Text that CSS puts before or after an element, which is part of its name.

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

function generatedText(element: Element, pseudo: string): string {
  const style = getComputedStyle(element, pseudo);
  if (!style.content.includes('"') || style.visibility !== "visible" || style.display === "none") return "";
  const content = style.content.replace(/"(?:\\.|[^"\\])*"|\b(?:url|type)\("(?:\\.|[^"\\])*"\)/g, (part) =>
    part[0] === '"' ? part : "",
  );
  // After a slash comes the alternative text. Private-use characters are icon glyphs.
  const spoken = content.split(/(?<=^|[")]) \/ (?=")/).at(-1) ?? "";
  const strings = spoken.match(/"(?:\\.|[^"\\])*"/g) ?? [];
  return strings
    .map((text) =>
      text
        .slice(1, -1)
        .replace(/\\[\da-f]+ ?|\p{Co}/gu, "")
        .replace(/\\(.)/g, "$1"),
    )
    .join("");
}

const [textBefore, textAfter] = ["::before", "::after"].map((pseudo) =>
  probe((_, element) => ((generatesText ?? lookForGeneratedText()) ? generatedText(element, pseudo) : "")),
) as [(element: Element) => string, (element: Element) => string];

export const withGeneratedText = (element: Element, text: string): string => textBefore(element) + text + textAfter(element);

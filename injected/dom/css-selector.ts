// Takes a CSS selector apart. It touches no DOM.

/** The compounds of one level of the tree, with the sibling combinators between them. `child` where `>` leads to it. */
export type Step = { selector: string; child: boolean };

const TOKENS = /\\[\da-f]{1,6}\s?|\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\s*[>+~,]\s*|\s+|./gis;

/** Each character, escape, string or combinator, with the number of brackets that are open after it. */
export function* tokensOf(selector: string): Generator<[token: string, depth: number]> {
  let depth = 0;
  for (const token of selector.trim().match(TOKENS) ?? []) {
    if (token === "(" || token === "[") depth++;
    if (token === ")" || token === "]") depth--;
    yield [token, depth];
  }
}

/** Splits at top-level commas, then at descendant and child combinators. */
export function splitChains(selector: string): Step[][] {
  let step: Step = { selector: "", child: false };
  const chains = [[step]];
  for (const [token, depth] of tokensOf(selector)) {
    const mark = token.trim();
    if (depth === 0 && (mark === "" || mark === ">" || mark === ",")) {
      step = { selector: "", child: mark === ">" };
      if (mark === ",") chains.push([step]);
      else chains.at(-1)?.push(step);
    } else step.selector += token;
  }
  return chains;
}

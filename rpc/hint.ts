// What an error tells its caller to do next. A method or a param in it is data, because each client has its own name for
// one: page.frames is "tabwire frames" in the CLI, and a tool in MCP.

export type Term =
  | { method: string }
  /** "give nth", or with a value and a method "give trace to session.open". */
  | { give: string; value?: string | number; to?: string }
  /** "raise waitMs". */
  | { raise: string };

export type HintPart = string | Term;
export type Hint = string | readonly HintPart[];

/** A client's words for a term. */
export type Wording = (term: Term) => string;

export const inProtocolTerms: Wording = (term) => {
  if ("method" in term) return term.method;
  if ("raise" in term) return `raise ${term.raise}`;
  return ["give", term.give, term.value, term.to && `to ${term.to}`].filter((word) => word !== undefined).join(" ");
};

export function hintText(hint: Hint, wording: Wording = inProtocolTerms): string {
  return [hint].flat().reduce<string>((text, part) => {
    if (typeof part === "string") return text + part;
    const words = wording(part);
    const opensSentence = !("method" in part) && (text === "" || text.endsWith(". "));
    return text + (opensSentence ? words.charAt(0).toUpperCase() + words.slice(1) : words);
  }, "");
}

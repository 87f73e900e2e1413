// The browser matches a selector against attributes as they are, so one that could try guesses at a secret is refused.
import { isTokenDelim, isTokenIdent, TokenType, tokenize } from "@csstools/css-tokenizer";
import { isPassword } from "../aria/password.js";
import { attributesOf } from "../dom/nodes.js";
import { everywhere, select } from "../dom/query.js";
import { Obstacle } from "../obstacle.js";
import { hidesSecrets, redacted } from "./redaction.js";

let isAdmin = false;

export function noteCaller(isAdminsCall: boolean): void {
  isAdmin = isAdminsCall;
}

/** The attributes whose values it compares, and whether only in part, as `^=` does. CSS has an equals sign nowhere else. */
function comparisonsIn(css: string): { name: string; inPart: boolean }[] {
  const tokens = tokenize({ css }).filter(([type]) => type !== TokenType.Whitespace && type !== TokenType.Comment);
  return tokens.flatMap((token, index) => {
    if (!isTokenDelim(token) || token[1] !== "=") return [];
    const inPart = isTokenDelim(tokens[index - 1]);
    const name = tokens[index - (inPart ? 2 : 1)];
    return isTokenIdent(name) ? { name: name[4].value.toLowerCase(), inPart } : [];
  });
}

/** Frameworks copy a field's text into its `value`. Backspace can shorten that, so even a whole comparison is a guess at a part. */
const holdsSecret = (element: Element, name: string, inPart: boolean): boolean =>
  [...attributesOf(element)].some(
    ({ localName, value }) =>
      localName.toLowerCase() === name &&
      ((name === "value" && value !== "" && isPassword(element)) || (inPart && redacted(value) !== value)),
  );

/** What a caller's selector matches. Whether it is refused does not depend on the guess. */
export function selectForCaller(selector: string): Element[] {
  const comparisons = hidesSecrets() && !isAdmin ? comparisonsIn(selector) : [];
  const guess = comparisons.find(({ name, inPart }) => everywhere("*").some((element) => holdsSecret(element, name, inPart)));
  if (!guess) return select(selector);
  throw new Obstacle(
    "FORBIDDEN",
    `An attribute ${JSON.stringify(guess.name)} on this page holds a secret, so a selector may not compare its value in this way.`,
  ).withHint("Use a ref, a text, or a selector on something else.");
}

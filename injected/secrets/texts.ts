// Gives the gateway the document's texts, in which it looks for secrets that the document has not been told of.
import { isPassword } from "../aria/password.js";
import { attributesOf, is, textContentOf } from "../dom/nodes.js";
import { allRoots, everywhere } from "../dom/query.js";
import type { PageApi } from "../wire.js";

let given = new Set<string>();

export const newTexts: PageApi["newTexts"] = (all) => {
  const texts = new Set(allRoots().map((root) => textContentOf((root as Document).documentElement ?? root) ?? ""));
  for (const element of everywhere("*")) {
    for (const { value } of attributesOf(element)) texts.add(value);
    if ((is(element, "input") || is(element, "textarea")) && !isPassword(element)) texts.add(element.value);
  }
  const before = given;
  given = texts;
  return { origin, texts: [...texts].filter((text) => all || !before.has(text)) };
};

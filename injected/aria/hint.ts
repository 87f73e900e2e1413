// What may tell a nameless control from others. It is the text beside it or its own markup, and is shown as a hint and never as a name.
import { rectOf } from "../dom/layout.js";
import { attr, attributeNamesOf, childrenOf, cut, squash, textContentOf, within } from "../dom/nodes.js";
import { drawnChecked } from "../drawn/toggle.js";
import { hasWords } from "../sight/reader.js";
import { sightOf } from "../sight/sight.js";
import { captionOf } from "./caption.js";
import { FIELD_ROLES, roleOf } from "./roles.js";

const MAX_HINT = 40;
/** The text beside something taller, such as a pane or a backdrop, is not about it. */
const MAX_ICON_HEIGHT = 48;
/** Ids and classes that a build tool makes up have digits or capitals in odd places. */
const READABLE = /^\p{Ll}+(?:(?:[-_]+|(?=\p{Lu}))\p{L}\p{Ll}*)*$/u;

const readable = (text: string | null | undefined): string | undefined => (text && READABLE.test(text) ? text : undefined);
const lastPart = (address: string | null): string | undefined =>
  address && !/^(data|javascript|blob):/i.test(address) ? /([^/#?]+)\/?$/.exec(address.replace(/\?.*/, ""))?.[1] : undefined;

function tooltipOf(element: Element): string | undefined {
  const names = attributeNamesOf(element).filter(
    (name) => /(tip|title|label|hint)(-content|-text)?$/.test(name) && name !== "aria-label",
  );
  return names
    .map((name) => squash(attr(element, name) ?? ""))
    .find((text) => /\p{L}/u.test(text) && !/^(true|false)$/.test(text));
}

function iconName(element: Element): string | undefined {
  const [icon = childrenOf(element).length === 0 ? element : undefined] = within(element, "svg, img, i, span:empty");
  if (!icon) return undefined;
  const [use] = within(icon, "use");
  const classes = (attr(icon, "class") ?? "").split(/\s+/).filter((name) => /[-_]/.test(name) && readable(name));
  return (
    attr(icon, "data-icon") ??
    attr(icon, "data-testid") ??
    lastPart(attr(use ?? icon, "href") ?? attr(use ?? icon, "xlink:href") ?? attr(icon, "src")) ??
    classes.sort((a, b) => b.length - a.length)[0]
  );
}

export function hintOf(element: Element): string | undefined {
  const isField = FIELD_ROLES.has(roleOf(element));
  const isToggle = /^(checkbox|radio|switch)$/.test(roleOf(element)) || drawnChecked(element) !== undefined;
  const written = tooltipOf(element) ?? (isField || isToggle ? captionOf(element, isToggle) : undefined);
  if (written) return cut(written, MAX_HINT * 2);
  const marked =
    readable(attr(element, "id")) ??
    (isField ? readable(attr(element, "name")) : (lastPart(attr(element, "href")) ?? iconName(element)));
  if (!marked) return isField || isToggle || rectOf(element).h > MAX_ICON_HEIGHT ? undefined : captionOf(element, true);
  // The end of an id or a class says the most.
  return marked.length > MAX_HINT ? `…${marked.slice(-MAX_HINT)}`.toWellFormed() : marked;
}

/** A day's number, a person's initials or a symbol. */
const TOO_SHORT_TO_TELL = /^(\p{N}{1,2}|\p{Lu}{1,3}|[^\p{L}\p{N}]{1,5})$/u;

/** The element's `title`, where its own text is too short to tell what it is. */
export function tooltipBeyond(element: Element): string | undefined {
  const title = attr(element, "title");
  const text = title ? textContentOf(element).trim() : "";
  if (!title || !TOO_SHORT_TO_TELL.test(text) || hasWords(text, title) || sightOf(element) !== "seen") return undefined;
  return cut(squash(title), MAX_HINT * 2) || undefined;
}

// What may tell a nameless control from others. It is the page's own markup, and is shown as a hint and never as a name.
import {
  attr,
  attributeNamesOf,
  childrenOf,
  cut,
  is,
  matches,
  parentOf,
  previousElementOf,
  squash,
  textContentOf,
  within,
} from "../dom/nodes.js";
import { labelsOf } from "../dom/query.js";
import { FIELD_ROLES, roleOf } from "./roles.js";

const MAX_HINT = 40;
const MAX_LABEL_HOPS = 3;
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

/** A label that comes just before the field, or before a box that holds only the field, but is not tied to it. */
function labelBeside(field: Element): string | undefined {
  let box: Element | undefined = field;
  for (let hops = 0; box && hops <= MAX_LABEL_HOPS; hops++, box = parentOf(box)) {
    const before = previousElementOf(box);
    if (before && is(before, "label") && !before.control) return squash(textContentOf(before));
    // A custom dropdown stands just after the select that it replaces.
    if (before && is(before, "select") && labelsOf(before)[0]) return squash(textContentOf(labelsOf(before)[0] as Element));
    if (before && matches(before, "label, :has(label)")) return undefined;
  }
  return undefined;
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
  const written = tooltipOf(element) ?? (isField ? labelBeside(element) : undefined);
  if (written) return cut(written, MAX_HINT * 2);
  const marked =
    readable(attr(element, "id")) ??
    (isField ? readable(attr(element, "name")) : (lastPart(attr(element, "href")) ?? iconName(element)));
  // The end of an id or a class says the most.
  return marked && marked.length > MAX_HINT ? `…${marked.slice(-MAX_HINT)}`.toWellFormed() : marked;
}

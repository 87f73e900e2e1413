import { factsOf } from "../dom/facts.js";
import { attr, closest, hasAttrs, matches, nextElementOf, parentOf, tagOf, within } from "../dom/nodes.js";
import { volatileReads } from "../dom/volatile.js";

const words = (list: string): Set<string> => new Set(list.split(/\s+/));

/** Fields that take typed text. */
export const TEXT_ROLES = words("textbox searchbox combobox");
/** Fields whose content is their value, and so no part of their name. */
export const VALUE_ROLES = new Set([...TEXT_ROLES, "slider", "spinbutton"]);
/** Every kind of field. The last are inputs that ARIA has no role for. */
export const FIELD_ROLES = new Set([
  ...VALUE_ROLES,
  ...words("listbox checkbox radio switch date time datetime-local month week color file"),
]);
/** Roles of what can be acted on. */
export const WIDGET_ROLES = new Set([
  ...FIELD_ROLES,
  ...words("button link option menuitem menuitemcheckbox menuitemradio tab treeitem"),
]);

/** Roles that get a line of their own, with their content indented beneath. */
export const GROUP_ROLES = words(`alert alertdialog article banner complementary contentinfo dialog form grid group log main menu
  menubar navigation radiogroup region search status table tablist tabpanel toolbar tooltip tree treegrid`);

export const CONTENT_NAMED_ROLES = words(`button link checkbox radio switch option menuitem menuitemcheckbox menuitemradio tab
  treeitem heading cell gridcell columnheader rowheader`);

const OTHER_ROLES = words(`application blockquote caption code definition document feed figure generic img list listitem marquee
  math meter note paragraph progressbar row rowgroup scrollbar separator term timer`);

const TAG_ROLES = new Map(
  Object.entries({
    article: "article",
    aside: "complementary",
    blockquote: "blockquote",
    button: "button",
    details: "group",
    dialog: "dialog",
    fieldset: "group",
    figure: "figure",
    form: "form",
    h1: "heading",
    h2: "heading",
    h3: "heading",
    h4: "heading",
    h5: "heading",
    h6: "heading",
    hr: "separator",
    li: "listitem",
    main: "main",
    menu: "list",
    meter: "meter",
    nav: "navigation",
    ol: "list",
    option: "option",
    output: "status",
    p: "paragraph",
    progress: "progressbar",
    search: "search",
    table: "table",
    td: "cell",
    textarea: "textbox",
    tr: "row",
    ul: "list",
  }),
);

function inputRole(input: HTMLInputElement): string {
  const { type } = input;
  if (/^(button|submit|reset|image)$/.test(type)) return "button";
  if (type === "range") return "slider";
  if (type === "hidden") return "";
  if (WIDGET_ROLES.has(type)) return type;
  if (input.list) return "combobox";
  if (type === "number") return "spinbutton";
  return type === "search" ? "searchbox" : "textbox";
}

export function isEditingHost(element: Element): boolean {
  const value = attr(element, "contenteditable");
  return value === null ? tagOf(element) === "body" && document.designMode === "on" : /^(true|plaintext-only)?$/i.test(value);
}

const hasOwnName = (element: Element): boolean => !!(attr(element, "aria-label") ?? attr(element, "aria-labelledby"));
const inSection = (element: Element): boolean =>
  !!closest(parentOf(element), (each) => /^(article|aside|main|nav|section)$/.test(tagOf(each)));

/** A row of headers may end in a plain cell, above a column of buttons. */
function headsRow(header: Element): boolean {
  const scope = attr(header, "scope");
  if (scope) return scope.startsWith("row");
  const endsBlank = ":is(tr:first-child > *):is(th + *, :has(+ th)):not(:has(~ td:not(:empty)))";
  return matches(header, `:has(~ td):not(thead > tr > *, ${endsBlank})`);
}

function nativeRole(element: Element): string {
  const tag = tagOf(element);
  switch (tag) {
    case "a":
    case "area":
      return attr(element, "href") === null && attr(element, "xlink:href") === null ? "" : "link";
    case "input":
      return inputRole(element as HTMLInputElement);
    case "select":
      return (element as HTMLSelectElement).multiple || (element as HTMLSelectElement).size > 1 ? "listbox" : "combobox";
    case "summary":
      return matches(element, "details > :first-of-type") ? "button" : "";
    case "img":
      return attr(element, "alt") === "" && !hasOwnName(element) ? "" : "img";
    case "svg":
      return "img";
    case "section":
      return hasOwnName(element) ? "region" : "";
    case "header":
      return inSection(element) ? "" : "banner";
    case "footer":
      return inSection(element) ? "" : "contentinfo";
    case "th":
      return headsRow(element) ? "rowheader" : "columnheader";
    default:
      return TAG_ROLES.get(tag) ?? "";
  }
}

const isKnownRole = (role: string): boolean =>
  (WIDGET_ROLES.has(role) && !/^(date|time|datetime-local|month|week|color|file)$/.test(role)) ||
  GROUP_ROLES.has(role) ||
  CONTENT_NAMED_ROLES.has(role) ||
  OTHER_ROLES.has(role);

/** The ARIA role, or "" for an element with none. */
export function roleOf(element: Element): string {
  const facts = factsOf(element);
  if (facts.role === undefined) {
    const reads = volatileReads();
    facts.role = computeRole(element);
    // Whoever gets the cached role depends on what it was made from.
    facts.isVolatile ||= volatileReads() !== reads;
  }
  return facts.role;
}

function computeRole(element: Element): string {
  const native = nativeRole(element);
  if (!hasAttrs(element) && tagOf(element) !== "body") return native;
  for (const role of attr(element, "role")?.toLowerCase().split(/\s+/) ?? []) {
    // What can take the focus keeps its role, whatever the author says.
    if (role === "none" || role === "presentation")
      return WIDGET_ROLES.has(native) ? native : isEditingHost(element) ? "textbox" : "";
    if (role === "image") return "img";
    // An editor of blocks gives each paragraph a role such as `document`, and a person types in it all the same.
    if (isKnownRole(role))
      return isEditingHost(element) && !/cell$|header$/.test(role) && !WIDGET_ROLES.has(role) ? "textbox" : role;
  }
  return isEditingHost(element) && !WIDGET_ROLES.has(native) ? "textbox" : native;
}

/** The custom dropdown that a native select only holds the value for. Setting the select would leave the dropdown as it was. */
export function frontOf(element: Element): Element | undefined {
  const isBacking = tagOf(element) === "select" && matches(element, '[hidden], [aria-hidden=true], [tabindex="-1"]');
  if (!isBacking) return undefined;
  const [around, next] = [
    closest(parentOf(element), (each) => /^(combobox|listbox)$/.test(roleOf(each))),
    nextElementOf(element),
  ];
  const isClippedAway = getComputedStyle(element).clip !== "auto" && attr(element, "aria-hidden") === null;
  return around ?? (next && isClippedAway ? within(next, "[role=combobox]")[0] : undefined);
}

export const isWidget = (element: Element): boolean => WIDGET_ROLES.has(roleOf(element));

// Reads what a record says about itself. It goes by the DOM, not by style, so that hovering changes nothing.
import {
  attr,
  attributeNamesOf,
  cut,
  hasAttrs,
  is,
  isElement,
  isText,
  renderedChildren,
  squash,
  tagOf,
  textContentOf,
} from "../dom/nodes.js";
import { perPass } from "../dom/pass.js";
import { holdsValue, valueBeforeEditing } from "./edits.js";
import { ID_LIKE, withoutQuantities } from "./numbers.js";

const MAX_PIECES = 24;
const MAX_PIECE = 160;
const MAX_VISITS = 400;

export interface Piece {
  text: string;
  parent: Element;
  /** Feedback, a field's value, an address, a verb on a button or a nested row: it tells rows apart only where nothing else does. */
  minor: boolean;
  /** It comes before the record's first control. */
  leading: boolean;
  /** It is what a field held before anyone typed in it. */
  field?: boolean;
}

/** Starts a key that is a field's value. Like every key that is no text of the page, it starts with @. */
export const FIELD_MARK = "@=";

/** A class that names feedback itself, and not its owner (has-tooltip) or a part of a record (alert-name). */
const FEEDBACK_CLASS =
  /(?<!has-|with-)(error|invalid|warning|feedback|hint|help(er)?|status|toast|alert|tooltip|spinner)s?([-_]*(message|msg|text|badge|label|block|root))*(\s|$)/i;
const CLOSE_LABEL = /^(close\b.*|dismiss|[x×✕✖])?$/i;
const CHOICE_CLASS = /[-_]placeholder\b|(single|multi)-?value|select2?[-_]+(content|selection)/i;
const VERBS =
  /^(un|de)?(edit|save|cancel|delete|remove|add|open|close|show|hide|more|less|view|follow|like|star|pin|select|copy|copied|play|pause|resume|start|stop|expand|collapse|enable|disable|done|ok|submit|send|load|sav|buy)(ing|e?d)?\b\W*(more|less|all|details|to cart)?\W*\d*\W*$/i;
const NESTED_ROWS = /^(li|tr|article)$/;
const CONTROLS = /^(button|input|select|textarea)$/;

/** Where a custom dropdown shows its choice, which is a value like any field's. */
const showsChoice = (element: Element): boolean =>
  attr(element, "role") === "combobox" ||
  attr(element, "aria-haspopup") === "listbox" ||
  CHOICE_CLASS.test(attr(element, "class") ?? "");

function isMinor(element: Element, tag: string): boolean {
  if (tag === "output" || (hasAttrs(element) && showsChoice(element))) return true;
  const role = attr(element, "role");
  if (tag === "button" || role === "button")
    return attr(element, "aria-pressed") !== null || VERBS.test(textContentOf(element).trim());
  if (!hasAttrs(element)) return false;
  return (
    /^(alert|status|timer|tooltip)$/.test(role ?? "") ||
    !!attr(element, "aria-live") ||
    FEEDBACK_CLASS.test(attr(element, "class") ?? "")
  );
}

export const piecesOf = perPass((record: Element): Piece[] => {
  const pieces: Piece[] = [];
  let visits = 0;
  let links = 0;
  let leading = true;
  let named = false;
  const add = (raw: string, parent: Element, minor: boolean, field?: boolean): void => {
    const text = squash(raw);
    if (!text || pieces.length >= MAX_PIECES) return;
    pieces.push({ text: cut(text, MAX_PIECE), parent, minor, leading, field });
    named ||= !minor;
  };
  const visit = (element: Element, minor: boolean): void => {
    let run = "";
    for (const child of renderedChildren(element)) {
      if (pieces.length >= MAX_PIECES || visits > MAX_VISITS) break;
      if (isText(child)) run += child.data;
      if (!isElement(child)) continue;
      add(run, element, minor);
      run = "";
      visits++;
      const tag = tagOf(child);
      if (is(child, "input") && child.type === "hidden") {
        if (/(^|[_[.-]|[a-z](?=I))(id|key|sku)\]?$/i.test(child.name)) add(`@${child.value}`, child, minor);
        continue;
      }
      if (CONTROLS.test(tag) && !(tag === "button" && CLOSE_LABEL.test(attr(child, "aria-label") ?? textContentOf(child).trim())))
        leading = false;
      if (tag === "a" && links++ === 0) add(attr(child, "href") ?? "", child, true);
      if (holdsValue(child))
        add(valueBeforeEditing(child).slice(0, MAX_PIECE * 2), child, true, attr(child, "role") !== "combobox");
      else if (tag === "img")
        add(attr(child, "alt") || (attr(child, "src") ?? "").slice(-MAX_PIECE), child, minor || !attr(child, "alt"));
      else if (!/^(script|style|input|svg)$/.test(tag)) {
        visit(child, minor || isMinor(child, tag) || (named && NESTED_ROWS.test(tag)));
      }
    }
    add(run, element, minor);
  };
  visit(record, showsChoice(record));
  return pieces;
});

/** Attributes such as data-id, by which an application itself tells its records apart. */
export function keysOf(element: Element): string[] {
  const keys: string[] = [];
  for (const name of attributeNamesOf(element)) {
    if (/^(data-(.+-)?(id|key|sku|uuid)|row-id)$/.test(name) && name !== "data-test-id") keys.push(`@${attr(element, name)}`);
  }
  return keys;
}

/** A short number is a quantity unless its class or column says that it is an id. */
function isLabelledAsId({ text, parent }: Piece): boolean {
  if (!/^\d+$/.test(text)) return false;
  const cell = Element.prototype.closest.call(parent, "td") as HTMLTableCellElement | null;
  const header = cell?.closest("table")?.rows[0]?.cells[cell.cellIndex];
  return ID_LIKE.test(`${attr(parent, "class") ?? ""} ${header && is(header, "th") ? header.textContent : ""}`);
}

export function identityOf(pieces: Piece[]): string[] {
  return pieces.map((piece, index) =>
    piece.text.endsWith("?") || isLabelledAsId(piece) ? piece.text : withoutQuantities(piece.text, index === 0),
  );
}
